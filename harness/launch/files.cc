#include "harness/launch/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>

#include "stubs/core/descriptor.h"

namespace fakenpu::harness {
namespace {

namespace fs = std::filesystem;

constexpr off_t kLargestFile = off_t{1} << 30;

fs::path Target(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw std::system_error(error, "cannot write " + path);
  return target;
}

}  // namespace

std::string ReadWholeFile(const std::string& path) {
  const Descriptor file(CheckSystem(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "cannot read " + path));
  struct stat status {};
  CheckSystem(fstat(file.get(), &status), "cannot read " + path);
  if (!S_ISREG(status.st_mode) || status.st_size > kLargestFile) {
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            path + " is not a regular file of at most 1 GiB");
  }
  return ReadAll(file.get());
}

void RequireReplaceable(const std::string& path) {
  const fs::path target = Target(path);
  if (fs::exists(target) && !fs::is_regular_file(target)) {
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            "cannot write " + path + ", which is not a regular file");
  }
  CheckSystem(access(target.parent_path().c_str(), W_OK), "cannot write " + path);
}

void ReplaceFile(const std::string& path, std::string_view text) {
  RequireReplaceable(path);
  const std::string target = Target(path);
  const std::string draft = target + ".new" + std::to_string(getpid());
  Descriptor file(
      CheckSystem(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), "cannot write " + path));
  if (struct stat status{}; stat(target.c_str(), &status) == 0) fchmod(file.get(), status.st_mode & ALLPERMS);
  // A network's file system tells of a full disk only at the close.
  if (WriteAll(file.get(), text) && close(file.Release()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int error = errno;
  unlink(draft.c_str());
  throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

void MakeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, "cannot make the folder " + path);
}

}  // namespace fakenpu::harness
