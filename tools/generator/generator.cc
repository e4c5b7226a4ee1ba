#include "tools/generator/generator.h"

#include <fmt/format.h>

#include <stdexcept>

#include "tools/generator/annotations.h"
#include "tools/generator/headers.h"
#include "tools/generator/sources.h"
#include "tools/importer/files.h"

namespace fakenpu::generator {

Interface Generate(const Request& request) {
  const auto write = [&](const std::string& name, const std::string& text) {
    importer::WriteFile(request.out + "/" + name, text);
  };
  Annotations annotations = ReadAnnotations(request.annotation_files);
  const Headers headers = RenderHeaders(request.catalog_files);
  for (const auto& [name, text] : headers.texts) write("include/" + name, text);
  for (const auto& [alias, target] : annotations.header_aliases) {
    if (headers.texts.count(target) == 0 || headers.texts.count(alias) != 0) {
      throw std::runtime_error(
          fmt::format("annotations: the alias {} is already a header, or its target {} is not one", alias, target));
    }
    write("include/" + alias, ForwardingHeader(alias, target));
  }

  Interface interface = ReadInterface(headers, request.out + "/include", annotations);
  write("model.h", ModelHeader(interface));
  write("function_id.h", FunctionIdHeader(interface));
  write("mocks/include/fakenpu/mocks.h", MocksHeader(interface));
  write("tables.cc", TablesSource(interface));
  write("handlers.cc", HandlersSource(interface));
  for (const std::string& library : interface.libraries)
    write(library + "_facade.cc", FacadeSource(interface, library));
  return interface;
}

}  // namespace fakenpu::generator
