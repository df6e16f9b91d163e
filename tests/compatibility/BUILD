load("@rules_cc//cc:defs.bzl", "cc_binary")

# A program for each release, written against its headers.
[
    cc_binary(
        name = source.split("/")[0],
        testonly = True,
        srcs = [source],
        copts = [
            "-std=c++17",
            "-O0",
        ],
        deps = [
            "//:twincv",
            "@eigen",
        ],
    )
    for source in glob(["*/program.cc"])
]

cc_binary(
    name = "c_api_1_interface",
    testonly = True,
    srcs = ["c_api_1/interface.c"],
    copts = ["-std=c11"],
    deps = ["//:twincv_c"],
)
