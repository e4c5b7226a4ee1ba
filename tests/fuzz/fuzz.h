// What a fuzz entry point and its two drivers, libFuzzer and a test, share.
#pragma once

#include <random>
#include <string>

namespace fakenpu::fuzz {

// The entry point: hands the bytes to a reader, and uses what was read. False if they were refused in the proper way.
// Any exception that leaves it is a fault.
bool Read(const std::string& bytes);

// The path of a nameless file that holds the bytes until the next call.
std::string FileOf(const std::string& bytes);

// A few edits to whole words and values, which unlike edits to bytes mostly leave JSON well-formed.
std::string Mutated(std::string text, std::mt19937& random);

}  // namespace fakenpu::fuzz
