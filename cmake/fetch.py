"""Installs what a wheel's build needs into a folder, and prints the prefixes to search.

pip cannot install C libraries, so they come from conda-forge. Its oneTBB needs a newer libstdc++
than most systems have, so that comes from Intel's package on PyPI, which is for x86-64 alone.
"""

import asyncio
import importlib.metadata
import os
import platform
import shutil
import sys
from pathlib import Path

import rattler

SPECS = ["cli11", "libhwy 1.4.*", "nlohmann_json", "zlib"]
SPECS += ["giflib", "leptonica", "libexif", "libjpeg-turbo", "libpng", "libtiff", "libwebp-base"]
ONNX_RUNTIME = "onnxruntime-cpp 1.20.* *cpu"
# With the compiler's own run-time libraries left out, nothing can link to newer ones by mistake.
UNWANTED = "libgcc", "libgomp", "libstdcxx", "_"


async def install(prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    solved = await rattler.solve(["conda-forge"], SPECS, virtual_packages=machine)
    records = [record for record in solved if not record.name.normalized.startswith(UNWANTED)]
    # Only for its headers, so without what it depends on.
    runtime = await rattler.solve(["conda-forge"], [ONNX_RUNTIME], virtual_packages=machine)
    records += [record for record in runtime if record.name.normalized == "onnxruntime-cpp"]
    cache = prefix / "packages"
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)
    for folder in cache.glob("**/info/licenses"):
        shutil.copytree(folder, prefix / "licenses" / folder.parts[-3], dirs_exist_ok=True)


def main(prefix: Path) -> None:
    asyncio.run(install(prefix))
    prefixes = [prefix]
    if platform.machine() == "x86_64":
        files = {file.name: Path(file.locate()) for file in importlib.metadata.files("tbb") or []}
        prefixes.append(files["libtbb.so.12"].resolve().parent.parent)
        (prefix / "licenses" / "tbb").mkdir(exist_ok=True)
        shutil.copy(files["LICENSE.txt"], prefix / "licenses" / "tbb")
    print(";".join(map(str, prefixes)), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    os._exit(0)  # A thread of rattler's can abort Python while that shuts down.
