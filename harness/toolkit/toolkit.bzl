"""Lays the relocatable toolkit out as one folder."""

load("@fakenpu_product_options//:options.bzl", "OPTIONS")
load(":version.bzl", "VERSION")

ToolkitInfo = provider("What a toolkit is made of.", fields = {"files": "Each place in it, to its file."})

# Like a vendor's, the toolkit is built the same way whatever its user's own code is built with.
_USERS_OPTIONS_UNDONE = {
    "collect_code_coverage": False,
    "compilation_mode": "fastbuild",
    "conlyopt": [],
    "features": [],
    "host_copt": [],
    "linkopt": [],
}
_SETTINGS = {"//command_line_option:" + name: value for name, value in dict(_USERS_OPTIONS_UNDONE, **OPTIONS).items()}

def _product_options_impl(_settings, _attributes):
    return _SETTINGS

_product_options = transition(implementation = _product_options_impl, inputs = [], outputs = _SETTINGS.keys())
_ALLOWLIST = "@bazel_tools//tools/allowlists/function_transition_allowlist"

# In our own workspace .bazelrc sets the options, and adds the warnings and the sanitizers.
_IS_EXTERNAL = Label("//:toolkit").workspace_root != ""

def _toolkit_impl(ctx):
    root = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args().add(root.path).add(VERSION)
    files = {}
    for target, folder in ctx.attr.contents.items():
        for file in target.files.to_list():
            # A header keeps its place beneath include/.
            name = file.short_path.rpartition("/include/")[2] if "/include/" in file.short_path else file.basename
            place = "{}/{}".format(folder, name)
            files[place] = file
            arguments.add_all([file.path, place])
    ctx.actions.run(
        executable = ctx.file._assemble,
        arguments = [arguments],
        inputs = ctx.files.contents,
        outputs = [root],
        mnemonic = "AssembleToolkit",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([root]), runfiles = ctx.runfiles([root])), ToolkitInfo(files = files)]

_toolkit = rule(
    implementation = _toolkit_impl,
    attrs = dict(
        {"_allowlist_function_transition": attr.label(default = _ALLOWLIST)} if _IS_EXTERNAL else {},
        contents = attr.label_keyed_string_dict(allow_files = True, doc = "Files, to the folder that they go in."),
        _assemble = attr.label(default = ":assemble.sh", allow_single_file = True),
    ),
    cfg = _product_options if _IS_EXTERNAL else None,
)

def toolkit(name, contents, **attributes):
    """A cross-build leaves out libexec/, which needs the other processor's libclang."""
    crossed = {label: folder for label, folder in contents.items() if folder != "libexec"}
    _toolkit(
        name = name,
        contents = select({"//harness/toolkit:cross": crossed, "//conditions:default": contents}),
        **attributes
    )
