load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//bazel:defs.bzl", "COPTS", "if_cuda")
load("//bazel:nvcc.bzl", "cuda_library")

cc_library(
    name = "machine",
    srcs = ["machine_cpu.cc"],
    hdrs = ["machine.h"],
    copts = COPTS,
    deps = ["@twincv_tbb"],
)

cuda_library(
    name = "machine_cuda",
    srcs = ["machine_cuda.cu"],
    deps = [":machine"],
)

cc_binary(
    name = "suite",
    srcs = [
        "detect_jobs.cc",
        "suite.cc",
        "warp_jobs.cc",
        "workloads.cc",
        "workloads.h",
    ],
    copts = COPTS,
    local_defines = if_cuda(["TWINCV_BENCH_CUDA"]),
    deps = [
        ":machine",
        "//:twincv",
        "//common",
        "//cv:internal",
        "@benchmark",
    ] + if_cuda([":machine_cuda"]),
)
