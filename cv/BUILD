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

# //:twincv and //:twincv_cpu each add a CUDA backend to it.
cc_library(
    name = "cv",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["include/**"],
    ),
    copts = COPTS,
    implementation_deps = [
        "//:json",
        "//common",
        "//cpu",
        "//cpu/reference",
        "//cuda:interface",
    ],
    visibility = ["//:__pkg__"],
    deps = [":public_headers"],
)
