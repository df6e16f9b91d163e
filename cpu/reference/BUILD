load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "reference",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["backend.h"],
    ),
    hdrs = ["backend.h"],
    copts = COPTS,
    visibility = ["//cv:__pkg__"],
    deps = ["//common"],
)
