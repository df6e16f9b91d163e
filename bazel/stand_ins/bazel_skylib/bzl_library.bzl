"""Stands in for bazel_skylib's bzl_library."""

def bzl_library(name, srcs = [], visibility = None, **_kwargs):
    native.filegroup(name = name, srcs = srcs, visibility = visibility)
