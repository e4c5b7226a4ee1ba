// Whole files. Failures throw std::runtime_error, naming the file.
#pragma once

#include <string>

namespace fakenpu::importer {

std::string ReadFile(const std::string& path);

// Makes the folders on the way.
void WriteFile(const std::string& path, const std::string& text);

}  // namespace fakenpu::importer
