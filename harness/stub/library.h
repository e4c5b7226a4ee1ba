// All that a plugin is built from: which of the headers' functions are wrapped and how, and what becomes of the rest.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/stub/elf_file.h"
#include "harness/stub/header.h"
#include "stubs/catalog/plugin_format.h"
#include "tools/generator/interface.h"

namespace fakenpu::stub {

struct Function : generator::Function {
  catalog::Backing backing = catalog::Backing::kNone;
  std::vector<bool> is_record = {};  // For each parameter: whether it is a struct or union, passed by value.
};

struct Convention : generator::Convention {
  bool guessed = false;
};

struct Unwrapped {
  std::string name;
  std::string reason;
};

struct Library {
  std::string soname;
  Strings aliases;
  std::string real_name;  // Of the copy of the real library; empty if there is none.
  Strings versions;
  std::vector<Function> functions;  // By name.
  std::vector<Convention> conventions;
  std::map<std::string, int64_t> constants;
  std::vector<Unwrapped> unwrapped;
  std::map<std::string, Symbol> exports;       // The wrapped functions too.
  std::map<std::string, std::string> reasons;  // By symbol, for the functions that are exported but not wrapped.
};

// `handled` names the functions that have a handler. Throws std::runtime_error.
Library ReadLibrary(const Options& options, const Header& header, const std::optional<ElfFile>& real,
                    const std::set<std::string>& handled);

// What stubs/core/plugin_api.cc reads.
std::string Describe(const Library& library);

}  // namespace fakenpu::stub
