// The text of a plugin's generated files.
#pragma once

#include <set>
#include <string>

#include "harness/stub/library.h"

namespace fakenpu::stub {

inline constexpr const char* kNoteSection = ".note.fakenpu";

// What the library exports, in the header's language.
std::string FacadeSource(const Library& library, const Header& header, const std::string& description);

// The exports that are there only for linkers, since the real library has them.
std::set<std::string> LeftToRealLibrary(const Library& library);

std::string VersionScript(const Library& library);

// C++ that joins the facade to the handlers.
std::string HandlersSource(const Library& library, const Header& header);

// Names a mock for every function in fakenpu::mock.
std::string MocksHeader(const Library& library);

}  // namespace fakenpu::stub
