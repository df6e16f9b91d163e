"""twincv's dependencies. A repository that is already defined is left as it is."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(":cuda_toolkit.bzl", "cuda_toolkit")
load(":installed_library.bzl", "installed_library")
load(":nanobind.bzl", "nanobind")

# buildifier: disable=unnamed-macro
def twincv_workspace():
    """Defines what the library needs."""
    maybe(cuda_toolkit, name = "twincv_cuda")
    maybe(
        installed_library,
        name = "twincv_highway",
        conda_package = "libhwy=1.4",
        headers = ["hwy"],
        package = "the headers of Highway 1.3 or later (conda-forge: libhwy)",
        probe = "hwy/auto_tune.h",
    )
    maybe(
        installed_library,
        name = "twincv_tbb",
        headers = ["oneapi", "tbb"],
        libraries = ["tbb"],
        package = "oneTBB (Debian: libtbb-dev)",
        probe = "oneapi/tbb.h",
    )

# name: (Debian package, a header, what to link)
_DEV_LIBRARIES = {
    "benchmark": ("libbenchmark-dev", "benchmark/benchmark.h", ["benchmark"]),
    "cli11": ("libcli11-dev", "CLI/CLI.hpp", []),
    "exif": ("libexif-dev", "libexif/exif-data.h", ["exif"]),
    "eigen": ("libeigen3-dev", "eigen3/Eigen/Core", []),
    "gtest": ("libgtest-dev", "gtest/gtest.h", ["gtest"]),
    "jpeg": ("libjpeg-dev", "jpeglib.h", ["jpeg"]),
    "json": ("nlohmann-json3-dev", "nlohmann/json.hpp", []),
    "png": ("libpng-dev", "png.h", ["png"]),
}

# buildifier: disable=unnamed-macro
def twincv_dev_workspace():
    """Defines what the command line, the tests and the benchmarks need besides."""
    nanobind(name = "nanobind")
    for name, (package, header, libraries) in _DEV_LIBRARIES.items():
        installed_library(
            name = name,
            headers = [header.split("/")[0]],
            libraries = libraries,
            nested_headers = ["eigen3/Eigen"] if name == "eigen" else [],
            package = package,
            probe = header,
        )
