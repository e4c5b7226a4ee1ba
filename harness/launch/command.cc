#include "harness/launch/command.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace fakenpu::harness {
namespace {

// An errno, or 0.
int WhyNotRunnable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), X_OK) != 0) return errno;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

std::string Search(const std::string& name, const std::string& search_path) {
  if (name.find('/') != std::string::npos) {
    if (const int error = WhyNotRunnable(name)) throw StartError::From(error, name);
    return name;
  }
  bool denied = false;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = search_path.find(':', start);
    const std::string folder = search_path.substr(start, end - start);
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    const int error = WhyNotRunnable(path);
    if (error == 0) return path;
    denied |= error == EACCES && access(path.c_str(), F_OK) == 0;
  }
  if (denied) throw StartError::From(EACCES, name);
  throw StartError(kNotFound, fmt::format("{}: command not found{}", name,
                                          WhyNotRunnable(name) == 0 ? "; did you mean ./" + name + "?" : ""));
}

bool GainsPrivileges(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && (status.st_mode & S_IXGRP) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0);
}

}  // namespace

StartError StartError::From(int error, const std::string& program) {
  if (error == ENOENT && access(program.c_str(), F_OK) == 0) {
    return {kCannotRun, fmt::format("cannot run {}: its interpreter was not found", program)};
  }
  return {error == ENOENT ? kNotFound : kCannotRun,
          fmt::format("cannot run {}: {}", program, std::generic_category().message(error))};
}

Command FindCommand(std::vector<std::string> words, const std::string& search_path) {
  std::string program = Search(words.at(0), search_path);
  if (GainsPrivileges(program)) {
    throw StartError(kCannotRun, fmt::format("cannot run {}: it is set-user-ID, set-group-ID or has capabilities, so "
                                             "the loader would leave our libraries out",
                                             program));
  }
  return {std::move(program), std::move(words)};
}

}  // namespace fakenpu::harness
