load("//bazel:defs.bzl", "COPTS")

cc_binary(
    name = "twincv",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = COPTS + ["-O1"],
    deps = [
        "//:twincv",
        "@cli11",
        "@exif",
        "@jpeg",
        "@json",
        "@png",
    ],
)
