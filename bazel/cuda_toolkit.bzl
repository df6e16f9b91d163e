"""Finds the CUDA toolkit: in CUDA_HOME, or else beside the nvcc on PATH. It never fails a build."""

_OLDEST = (12, 1)

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "compiler",
    srcs = glob(["compiler/*", "include/**"], allow_empty = True),
)

cc_library(
    name = "runtime",
    srcs = glob(["libcudart_static.a"], allow_empty = True),
    hdrs = glob(["include/**"], allow_empty = True),
    includes = ["include"],
    linkopts = ["-ldl", "-lpthread", "-lrt"],
)
"""

_TOOLKIT = """
CUDA_FOUND = {found}
NVCC = {nvcc}
ARCHITECTURES = {architectures}
OTHER_CPU = "{other_cpu}"
QUICK_FLAGS = {quick_flags}
"""

def _find_nvcc(ctx):
    home = ctx.os.environ.get("CUDA_HOME")
    nvcc = ctx.path(home + "/bin/nvcc") if home else ctx.which("nvcc")
    return nvcc.realpath if nvcc and nvcc.exists else None

def _architectures(ctx, nvcc):
    """By default one of each generation that the toolkit knows. Its code serves the others."""
    chosen = ctx.os.environ.get("TWINCV_CUDA_ARCHITECTURES")
    if chosen or not nvcc:
        return (chosen or "75").split(",")
    known = ctx.execute([nvcc, "--list-gpu-code"]).stdout.splitlines()
    return [each for each in ["75", "80", "90", "100", "120"] if "sm_" + each in known]

def _link_toolkit(ctx, nvcc):
    """Returns why the toolkit does not serve, or None."""
    if not nvcc:
        return "there is no nvcc in $CUDA_HOME/bin or, without that variable, on PATH"
    release = ctx.execute([nvcc, "--version"]).stdout.partition("release ")[2].partition(",")[0]
    version = tuple([int(part) for part in release.split(".") if part.isdigit()])
    if version < _OLDEST:
        return "{} has the version '{}'; expected {}.{} or later".format(nvcc, release, *_OLDEST)
    root = nvcc.dirname.dirname
    target = "targets/{}-linux/".format("sbsa" if ctx.os.arch == "aarch64" else "x86_64")
    homes = [root.get_child(name) for name in [target + "lib", "lib64", "lib"]]
    homes = [home for home in homes if home.get_child("libcudart_static.a").exists]
    if not homes:
        return "{} has no libcudart_static.a".format(root)
    headers = homes[0].dirname.get_child("include")
    for name in ["cuda.h", "cuda_runtime_api.h", "nvtx3/nvToolsExt.h"]:
        if not headers.get_child(name).exists:
            return "{} has no {}".format(headers, name)
    ctx.symlink(homes[0].get_child("libcudart_static.a"), "libcudart_static.a")
    for entry in headers.readdir():
        # The runtime API and NVTX alone: a toolkit has thousands of other headers.
        if entry.basename in ["crt", "nvtx3"] or entry.basename.endswith((".h", ".hpp")):
            ctx.symlink(entry, "include/" + entry.basename)
    for name in ["bin/nvcc", "bin/ptxas", "bin/fatbinary", "nvvm/bin/cicc"]:
        if root.get_child(name).exists:
            ctx.symlink(root.get_child(name), "compiler/" + name.split("/")[-1])
    return None

def _cuda_toolkit(ctx):
    nvcc = _find_nvcc(ctx)
    problem = _link_toolkit(ctx, nvcc)
    if problem:
        print("twincv has no CUDA from this machine: " + problem)  # buildifier: disable=print
    can_be_quick = not problem and "--Ofast-compile" in ctx.execute([nvcc, "--help"]).stdout
    ctx.file("BUILD", _BUILD)
    ctx.file("toolkit.bzl", _TOOLKIT.format(
        found = not problem,
        nvcc = repr(str(nvcc)),
        architectures = _architectures(ctx, None if problem else nvcc),
        other_cpu = "x86_64" if ctx.os.arch == "aarch64" else "aarch64",
        quick_flags = ["--Ofast-compile=max"] if can_be_quick else [],
    ))

cuda_toolkit = repository_rule(
    implementation = _cuda_toolkit,
    environ = ["CUDA_HOME", "PATH", "TWINCV_CUDA_ARCHITECTURES"],
    local = True,
)
