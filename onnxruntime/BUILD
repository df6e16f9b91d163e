load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:defs.bzl", "COPTS")

cc_binary(
    name = "libtwincv_onnxruntime.so",
    srcs = ["operator.cc"],
    additional_linker_inputs = ["exports.map"],
    copts = COPTS + ["-O1"],
    # The runtime unloads a library with its last session, while oneTBB and CUDA stay in use.
    linkopts = [
        "-Wl,--version-script=$(location exports.map)",
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    tags = ["manual"],
    visibility = ["//visibility:public"],
    deps = [
        "//:onnxruntime_headers",
        "//:twincv_c",
    ],
)
