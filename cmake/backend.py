"""pip's build backend: scikit-build-core's, with the manylinux tag that auditwheel finds."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import *


def build_wheel(  # type: ignore[no-redef, unused-ignore]
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, build.build_wheel(folder, config_settings, metadata_directory))
        tagged = Path(folder, "tagged")
        # On a system that is newer than every policy, the plain tag is the one that it deserves.
        subprocess.run([sys.executable, "-m", "auditwheel", "repair", "-w", tagged, plain])
        return Path(shutil.copy(next(tagged.glob("*.whl"), plain), wheel_directory)).name
