"""Compiler flags, and the switch between builds with and without CUDA."""

load("@twincv_cuda//:toolkit.bzl", "CUDA_FOUND")

# These follow a workspace's own --copt on the command line, so they win over its -ffast-math.
COPTS = [
    "-std=c++20",
    "-fno-fast-math",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-Wall",
    "-Wextra",
] + select({
    Label("//bazel:debug"): [],
    "//conditions:default": ["-O3"],
})

def if_cuda(with_cuda, without_cuda = []):
    """Picks the first if an installed toolkit serves, and --define=twincv_cuda=off is not set."""
    return select({
        Label("//bazel:cross_compiling"): without_cuda,
        Label("//bazel:cuda_off"): without_cuda,
        "//conditions:default": with_cuda if CUDA_FOUND else without_cuda,
    })

def default_library(installed, module):
    """Picks the registry's module under Bzlmod, and under WORKSPACE what is installed."""
    has_bzlmod = str(Label("//:BUILD")).startswith("@@")  # buildifier: disable=canonical-repository
    return module if has_bzlmod else installed

NEEDS_CUDA = if_cuda([], ["@platforms//:incompatible"])
