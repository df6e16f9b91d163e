"""Where the package keeps what other languages and runtimes need."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def get_include() -> str:
    """The folder that has twincv_c.h."""
    return str(_PACKAGE / "include")


def get_library(name: str = "c") -> str:
    """The path of a shared library: "c" for the C API, or "onnxruntime" for the operator."""
    if str(name).lower() not in ("c", "onnxruntime"):
        raise ValueError(f'name is {name!r}; expected "c" or "onnxruntime"')
    path = _PACKAGE / "lib" / f"libtwincv_{name.lower()}.so"
    if not path.exists():
        raise FileNotFoundError(f"this build of twincv has no {path.name}; see docs/integration.md")
    return str(path)
