load("@twincv_cuda//:toolkit.bzl", "OTHER_CPU")

package(default_visibility = ["//visibility:public"])

config_setting(
    name = "cuda_off",
    define_values = {"twincv_cuda": "off"},
)

# The installed toolkit has the runtime for this machine's processor alone.
config_setting(
    name = "cross_compiling",
    constraint_values = ["@platforms//cpu:" + OTHER_CPU],
)

config_setting(
    name = "tbb_off",
    define_values = {"twincv_tbb": "off"},
)

config_setting(
    name = "debug",
    values = {"compilation_mode": "dbg"},
)

# For the label flags of a Bzlmod build that is to take what is installed.
[
    alias(
        name = "installed_" + name,
        actual = "@twincv_" + name,
    )
    for name in [
        "highway",
        "json",
        "tbb",
    ]
]
