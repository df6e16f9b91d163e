load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//bazel:defs.bzl", "COPTS")

cc_library(
    name = "header",
    hdrs = ["include/twincv_c.h"],
    strip_include_prefix = "include",
    visibility = ["//visibility:public"],
)

cc_library(
    name = "c",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = COPTS,
    implementation_deps = ["//:twincv"],
    visibility = ["//:__pkg__"],
    deps = [":header"],
    alwayslink = True,
)

# All of twincv in one file, for other languages.
cc_binary(
    name = "libtwincv_c.so",
    additional_linker_inputs = ["exports.map"],
    linkopts = ["-Wl,--version-script=$(location exports.map)"],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [":c"],
)
