"""The library, cross-compiled for AArch64, gives the same hashes under emulation."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMPILER = "aarch64-linux-gnu-g++"


def run(*command):
    result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_verify_passes_on_neon(tmp_path):
    target = "SYSTEM_NAME=Linux", "SYSTEM_PROCESSOR=aarch64", f"CXX_COMPILER={COMPILER}"
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DTWINCV_CUDA=OFF", *(f"-DCMAKE_{x}" for x in target))
    run("cmake", "--build", tmp_path, "--parallel", os.cpu_count())
    headers = (f"-I{ROOT / folder}/include" for folder in ("common", "cv"))
    library = f"-L{tmp_path}", "-ltwincv", f"-Wl,-rpath,{tmp_path}"
    run(COMPILER, *headers, ROOT / "examples/verify.cc", *library, "-o", tmp_path / "verify")
    table = run("qemu-aarch64", tmp_path / "verify")
    assert "neon" in table and "Passed" in table
