"""Copies the libraries that an installed package needs into its lib/, under names of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

# What every system has.
RUN_TIMES = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.|ld-linux|libtwincv)")


def main(patchelf: str, package: Path, linked: list[Path]) -> None:
    """`linked` has the libraries that the build named. Theirs lie beside them."""

    def patch(*arguments: object) -> list[str]:
        return subprocess.check_output([patchelf, *map(str, arguments)], text=True).split()

    lib = package / "lib"
    files = [*package.glob("*.so"), *package.glob("bin/*"), *lib.glob("*.so")]
    folders = os.pathsep.join(map(str, [lib, *(file.parent for file in linked)]))
    environment = os.environ | {"LD_LIBRARY_PATH": folders}
    listing = subprocess.check_output(["ldd", *files], text=True, env=environment)
    found = dict(re.findall(r"^\s*(\S+) => (/.*) \(0x", listing, re.MULTILINE))
    for file in files:  # It grows.
        for name in patch("--print-needed", file):
            if RUN_TIMES.match(name):
                continue
            copy = lib / f"libtwincv_{name.removeprefix('lib').partition('.so')[0]}.so"
            if not copy.exists():
                shutil.copyfile(found[name], copy)
                patch("--set-soname", copy.name, copy)
                files.append(copy)
            patch("--replace-needed", name, copy.name, file)
        folder = os.path.relpath(lib, file.parent)
        patch("--force-rpath", "--set-rpath", f"$ORIGIN/{folder}", file)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), list(map(Path, sys.argv[3].split(";"))))
