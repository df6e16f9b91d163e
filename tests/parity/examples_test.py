"""The Python examples."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from opencv_chain import letterbox

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("example", ["data_loader.py", "ray_data.py"])
def test_an_example_letterboxes_a_folder(example, photos, tmp_path):
    expected = set()
    for path in photos:
        shutil.copy(path, tmp_path)
        tensor = letterbox(cv2.imread(str(path)))
        expected.add(f"{hashlib.sha256(tensor.tobytes()).hexdigest()} {path.name}")
    local = {**os.environ, "RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0"}
    command = [sys.executable, EXAMPLES / example, tmp_path]
    result = subprocess.run(command, env=local, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0 and "InputWarning" not in result.stderr + result.stdout, (
        result.stderr
    )
    assert expected <= set(result.stdout.splitlines())
