cc_library(
    name = "twincv_tbb",
    hdrs = glob(["oneapi/tbb/*.h"]),
    includes = ["."],
    visibility = ["//visibility:public"],
)
