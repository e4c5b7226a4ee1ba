"""Links a library for a toolkit's lib64/."""

def shared_object(name, deps = [], needs = [], exports = "facade.lds", linkopts = []):
    """A shared object that is never unloaded, and finds the others in its own folder.

    Args:
      name: The file's name and its SONAME.
      deps: What it holds.
      needs: Other shared objects, for DT_NEEDED.
      exports: A version script.
      linkopts: More for the linker.
    """
    native.cc_binary(
        name = name,
        additional_linker_inputs = needs + [exports],
        features = ["-supports_start_end_lib"],
        linkopts = [
            # Bazel would take gold where there is no lld, and gold keeps what dropped code needs of a newer glibc.
            "-fuse-ld=bfd",
            "-Wl,-soname," + name,
            "-Wl,--enable-new-dtags,-rpath,$$ORIGIN",
            "-Wl,-z,nodelete,-z,defs,-Bsymbolic,--gc-sections",
            "-Wl,-z,noseparate-code",  # Fewer mappings, for every process under a run.
            "-Wl,--version-script=$(location {})".format(exports),
            "-Wl,--no-as-needed",
        ] + ["$(location {})".format(other) for other in needs] + ["-Wl,--as-needed"] + linkopts,
        linkshared = True,
        deps = deps,
    )
