#include "tools/importer/files.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace fakenpu::importer {

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error(path + ": cannot be read");
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void WriteFile(const std::string& path, const std::string& text) {
  std::error_code shown_by_the_write;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), shown_by_the_write);
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush))
    throw std::system_error(errno, std::generic_category(), path + ": cannot be written");
}

}  // namespace fakenpu::importer
