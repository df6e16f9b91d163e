"""nanobind and Python's headers, from the folders that ./dev names."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "nanobind",
    srcs = ["nanobind/src/nb_combined.cpp"],
    hdrs = glob(["nanobind/**/*.h", "python/**/*.h"]),
    copts = ["-std=c++17", "-O1", "-fno-strict-aliasing", "-fvisibility=hidden"],
    includes = ["nanobind/ext/robin_map/include", "nanobind/include", "python"],
    textual_hdrs = glob(["nanobind/src/*.cpp"]),
    visibility = ["//visibility:public"],
)
"""

_FOLDERS = {"nanobind": "TWINCV_NANOBIND", "python": "TWINCV_PYTHON_HEADERS"}

def _nanobind(ctx):
    for link, variable in _FOLDERS.items():
        if variable not in ctx.os.environ:
            fail(variable + " is not set. Build the extension with ./dev python, or with pip.")
        ctx.symlink(ctx.os.environ[variable], link)
    ctx.file("BUILD", _BUILD)

nanobind = repository_rule(implementation = _nanobind, environ = _FOLDERS.values(), local = True)
