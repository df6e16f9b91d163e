"""Finds the CUDA toolkit: in CUDA_HOME, or else beside the nvcc on PATH."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "runtime",
    srcs = glob(["libcudart_static.a"], allow_empty = True),
    hdrs = glob(["include/**"], allow_empty = True),
    includes = ["include"],
    linkopts = ["-ldl", "-lpthread", "-lrt"],
    visibility = ["//visibility:public"],
)
"""

_TOOLKIT = """
CUDA_FOUND = {found}
NVCC = {nvcc}
ARCHITECTURES = {architectures}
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

def _cuda_toolkit(ctx):
    nvcc = _find_nvcc(ctx)
    if nvcc:
        root = nvcc.dirname.dirname
        target = "targets/{}-linux/".format("sbsa" if ctx.os.arch == "aarch64" else "x86_64")
        homes = [root.get_child(target + "lib"), root.get_child("lib64"), root.get_child("lib")]
        homes = [home for home in homes if home.get_child("libcudart_static.a").exists]
        if not homes:
            fail("{} has no libcudart_static.a. Set CUDA_HOME to a whole toolkit, or to an empty folder to build without CUDA.".format(root))
        ctx.symlink(homes[0].get_child("libcudart_static.a"), "libcudart_static.a")
        for entry in homes[0].dirname.get_child("include").readdir():
            # The runtime API and NVTX alone: a toolkit has thousands of other headers.
            if entry.basename in ["crt", "nvtx3"] or entry.basename.endswith((".h", ".hpp")):
                ctx.symlink(entry, "include/" + entry.basename)
    ctx.file("BUILD", _BUILD)
    ctx.file("toolkit.bzl", _TOOLKIT.format(
        found = nvcc != None,
        nvcc = repr(str(nvcc)),
        architectures = _architectures(ctx, nvcc),
    ))

cuda_toolkit = repository_rule(
    implementation = _cuda_toolkit,
    environ = ["CUDA_HOME", "PATH", "TWINCV_CUDA_ARCHITECTURES"],
    local = True,
)
