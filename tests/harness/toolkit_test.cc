// The installed toolkit, and how its libraries get beneath all kinds of programs.
#include "tests/support/toolkit.h"

#include <sys/stat.h>

#include <csignal>
#include <sstream>

#include "tests/harness/subject.h"

namespace fakenpu::test {
namespace {

constexpr const char* kCallsInit = R"(
#include <stdio.h>
#include "acl/acl.h"
int main() { printf("init %d\n", aclInit(NULL)); }
)";

// Calls aclInit through each library named, closing it afterwards.
constexpr const char* kOpensEach = R"(
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** paths) {
  for (int index = 1; index < count; ++index) {
    void* library = dlopen(paths[index], RTLD_NOW);
    if (library == NULL) return puts(dlerror()), 1;
    printf("%d ", ((int (*)(const char*))dlsym(library, "aclInit"))(NULL));
    dlclose(library);
  }
}
)";

#define SKIP_IF_SANITIZED(reason) \
  if (kSanitized) GTEST_SKIP() << "the libraries are instrumented, " reason

std::string VendorLibrary(const std::string& file, const std::string& soname) {
  return CompileC("int aclInit(const char* path) { return 77; }", FreshPath(file),
                  {"-shared", "-fPIC", soname.empty() ? "-g" : "-Wl,-soname," + soname});
}

std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

const std::string& Opener() {
  static const std::string program = CompileC(kOpensEach, FreshPath("opener"));
  return program;
}

Result Install(const std::string& prefix, const Variables& variables = {}) {
  return Execute({DataPath("harness/toolkit/install.sh"), ToolkitPath(), prefix}, variables);
}

TEST(Loader, GivesOursToAProgramThatOpensARealLibrary) {
  // "Already initialised" from the second call on: all are one instance, whose state outlives dlclose.
  const RunResult run = RunUnder("", {Opener(), VendorLibrary("libascendcl.so", "libascendcl.so"), "libascendcl.so",
                                      VendorLibrary("libacl_rt.so.9.1", "libacl_rt.so.9"), "/absent/libascendcl.so"});
  EXPECT_TRUE(Exits(run, 0, "0 100002 100002 100002 "));
  EXPECT_EQ(run.report["/calls/aclInit"], "4");
}

TEST(Loader, GivesOursToAProgramThatIsLinkedToARealLibrary) {
  for (const char* soname : {"libascendcl.so", "libascendcl.so.1", ""}) {
    const std::string vendor = VendorLibrary(*soname != '\0' ? soname : "libascendcl.so", soname);
    const std::string program =
        CompileC(kCallsInit, FreshPath("program"), {vendor, "-Wl,--disable-new-dtags,-rpath," + FolderOf(vendor)});
    EXPECT_TRUE(Exits(Execute({program}), 0, "init 77"));
    EXPECT_TRUE(Exits(RunUnder("", {program}), 0, "init 0"));
    EXPECT_TRUE(Exits(RunUnder("", {"env", "LD_LIBRARY_PATH=" + FolderOf(vendor), program}), 0, "init 0"));
  }
}

TEST(Loader, FailsTheRunForARealLibraryThatItCannotReplace) {
  const std::string hcomm = VendorLibrary("libhcomm.so", "libhcomm.so");
  for (const std::string& library : {hcomm, VendorLibrary("renamed.so", "libascendcl.so")}) {
    const RunResult run = RunUnder("", {"sh", "-c", R"("$0" "$1"; true)", Opener(), library});
    EXPECT_TRUE(Exits(run, 123, library + ", a real CANN library"));
    EXPECT_EQ(run.out, "");
  }
  EXPECT_TRUE(Exits(RunUnder("", {Opener(), hcomm}, {}, {{"FAKENPU_ALLOW", "libx.so:libhcomm.so"}}), 0, "77"));
  EXPECT_TRUE(Exits(RunUnder("", {Opener(), VendorLibrary("libascendcl.sox", "")}), 0, "77"));
}

TEST(Loader, KeepsStateAcrossDlcloseWithoutTheHarness) {
  const std::string library = ToolkitPath("lib64/libascendcl.so");
  SKIP_IF_SANITIZED("so a plain program cannot open them");
  EXPECT_TRUE(Exits(Execute({Opener(), library, library}), 0, "0 100002 "));
}

TEST(Loader, LeavesRoomForThreadsWithSmallStacks) { EXPECT_EQ(RunUnder("", Subject("small-stack", "128")).out, "."); }

TEST(Loader, MakesRoomForLibrariesWithStaticThreadLocalStorage) {
  Words flags{"-Wl,--no-as-needed", "-lascendcl"};
  for (const char* name : {"libfirst.so", "libsecond.so"}) {
    flags.push_back(CompileC(R"(static __thread char cache[9000] __attribute__((tls_model("initial-exec")));
                                char* Cache() { return cache; })",
                             FreshPath(name), {"-shared", "-fPIC"}));
  }
  const Words command{CompileC(kCallsInit, FreshPath("program"), flags)};
  EXPECT_EQ(RunUnder("", command, {}, {{"GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=600"}}).out, "init 0\n");
}

TEST(Loader, KeepsTheUsersPreloadOnTop) {
  const std::string own = VendorLibrary("libown.so", "");
  const std::string program = CompileC(kCallsInit, FreshPath("program"), {"-lascendcl"});
  SKIP_IF_SANITIZED("and so is the harness, which would get the preload too");
  EXPECT_TRUE(Exits(RunUnder("", {program}, {}, {{"LD_PRELOAD", own}}), 0, "init 77"));
}

TEST(Hosts, SanitizedProgramsRunAndTheirReportsAbort) {
  SKIP_IF_SANITIZED("and sanitizers do not mix");
  const std::string source = R"(
#include <pthread.h>
#include <stdlib.h>
#include "acl/acl.h"
int shared = 2147483647;
void* Increment(void* unused) { ++shared; return unused; }
int main(int count, char** arguments) {
  if (aclInit(NULL) != 0 || aclrtSetDevice(0) != 0) return 1;
  if (count == 1) return 0;
  pthread_t thread;
  pthread_create(&thread, NULL, Increment, NULL);
  Increment(NULL);
  pthread_join(thread, NULL);
  ((volatile char*)malloc(1))[count] = 0;
})";
  for (const auto& [sanitizer, report] : Variables{
           {"address", "heap-buffer-overflow"}, {"thread", "data race"}, {"undefined", "signed integer overflow"}}) {
    const std::string program = CompileC(source, FreshPath("program"), {"-fsanitize=" + sanitizer, "-lascendcl"});
    EXPECT_TRUE(Exits(RunUnder("", {"sh", "-c", program}), 0, "passed: 2 calls")) << sanitizer;
    EXPECT_TRUE(Exits(RunUnder(R"({"expect": {"exit": "any"}})", {program, "wrong"}), 128 + SIGABRT, report));
  }
}

TEST(Hosts, APreloadedAddressSanitizerStaysFirst) {
  SKIP_IF_SANITIZED("and so is the harness, which would get the preload too");
  const RunResult run = RunUnder("", {"sh", "-c", R"(echo $LD_PRELOAD; "$0" count 0)", Subject("")[0]}, {},
                                 {{"LD_PRELOAD", "libasan.so.8"}, {"ASAN_OPTIONS", "detect_leaks=0"}});
  EXPECT_TRUE(Exits(run, 0, "libasan.so.8:libfakenpu_preload.so\n0 8"));
}

TEST(Hosts, PythonCallsThroughCtypes) {
  SKIP_IF_SANITIZED("and Python is not");
  const RunResult run = RunUnder("out-of-memory", {"python3", "-c", R"(
import ctypes
acl, memory = ctypes.CDLL("libascendcl.so"), ctypes.c_void_p()
print(acl.aclInit(None), acl.rtSetDevice(0), acl.aclrtMalloc(ctypes.byref(memory), ctypes.c_size_t(64), 0))
print("libstdc++" in open("/proc/self/maps").read()))"});
  EXPECT_TRUE(Exits(run, 0, "0 0 207001\nFalse\n"));
}

TEST(Hosts, GdbStopsInACall) {
  SKIP_IF_SANITIZED("and gdb is not");
  const RunResult run =
      RunUnder("out-of-memory", {"gdb", "-nx", "-batch", "-ex", "break aclrtMalloc", "-ex", "run", "-ex", "bt", "-ex",
                                 "continue", "--args", Subject("")[0], "allocations", "1"});
  EXPECT_TRUE(Exits(run, 0, "AllocateSeries"));
  EXPECT_TRUE(Contains(run.out, "M[Inferior 1"));
  EXPECT_EQ(run.report["/injected"], "1");
}

TEST(Libraries, ExportOnlyTheApi) {
  const Result symbols = Execute(
      {"sh", "-c", R"(for name in "$0"/lib*.so; do nm -DCgj --defined-only "$name"; done)", ToolkitPath("lib64")});
  ASSERT_TRUE(Exits(symbols, 0, "\naclInit\n"));
  const std::string functions = Fakenpu({"list", "functions"}).out + ReadFile(ToolkitPath("include/securec.h"));
  const std::string variables = ReadFile(ToolkitPath("include/adump_pub.h"));
  std::istringstream lines(symbols.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind("fakenpu_", 0) == 0 || line.rfind("la_", 0) == 0 || line.rfind("__odr_asan", 0) == 0) continue;
    line.resize(std::min(line.size(), line.find_first_of("([")));
    const std::string name = line.substr(line.rfind(':') + 1);
    EXPECT_TRUE(functions.find(" " + name + "(") != std::string::npos ||
                variables.find("*" + name + ";") != std::string::npos)
        << line;
  }
}

TEST(Libraries, HaveExactNamesAndFindEachOther) {
  const Result facade = Execute({"readelf", "-d", ToolkitPath("lib64/libascendcl.so")});
  for (const char* entry : {"soname: [libascendcl.so]", "library: [libruntime.so]", "library: [libfakenpu.so]",
                            "runpath: [$ORIGIN]", "NODELETE"}) {
    EXPECT_TRUE(Contains(facade.out, entry));
  }
  EXPECT_FALSE(Contains(Execute({"readelf", "-d", ToolkitPath("lib64/libfakenpu_audit.so")}).out, "NEEDED"));
}

TEST(Install, GivesARelocatableToolkit) {
  const std::string folder = FreshPath("");
  ASSERT_TRUE(Exits(Install("new/first place", {{"BUILD_WORKING_DIRECTORY", folder}}), 0));
  // Longer than the loader allows an audit module's path to be.
  const std::string prefix = folder + "it's $moved \"here\" " + std::string(200, 'x');
  ASSERT_EQ(rename((folder + "new/first place").c_str(), prefix.c_str()), 0);
  const Result result = Execute({"bash", "-c", R"(set -eu
      source "$0/bin/setenv.bash"
      cd "$ASCEND_HOME_PATH/$(uname -m)-linux"
      ls pkg_inc/runtime/rt.h lib64/libacl_rt.so tikcpp/ascendc_kernel_cmake/ascendc.cmake ../share/fakenpu/*.schema.json
      echo "<$LD_LIBRARY_PATH> <${LD_PRELOAD:-}>"
      fakenpu run -- "$1" /absent/libascendcl.so)",
                                 prefix, Opener()});
  EXPECT_TRUE(Exits(result, 0, "passed: 1 call"));
  EXPECT_TRUE(Contains(result.out, "<" + prefix + "/lib64> <>"));

  const std::string colon = folder + "a:b";
  ASSERT_EQ(rename(prefix.c_str(), colon.c_str()), 0);
  EXPECT_TRUE(Exits(Execute({colon + "/bin/fakenpu", "run", "--", "true"}), 125, "has a ':'"));
  EXPECT_TRUE(Exits(Install(colon), 125, "will not do"));
}

TEST(Install, ReplacesAnEarlierOneAndNothingElse) {
  const std::string prefix = FreshPath("prefix");
  ASSERT_TRUE(Exits(Install(prefix), 0));
  const std::string manifest = prefix + "/share/fakenpu/installed-files";
  WriteFile(manifest, ReadFile(manifest) + "lib64/libold.so\n");
  const std::string old = WriteFile(prefix + "/lib64/libold.so", "old");
  const std::string own = WriteFile(prefix + "/lib64/libown.so", "own");
  chmod((prefix + "/lib64").c_str(), 0777);
  ASSERT_TRUE(Exits(Install(prefix), 0));
  EXPECT_EQ(ReadFile(old), "");
  EXPECT_EQ(ReadFile(own), "own");
  EXPECT_EQ(Execute({"stat", "-c%a", prefix + "/lib64"}).out, "755\n");

  const std::string vendor = WriteFile(FreshPath("set_env.sh"), "the vendor's");
  EXPECT_TRUE(Exits(Install(FolderOf(vendor)), 125, "nothing was installed"));
  EXPECT_EQ(ReadFile(vendor), "the vendor's");
}

TEST(AscendcCmake, BuildsKernelsOnlyFromStandIns) {
  if (Execute({"sh", "-c", "command -v cmake && command -v make"}).status != 0) GTEST_SKIP() << "needs cmake and make";
  const std::string project = FolderOf(WriteFile(FreshPath("CMakeLists.txt"), R"(
cmake_minimum_required(VERSION 3.16)
project(sample CXX)
include($ENV{ASCENDC_CMAKE_DIR}/ascendc.cmake)
ascendc_library(kernels STATIC kernel.cpp)
add_executable(main main.cpp)
target_link_libraries(main kernels ${ASCEND_CANN_PACKAGE_PATH}/lib64/libc_sec.so)
)"));
  WriteFile(project + "/main.cpp", R"(#include "securec.h"
int Launch();
int main() { char text[4]; return Launch() + strcpy_s(text, sizeof text, "abc"); })");
  WriteFile(project + "/stand_in.cpp", "#include \"acl/acl.h\"\nint Launch() { return aclInit(nullptr); }");
  const auto build = [&](const std::string& stand_ins) {
    return Execute({"bash", "-c", R"(source "$0" && cd "$1" && cmake . -DFAKENPU_STAND_INS_kernels="$2" && make)",
                    ToolkitPath("set_env.sh"), project, stand_ins});
  };
  EXPECT_TRUE(Exits(build(""), 2, "#error \"fakenpu cannot compile the device code of kernels"));
  ASSERT_TRUE(Exits(build(project + "/stand_in.cpp"), 0));
  EXPECT_TRUE(Exits(RunUnder("", {project + "/main"}), 0, "passed: 1 call"));
}

}  // namespace
}  // namespace fakenpu::test
