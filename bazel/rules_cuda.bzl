"""The CUDA backend, compiled by the consumer's rules_cuda. twincv does not depend on that itself."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load(":defs.bzl", "COPTS")
load(":nvcc.bzl", "NVCC_FLAGS")

def twincv_cuda_backend(name, cuda_library, deps, architectures = [75, 80, 90], **kwargs):
    """A library to name in --@twincv//:cuda.

    Args:
      name: The library's name.
      cuda_library: That rule, from @rules_cuda//cuda:defs.bzl.
      deps: The headers of the runtime, the driver and NVTX, such as ["@cuda//:cuda_headers"].
      architectures: The GPUs to build for. PTX is always included.
      **kwargs: Passed to cc_library.
    """
    for oldest in [75, 80]:
        codes = ["compute_{}".format(oldest)] + ["sm_{}".format(each) for each in architectures if each >= oldest]
        cuda_library(
            name = "{}_from_sm_{}".format(name, oldest),
            srcs = [Label("//cuda:kernels_from_sm_{}".format(oldest))],
            archs = ["{}:{}".format(codes[0], ",".join(codes))],
            copts = NVCC_FLAGS,
            deps = deps + [Label("//cuda:headers")],
        )
    cc_library(
        name = name,
        srcs = [Label("//cuda:host_sources")],
        copts = COPTS,
        deps = deps + [name + "_from_sm_75", name + "_from_sm_80", Label("//cuda:headers")],
        alwayslink = True,
        **kwargs
    )
