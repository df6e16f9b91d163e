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
    name = "plan_hash",
    srcs = ["plan_hash.c"],
    copts = [
        "-std=c99",
        "-Wpedantic",
    ],
    deps = ["//:twincv_c"],
)

cc_binary(
    name = "check_plans",
    srcs = ["check_plans.cc"],
    copts = ["-std=c++17"],
    deps = ["//:twincv"],
)

[
    cc_binary(
        name = name,
        srcs = [
            name + ".cc",
            "require.h",
        ],
        copts = ["-std=c++17"],
        deps = ["//:twincv_io"],
    )
    for name in [
        "qwen_patches",
        "serve_plan",
    ]
]
