// The release tarball, and how CMake and pkg-config find what is in it.
#include <sys/stat.h>

#include <set>
#include <sstream>

#include "harness/toolkit/version.h"
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

std::string Tarball() { return std::string("fakenpu-") + kVersion + ".tar.gz"; }

Result Bash(const std::string& script, const Words& arguments) {
  Words command{"bash", "-euo", "pipefail", "-c", script, "bash"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Execute(command, {{"ASAN_OPTIONS", "verify_asan_link_order=0"}});
}

const std::string& Unpacked() {
  static const std::string root = FreshPath("the [toolkit]");
  static const Result result =
      Bash(R"(mkdir "$1" && tar -xzf "$2" -C "$1" --strip-components=1)", {root, DataPath(Tarball())});
  EXPECT_TRUE(Exits(result, 0));
  return root;
}

// Those of lib64/ that programs link, each as CMake and pkg-config name it.
std::string LibraryNames() {
  return Bash(R"(ls "$1" | sed -n '/^libfakenpu_/d; s/^libfakenpu.so/testing/p; s/^lib\(.*\)\.so$/\1/p')",
              {ToolkitPath("lib64")})
      .out;
}

std::string NewProject(const std::string& text) {
  std::string folder = FreshPath("my project");
  mkdir(folder.c_str(), 0700);
  WriteFile(folder + "/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\n" + text);
  return folder;
}

Result Configure(const std::string& project) {
  return Execute({"cmake", "-S", project, "-B", project + "/build", "-DCMAKE_PREFIX_PATH=" + Unpacked()});
}

TEST(Release, PacksToTheSameBytesAnywhere) {
  EXPECT_TRUE(Exits(Bash(R"(umask 077; TZ=Asia/Tokyo "$1" "$2" "$3" "$4" && cmp "$4" "$5")",
                         {DataPath("harness/toolkit/release.sh"), DataPath("harness/toolkit/install.sh"), ToolkitPath(),
                          FreshPath(Tarball()), DataPath(Tarball())}),
                    0));
}

TEST(Release, IsReadableByAllAndLinksToNothingOutside) {
  EXPECT_EQ(Bash(R"(find "$1"/* ! -perm -o=r -o -lname '/*' -o -xtype l)", {Unpacked()}).out, "");
  EXPECT_EQ(Execute({Unpacked() + "/bin/fakenpu", "--version"}).out, std::string("fakenpu ") + kVersion + "\n");
}

TEST(Release, NeedsOnlyTheRuntimesThatTheDocsName) {
  if (kSanitized) GTEST_SKIP() << "the libraries need the sanitizer's";
  const std::set<std::string> runtimes{
      "libc.so.6", "libm.so.6", "libgcc_s.so.1", "ld-linux-x86-64.so.2", "libstdc++.so.6", "ld-linux-aarch64.so.1"};
  const Result needed =
      Bash(R"(readelf -d "$1"/lib64/*.so "$1"/bin/fakenpu | sed -n 's/.*NEEDED.*\[\(.*\)]/\1/p')", {Unpacked()});
  ASSERT_TRUE(Exits(needed, 0, "libc.so.6"));
  std::istringstream names(needed.out);
  for (std::string name; names >> name;) {
    EXPECT_TRUE(runtimes.count(name) != 0 || !ReadFile(Unpacked() + "/lib64/" + name).empty()) << name;
  }
  const Result glibc = Bash(
      R"(readelf -V "$1"/lib64/*.so | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1 | tr -d '\n')", {Unpacked()});
  EXPECT_TRUE(Contains(ReadFile("docs/ci.md"), "glibc " + glibc.out + " or later"));
}

TEST(PkgConfig, HasEveryLibraryWhereverTheToolkitIs) {
  const Result result = Bash(R"sh(
      export PKG_CONFIG_PATH=$1/lib64/pkgconfig
      for name in $2; do pkg-config --exact-version="$3" "fakenpu-$name"; done
      eval "flags=($(pkg-config --cflags --libs $(printf 'fakenpu-%s ' $2)))"
      gcc -xc - -o "$4" "${flags[@]}" <<<$'#include "acl/acl.h"\nint main() { return aclInit(0); }'
      "$1/bin/fakenpu" run -- "$4")sh",
                             {Unpacked(), LibraryNames(), kVersion, FreshPath("program")});
  EXPECT_TRUE(Exits(result, 0, "passed: 1 call"));
}

TEST(Cmake, BuildsAndLaunchesTests) {
  const std::string project = NewProject("set(names " + LibraryNames() + R"cmake()
project(user C)
find_package(fakenpu REQUIRED COMPONENTS ${names})
find_package(fakenpu REQUIRED)
enable_testing()
add_executable(count count.c)
list(TRANSFORM names PREPEND fakenpu::)
target_link_libraries(count ${names})
fakenpu_add_test(NAME layers SCENARIO atlas-310p "three devices.json" COMMAND count "a b" "" "c;d" [[$"\[]] NAME)
fakenpu_add_test(NAME text SCENARIO [[{"description": "a;b", "machine": {"devices": 5}}]] COMMAND count)
fakenpu_add_test(NAME folder OPTIONS --timeout 60 WORKING_DIRECTORY /usr COMMAND sh -c "echo in $PWD")
fakenpu_add_test(NAME unfired SCENARIO out-of-memory COMMAND count)
fakenpu_add_sweep_test(NAME sweep OPTIONS --fail-on ignored COMMAND count))cmake");
  WriteFile(project + "/three devices.json", R"({"machine": {"devices": 3}})");
  WriteFile(project + "/count.c", R"(#include <stdio.h>
#include "acl/acl.h"
int main(int size, char** words) {
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);
  printf("%u of %s", count, aclrtGetSocName() ?: "none");
  while (*++words) printf("<%s>", *words);
})");
  ASSERT_TRUE(Exits(Configure(project), 0));
  ASSERT_TRUE(Exits(Execute({"cmake", "--build", project + "/build"}), 0));
  const Result tests = Execute({"ctest", "--test-dir", project + "/build", "-V"});
  for (const char* text : {R"(3 of Ascend310P3<a b><><c;d><$"\[><NAME>)", "5 of Ascend910B3", ": in /usr\n",
                           "2 tests failed out of 5", "unfired (Failed)", "sweep (Failed)"}) {
    EXPECT_TRUE(Contains(tests.out, text));
  }
  EXPECT_TRUE(Contains(ReadFile(project + "/build/fakenpu-sweep/sweep/report.json"), "ignored"));
}

TEST(Cmake, SaysWhatIsWrong) {
  const std::string version = kVersion;
  const std::string found = "find_package(fakenpu " + version + " EXACT REQUIRED)\n";
  for (const auto& [text, message] : Variables{
           {"find_package(fakenpu 99 REQUIRED)", "version: " + version},
           {"find_package(fakenpu 0.0.1 REQUIRED)", "version: " + version},
           {"find_package(fakenpu 0.0.1...<" + version + " REQUIRED)", "version: " + version},
           {"find_package(fakenpu 0.0.1...99 REQUIRED COMPONENTS absent)", "libabsent.so"},
           {found + "fakenpu_add_test(NAME n)", "needs a NAME and a COMMAND"},
           {found + "fakenpu_add_test(NAME n SCENARIOS s COMMAND c)", "unexpected \"SCENARIOS\""},
           {found + "fakenpu_add_test(NAME n SHARDS 2 COMMAND c)", "takes SHARDS"},
           {found + "fakenpu_add_sweep_test(NAME n SHARDS 0 COMMAND c)", "unexpected \"0\""},
       }) {
    EXPECT_TRUE(Exits(Configure(NewProject("project(user NONE)\n" + text)), 1, message)) << text;
  }
}

}  // namespace
}  // namespace fakenpu::test
