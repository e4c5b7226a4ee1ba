// The C++ that is generated from an interface. Each function returns the text of one file.
#pragma once

#include <string>

#include "tools/generator/interface.h"

namespace fakenpu::generator {

// Defines catalog::BuiltInApi().
std::string TablesSource(const Interface& interface);

// Declares every function again in fakenpu::model.
std::string ModelHeader(const Interface& interface);

std::string FunctionIdHeader(const Interface& interface);

// Names a mock for every function in fakenpu::mock. They are aliases, so only those that are used get compiled.
std::string MocksHeader(const Interface& interface);

// Defines catalog::BuiltInHandler().
std::string HandlersSource(const Interface& interface);

// Defines what a library exports.
std::string FacadeSource(const Interface& interface, const std::string& library);

}  // namespace fakenpu::generator
