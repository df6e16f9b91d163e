"""Starts the twincv command, which the wheel holds as a program of its own."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).parent / "bin" / "twincv", ["twincv", *sys.argv[1:]])


if __name__ == "__main__":
    main()
