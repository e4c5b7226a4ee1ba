// Calls made as the vendor's code makes them, with _GLIBCXX_USE_CXX11_ABI=0.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {

int AddOperatorWithOldStrings(const char* name);
int DumpWithOldStrings(const char* folder, const char* name, void* tensor, size_t size);
}
#pragma GCC visibility pop
