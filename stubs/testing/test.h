// One test's layers, from its beginning to its verdict.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fakenpu/internal/bridge.h"
#include "stubs/core/layer.h"
#include "stubs/core/verdict.h"
#include "stubs/testing/interception.h"
#include "stubs/testing/notebook.h"

struct FakenpuTest {
 public:
  // These throw scenario::Error. Until the first Load has worked, the test is not in force.
  explicit FakenpuTest(bool fresh_machine) : fresh_machine_(fresh_machine) {}
  void Load(const char* scenario, FakenpuPlace place);

  void FixResult(const std::string& function, const fakenpu::scenario::Value& value);
  void UnfixResult(uint32_t function);
  std::optional<fakenpu::Word> FixedResult(uint32_t function) const;

  struct Outcome {
    fakenpu::Verdict verdict;
    std::string firings;
    fakenpu::scenario::Place blame;
  };
  Outcome End(bool skipped);

  // The verdict so far. Needs the model locked.
  Outcome Judge(bool skipped) const;

  fakenpu::test::Notebook& notebook() const { return *notebook_; }

 private:
  struct Loaded {
    std::shared_ptr<fakenpu::Layer> layer;
    FakenpuPlace place;
  };

  // One call of FixResult.
  struct Fix {
    std::string function;
    fakenpu::scenario::Place place;
  };

  const fakenpu::Layer& Basis(const fakenpu::Layer& top) const;
  void EndMachines();
  void JudgeFixedResults(const std::vector<uint64_t>& counts, Outcome& outcome) const;

  const bool fresh_machine_;
  const fakenpu::test::Interception interception_;
  const std::shared_ptr<fakenpu::test::Notebook> notebook_ = std::make_shared<fakenpu::test::Notebook>();
  std::vector<Loaded> loaded_;
  bool outlived_by_a_function_ = false;
  std::vector<fakenpu::FindingKind> expected_findings_;
  std::map<uint32_t, std::shared_ptr<const Fix>> fixes_;  // By function. Guarded by the model's lock.
};
