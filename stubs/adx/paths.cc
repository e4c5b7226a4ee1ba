// Where dumps go, and the files that programs save there.
#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "stubs/adx/adx.h"
#include "stubs/core/descriptor.h"

namespace fakenpu {
namespace adx {
namespace {

// Programs keep the pointers that they are given.
struct GivenPaths {
  std::set<std::string> paths;
};

// Its real path, or empty if it cannot be made.
std::string MakeExceptionFolder(const std::string& suffix) {
  const std::string& root = TheSettings().exception_path;
  const std::string folder = (root.empty() ? "." : root) + "/extra-info/data-dump/" + suffix;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return std::filesystem::canonical(folder, error);
}

}  // namespace

std::string ExceptionFolderOfDevice() {
  RequireDump(TheSettings().DumpsExceptions(), "exception dump is not on", ACL_ERROR_FAILURE);
  const Context* context = PeekAtContext();
  RequireDump(context != nullptr, "this thread has no device", ACL_ERROR_FAILURE);
  std::string folder = MakeExceptionFolder(std::to_string(context->device.user_id));
  RequireDump(!folder.empty(), "the folder cannot be made", ACL_ERROR_FAILURE);
  return folder;
}

bool LeadsUpwards(std::string_view name) { return ("/" + std::string(name) + "/").find("/../") != std::string::npos; }

void SaveFile(const std::string& folder, std::string_view name, std::string_view data, bool append, int32_t status) {
  RequireDump(!folder.empty() && !name.empty() && !LeadsUpwards(name), "the file is not beneath a dump folder", status);
  const std::filesystem::path path = folder + "/" + std::string(name);
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  const Descriptor file(open(path.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC | (append ? O_APPEND : O_TRUNC), 0600));
  RequireDump(file.get() >= 0 && WriteAll(file.get(), data), "the file cannot be written", status);
}

}  // namespace adx

namespace model {

using adx::RequireDump;

const char* acldumpGetPath(acldumpType dumpType) {
  std::string path;
  if (dumpType >= AIC_ERR_BRIEF_DUMP && dumpType <= AIC_ERR_DETAIL_DUMP) path = adx::MakeExceptionFolder("");
  if (dumpType == DATA_DUMP || dumpType == OVERFLOW_DUMP) path = adx::TheSettings().data_path;
  return path.empty() ? nullptr : TheMachine().parts.Get<adx::GivenPaths>().paths.insert(path).first->c_str();
}

aclError acldumpGetExceptionInfoPath(char* path, size_t maxLen) {
  RequireDump(path != nullptr && maxLen > 1, "there is no room for the path", ACL_ERROR_INVALID_PARAM);
  const std::string folder = adx::ExceptionFolderOfDevice();
  RequireDump(folder.size() < maxLen, "the buffer is too small for the path", ACL_ERROR_INVALID_PARAM);
  WriteText(folder, path, maxLen);
  return ACL_SUCCESS;
}

int32_t AdumpSaveToFile(const char* data, size_t dataLen, const char* filename, Adx::SaveType type) {
  RequireDump(filename != nullptr && (data != nullptr || dataLen == 0), "the data or the file's name is null");
  adx::SaveFile(adx::TheSettings().arguments_path, filename, {data, dataLen}, type != Adx::SaveType::OVERWRITE,
                Adx::ADUMP_FAILED);
  return Adx::ADUMP_SUCCESS;
}

}  // namespace model
}  // namespace fakenpu
