load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")
load("//bazel:nvcc.bzl", "cuda_library")

package(default_visibility = [
    "//cv:__pkg__",
    "//tests:__pkg__",
])

cuda_library(
    name = "cuda",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.cu",
            "**/*.cuh",
        ],
        exclude = ["absent.cc"],
    ),
    hdrs = glob(["**/*.h"]),
    deps = ["//common"],
)

# Takes its place in a build without CUDA.
cc_library(
    name = "absent",
    srcs = ["absent.cc"],
    hdrs = ["backend.h"],
    copts = COPTS,
    deps = ["//common"],
)
