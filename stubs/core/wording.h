// The words of a verdict.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stubs/core/journal.h"
#include "stubs/core/verdict.h"

namespace fakenpu {

// "1 call", "2 calls".
std::string Counted(uint64_t count, std::string_view noun);

// The innermost that is not the standard library's; null if there is none.
const SourceLine* LineToBlame(const std::vector<SourceLine>& lines);

std::string MissingFinding(FindingKind kind);

// " at transfer.cpp:24", or nothing.
std::string At(const Stack& stack);

// "aclrtMalloc with size >= 1MiB", and ", call 2".
std::string DescribeSelector(const scenario::Selector& selector);
std::string DescribeCadence(const scenario::Cadence& cadence);

// "; the program called rtMalloc", for functions that it did not call; or nothing.
std::string SimilarCalls(const std::vector<uint32_t>& functions, const std::vector<uint64_t>& counts);

// These give whole lines, or nothing if there is nothing to say.
std::string DescribeFinding(const Finding& finding);
std::string DescribeVerdict(const Verdict& verdict);
std::string DescribeFirings(const Script& script, const Ledger& ledger);
std::string DescribeLastCalls(const Journal& journal);

}  // namespace fakenpu
