load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "public_headers",
    hdrs = glob(["include/twincv/*.h"]),
    strip_include_prefix = "include",
)

# Declares the inside, for tests.
cc_library(
    name = "internal",
    hdrs = glob([
        "*.h",
        "codecs/*.h",
    ]),
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":public_headers",
        "//cv:io_support",
    ],
)

cc_library(
    name = "io",
    srcs = glob(["**/*.cc"]),
    copts = COPTS,
    implementation_deps = [
        ":internal",
        "@twincv_exif",
        "@twincv_gif",
        "@twincv_jpeg",
        "@twincv_leptonica",
        "@twincv_png",
        "@twincv_tiff",
        "@twincv_webp",
    ],
    linkopts = ["-ldl"],
    visibility = ["//:__pkg__"],
    deps = [
        ":public_headers",
        "//:twincv",
    ],
)
