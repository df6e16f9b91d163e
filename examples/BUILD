load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "verify",
    srcs = ["verify.cc"],
    copts = ["-std=c++17"],
    deps = ["//:twincv"],
)

# The public headers need only C++17.
cc_binary(
    name = "letterbox",
    srcs = ["cmake_consumer/letterbox.cc"],
    copts = [
        "-std=c++17",
        "-Wextra",
        "-Wpedantic",
    ],
    deps = ["//:twincv"],
)

cc_binary(
    name = "qwen_patches",
    srcs = ["qwen_patches.cc"],
    copts = ["-std=c++17"],
    deps = ["//:twincv_io"],
)
