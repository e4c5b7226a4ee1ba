"""Tests that run a program under fakenpu. docs/ci.md has examples."""

load(":stub_library.bzl", "PluginInfo", "stub_library")

fakenpu_stub_library = stub_library

def _quote(word):
    return "'{}'".format(word.replace("'", "'\\''"))

def _launched_test_impl(ctx):
    words = [ctx.file._toolkit.short_path + "/bin/fakenpu", ctx.attr.verb]
    targets = list(ctx.attr.scenario_files)
    for scenario in ctx.attr.scenarios:
        values = [scenario] if scenario else ["./" + file.short_path for file in targets.pop(0).files.to_list()]
        if not values:
            fail("one of the scenarios is a target with no file")
        for value in values:
            words += ["-s", value]
    plugins = [plugin[PluginInfo].folder for plugin in ctx.attr.plugins]
    words += ["--plugin=" + plugin.short_path for plugin in plugins]
    words += [ctx.expand_location(option, ctx.attr.data) for option in ctx.attr.options]
    words += ["--", "./" + ctx.executable.binary.short_path]
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, '#!/bin/sh\nexec {} "$@"\n'.format(" ".join([_quote(word) for word in words])), True)
    runfiles = ctx.runfiles(plugins)
    for target in [ctx.attr._toolkit, ctx.attr.binary] + ctx.attr.scenario_files + ctx.attr.data:
        runfiles = runfiles.merge(ctx.runfiles(transitive_files = target.files))
        runfiles = runfiles.merge(target[DefaultInfo].default_runfiles)
    variables = {name: ctx.expand_location(value, ctx.attr.data) for name, value in ctx.attr.env.items()}
    return [DefaultInfo(executable = script, runfiles = runfiles), testing.TestEnvironment(variables)]

_launched_test = rule(
    implementation = _launched_test_impl,
    test = True,
    attrs = {
        "binary": attr.label(executable = True, cfg = "target", allow_files = True, mandatory = True),
        "data": attr.label_list(allow_files = True),
        "env": attr.string_dict(),
        "options": attr.string_list(),
        "plugins": attr.label_list(providers = [PluginInfo]),
        "scenario_files": attr.label_list(allow_files = True),
        "scenarios": attr.string_list(doc = "In order, with an empty one for each of scenario_files."),
        "verb": attr.string(),
        "_toolkit": attr.label(default = "//:toolkit", allow_single_file = True),
    },
)

def _is_label(scenario):
    return not scenario.lstrip().startswith("{") and any([mark in scenario for mark in "./:@".elems()])

def _test(verb, name, binary, scenarios = [], **attributes):
    if type(scenarios) != "list" or "" in scenarios:
        fail("{}: scenarios must be a list of labels, shipped scenarios' names and JSON texts".format(name))
    files = [scenario for scenario in scenarios if _is_label(scenario)]
    _launched_test(
        name = name,
        binary = binary,
        scenario_files = files,
        scenarios = ["" if scenario in files else scenario for scenario in scenarios],
        verb = verb,
        **attributes
    )

def fakenpu_test(name, binary, **attributes):
    """Runs a program under `fakenpu run`.

    Args:
      name: The test's name.
      binary: Any executable target, a test too.
      **attributes: `scenarios` lists labels, shipped scenarios' names and JSON texts. `options` are words for fakenpu,
        in which $(rootpath LABEL) names a file of `data`. The rest are as for any test; `args` go to the program.
    """
    _test("run", name, binary, **attributes)

def fakenpu_sweep_test(name, binary, **attributes):
    """As fakenpu_test, but under `fakenpu sweep`. `shard_count` divides the points."""
    _test("sweep", name, binary, **attributes)
