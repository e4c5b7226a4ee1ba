"""The toolkit's headers and libraries, as targets that any workspace can depend on."""

load("//harness/toolkit:toolkit.bzl", "ToolkitInfo")
load("//stubs/catalog:libraries.bzl", "LIBRARIES")

def _headers_impl(ctx):
    headers = []
    for place, file in ctx.attr.toolkit[ToolkitInfo].files.items():
        if place.startswith("include/"):
            headers.append(ctx.actions.declare_file("{}.d/{}".format(ctx.label.name, place)))
            ctx.actions.symlink(output = headers[-1], target_file = file)
    folder = "/".join([part for part in [ctx.bin_dir.path, ctx.label.workspace_root, ctx.label.package] if part])
    return [CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset(headers),
        system_includes = depset(["{}/{}.d/include".format(folder, ctx.label.name)]),
    ))]

_headers = rule(implementation = _headers_impl, attrs = {"toolkit": attr.label(providers = [ToolkitInfo])})

def _shared_objects_impl(ctx):
    files = ctx.attr.toolkit[ToolkitInfo].files
    return [DefaultInfo(files = depset([files["lib64/lib{}.so".format(name)] for name in ctx.attr.libraries]))]

_shared_objects = rule(
    implementation = _shared_objects_impl,
    attrs = {"libraries": attr.string_list(), "toolkit": attr.label(providers = [ToolkitInfo])},
)

def _with_all_it_needs(library):
    found = {library: True}
    for _ in LIBRARIES:
        found.update({other: True for name in found for other in LIBRARIES[name].needs})
    return found.keys() + ["fakenpu"]

# buildifier: disable=unnamed-macro
def public_libraries(toolkit):
    """Declares `headers`, `testing`, and NAME for each libNAME.so that programs link."""
    _headers(name = "headers", toolkit = toolkit, visibility = ["//visibility:public"])

    # A library seeks those that it needs in its own folder, and Bazel gives each target a folder.
    targets = {library: _with_all_it_needs(library) for library in LIBRARIES}
    for name, libraries in dict(targets, c_sec = ["c_sec"], testing = ["fakenpu"]).items():
        _shared_objects(name = name + "_files", libraries = libraries, toolkit = toolkit)
        native.cc_library(
            name = name,
            srcs = [name + "_files"],
            visibility = ["//visibility:public"],
            deps = [":headers"] + (["@com_google_googletest//:gtest"] if name == "testing" else []),
        )
