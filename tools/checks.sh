# shellcheck shell=bash
# Other builds of the CPU code, for ./dev: sanitizers, fuzzers and AArch64. Their flags are in .bazelrc.

FUZZERS=(api c_api npy picture plan_file settings)
# Some tests ask for more memory than there is.
export ASAN_OPTIONS=allocator_may_return_null=1 TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1
export UBSAN_OPTIONS=print_stacktrace=1

# precompile CONFIG: writes out/CONFIG.pch. clang refuses it if these flags differ from the build's.
precompile() {
  local sanitizers=(-fsanitize=thread)
  [[ $1 == tsan ]] || sanitizers=("-fsanitize=address,undefined" -fno-sanitize=vptr)
  mkdir -p "$OUT_DIR"
  # From standard input, so that Bazel finds no undeclared file among the includes.
  "$CLANG" -std=c++20 -O1 -fPIC -fstack-protector -ffp-contract=off -fno-math-errno -D_GLIBCXX_ASSERTIONS \
    "${sanitizers[@]}" -fpch-instantiate-templates -x c++-header - -o "$OUT_DIR/$1.pch" <"$ROOT/tools/precompiled.h"
}

# The same with g++ for AArch64. It reads out/arm.h.gch in place of out/arm.h, which does not exist.
precompile_for_arm() {
  mkdir -p "$OUT_DIR"
  aarch64-linux-gnu-g++ -std=c++20 -O2 -fPIC -fstack-protector -ffp-contract=off -fno-math-errno -D_FORTIFY_SOURCE=1 \
    -DNDEBUG -x c++-header "$ROOT/tools/precompiled.h" -o "$OUT_DIR/arm.h.gch"
}

# build_as CONFIG TARGET...: sets BUILT to the folder of the results.
build_as() {
  local flags=("--config=$1" "--symlink_prefix=$OUT_DIR/$1/")
  if [[ $1 == arm ]]; then
    need_arm
    precompile_for_arm || return
    flags+=(--cxxopt=-Winvalid-pch --cxxopt=-include "--cxxopt=$OUT_DIR/arm.h")
  else
    need_clang
    precompile "$1" || return
    # SSE4's vectors are as wide as the baseline's, so it touches the same memory.
    local left_out=HWY_SSE4
    grep -q avx512vl /proc/cpuinfo || left_out+='|HWY_AVX3'
    flags+=("--repo_env=CC=$CLANG" "--copt=-DTWINCV_LEFT_OUT_TARGETS=$left_out")
    flags+=(--cxxopt=-include-pch "--cxxopt=$OUT_DIR/$1.pch")
    # With a sanitizer, the tests' own code takes longer to optimise than that saves.
    flags+=('--per_file_copt=^tests/.*_test\.cc@-O0,-Xclang,-fno-validate-pch')
  fi
  build "${flags[@]}" "${@:2}" && BUILT=$OUT_DIR/$1/bin
}

# check NAME ARGS: runs the C++ tests, with those arguments.
check() {
  local start=() config=${1:-} program=twincv_test
  case $config in
    asan) config=fuzz ;; # With UBSan. The fuzzers share this build.
    tsan) program=threads_test ;;
    arm) start=(qemu-aarch64) ;;
    *) die "check takes asan, tsan or arm" ;;
  esac
  build_as "$config" "//tests:$program" || return
  echo "dev: the tests under $1"
  "${start[@]}" "$BUILT/tests/$program" --gtest_brief=1 "${@:2}" | quiet_skips
}

# fuzz [NAME] FLAGS: runs one fuzzer or each, with those flags of libFuzzer's.
fuzz() {
  local names=("${FUZZERS[@]}") dir=$OUT_DIR/corpus name
  [[ ${1:--} == -* ]] || { names=("$1") && shift; }
  build_as fuzz "${names[@]/#///tests/fuzz:}" || return
  need_python test
  "$PYTHON" "$ROOT/tests/fuzz/seeds.py" "$dir" || return
  for name in "${names[@]}"; do
    # A picture may claim 3 GiB, which is reserved but touched only as it is filled.
    if ! "$BUILT/tests/fuzz/$name" "$dir/$name" "-artifact_prefix=$dir/$name-" -max_total_time=600 -timeout=60 \
      -malloc_limit_mb=9000 -rss_limit_mb=9000 -close_fd_mask=1 "$@" 2>"$dir/$name.log"; then
      tail -n 40 "$dir/$name.log"
      return 1
    fi
    echo "fuzz $name: $(tail -n 1 "$dir/$name.log")"
  done
}

# What `test --all` runs of them, with reports in the given folder.
run_checks() {
  local failed=0 report=--gtest_output=xml:$1 slow='*Large*:*Long*:*Accuracy*:*StridedEqualsAList*'
  check asan "$report/asan.xml" --percent=20 "--gtest_filter=-$slow:Verify*:*threads2:*threads8" || failed=1
  { build_as fuzz //tests:io_test && "$BUILT/tests/io_test" --gtest_brief=1 "$report/asan-io.xml" | quiet_skips; } || failed=1
  rm -rf "$OUT_DIR/corpus"
  fuzz -seed=1 -runs=3000 -max_total_time=20 || failed=1
  check tsan "$report/tsan.xml" --percent=5 \
    '--gtest_filter=*threads3:Arena*:ThreadPool*-*Large*' || failed=1
  check arm "$report/arm.xml" --percent=10 "--gtest_filter=-$slow:*threads2:*threads8" || failed=1
  return $failed
}
