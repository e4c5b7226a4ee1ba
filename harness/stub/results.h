// What success and failure look like: as the options say, or else as types and names suggest.
#pragma once

#include "harness/stub/choices.h"
#include "harness/stub/library.h"

namespace fakenpu::stub {

class Results {
 public:
  // Gives the library its constants, and later its conventions.
  Results(const Options& options, const Header& header, Library& library);

  // Sets the function's `convention` if it returns a status, and its `errors` if a sweep can make it fail.
  void Classify(Function& function);

  void RequireUsed() const;

 private:
  using Constants = std::vector<generator::Constant>;

  int64_t ValueOf(const std::string& code) const;
  Constants CodesOfIntegers(const Constants& constants);
  size_t ConventionOf(Constants codes, const generator::Type& type, bool guessed);

  const Options& options_;
  Library& library_;
  Choices statuses_;
  Choices values_;
  Choices codes_;
  Choices failures_;
  Constants integer_codes_;
};

}  // namespace fakenpu::stub
