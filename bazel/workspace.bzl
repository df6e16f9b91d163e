"""twincv's dependencies. A repository that is already defined is left as it is."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load(":cuda_toolkit.bzl", "cuda_toolkit")
load(":installed_library.bzl", "installed_library")
load(":nanobind.bzl", "nanobind")

# name: (Debian package, a header, what to link, the headers that it includes from beside itself)
_CODECS = {
    "twincv_exif": ("libexif-dev", "libexif/exif-data.h", ["exif"], []),
    "twincv_gif": ("libgif-dev", "gif_lib.h", ["gif"], []),
    "twincv_jpeg": ("libjpeg-dev", "jpeglib.h", ["jpeg"], ["jconfig.h", "jerror.h", "jmorecfg.h"]),
    "twincv_leptonica": ("libleptonica-dev", "leptonica/allheaders.h", ["leptonica"], []),
    "twincv_png": ("libpng-dev", "png.h", ["png"], ["pngconf.h", "pnglibconf.h"]),
    "twincv_tiff": ("libtiff-dev", "tiffio.h", ["tiff"], ["tiff.h", "tiffconf.h", "tiffvers.h"]),
    "twincv_webp": ("libwebp-dev", "webp/demux.h", ["webpdemux", "webp"], []),
}

# buildifier: disable=unnamed-macro
def twincv_workspace():
    """Defines what the library needs. The codecs are looked for only by a build of :twincv_io."""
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
    maybe(
        installed_library,
        name = "twincv_json",
        conda_package = "nlohmann_json",
        headers = ["nlohmann"],
        package = "nlohmann's JSON library (Debian: nlohmann-json3-dev)",
        probe = "nlohmann/json.hpp",
    )
    maybe(
        installed_library,
        name = "twincv_onnxruntime",
        headers = ["onnxruntime"],
        package = "the headers of ONNX Runtime 1.17 or later (conda-forge: onnxruntime-cpp)",
        probe = "onnxruntime/core/session/onnxruntime_cxx_api.h",
    )
    for name, (package, header, libraries, others) in _CODECS.items():
        maybe(
            installed_library,
            name = name,
            headers = [header.split("/")[0]] + others,
            libraries = libraries,
            package = package,
            probe = header,
        )

# name: (Debian package, a header, what to link)
_DEV_LIBRARIES = {
    "benchmark": ("libbenchmark-dev", "benchmark/benchmark.h", ["benchmark"]),
    "cli11": ("libcli11-dev", "CLI/CLI.hpp", []),
    "eigen": ("libeigen3-dev", "eigen3/Eigen/Core", []),
    "ffmpeg": ("libavutil-dev", "libavutil/frame.h", ["avutil"]),
    "gtest": ("libgtest-dev", "gtest/gtest.h", ["gtest"]),
    "opencv": ("libopencv-core-dev", "opencv4/opencv2/core.hpp", ["opencv_core"]),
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
            nested_headers = {"eigen": ["eigen3/Eigen"], "opencv": ["opencv4/opencv2"]}.get(name, []),
            package = package,
            probe = header,
        )
