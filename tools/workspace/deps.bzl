"""The system's libraries, under the labels that their own Bazel builds have."""

load(":generated_repository.bzl", "generated_repository")
load(":product_options.bzl", "product_options")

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

# A cross-build has no installed GoogleTest to link, and compiles Debian's copy of the source.
_GOOGLETEST = """
config_setting(name = "cross", define_values = {"cross": "true"})

cc_library(
    name = "from_source",
    srcs = ["source/googlemock/src/gmock-all.cc", "source/googletest/src/gtest-all.cc"],
    includes = ["source/googlemock", "source/googletest"],
    textual_hdrs = glob(["source/*/src/*"]),
)

cc_library(
    name = "gtest",
    linkopts = select({":cross": [], "//conditions:default": ["-lgmock", "-lgtest"]}) + ["-pthread"],
    visibility = ["//visibility:public"],
    deps = select({":cross": [":from_source"], "//conditions:default": []}),
)

cc_library(
    name = "gtest_main",
    srcs = select({":cross": ["source/googlemock/src/gmock_main.cc"], "//conditions:default": []}),
    linkopts = select({":cross": [], "//conditions:default": ["-lgmock_main"]}),
    visibility = ["//visibility:public"],
    deps = [":gtest"],
)
"""

def _library(name, **attributes):
    attributes.update(name = name, visibility = ["//visibility:public"])
    return "cc_library({})\n".format(", ".join(["{} = {}".format(key, repr(value)) for key, value in attributes.items()]))

def fakenpu_deps():
    """Declares the libraries that fakenpu uses. A repository that was declared earlier wins."""
    product_options(name = "fakenpu_product_options")
    generated_repository(
        name = "com_google_googletest",
        files = {"BUILD.bazel": _GOOGLETEST},
        links = {"source": "/usr/src/googletest"},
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
    generated_repository(name = "xxhash", files = {"BUILD.bazel": _library("xxhash", defines = ["XXH_INLINE_ALL"])})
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
