#include "harness/launch/environment.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <stdexcept>

#include "harness/loader/variables.h"
#include "stubs/core/apis.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/stack.h"

namespace fakenpu::harness {
namespace {

constexpr const char* kCore = "libfakenpu.so";
constexpr const char* kAudit = "libfakenpu_audit.so";

std::string Inherited(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : name == "PATH" ? "/usr/local/bin:/usr/bin:/bin" : "";
}

// After the user's, so that a sanitizer's library stays first and an interposer finds ours beneath it.
std::string WithLibrary(const std::string& list, const std::string& library) {
  const bool present = (":" + list + ":").find(":" + library + ":") != std::string::npos;
  return present ? list : Joined(list, library);
}

// Of two settings of an option the later counts, so users can change `defaults` but not `required`.
void AddSanitizerOptions(Environment& environment) {
  struct Options {
    const char* variable;
    const char* defaults;
    const char* required;
  };
  for (const Options& options :
       {Options{"ASAN_OPTIONS", "", "abort_on_error=1:verify_asan_link_order=0"},
        Options{"HWASAN_OPTIONS", "", "abort_on_error=1"}, Options{"LSAN_OPTIONS", "", "abort_on_error=1"},
        Options{"MSAN_OPTIONS", "", "abort_on_error=1"}, Options{"TSAN_OPTIONS", "halt_on_error=1", "abort_on_error=1"},
        Options{"UBSAN_OPTIONS", "halt_on_error=1", "abort_on_error=1"}}) {
    environment[options.variable] = Joined(Joined(options.defaults, Inherited(options.variable)), options.required);
  }
}

// Plugins are not preloaded: a process gets one when it asks for its library.
void AddPlugins(Environment& environment) {
  std::string& redirects = environment[loader::kRedirectsVariable];
  for (const auto& plugin : Plugins()) {
    const std::string folder = plugin->folder + "/lib64";
    const std::string path = folder + "/" + plugin->library;
    CheckSystem(access(path.c_str(), R_OK), "cannot read the plugin's library, " + path);
    redirects = Joined(redirects, Joined(plugin->library, path));
    for (const std::string& alias : plugin->aliases) redirects = Joined(redirects, Joined(alias, path));
    environment["LIBRARY_PATH"] = WithLibrary(environment["LIBRARY_PATH"], folder);
  }
  if (redirects.size() >= PATH_MAX) {
    throw std::runtime_error("the plugins' paths are too long in all; stub them into a folder with a shorter one");
  }
}

}  // namespace

std::string Joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ":" + second;
}

Toolkit::Toolkit(std::string root) : root_(std::move(root)) {
  if (const size_t at = root_.find_first_of(":;"); at != std::string::npos) {
    throw std::runtime_error(fmt::format(
        "the toolkit's path, {}, has a '{}', at which the loader splits search paths; move it", root_, root_[at]));
  }
  for (const char* library : {kCore, kPreload, kAudit}) {
    const std::string path = libraries() + "/" + library;
    CheckSystem(access(path.c_str(), R_OK), "this program must stay in its toolkit's bin/; cannot read " + path);
  }
}

Toolkit Toolkit::Own() {
  const std::string program = ProgramPath();
  const std::string bin = program.substr(0, program.rfind('/'));
  return Toolkit(bin.substr(0, bin.rfind('/')));
}

std::vector<Setting> ToolkitSettings(const Toolkit& toolkit, const scenario::Machine& machine) {
  const std::string& root = toolkit.root();
  return {{"ASCEND_HOME_PATH", root},
          {"ASCEND_TOOLKIT_HOME", root},
          {"ASCEND_INSTALL_PATH", root},
          {"ASCENDC_CMAKE_DIR", root + "/tikcpp/ascendc_kernel_cmake"},
          {"SOC_VERSION", machine.soc.text},
          {"PATH", root + "/bin", true},
          {"CPATH", root + "/include", true},
          {"LIBRARY_PATH", toolkit.libraries(), true},
          {"LD_LIBRARY_PATH", toolkit.libraries(), true}};
}

Environment RunEnvironment(const Toolkit& toolkit, const scenario::Machine& machine) {
  Environment environment;
  for (const Setting& setting : ToolkitSettings(toolkit, machine)) {
    environment[setting.name] = Joined(setting.value, setting.search_path ? Inherited(setting.name) : "");
  }
  // LD_PRELOAD is split at spaces, so it gets a bare name. So does LD_AUDIT where the loader would skip a long one.
  const std::string audit = toolkit.libraries() + "/" + kAudit;
  environment["LD_PRELOAD"] = WithLibrary(Inherited("LD_PRELOAD"), kPreload);
  environment["LD_AUDIT"] = WithLibrary(Inherited("LD_AUDIT"), audit.size() < NAME_MAX ? audit : kAudit);
  environment[loader::kFolderVariable] = toolkit.libraries();
  std::string& replaced = environment[loader::kReplacedVariable] = Joined(kCore, kPreload);
  for (const char* facade : catalog::BuiltInApi().libraries) replaced = Joined(replaced, facade);
  AddPlugins(environment);
  AddSanitizerOptions(environment);
  // With any audit module, the C library's clean-up for valgrind frees what it never allocated.
  environment["VALGRIND_OPTS"] = "--run-libc-freeres=no " + Inherited("VALGRIND_OPTS");
  return environment;
}

}  // namespace fakenpu::harness
