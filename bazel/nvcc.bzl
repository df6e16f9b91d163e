"""Compiles .cu files with the installed nvcc, and the build's own C++ toolchain under it."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common", "cc_library")
load("@twincv_cuda//:toolkit.bzl", "ARCHITECTURES", "NVCC", "QUICK_FLAGS")
load(":defs.bzl", "COPTS", "NEEDS_CUDA")

NVCC_FLAGS = [
    "-std=c++20",
    "-O3",
    # These win over a --use_fast_math from NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS.
    "--fmad=false",
    "--ftz=false",
    "--prec-div=true",
    "--prec-sqrt=true",
    "--expt-relaxed-constexpr",
    "-Xfatbin=-compress-all",
    "-Xcompiler=-fPIC,-ffp-contract=off,-Wall,-Wextra",
]

# These use instructions that the oldest GPUs lack, and their rows are not chosen there.
NEEDS_SM_80 = ["tensor_cores_u8.cu"]

_CC_TOOLCHAIN = "@bazel_tools//tools/cpp:toolchain_type"

# The toolchain's flags that choose a platform or a standard library, and those that take a value.
_HOST_FLAGS = ("--sysroot", "--target", "--gcc-", "-stdlib", "-nostdinc", "-isystem", "-idirafter", "-D_GLIBCXX", "-D_LIBCPP")
_WITH_A_VALUE = ["--sysroot", "-target", "-isystem", "-idirafter", "-cxx-isystem"]

# Takes a file to write, the headers on one line, and nvcc's command. It lists the headers that the
# source does not include, so that Bazel does not compile it again when one of them changes.
_COMPILE = """
set -e
"${@:3}" -MD -MF "$1.d"
for header in $2; do grep -qF "/${header##*/}" "$1.d" || echo "$header"; done >"$1"
rm "$1.d"
"""

def _architecture_flags(source):
    """One PTX for the oldest architecture serves them all, which halves the build's time."""
    oldest = 80 if source.basename in NEEDS_SM_80 else 75
    codes = ["sm_" + each for each in ARCHITECTURES if int(each) >= oldest]
    return ["-arch=compute_{}".format(oldest), "-code=" + ",".join(["compute_{}".format(oldest)] + codes)]

def _host_flags(ctx, toolchain):
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    action = {"action_name": "c++-compile", "feature_configuration": features}
    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
    )
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action)
    kept = [
        flag
        for before, flag in zip([""] + flags, flags)
        if flag.startswith(_HOST_FLAGS) or flag in _WITH_A_VALUE or before in _WITH_A_VALUE
    ]
    return ["-ccbin", cc_common.get_tool_for_action(**action)] + ["-Xcompiler=" + flag for flag in kept]

def _nvcc_objects(ctx):
    toolchain = ctx.toolchains[_CC_TOOLCHAIN].cc
    host_flags = _host_flags(ctx, toolchain)
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    objects = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file(source.short_path.replace("/", "_").lstrip("._") + ".pic.o")
        unused = ctx.actions.declare_file(output.basename + ".unused")
        headers = depset(ctx.files.hdrs, transitive = [context.headers])
        arguments = ctx.actions.args().add(unused).add_joined(headers, join_with = " ").add(NVCC)
        arguments.add_all(NVCC_FLAGS + host_flags + _architecture_flags(source))
        if ctx.var.get("twincv_cuda") == "unoptimised":
            arguments.add_all(QUICK_FLAGS)
        arguments.add("-I" + (ctx.label.workspace_root or "."))
        arguments.add_all(context.includes, format_each = "-I%s")
        arguments.add_all(["-c", source, "-o", output])
        ctx.actions.run(
            executable = "bash",
            arguments = ["-c", _COMPILE, "nvcc", arguments],
            inputs = depset([source], transitive = [headers]),
            tools = depset(ctx.files._compiler, transitive = [toolchain.all_files]),
            outputs = [output, unused],
            unused_inputs_list = unused,
            mnemonic = "Nvcc",
            progress_message = "Compiling {} with nvcc".format(source.short_path),
            use_default_shell_env = True,
        )
        objects.append(output)
    return [DefaultInfo(files = depset(objects))]

nvcc_objects = rule(
    implementation = _nvcc_objects,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "hdrs": attr.label_list(allow_files = [".h", ".cuh"]),
        "srcs": attr.label_list(allow_files = [".cu"]),
        "_compiler": attr.label(default = "@twincv_cuda//:compiler"),
    },
    fragments = ["cpp"],
    toolchains = [_CC_TOOLCHAIN],
)

def cuda_library(name, srcs, hdrs = [], deps = [], **kwargs):
    """A cc_library whose srcs may include .cu and .cuh files. It links the static CUDA runtime.

    Args:
      name: The library's name.
      srcs: .cu, .cuh, .cc and .h files.
      hdrs: Headers for other libraries, which need no CUDA header to use them.
      deps: Other libraries.
      **kwargs: Passed to cc_library.
    """
    nvcc_objects(
        name = name + "_objects",
        srcs = [source for source in srcs if source.endswith(".cu")],
        hdrs = hdrs + [source for source in srcs if source.endswith((".h", ".cuh"))],
        deps = deps,
        target_compatible_with = NEEDS_CUDA,
    )
    cc_library(
        name = name,
        srcs = [source for source in srcs if source.endswith((".cc", ".h"))] + [name + "_objects"],
        hdrs = hdrs,
        copts = COPTS,
        linkstatic = True,
        deps = deps,
        implementation_deps = ["@twincv_cuda//:runtime"],
        target_compatible_with = NEEDS_CUDA,
        **kwargs
    )
