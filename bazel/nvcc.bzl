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
    # One PTX for the oldest architecture serves them all, which halves the build's time.
    "-arch=compute_75",
    "-code=compute_75,sm_" + ",sm_".join(ARCHITECTURES),
]

def _nvcc_objects(ctx):
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )
    objects = []
    for source in ctx.files.srcs:
        output = ctx.actions.declare_file(source.short_path.replace("/", "_").lstrip("._") + ".pic.o")
        arguments = ctx.actions.args().add_all(_FLAGS)
        arguments.add("-I" + (ctx.label.workspace_root or "."))
        arguments.add_all(context.includes, format_each = "-I%s")
        arguments.add_all(["-c", source, "-o", output])
        ctx.actions.run(
            executable = NVCC,
            arguments = [arguments],
            inputs = depset([source] + ctx.files.hdrs, transitive = [context.headers]),
            outputs = [output],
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
