"""Compiles .cu files with nvcc."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common", "cc_library")
load("@twincv_cuda//:toolkit.bzl", "ARCHITECTURES", "NVCC")
load(":defs.bzl", "COPTS", "NEEDS_CUDA")

_FLAGS = [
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
_NEEDS_SM_80 = ["tensor_cores_u8.cu"]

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
    oldest = 80 if source.basename in _NEEDS_SM_80 else 75
    codes = ["sm_" + each for each in ARCHITECTURES if int(each) >= oldest]
    return ["-arch=compute_{}".format(oldest), "-code=" + ",".join(["compute_{}".format(oldest)] + codes)]

def _nvcc_objects(ctx):
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    objects = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file(source.short_path.replace("/", "_").lstrip("._") + ".pic.o")
        unused = ctx.actions.declare_file(output.basename + ".unused")
        headers = depset(ctx.files.hdrs, transitive = [context.headers])
        arguments = ctx.actions.args().add(unused).add_joined(headers, join_with = " ").add(NVCC)
        arguments.add_all(_FLAGS + _architecture_flags(source))
        arguments.add("-I" + (ctx.label.workspace_root or "."))
        arguments.add_all(context.includes, format_each = "-I%s")
        arguments.add_all(["-c", source, "-o", output])
        ctx.actions.run(
            executable = "bash",
            arguments = ["-c", _COMPILE, "nvcc", arguments],
            inputs = depset([source], transitive = [headers]),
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
    },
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
