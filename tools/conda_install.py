"""Installs packages from conda-forge into a folder, without a conda tool."""

import argparse
import asyncio
import os
from pathlib import Path

import rattler


async def install(prefix: Path, specs: list[str], no_deps: bool) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    if no_deps:
        wanted = [rattler.MatchSpec(spec) for spec in specs]
        records = [record for record in records if any(spec.matches(record) for spec in wanted)]
    await rattler.install(
        records, prefix, cache_dir=prefix.parent / "packages", show_progress=False
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--no-deps", action="store_true")
parser.add_argument("prefix", type=Path)
parser.add_argument("specs", nargs="+")
options = parser.parse_intermixed_args()
asyncio.run(install(options.prefix, options.specs, options.no_deps))
os._exit(0)  # A thread of rattler's can abort Python while that shuts down.
