"""The system's libraries, under the labels that their own Bazel builds have."""

load(":generated_repository.bzl", "generated_repository")

# fmt's functions in one object: it links privately into a shared object, and users need only <fmt/core.h>.
_FMT_SOURCE = """
#include <fmt/format-inl.h>

namespace fmt::detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
template void buffer<char>::append(const char*, const char*);
template void vformat_to(buffer<char>&, string_view, format_args, locale_ref);
}
"""

def _library(name, **attributes):
    attributes.update(name = name, visibility = ["//visibility:public"])
    return "cc_library({})\n".format(", ".join(["{} = {}".format(key, repr(value)) for key, value in attributes.items()]))

def fakenpu_deps():
    """Declares the libraries that fakenpu uses. A repository that was declared earlier wins."""
    generated_repository(
        name = "com_google_googletest",
        files = {
            "BUILD.bazel": _library("gtest", linkopts = ["-lgmock", "-lgtest", "-pthread"]) +
                           _library("gtest_main", linkopts = ["-lgmock_main"], deps = [":gtest"]),
        },
    )
    generated_repository(
        name = "com_github_google_benchmark",
        files = {
            "BUILD.bazel": _library("benchmark", linkopts = ["-lbenchmark", "-pthread"]) +
                           _library("benchmark_main", linkopts = ["-lbenchmark_main"], deps = [":benchmark"]),
        },
    )
    generated_repository(name = "nlohmann_json", files = {"BUILD.bazel": _library("json")})
    generated_repository(name = "dtl", files = {"BUILD.bazel": _library("dtl")})
    generated_repository(name = "cli11", files = {"BUILD.bazel": _library("cli11")})
    generated_repository(
        name = "fmt",
        files = {
            "BUILD.bazel": _library("fmt", srcs = ["format.cc"], linkstatic = True),
            "format.cc": _FMT_SOURCE,
        },
    )
    generated_repository(
        name = "libclang",
        files = {
            "BUILD.bazel": """
cc_library(
    name = "libclang",
    hdrs = glob(["include/clang-c/*.h"]),
    includes = ["include"],
    linkopts = ["-lclang-14"],
    visibility = ["//visibility:public"],
)
""",
        },
        links = {"include/clang-c": "/usr/lib/llvm-14/include/clang-c"},
    )
    generated_repository(
        name = "libbacktrace",
        files = {
            "BUILD.bazel": _library(
                "libbacktrace",
                hdrs = ["include/backtrace.h"],
                includes = ["include"],
                linkopts = ["-lbacktrace", "-Wl,--exclude-libs,libbacktrace.a"],
            ),
        },
        gcc_files = ["include/backtrace.h"],
    )
