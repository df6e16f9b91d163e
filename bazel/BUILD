package(default_visibility = ["//visibility:public"])

config_setting(
    name = "cuda_off",
    define_values = {"twincv_cuda": "off"},
)

config_setting(
    name = "debug",
    values = {"compilation_mode": "dbg"},
)
