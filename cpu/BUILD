load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "cpu",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    copts = COPTS,
    implementation_deps = [
        "@twincv_highway",
        "@twincv_tbb",
    ],
    visibility = [
        "//cv:__pkg__",
        "//tests:__pkg__",
    ],
    deps = ["//common"],
)
