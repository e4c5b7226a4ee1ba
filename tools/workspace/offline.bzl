"""Stand-ins for the repositories that Bazel's own BUILD files load. A workspace with a network needs none of them."""

load(":generated_repository.bzl", "generated_repository")

def _native(*rules):
    return "".join(["def {0}(**attributes):\n    native.{0}(**attributes)\n".format(rule) for rule in rules])

def _nothing(*macros):
    return "".join(["def {}(**_attributes):\n    pass\n".format(macro) for macro in macros])

def _stand_in(name, files):
    packages = {path.rpartition("/")[0] + "/BUILD.bazel": "" for path in files if "/" in path}
    generated_repository(name = name, files = dict(packages, **files))

def fakenpu_offline_stand_ins():
    """Declares the stand-ins, each of which passes on Bazel's native rules."""
    _stand_in("rules_cc", {
        "cc/defs.bzl": _native(
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_proto_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ),
    })
    _stand_in("rules_python", {"python/defs.bzl": _native("py_binary", "py_library", "py_test")})
    _stand_in("rules_java", {
        "java/defs.bzl": _native("java_binary", "java_import", "java_library", "java_runtime", "java_test", "java_toolchain"),
        "java/repositories.bzl": _nothing("rules_java_dependencies", "rules_java_toolchains"),
    })
    _stand_in("bazel_skylib", {"BUILD.bazel": "", "bzl_library.bzl": _nothing("bzl_library")})
    _stand_in("remote_coverage_tools", {
        "BUILD.bazel": "".join([
            'filegroup(name = "{}", visibility = ["//visibility:public"])\n'.format(name)
            for name in ["coverage_report_generator", "lcov_merger"]
        ]),
    })
