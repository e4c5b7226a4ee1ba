#include "harness/launch/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdlib>

namespace fakenpu::harness {
namespace {

bool IsSameFile(int descriptor, const std::string& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

std::string TemporaryFolder() {
  const char* variable = std::getenv("TMPDIR");
  return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

Descriptor NamelessFile() {
  const std::string folder = TemporaryFolder();
  std::string path = folder + "/fakenpu.XXXXXX";
  Descriptor file(CheckSystem(mkostemp(path.data(), O_CLOEXEC), "cannot make a temporary file in " + folder));
  unlink(path.c_str());
  return file;
}

}  // namespace

OutputFile::OutputFile(std::string what, std::string path) : what_(std::move(what)), path_(std::move(path)) {
  // Opened anew, /dev/stdout would be written from its start, over what the command has printed.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (!IsSameFile(stream, path_)) continue;
    file_ = Descriptor(CheckSystem(fcntl(stream, F_DUPFD_CLOEXEC, 0), ProblemWithPath()));
    spool_ = NamelessFile();
    return;
  }
  constexpr int kFlags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;
  file_ = Descriptor(open(path_.c_str(), kFlags | O_EXCL, 0666));
  remove_ = file_.get() >= 0;
  if (!remove_) file_ = Descriptor(CheckSystem(open(path_.c_str(), kFlags, 0666), ProblemWithPath()));
  struct stat status {};
  CheckSystem(fstat(file_.get(), &status), ProblemWithPath());
  if (!S_ISREG(status.st_mode)) spool_ = NamelessFile();
}

OutputFile::~OutputFile() {
  if (remove_) unlink(path_.c_str());
}

bool OutputFile::WouldOverwrite(const std::string& path) const {
  return spool_.get() < 0 && IsSameFile(file_.get(), path);
}

const Descriptor& OutputFile::Begin() {
  remove_ = false;
  if (spool_.get() >= 0) return spool_;
  CheckSystem(ftruncate(file_.get(), 0), ProblemWithPath());
  return file_;
}

void OutputFile::Finish() {
  if (spool_.get() >= 0) {
    std::string block(size_t{64} << 10, '\0');
    off_t offset = 0;
    while (const ssize_t size = CheckSystem(pread(spool_.get(), block.data(), block.size(), offset), Problem())) {
      CheckSystem(WriteAll(file_.get(), {block.data(), static_cast<size_t>(size)}) ? 0 : -1, ProblemWithPath());
      offset += size;
    }
  }
  // A network file system may tell of a full disk only when a descriptor is closed.
  CheckSystem(close(CheckSystem(dup(file_.get()), ProblemWithPath())), ProblemWithPath());
  finished_ = true;
}

void OutputFile::Write(std::string_view text) {
  CheckSystem(WriteAll(Begin().get(), text) ? 0 : -1, Problem());
  Finish();
}

std::string OutputFile::Problem() const {
  if (spool_.get() < 0) return ProblemWithPath();
  return "cannot write " + what_ + " to a temporary file in " + TemporaryFolder() + " (TMPDIR)";
}

}  // namespace fakenpu::harness
