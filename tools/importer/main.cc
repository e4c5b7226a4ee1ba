#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <string>

#include "tools/importer/files.h"
#include "tools/importer/importer.h"

int main(int argc, char** argv) try {
  fakenpu::importer::Request request;
  std::string out;
  CLI::App app("Writes the facts of C and C++ headers into a catalogue, one JSON file a header.");
  app.add_option("headers", request.headers, "Headers to import, with all that they include")->required();
  app.add_option("--out", out, "The catalogue's folder")->required();
  app.add_option("--root", request.roots, "An include folder; the first that holds a header gives it its name")
      ->allow_extra_args(false);
  app.add_option("--clang", request.compiler_arguments, "A compiler argument, as in --clang=-DNAME")
      ->allow_extra_args(false);
  CLI11_PARSE(app, argc, argv);

  for (const auto& header : fakenpu::importer::Import(request)) {
    fakenpu::importer::WriteFile(out + "/" + header.name + ".json", header.json);
    for (const std::string& what : header.skipped) std::cerr << header.name << ": skipped " << what << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "importer: " << error.what() << '\n';
  return 1;
}
