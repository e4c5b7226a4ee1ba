// The way of one call: record it, match rules, ask an interceptor if there is one, run the model, record the result.
#pragma once

#include <atomic>
#include <string>

#include "stubs/core/call.h"

namespace fakenpu {

// While one is set, it gives every call its result, by the functions below. The rules have counted the call by then.
using Interceptor = Word (*)(Call& call);
inline std::atomic<Interceptor> interceptor{nullptr};

// What the call would do with no interceptor: the rule that is due, or else the model.
Word Proceed(Call& call);

// Ends the call with `result` as a rule would. A rule that was due has not fired.
Word Overrule(Call& call, Word result);

Word RunModelAlone(Call& call);

// Fails the run, or the test, for something about this call that is no finding.
void FailCall(Call& call, const std::string& problem);

}  // namespace fakenpu
