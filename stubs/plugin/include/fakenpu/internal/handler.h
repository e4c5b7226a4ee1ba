// For what `fakenpu stub` generates: calls a handler, and lets nothing be thrown out of the plugin.
#pragma once

#include <cxxabi.h>

#include "fakenpu/internal/signature.h"
#include "fakenpu/internal/word.h"
#include "fakenpu/plugin.h"

namespace fakenpu::plugin_internal {

template <typename Function>
Word Run(Function* handler, const Word* words) {
  try {
    return CallWithWords(handler, words);
  } catch (const Refused& refused) {
    return refused.result;
  } catch (const std::exception& error) {
    fakenpu_plugin_report("crash", (std::string("the plugin's handler threw: ") + error.what()).c_str());
    return fakenpu_plugin_failure();
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being cancelled.
  } catch (...) {
    fakenpu_plugin_report("crash", "the plugin's handler threw something other than a std::exception");
    return fakenpu_plugin_failure();
  }
}

}  // namespace fakenpu::plugin_internal
