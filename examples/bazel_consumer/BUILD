load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "hash_frame",
    srcs = [
        "common/errors.h",
        "hash_frame.cc",
    ],
    deps = ["@twincv"],
)

cc_binary(
    name = "hash_frame_cpu",
    srcs = [
        "common/errors.h",
        "hash_frame.cc",
    ],
    deps = ["@twincv//:twincv_cpu"],
)
