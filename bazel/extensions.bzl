"""The same dependencies as workspace.bzl's, for builds with MODULE.bazel."""

load(":workspace.bzl", "twincv_workspace")

def _dependencies(_ctx):
    twincv_workspace()

dependencies = module_extension(implementation = _dependencies)
