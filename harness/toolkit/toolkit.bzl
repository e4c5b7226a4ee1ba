"""Lays the relocatable toolkit out as one folder."""

def _toolkit_impl(ctx):
    root = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args().add(root.path)
    for target, folder in ctx.attr.contents.items():
        for file in target.files.to_list():
            # A header keeps its place beneath include/.
            name = file.short_path.rpartition("/include/")[2] if "/include/" in file.short_path else file.basename
            arguments.add_all([file.path, "{}/{}".format(folder, name)])
    ctx.actions.run(
        executable = ctx.file._assemble,
        arguments = [arguments],
        inputs = ctx.files.contents,
        outputs = [root],
        mnemonic = "AssembleToolkit",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([root]), runfiles = ctx.runfiles([root]))]

toolkit = rule(
    implementation = _toolkit_impl,
    attrs = {
        "contents": attr.label_keyed_string_dict(allow_files = True, doc = "Files, to the folder that they go in."),
        "_assemble": attr.label(default = ":assemble.sh", allow_single_file = True),
    },
)
