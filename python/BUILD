load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:defs.bzl", "COPTS")

# For ./dev, which puts it beside the sources of the package. Wheels are built by CMake.
cc_binary(
    name = "_core.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = COPTS + [
        "-O1",
        "-fvisibility=hidden",
    ],
    linkopts = ["-Wl,--exclude-libs,ALL"],
    linkshared = True,
    tags = ["manual"],
    deps = [
        "//:twincv_io",
        "@nanobind",
    ],
)
