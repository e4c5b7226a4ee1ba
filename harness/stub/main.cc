#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "harness/stub/options.h"

namespace {

constexpr int kBadUsage = 125;

constexpr const char* kFooter = R"(It needs a C compiler ($CC, or cc), and for --handlers a C++ one ($CXX, or c++).
  fakenpu stub /usr/include/zlib.h --soname libz.so.1 --forward /usr/lib64/libz.so.1 --out zlib
  fakenpu sweep --plugin zlib -- ./my_test)";

}  // namespace

int main(int argc, char** argv) try {
  fakenpu::stub::Options options;
  CLI::App app("Makes a plugin of a C library: its functions can then be scripted, recorded, mocked and swept.",
               "fakenpu stub");
  const auto list = [&](const char* name, const char* type, fakenpu::stub::Strings& values, const char* help) {
    app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  };
  app.add_option("HEADER", options.headers, "The library's headers, in order")->required()->type_name("");
  app.add_option("--soname", options.soname, "The name by which programs load it")->required()->type_name("NAME");
  app.add_option("--out", options.out, "Gets lib64/NAME; may hold several libraries")->required()->type_name("DIR");
  app.add_option("--forward", options.forward, "The real library, for calls that no rule takes")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("PATH");
  list("--handlers", "FILE", options.handlers, "C++ that models functions, in the namespace fakenpu::model");
  list("-I", "DIR", options.include_folders, "An include folder");
  list("-D", "NAME[=VALUE]", options.defines, "A macro");
  list("--only", "GLOB", options.only, "Wrap only these functions");
  list("--skip", "GLOB", options.skip, "Do not wrap these");
  list("--status", "GLOB", options.statuses, "These functions, or result types, give a status");
  list("--value", "GLOB", options.values, "These give a count, a flag or a pointer that cannot fail");
  app.add_option("--success", options.success, "The status that is success")->type_name("CODE");
  list("--failure", "[GLOB=]CODE", options.failures, "What a sweep makes a status, or these functions, return");
  list("--harmless", "CODE", options.harmless, "A status that is neither success nor failure");
  list("--codes", "GLOB", options.codes, "The constants that name a plain integer's statuses");
  list("--parameter", "FUNCTION.NAME=HOW", options.parameters, "How to follow a pointer: in, out, inout or pointer");
  app.footer(kFooter);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(error.what() + std::string("\n  see \"fakenpu stub --help\""));
  }
  options.toolkit = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  fakenpu::stub::BuildPlugin(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "fakenpu: " << error.what() << '\n';
  return kBadUsage;
}
