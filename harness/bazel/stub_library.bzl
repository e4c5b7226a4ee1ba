"""Makes a plugin of any C library, with `fakenpu stub`."""

load("//harness/toolkit:toolkit.bzl", "ToolkitInfo")

PluginInfo = provider("A plugin.", fields = {"folder": "What --plugin takes."})

def _stub_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name + ".plugin")
    library = ctx.actions.declare_file("{}.link/{}".format(ctx.label.name, ctx.attr.soname))
    headers = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    arguments = ctx.actions.args().add_all([folder.path, ctx.attr.soname, library, ctx.file._toolkit.path])
    arguments.add_all(ctx.files.hdrs)
    arguments.add_all(
        depset(transitive = [headers.quote_includes, headers.includes, headers.system_includes]),
        before_each = "-I",
    )
    arguments.add_all(headers.defines, before_each = "-D")
    arguments.add_all(ctx.files.handlers, before_each = "--handlers")
    arguments.add_all(ctx.files.forward, before_each = "--forward")
    arguments.add_all(ctx.attr.options)
    inputs = ctx.files.hdrs + ctx.files.handlers + ctx.files.forward + ctx.files._toolkit
    ctx.actions.run_shell(
        command = '"$4/bin/fakenpu" stub --out "$1" --soname "$2" "${@:5}" && cp "$1/lib64/$2" "$3"',
        arguments = [arguments],
        inputs = depset(inputs, transitive = [headers.headers]),
        outputs = [folder, library],
        mnemonic = "StubLibrary",
        use_default_shell_env = True,
    )

    # A program loads the copy, which seeks the core in its own folder.
    core = ctx.actions.declare_file("libfakenpu.so", sibling = library)
    ctx.actions.symlink(output = core, target_file = ctx.attr._toolkit[ToolkitInfo].files["lib64/libfakenpu.so"])
    return [DefaultInfo(files = depset([library, core])), PluginInfo(folder = folder)]

_stub = rule(
    implementation = _stub_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "forward": attr.label(allow_single_file = True),
        "handlers": attr.label_list(allow_files = True),
        "hdrs": attr.label_list(allow_files = True, allow_empty = False),
        "options": attr.string_list(),
        "soname": attr.string(mandatory = True),
        "_toolkit": attr.label(default = "//:toolkit", allow_single_file = True),
    },
)

def stub_library(name, hdrs, soname, deps = [], forward = None, handlers = [], options = [], **attributes):
    """Declares NAME_plugin for a test's `plugins` and, unless it forwards, NAME for a program to link.

    Args:
      name: The library's name.
      hdrs: The headers whose functions it wraps, in order.
      soname: The name by which programs load it.
      deps: cc_library targets with what those headers include.
      forward: The real library, for calls that no rule takes. Programs then link that one.
      handlers: C++ files that model functions.
      options: More words for `fakenpu stub`.
      **attributes: Those of any target, such as `visibility`.
    """
    _stub(
        name = name + "_plugin",
        deps = deps,
        forward = forward,
        handlers = handlers,
        hdrs = hdrs,
        options = options,
        soname = soname,
        **attributes
    )
    if not forward:
        native.cc_library(name = name, srcs = [name + "_plugin"], hdrs = hdrs, deps = deps, **attributes)
