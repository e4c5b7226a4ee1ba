"""Makes the options of product.bazelrc known to rules, as OPTIONS in options.bzl."""

def _product_options_impl(context):
    options = {}
    for line in context.read(context.attr._file).splitlines():
        if not line or line.startswith("#"):
            continue
        if not line.startswith("build --"):
            fail("product.bazelrc: this is no plain build option: " + line)
        for option in line.split(" --")[1:]:
            name, has_value, value = option.partition("=")
            if name.endswith("opt"):
                options.setdefault(name, []).append(value)
            else:
                options[name] = value if has_value else True
    context.file("BUILD.bazel", "")
    context.file("options.bzl", "OPTIONS = {}\n".format(repr(options)))

product_options = repository_rule(
    implementation = _product_options_impl,
    attrs = {"_file": attr.label(default = Label("//tools/workspace:product.bazelrc"))},
)
