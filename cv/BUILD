load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "public_headers",
    hdrs = glob(["include/twincv/*.h"]),
    strip_include_prefix = "include",
    deps = ["//common:public_headers"],
)

# Declares what the library defines for its own tests and benchmarks.
cc_library(
    name = "internal",
    hdrs = [
        "internal.h",
        "verify/small_processors.h",
    ],
    visibility = [
        "//bench:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [
        ":public_headers",
        "//common",
    ],
)

cc_library(
    name = "io_support",
    hdrs = ["io_support.h"],
    visibility = ["//io:__pkg__"],
    deps = [
        ":public_headers",
        "//common",
    ],
)

# The two differ only in which CUDA backend they link.
[
    cc_library(
        name = name,
        srcs = glob([
            "**/*.cc",
            "*.h",
            "identify/*.h",
            "plan_file/*.h",
            "presets/*.h",
            "processors/*.h",
            "verify/*.h",
        ]),
        copts = COPTS,
        implementation_deps = [
            "//:json",
            "//common",
            "//cpu",
            "//cpu/reference",
            cuda,
        ],
        visibility = ["//:__pkg__"],
        deps = [":public_headers"],
    )
    for name, cuda in {
        "cv": "//:cuda",
        "cv_cpu": "//cuda:absent",
    }.items()
]
