load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:defs.bzl", "default_library", "if_cuda")

package(default_visibility = ["//visibility:public"])

# With CUDA if a toolkit is found, unless --define=twincv_cuda=off.
cc_library(
    name = "twincv",
    implementation_deps = [":cuda"],
    deps = ["//cv"],
)

cc_library(
    name = "twincv_cpu",
    implementation_deps = ["//cuda:absent"],
    deps = ["//cv"],
)

# Reads image files, and links the codecs. It depends on :twincv.
alias(
    name = "twincv_io",
    actual = "//io",
)

# The C API, on :twincv.
alias(
    name = "twincv_c",
    actual = "//c",
)

# A consumer can replace each of the rest, as in --@twincv//:tbb=//third_party:tbb.

label_flag(
    name = "highway",
    build_setting_default = default_library(
        installed = "@twincv_highway",
        module = "@highway//:hwy",
    ),
)

label_flag(
    name = "json",
    build_setting_default = default_library(
        installed = "@twincv_json",
        module = "@nlohmann_json//:json",
    ),
)

# With --define=twincv_tbb=off it is not used.
label_flag(
    name = "tbb",
    build_setting_default = default_library(
        installed = "@twincv_tbb",
        module = "@onetbb//:tbb",
    ),
)

# The CUDA backend. bazel/rules_cuda.bzl makes another.
label_flag(
    name = "cuda",
    build_setting_default = ":local_cuda",
)

alias(
    name = "local_cuda",
    actual = if_cuda(
        "//cuda",
        "//cuda:absent",
    ),
)

label_flag(
    name = "onnxruntime_headers",
    build_setting_default = "@twincv_onnxruntime",
    tags = ["manual"],
)
