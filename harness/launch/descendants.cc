#include "harness/launch/descendants.h"

#include <dirent.h>
#include <fcntl.h>

#include <cstdlib>
#include <map>

#include "stubs/core/descriptor.h"

namespace fakenpu::harness {
namespace {

std::map<pid_t, std::vector<Descendant>> ChildrenByParent() {
  std::map<pid_t, std::vector<Descendant>> children;
  DIR* processes = opendir("/proc");
  if (processes == nullptr) return children;
  while (const dirent* entry = readdir(processes)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (pid <= 0) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string path = "/proc/" + std::to_string(pid) + "/stat";
    const std::string line = ReadAll(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).get());
    const size_t start = line.find('(') + 1;
    const size_t end = line.rfind(") ");
    if (end == std::string::npos) continue;
    const auto parent = static_cast<pid_t>(std::strtol(&line[end + 3], nullptr, 10));
    children[parent].push_back({pid, line.substr(start, end - start)});
  }
  closedir(processes);
  return children;
}

}  // namespace

std::vector<Descendant> Descendants() {
  auto children = ChildrenByParent();
  std::vector<Descendant> found = std::exchange(children[getpid()], {});
  for (size_t index = 0; index < found.size(); ++index) {
    for (Descendant& child : std::exchange(children[found[index].pid], {})) found.push_back(std::move(child));
  }
  return found;
}

}  // namespace fakenpu::harness
