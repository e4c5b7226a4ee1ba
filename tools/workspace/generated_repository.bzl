"""A repository made of given text and of links to installed files."""

def _generate(context):
    for path, text in context.attr.files.items():
        context.file(path, text, executable = False)
    for path, target in context.attr.links.items():
        context.symlink(target, path)
    for path in context.attr.gcc_files:
        context.symlink(context.execute(["/usr/bin/gcc", "-print-file-name=" + path]).stdout.strip(), path)

_generated_repository = repository_rule(
    implementation = _generate,
    attrs = {
        "files": attr.string_dict(doc = "Path to text."),
        "gcc_files": attr.string_list(doc = "Files to link from the compiler's own folder."),
        "links": attr.string_dict(doc = "Path to installed file or folder."),
    },
)

def generated_repository(name, **attributes):
    """Declares the repository, unless the workspace already has one of that name."""
    if not native.existing_rule(name):
        _generated_repository(name = name, **attributes)
