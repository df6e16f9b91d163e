package(default_visibility = ["//visibility:public"])

# With CUDA if a toolkit is found, unless --define=twincv_cuda=off.
alias(
    name = "twincv",
    actual = "//cv",
)

alias(
    name = "twincv_cpu",
    actual = "//cv:cv_cpu",
)

# Reads image files, and links the codecs. It depends on :twincv.
alias(
    name = "twincv_io",
    actual = "//io",
)
