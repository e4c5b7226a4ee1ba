// The symbols of a shared library or an object file, and the few changes that a plugin needs made to them.
#pragma once

#include <elf.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace fakenpu::stub {

struct Symbol {
  unsigned char type = STT_NOTYPE;
  uint64_t size = 0;
  std::string version = {};  // The default one, if it has any.
  bool weak = false;
};

// Every member throws std::runtime_error for a damaged file.
class ElfFile {
 public:
  explicit ElfFile(std::string path);

  const std::string& bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return *At<Elf64_Ehdr>(0); }
  bool HasSection(const std::string& name) const;

  // What a program that is linked against the file today can refer to.
  std::map<std::string, Symbol> Exports() const;
  std::vector<std::string> Versions() const;

  // Of a tag such as DT_SONAME; empty if there is none.
  std::string DynamicText(int64_t tag) const;
  void DropDynamic(int64_t tag);

  // The library's own calls of these functions stay inside it.
  void BindToItself(const std::set<std::string>& functions);

  // Linkers still see these, since they read the symbol table. The loader goes by their hashes, and passes on to the
  // libraries that this one needs.
  void HideFromLoader(const std::set<std::string>& symbols);

 private:
  template <typename T>
  T* At(uint64_t offset, uint64_t count = 1) const;
  template <typename T>
  std::vector<T*> Entries(const Elf64_Shdr* section) const;

  const Elf64_Shdr& SectionAt(size_t index) const;
  const Elf64_Shdr* Section(uint32_t type) const;
  const char* Text(size_t section, uint64_t offset) const;
  std::map<unsigned, std::string> VersionsByIndex() const;

  std::string path_;
  std::string bytes_;
};

}  // namespace fakenpu::stub
