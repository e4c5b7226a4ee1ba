// From the calls of a clean run to the faults that are worth trying.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "harness/report/results.h"
#include "stubs/core/ledger.h"

namespace fakenpu::harness {

// One call that fails.
struct Fault {
  Point point;  // As far as it is known before the run.
  uint32_t function;
  uint64_t site_id;
  uint64_t build_id;
  uint64_t site_index;  // Among the sites that have the same names, by first use.
  uint64_t nth;
  uint64_t clean_calls;  // At the site, in all processes.
  int64_t code;          // 0 for null.
  std::string result;    // As JSON.
  bool hurried = false;  // The machine's time-outs pass sooner.
};

struct PlanOptions {
  std::vector<std::string> calls;    // Globs; none for all.
  std::vector<std::string> sources;  // Globs for a file on the stack; none for all.
  bool every_call = false;
};

// `census` is the ledger of a run whose script took one. `left_out` gets the functions of real libraries that were
// taken to return a status, but at some site did not seem to.
std::vector<Fault> PlanFaults(const Ledger& census, const PlanOptions& options, std::set<std::string>& left_out);

// From 0. It depends on the fault alone, so shards agree even where their clean runs differ.
uint64_t ShardOf(const Fault& fault, uint64_t shards);

}  // namespace fakenpu::harness
