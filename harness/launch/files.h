// Whole files. All of these throw std::system_error.
#pragma once

#include <string>
#include <string_view>

namespace fakenpu::harness {

std::string ReadWholeFile(const std::string& path);

// The file is replaced whole or not at all. A symbolic link and the file's permissions stay.
void ReplaceFile(const std::string& path, std::string_view text);

// Throws now if ReplaceFile would, for want of a folder or of permission.
void RequireReplaceable(const std::string& path);

// With its parents.
void MakeFolder(const std::string& path);

}  // namespace fakenpu::harness
