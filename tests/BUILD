load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load("//bazel:defs.bzl", "COPTS", "if_cuda")

# The tests take longer to optimise than to run.
TEST_COPTS = COPTS + ["-O1"]

# What the fuzzers leave out.
PROGRAM = [
    "support/allocations.cc",
    "support/allocations.h",
    "support/main.cc",
]

cc_library(
    name = "support",
    testonly = True,
    srcs = glob(
        ["support/*.cc"],
        exclude = PROGRAM,
    ),
    hdrs = glob(
        [
            "c/*.h",
            "support/*.h",
        ],
        exclude = PROGRAM,
    ),
    copts = TEST_COPTS,
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//:twincv",
        "//:twincv_c",
        "//common",
        "//cv:internal",
        "@gtest",
        "@twincv_tbb",
    ],
)

# The GPU bundle runs what CI runs.
cc_test(
    name = "twincv_test",
    srcs = PROGRAM + glob(
        [
            "*/*_test.cc",
            "kernels/*.cc",
            "kernels/*.h",
        ],
        exclude = [
            "*/cuda_*.cc",
            "adapters/**",
            "io/**",
        ],
    ) + if_cuda(glob(["*/cuda_*.cc"])),
    copts = TEST_COPTS,
    deps = [
        ":support",
        "//cpu",
        "//cv:internal",
        "@eigen",
    ] + if_cuda([
        "//cuda",
        "@twincv_cuda//:runtime",
    ]),
)

# Apart, because it links the codecs.
cc_test(
    name = "io_test",
    srcs = PROGRAM + glob(["io/*_test.cc"]),
    copts = TEST_COPTS,
    deps = [
        ":support",
        "//:twincv_io",
        "//io:internal",
        "@twincv_jpeg",
    ],
)

# Apart, because it links OpenCV and FFmpeg.
cc_test(
    name = "adapters_test",
    srcs = PROGRAM + glob(["adapters/*_test.cc"]),
    copts = TEST_COPTS,
    tags = ["manual"],
    deps = [
        ":support",
        "@ffmpeg",
        "@opencv",
    ],
)

# The part that is worth ThreadSanitizer's time.
cc_test(
    name = "threads_test",
    srcs = PROGRAM + [
        "api/context_test.cc",
        "api/faults_test.cc",
        "api/hooks_test.cc",
        "detect/detect_test.cc",
        "resize/same_bytes_test.cc",
        "warp/same_bytes_test.cc",
    ],
    copts = TEST_COPTS,
    tags = ["manual"],
    deps = [":support"],
)
