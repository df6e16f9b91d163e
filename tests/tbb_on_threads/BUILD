load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "twincv_tbb",
    hdrs = glob(["oneapi/tbb/*.h"]),
    includes = ["."],
    visibility = ["//visibility:public"],
)
