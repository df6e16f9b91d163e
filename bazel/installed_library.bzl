"""A repository for a library that is installed on the machine."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "{name}",
    hdrs = glob(["include/**"], allow_empty = True),
    includes = ["include"],
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
)
"""

_SYSTEM_PREFIXES = ["/usr/local", "/usr"]

def _from_conda_forge(ctx):
    """Returns the prefixes that now hold the package: one, or none."""
    tools = [ctx.which(name) for name in ["micromamba", "mamba", "conda"] if ctx.which(name)]
    if not ctx.attr.conda_package or not tools:
        return []
    prefix = str(ctx.path("conda"))
    result = ctx.execute([tools[0], "create", "-y", "-p", prefix, "--no-deps", "--override-channels", "-c", "conda-forge", ctx.attr.conda_package])
    if result.return_code != 0:
        fail("could not install {} from conda-forge: {}".format(ctx.attr.conda_package, result.stderr))
    return [prefix]

def _installed_library(ctx):
    extra = [prefix for prefix in ctx.os.environ.get("TWINCV_PREFIX_PATH", "").split(":") if prefix]
    probe = "include/" + ctx.attr.probe
    found = [prefix for prefix in extra + _SYSTEM_PREFIXES if ctx.path(prefix + "/" + probe).exists]

    # Debian keeps some headers in a folder for each architecture.
    found += ["/usr" for name in ["x86_64", "aarch64"] if ctx.path("/usr/include/{}-linux-gnu/{}".format(name, ctx.attr.probe)).exists]
    found = found or _from_conda_forge(ctx)
    if not found:
        fail("twincv needs {}, but {} is under none of {}. Install it, or add its prefix to TWINCV_PREFIX_PATH.".format(
            ctx.attr.package,
            probe,
            extra + _SYSTEM_PREFIXES,
        ))
    prefix, linkopts = found[0], ["-l" + library for library in ctx.attr.libraries]
    if prefix not in _SYSTEM_PREFIXES:
        for entry in ctx.attr.headers:
            ctx.symlink("{}/include/{}".format(prefix, entry), "include/" + entry)
        if linkopts:
            linkopts = ["-L{}/lib".format(prefix), "-Wl,-rpath,{}/lib".format(prefix)] + linkopts
    for entry in ctx.attr.nested_headers:
        ctx.symlink("{}/include/{}".format(prefix, entry), "include/" + entry.split("/")[-1])
    ctx.file("BUILD", _BUILD.format(name = ctx.name.replace("+", "~").split("~")[-1], linkopts = linkopts))

installed_library = repository_rule(
    implementation = _installed_library,
    attrs = {
        "conda_package": attr.string(doc = "What to fetch if it is not installed and conda is."),
        "headers": attr.string_list(doc = "Its files and folders under include/."),
        "libraries": attr.string_list(doc = "What to link, as for -l."),
        "nested_headers": attr.string_list(doc = "Folders deeper under include/ that are included by their last name."),
        "package": attr.string(mandatory = True, doc = "What to install, for the error message."),
        "probe": attr.string(mandatory = True, doc = "A header that shows a usable version."),
    },
    environ = ["TWINCV_PREFIX_PATH"],
    local = True,
)
