"""A launcher of nvcc for CMake. It takes most kernels from the main build, which saves minutes."""

import shutil
import subprocess
import sys
from pathlib import Path

# One that divides floats, and the one with flags of its own.
COMPILED = "cuda_detect_nms.cu", "cuda_resize_tensor_cores_u8.cu"

built, *command = sys.argv[1:]
source, output = (command[command.index(flag) + 1] for flag in ("-c", "-o"))
name = "cuda_" + source.rpartition("/cuda/")[2].replace("/", "_")
if name in COMPILED:
    sys.exit(subprocess.call(command))
shutil.copyfile(Path(built, "cuda", f"{name}.pic.o"), output)
Path(command[command.index("-MF") + 1]).write_text(f"{output}: {source}\n")
