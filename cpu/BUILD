load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "cpu",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "backend.h",
            "quota.h",
        ],
    ),
    hdrs = [
        "backend.h",
        "quota.h",
    ],
    copts = COPTS,
    implementation_deps = [
        ":row_kernels_text",
        "@twincv_highway",
        "@twincv_tbb",
    ],
    visibility = [
        "//cv:__pkg__",
        "//tests:__pkg__",
    ],
    deps = ["//common"],
)

# Highway includes this file once more for each target.
cc_library(
    name = "row_kernels_text",
    textual_hdrs = ["row_kernels.cc"],
)
