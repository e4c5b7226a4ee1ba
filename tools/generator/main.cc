#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "tools/generator/generator.h"

int main(int argc, char** argv) try {
  fakenpu::generator::Request request;
  CLI::App app("Makes headers, tables and facades from an API catalogue.");
  app.add_option("--catalog", request.catalog_files, "The catalogue's files, one a header")->required();
  app.add_option("--annotations", request.annotation_files, "What the headers do not say")->required();
  app.add_option("--out", request.out, "The folder to write into")->required();
  CLI11_PARSE(app, argc, argv);
  fakenpu::generator::Generate(request);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "generator: " << error.what() << '\n';
  return 1;
}
