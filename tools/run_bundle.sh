#!/usr/bin/env bash
# Runs the GPU bundle: ./run [test] [wheels] [sanitize] [bench], or all that it holds.
#
# The tests and bin/ need only a driver. `sanitize` needs compute-sanitizer on PATH. `bench` compares
# with other libraries if python3 has NumPy, and otherwise times twincv alone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
if [[ $# == 0 ]]; then
  set -- test sanitize bench
  [[ ! -d wheels ]] || set -- "$@" wheels
fi

# Installs a wheel alone into a new folder, and prints that.
unpack() {
  local folder
  folder=$(mktemp -d)
  python3 -m pip install -q --no-index --no-deps --target "$folder" "$1" >&2
  echo "$folder"
}

for step in "$@"; do
  case $step in
    test)
      bin/twincv info
      bin/twincv verify
      bin/twincv_test --require-gpu --gtest_brief=1
      bin/io_test --require-gpu --gtest_brief=1
      bin/letterbox
      [[ -d twincv ]] || continue
      PYTHONPATH=$PWD python3 -m pytest -q --require-gpu tests/python tests/torch_graphs_test.py
      for pillow in pillow/*.whl; do
        echo "$pillow"
        PYTHONPATH=$(unpack "$pillow") python3 -m pytest -q --require-gpu tests/pillow_test.py
      done
      ;;
    wheels)
      for wheel in wheels/*/*.whl; do
        echo "$wheel"
        report=$(cd "$(unpack "$wheel")" && python3 -m twincv verify) || { echo "$report" && exit 1; }
        echo "$report"
        grep -q 'cuda:0' <<<"$report"
      done
      ;;
    sanitize)
      # Some tests make CUDA calls fail on purpose.
      for tool in memcheck initcheck synccheck racecheck; do
        echo "compute-sanitizer: $tool"
        compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
          bin/twincv_test --require-gpu --gtest_brief=1 --percent=10 \
          --gtest_filter='*cuda*:Cuda*-*Large*:*Longest*:*LongBatch*:*FaultTest*'
        compute-sanitizer --tool "$tool" --error-exitcode 1 bin/io_test --require-gpu --gtest_brief=1 --percent=10
      done
      ;;
    bench)
      if python3 -c 'import numpy' 2>/dev/null; then python3 compare.py --suite bin/suite --docs docs; else bin/suite; fi
      [[ -d twincv ]] || continue
      python3 antialiased.py --docs docs
      python3 hard_cases.py cuda --docs docs
      python3 gpu_calls.py --docs docs
      python3 processors.py --docs docs
      python3 to_gpu.py --docs docs
      PYTHONPATH=tests python3 outputs.py cuda --docs docs
      python3 sweep.py cuda --docs docs
      ;;
    *)
      echo "usage: ./run [test] [wheels] [sanitize] [bench]" >&2
      exit 2
      ;;
  esac
done
