load("//bazel:defs.bzl", "COPTS", "if_cuda")

# One program, so that the GPU bundle runs what CI runs.
cc_test(
    name = "twincv_test",
    srcs = glob(
        [
            "*.cc",
            "support/*",
        ],
        exclude = ["cuda_*.cc"],
    ) + if_cuda(glob(["cuda_*.cc"])),
    # The tests take longer to optimise than to run.
    copts = COPTS + ["-O1"],
    deps = [
        "//:twincv",
        "//common",
        "@eigen",
        "@gtest",
        "@twincv_tbb",
    ] + if_cuda(["@twincv_cuda//:runtime"]),
)
