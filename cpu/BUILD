load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "cpu",
    srcs = glob(
        ["**/*.cc"],
        exclude = [
            "threads/*.cc",
        ],
    ),
    hdrs = glob(["**/*.h"]),
    copts = COPTS,
    implementation_deps = [
        ":threads",
        "//:highway",
    ],
    visibility = [
        "//cv:__pkg__",
        "//tests:__pkg__",
    ],
    deps = ["//common"],
)

# Apart, so that the kernels do not depend on oneTBB.
cc_library(
    name = "threads",
    srcs = select({
        "//bazel:tbb_off": ["threads/none.cc"],
        "//conditions:default": ["threads/tbb.cc"],
    }) + [
        "threads/pool.cc",
        "threads/quota.cc",
        "threads/quota.h",
        "threads/threads.h",
    ],
    copts = COPTS,
    implementation_deps = select({
        "//bazel:tbb_off": [],
        "//conditions:default": ["//:tbb"],
    }),
    deps = ["//common"],
)
