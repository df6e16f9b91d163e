workspace(name = "twincv")

load("//bazel:workspace.bzl", "twincv_dev_workspace", "twincv_workspace")

twincv_workspace()

twincv_dev_workspace()
