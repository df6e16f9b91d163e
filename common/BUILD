load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "public_headers",
    hdrs = glob(["include/twincv/*.h"]),
    strip_include_prefix = "include",
    visibility = ["//cv:__pkg__"],
)

cc_library(
    name = "common",
    srcs = glob(["*.cc"]),
    hdrs = glob([
        "*.h",
        "jobs/*.h",
        "math/*.h",
    ]),
    copts = COPTS,
    visibility = [
        "//bench:__pkg__",
        "//cpu:__subpackages__",
        "//cuda:__pkg__",
        "//cv:__pkg__",
        "//io:__pkg__",
        "//tests:__pkg__",
    ],
    deps = [":public_headers"],
)
