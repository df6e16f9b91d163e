load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:defs.bzl", "COPTS")

# These need --config=fuzz.
[
    cc_binary(
        name = source[:-len(".cc")],
        testonly = True,
        srcs = [
            source,
            "scratch_file.h",
        ],
        copts = COPTS,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [
            "//cli:commands",
            "//io:internal",
            "//tests:support",
        ],
    )
    for source in glob(["*.cc"])
]
