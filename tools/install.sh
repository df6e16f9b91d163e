# shellcheck shell=bash disable=SC2034
# What ./dev installs. Each need_* does nothing the second time, and sets variables that locate it.

CACHE=${TWINCV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/twincv}
# Packages are installed without bytecode, and PyTorch takes half a minute to import without it.
unset PYTHONDONTWRITEBYTECODE
ONNX_RUNTIME_SPEC=(onnxruntime --no-deps 'onnxruntime-cpp 1.20.* *cpu')

die() {
  echo "dev: $*" >&2
  exit 1
}

# Runs a command with its output kept back unless it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# A folder in the cache, named for what it is made from, so that a changed list makes a new one.
cache_dir() { echo "$CACHE/$1-$(cksum <<<"${*:2}" | cut -d' ' -f1)"; }

need_debian() {
  # Elsewhere the libraries are the user's to install, and the build names any that is missing.
  command -v dpkg-query >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [[ ${#missing[@]} != 0 ]] || return 0
  echo "dev: installing ${missing[*]}" >&2
  quietly as_root apt-get update || true
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}" ||
    die "could not install packages. As root, run: apt-get install ${missing[*]}"
}

# need_conda NAME SPEC...: sets CONDA_ENV.
need_conda() {
  CONDA_ENV=$(cache_dir "$@")
  [[ ! -e $CONDA_ENV/.complete ]] || return 0
  local PYTHON
  need_python conda
  echo "dev: installing ${*:2}" >&2
  rm -rf "$CONDA_ENV"
  quietly "$PYTHON" "$ROOT/tools/conda_install.py" "$CONDA_ENV" "${@:2}" ||
    die "could not install ${*:2} from conda-forge"
  touch "$CONDA_ENV/.complete"
}

need_bazel() {
  need_debian g++ libtbb-dev libgtest-dev libbenchmark-dev libcli11-dev libjpeg-dev libpng-dev libexif-dev \
    libgif-dev libleptonica-dev libtiff-dev libwebp-dev libeigen3-dev nlohmann-json3-dev
  need_conda highway libhwy=1.4
  HIGHWAY=$CONDA_ENV
  need_conda bazel bazel=7.7.1
  # What the package's own wrapper runs, which would split arguments at spaces. Bazel's helper
  # programs find their libraries only from this root.
  BAZEL=("$CONDA_ENV/bin/bazel-real" "--output_user_root=$CONDA_ENV/share/bazel")
  export JAVA_HOME=$CONDA_ENV/lib/jvm
  # The second is there after need_adapters. Naming it always spares Bazel a fresh start.
  export TWINCV_PREFIX_PATH=${TWINCV_PREFIX_PATH:-$HIGHWAY:$(cache_dir "${ONNX_RUNTIME_SPEC[@]}")}
}

# What the views of OpenCV and FFmpeg, the C API's tests and the operator library include. Sets ONNX_RUNTIME.
need_adapters() {
  need_bazel
  need_debian libavutil-dev libdlpack-dev libopencv-core-dev
  command -v rustc >/dev/null || need_debian rustc
  need_conda "${ONNX_RUNTIME_SPEC[@]}"
  ONNX_RUNTIME=$CONDA_ENV
}

# need_python NAME: an environment with tools/requirements-NAME.txt. Sets PYTHON.
need_python() {
  local requirements=$ROOT/tools/requirements-$1.txt dir
  dir=$(cache_dir "python-$1" "$(cat "$requirements")")
  PYTHON=$dir/bin/python
  [[ ! -e $dir/.complete ]] || return 0
  need_debian python3-venv
  echo "dev: installing the Python packages in $requirements" >&2
  rm -rf "$dir"
  { quietly python3 -m venv "$dir" && quietly "$PYTHON" -m pip install --no-compile -r "$requirements"; } ||
    die "could not install $requirements, which needs Python 3.11 or later"
  touch "$dir/.complete"
}

# The benchmarks' peers, added to the parity environment's. Pillow-SIMD is built, and kept apart.
need_peers() {
  need_python parity
  local requirements=$ROOT/tools/requirements-peers.txt dir
  dir=$(cache_dir peers "$(cat "$requirements")")
  export PYTHONPATH=$PYTHONPATH:$dir TWINCV_PILLOW_SIMD=$dir/simd
  [[ ! -e $dir/.complete ]] || return 0
  echo "dev: installing the Python packages in $requirements" >&2
  rm -rf "$dir"
  CC="cc -mavx2" quietly "$PYTHON" -m pip install --no-deps --target "$dir" -r "$requirements" ||
    die "could not install $requirements"
  mkdir "$dir/simd" && mv "$dir/PIL" "$dir/simd" && touch "$dir/.complete"
}

# Sets LINTERS, and CLANG to a clang that uses the system's headers and libraries.
need_clang() {
  need_conda linters clang-tools=22 clang=22 buildifier=8 shellcheck
  LINTERS=$CONDA_ENV
  CLANG=$LINTERS/bin/system-clang
  [[ ! -x $CLANG++ ]] || return 0
  printf '#!/usr/bin/env bash\nexec %q --no-default-config --sysroot=/ --gcc-install-dir=%q "$@"\n' \
    "$LINTERS/bin/clang" "$(dirname "$(g++ -print-libgcc-file-name)")" >"$CLANG"
  sed 's/ --no-default-config/ --driver-mode=g++&/' "$CLANG" >"$CLANG++"
  chmod +x "$CLANG" "$CLANG++"
}

need_linters() {
  need_debian git
  need_python lint
  LINT_PYTHON=$PYTHON
  need_adapters
  need_clang
}

# The sample photos of scikit-image, unpacked from Debian's package. Sets PHOTOS.
need_photos() {
  PHOTOS=${TWINCV_PHOTOS:-$CACHE/photos}
  [[ ! -d $PHOTOS ]] || return 0
  command -v apt-get >/dev/null ||
    die "the photos come from Debian's python3-skimage. Elsewhere, set TWINCV_PHOTOS to the skimage/data folder of scikit-image."
  echo "dev: fetching the photos in python3-skimage" >&2
  local work=$CACHE/photos-download
  rm -rf "$work" && mkdir -p "$work"
  (cd "$work" && { apt-get download python3-skimage &>/dev/null ||
    { quietly as_root apt-get update && quietly apt-get download python3-skimage; }; }) ||
    die "could not download python3-skimage"
  dpkg -x "$work"/*.deb "$work"
  mv "$work/usr/lib/python3/dist-packages/skimage/data" "$PHOTOS"
  rm -rf "$work"
}

# A cross-compiler, an emulator, and Debian's oneTBB and GoogleTest for AArch64.
need_arm() {
  command -v dpkg >/dev/null || return 0
  dpkg --print-foreign-architectures | grep -qx arm64 || as_root dpkg --add-architecture arm64
  need_debian g++-aarch64-linux-gnu qemu-user libtbb-dev:arm64 libgtest-dev:arm64
}
