load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")
load("//bazel:nvcc.bzl", "NEEDS_SM_80", "cuda_library")

package(default_visibility = [
    "//:__pkg__",
    "//cv:__pkg__",
    "//tests:__pkg__",
])

HOST_SOURCES = glob(
    ["**/*.cc"],
    exclude = ["absent.cc"],
)

# Each backend is always linked, since the linker may come to it before //cv, which calls it.
cuda_library(
    name = "cuda",
    srcs = HOST_SOURCES + glob([
        "**/*.cu",
        "**/*.cuh",
    ]),
    hdrs = glob(["**/*.h"]),
    deps = ["//common"],
    alwayslink = True,
)

cc_library(
    name = "interface",
    hdrs = ["backend.h"],
    deps = ["//common"],
)

# Takes the backend's place in a build without CUDA.
cc_library(
    name = "absent",
    srcs = ["absent.cc"],
    copts = COPTS,
    deps = [":interface"],
    alwayslink = True,
)

# The rest is for bazel/rules_cuda.bzl, whose targets are in the consumer's packages.

cc_library(
    name = "headers",
    hdrs = glob(["**/*.h"]),
    textual_hdrs = glob(["**/*.cuh"]),
    visibility = ["//visibility:public"],
    deps = ["//common"],
)

[
    filegroup(
        name = name,
        srcs = sources,
        visibility = ["//visibility:public"],
    )
    for name, sources in {
        "host_sources": HOST_SOURCES,
        "kernels_from_sm_75": glob(
            ["**/*.cu"],
            exclude = ["**/" + name for name in NEEDS_SM_80],
        ),
        "kernels_from_sm_80": glob(["**/" + name for name in NEEDS_SM_80]),
    }.items()
]
