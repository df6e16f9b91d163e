#!/usr/bin/env bash
# Runs the GPU bundle: ./run [test] [sanitize] [bench], or all three.
#
# The tests and bin/ need only a driver. `sanitize` needs compute-sanitizer on PATH. `bench` compares
# with other libraries if python3 has NumPy, and otherwise times twincv alone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
[[ $# != 0 ]] || set -- test sanitize bench

for step in "$@"; do
  case $step in
    test)
      bin/twincv info
      bin/twincv verify
      bin/twincv_test --require-gpu --gtest_brief=1
      bin/letterbox
      [[ ! -d twincv ]] || python3 -m pytest -q --require-gpu tests
      ;;
    sanitize)
      # Some tests make CUDA calls fail on purpose.
      for tool in memcheck initcheck synccheck racecheck; do
        echo "compute-sanitizer: $tool"
        compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
          bin/twincv_test --require-gpu --gtest_brief=1 --percent=10 \
          --gtest_filter='*cuda*:Cuda*-*Large*:*Longest*:*LongBatch*:*FaultTest*'
      done
      ;;
    bench)
      if python3 -c 'import numpy' 2>/dev/null; then python3 compare.py --suite bin/suite --docs docs; else bin/suite; fi
      [[ ! -d twincv ]] || python3 sweep.py cuda --docs docs
      ;;
    *)
      echo "usage: ./run [test] [sanitize] [bench]" >&2
      exit 2
      ;;
  esac
done
