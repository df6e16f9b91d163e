load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "commands",
    srcs = glob(
        ["*.cc"],
        exclude = ["main.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = COPTS + ["-O1"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//:json",
        "//:twincv_io",
        "@twincv_png",
    ],
)

cc_binary(
    name = "twincv",
    srcs = ["main.cc"],
    copts = COPTS + ["-O1"],
    deps = [
        ":commands",
        "@cli11",
    ],
)
