"""Runs the generator on a catalogue."""

def _generate_impl(ctx):
    settings = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(settings, ctx.attr.settings)
    arguments = ctx.actions.args()
    arguments.add("--out", settings.dirname)
    arguments.add_all("--catalog", ctx.files.catalog)
    arguments.add_all("--annotations", ctx.files.annotations + [settings])
    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = [arguments],
        inputs = ctx.files.catalog + ctx.files.annotations + [settings],
        outputs = ctx.outputs.outs,
        mnemonic = "GenerateApi",
    )

_generate = rule(
    implementation = _generate_impl,
    attrs = {
        "annotations": attr.label_list(allow_files = [".json"]),
        "catalog": attr.label_list(allow_files = [".json"]),
        "outs": attr.output_list(),
        "settings": attr.string(),
        "_generator": attr.label(default = "//tools/generator", executable = True, cfg = "exec"),
    },
)

def _headers_in(folder, pattern):
    return [path[len(folder) + 1:-len(".json")] for path in native.glob(["{}/{}.json".format(folder, pattern)])]

def generate_api(name, folder, annotations, libraries, header_aliases):
    """Generates model.h, function_id.h, tables.cc and handlers.cc, and declares the targets below.

    `headers` is a cc_library of the API's headers, `header_files` the same as files beneath include/, and each
    `LIBRARY_facade` a cc_library that defines what the library exports.

    Args:
      name: The generating rule's name.
      folder: Holds HEADER.json for each header.
      annotations: JSON files.
      libraries: As LIBRARIES in libraries.bzl.
      header_aliases: As HEADER_ALIASES there.
    """
    aliases = {
        place + header.split("/")[-1]: header
        for pattern, place in header_aliases
        for header in _headers_in(folder, pattern)
    }
    headers = ["include/" + header for header in _headers_in(folder, "**/*") + aliases.keys()]
    _generate(
        name = name,
        annotations = annotations,
        catalog = native.glob([folder + "/**/*.json"]),
        outs = headers + ["mocks/include/fakenpu/mocks.h", "model.h", "function_id.h", "tables.cc", "handlers.cc"] +
               [library + "_facade.cc" for library in libraries],
        settings = json.encode({
            "version": 1,
            "libraries": [{"name": library, "headers": about.headers} for library, about in libraries.items()],
            "header_aliases": aliases,
        }),
    )
    native.filegroup(name = "header_files", srcs = headers)
    native.cc_library(name = "headers", hdrs = headers, includes = ["include"])
    for library in libraries:
        native.cc_library(
            name = library + "_facade",
            srcs = [library + "_facade.cc"],
            # Nothing is thrown across a facade, so it needs no C++ run-time library.
            copts = ["-fno-exceptions"],
            alwayslink = True,
            deps = [":headers", "//stubs/catalog:api"],
        )
