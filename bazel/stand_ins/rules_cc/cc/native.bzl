"""Bazel's own symbols under other names, which lets defs.bzl export theirs."""

native_cc_info = CcInfo  # buildifier: disable=native-cc-info
native_cc_common = cc_common  # buildifier: disable=native-cc-common
