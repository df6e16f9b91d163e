"""Runs the formatters and linters over every file that git knows or would add."""

import argparse
import importlib.resources
import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent


def files(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def passes(command: list[str]) -> bool:
    result = subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        print(f"{Path(command[0]).name} {' '.join(command[1:3])}:\n{result.stdout}", flush=True)
    return result.returncode == 0


def tidy_commands(tools: Path, folders: list[str], scratch: str) -> list[list[str]]:
    """Host code. The device code's formulas are checked through the headers that it shares."""
    sources = files("*.cc")
    nanobind = Path(str(importlib.resources.files("nanobind")), "include")
    includes = [*folders, str(nanobind), sysconfig.get_path("include")]
    if nvcc := shutil.which("nvcc"):
        includes = [*includes, str(Path(nvcc).resolve().parent.parent / "include")]
    else:
        sources = [name for name in sources if "cuda_runtime" not in (ROOT / name).read_text()]
    # The system's compiler has the standard library that the build uses.
    gcc = Path(subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True)).parent
    flags = ["-std=c++20", f"--gcc-install-dir={gcc}", "--sysroot=/", "-I."]
    flags += [
        "-Ic/include",
        "-Icommon/include",
        "-Icv/include",
        "-Iio/include",
        "-isystem/usr/include/eigen3",
        "-isystem/usr/include/opencv4",
        *(f"-isystem{path}" for path in includes),
    ]
    header = ["-fpch-instantiate-templates", "-xc++-header", "tools/precompiled.h"]
    precompile = [f"{tools}/clang", "--no-default-config", *flags, *header, "-o", f"{scratch}/pch"]
    subprocess.run(precompile, cwd=ROOT, check=True)
    flags += ["-include-pch", f"{scratch}/pch", "-DTWINCV_LEFT_OUT_TARGETS=HWY_SSE4"]
    return [[f"{tools}/clang-tidy", "--quiet", name, "--", *flags] for name in sources]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--include", action="append", help=argparse.SUPPRESS)
    parser.add_argument("--fix", action="store_true", help="rewrite what the formatters can")
    parser.add_argument("--quick", action="store_true", help="leave out clang-tidy")
    options = parser.parse_args()
    tools, fix = options.tools, options.fix
    python = [sys.executable, "-m"]
    cpp = files("*.h", "*.c", "*.cc", "*.cu", "*.cuh")
    starlark = files("*.bzl", "*BUILD", "*WORKSPACE", "*.bazel")
    fixers = [
        [f"{tools}/clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"]), *cpp],
        [
            f"{tools}/buildifier",
            *([] if fix else ["--mode=check"]),
            "--lint=warn",
            *starlark,
        ],
        [*python, "ruff", "format", *([] if fix else ["--diff"])],
        [*python, "ruff", "check", *(["--fix"] if fix else [])],
    ]
    checkers = [
        [*python, "mypy", *files("*.py", "*.pyi", ":!tests")],
        [f"{tools}/shellcheck", "--external-sources", "dev", ".ci/run", *files("*.sh")],
    ]
    results = [passes(command) for command in fixers]
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        if not options.quick:
            checkers += tidy_commands(tools, options.include, scratch)
        results += pool.map(passes, checkers)
    print(f"lint: {sum(results)} of {len(results)} checks are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
