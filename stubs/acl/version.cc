// Which CANN this is.
#include <algorithm>
#include <cstdio>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

constexpr aclCannAttr kAttributes[] = {ACL_CANN_ATTR_INF_NAN, ACL_CANN_ATTR_BF16, ACL_CANN_ATTR_JIT_COMPILE};

// All of the toolkit's packages have the scenario's version.
const std::string& VersionOf(std::string package) {
  constexpr std::string_view kPackages[] = {"runtime",     "bisheng-compiler", "hccl",       "hcomm",
                                            "hixl",        "oam-tools",        "ops-legacy", "ge-compiler",
                                            "ge-executor", "metadef",          "opbase",     "asc-devkit"};
  if (package == "driver" || package == "firmware") NotModelled("the driver's and the firmware's versions");
  std::replace(package.begin(), package.end(), '_', '-');
  Require(std::count(std::begin(kPackages), std::end(kPackages), package) != 0, "no such package is installed",
          static_cast<Status>(ACL_ERROR_INVALID_FILE));
  return TheMachine().config.cann_version;
}

// "9.1.0-beta.2" is 9'01'00'000 less 200 plus 2.
std::optional<int32_t> NumberOf(std::string version) {
  std::transform(version.begin(), version.end(), version.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  int major = 0;
  int minor = 0;
  int patch = 0;
  int length = 0;
  if (std::sscanf(version.c_str(), "%2d.%2d.%2d%n", &major, &minor, &patch, &length) != 3)
    return std::nullopt;  // NOLINT(cert-err34-c): the widths rule out overflow.
  const int32_t release = ((major * 100 + minor) * 100 + patch) * 1000;
  std::string stage = version.substr(length);
  if (stage.empty()) return release;
  stage.erase(std::remove_if(stage.begin(), stage.end(), [](char letter) { return letter == '.' || letter == '-'; }),
              stage.end());
  const size_t digits = stage.find_last_not_of("0123456789") + 1;
  for (const auto& [name, earliness] : {std::pair("alpha", 300), {"beta", 200}, {"rc", 100}}) {
    if (stage.substr(0, digits) == name && stage.size() - digits <= 4)
      return release - earliness + std::stoi("0" + stage.substr(digits));
  }
  return std::nullopt;
}

}  // namespace

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
  RequireGiven(majorVersion, minorVersion, patchVersion);
  *majorVersion = ACL_MAJOR_VERSION;
  *minorVersion = ACL_MINOR_VERSION;
  *patchVersion = ACL_PATCH_VERSION;
  return ACL_SUCCESS;
}

aclError aclsysGetVersionStr(char* pkgName, char* versionStr) {
  RequireGiven(pkgName, versionStr);
  return WriteText(VersionOf(pkgName), versionStr, ACL_PKG_VERSION_MAX_SIZE) ? ACL_SUCCESS : ACL_ERROR_INTERNAL_ERROR;
}

aclError aclsysGetVersionNum(char* pkgName, int32_t* versionNum) {
  RequireGiven(pkgName, versionNum);
  const std::optional<int32_t> number = NumberOf(VersionOf(pkgName));
  if (!number) return ACL_ERROR_INTERNAL_ERROR;
  *versionNum = *number;
  return ACL_SUCCESS;
}

aclError aclsysGetCANNVersion(aclCANNPackageName name, aclCANNPackageVersion* version) {
  RequireGiven(version);
  RequireValid(static_cast<uint32_t>(name) <= ACL_PKG_NAME_DRIVER, "there is no such package");
  std::string text = VersionOf(name == ACL_PKG_NAME_DRIVER ? "driver" : "runtime");
  // "9.1.0-beta.2" becomes "9.1.0.beta2".
  if (const size_t dash = text.find('-'); dash != std::string::npos) {
    text.erase(std::remove(text.begin() + static_cast<ptrdiff_t>(dash), text.end(), '.'), text.end());
    text[dash] = '.';
  }
  *version = {};
  WriteText(text, version->version, sizeof version->version);

  size_t start = 0;
  for (char* field : {version->majorVersion, version->minorVersion, version->releaseVersion, version->patchVersion}) {
    const std::string part = text.substr(start, text.find('.', start) - start);
    WriteText(part.empty() ? "0" : part, field, ACL_PKG_VERSION_PARTS_MAX_SIZE);
    start = std::min(start + part.size() + 1, text.size());
  }
  return ACL_SUCCESS;
}

aclError aclGetCannAttributeList(const aclCannAttr** cannAttrList, size_t* num) {
  RequireGiven(cannAttrList, num);
  // Only those that are available are listed.
  const size_t lacking = TheMachine().soc.traits.modern() ? 0 : 2;
  *cannAttrList = kAttributes + lacking;
  *num = std::size(kAttributes) - lacking;
  return ACL_SUCCESS;
}

aclError aclGetCannAttribute(aclCannAttr cannAttr, int32_t* value) {
  RequireGiven(value);
  RequireValid(static_cast<uint32_t>(cannAttr) < std::size(kAttributes), "there is no such attribute");
  *value = cannAttr == ACL_CANN_ATTR_JIT_COMPILE || TheMachine().soc.traits.modern() ? 1 : 0;
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
