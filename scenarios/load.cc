#include "scenarios/load.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <list>
#include <map>
#include <memory>
#include <system_error>
#include <utility>

#include "scenarios/json_reader.h"
#include "scenarios/language.h"
#include "scenarios/limits.h"
#include "scenarios/shipped.h"
#include "scenarios/text.h"

namespace fakenpu::scenario {
namespace {

struct Document {
  Source source;
  Node root;
};

// Reads sources as JSON, within one budget of bytes.
class Reader {
 public:
  size_t bytes_left() const { return bytes_left_; }

  Document Read(Source source) {
    if (source.text.size() > bytes_left_) {
      throw Error({source.name, 0, ""},
                  fmt::format("is too large: a scenario's files may have {} in all", FormatSize(kMaxBytes)));
    }
    bytes_left_ -= source.text.size();
    Node root = ReadJson(source);
    return {std::move(source), std::move(root)};
  }

 private:
  size_t bytes_left_ = kMaxBytes;
};

Scenario Combine(std::list<Document> documents) {
  std::vector<Field> files;
  files.reserve(documents.size());
  for (const Document& document : documents) files.emplace_back(document.source.name, document.root);
  Scenario scenario = Interpret(files);
  for (Document& document : documents) scenario.sources.push_back(std::move(document.source));
  return scenario;
}

[[noreturn]] void FailToRead(const Place& named_at, const std::string& path, int error) {
  throw Error(named_at, fmt::format("cannot read the scenario {:?}: {}", path, std::generic_category().message(error)));
}

// Stops soon after `limit` bytes, since a pipe or a device may never end.
std::string ReadFile(const Place& named_at, const std::string& path, size_t limit) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "re"), close);
  if (file == nullptr) FailToRead(named_at, path, errno);
  constexpr size_t kChunk = 4096;
  std::string text;
  while (text.size() <= limit && std::feof(file.get()) == 0) {
    const size_t size = text.size();
    text.resize(size + kChunk);
    text.resize(size + std::fread(&text[size], 1, kChunk, file.get()));
    if (std::ferror(file.get()) == 0) continue;
    if (errno != EINTR) FailToRead(named_at, path, errno);
    std::clearerr(file.get());
  }
  return text;
}

bool IsJsonText(const std::string& argument) {
  const size_t start = argument.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (start == std::string::npos) return false;
  const bool starts_with_comment = argument.compare(start, 2, "//") == 0 || argument.compare(start, 2, "/*") == 0;
  const bool looks_like_json = argument[start] == '{' || argument[start] == '[' ||
                               (starts_with_comment && argument.find('{') != std::string::npos);
  return looks_like_json && access(argument.c_str(), F_OK) != 0;
}

// Puts the named scenarios in order, each after what it extends, and each once.
class Collector {
 public:
  std::list<Document> Take() { return std::move(documents_); }

  void AddArgument(const std::string& argument) {
    if (!IsJsonText(argument)) {
      // Even if it is here already, it lies over all that was named before it.
      documents_.splice(documents_.end(), documents_, AddNamed({{}, argument}, ""));
      return;
    }
    ++inline_count_;
    const std::string name = inline_count_ == 1 ? "<inline>" : fmt::format("<inline {}>", inline_count_);
    Add("text " + name, {name, argument}, "");
  }

 private:
  using Position = std::list<Document>::iterator;

  struct Link {
    std::string identity;
    std::string name;
  };

  // `folder` is empty or ends in a slash.
  Position AddNamed(const Name& name, const std::string& folder) {
    if (name.text.empty()) throw Error(name.place, "a scenario's name cannot be empty");
    const std::vector<Shipped> shipped = ShippedScenarios();
    for (const Shipped& scenario : shipped) {
      if (scenario.name != name.text) continue;
      const std::string identity = "shipped " + name.text;
      if (const auto known = Find(identity, name)) return *known;
      return Add(identity, {name.text, std::string(scenario.text)}, "");
    }

    const std::string path = name.text.front() == '/' ? name.text : folder + name.text;
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
      const int error = errno;
      if (error != ENOENT || name.text.find_first_of("/.") != std::string::npos) FailToRead(name.place, path, error);
      std::vector<std::string_view> names;
      names.reserve(shipped.size());
      for (const Shipped& scenario : shipped) names.push_back(scenario.name);
      throw Error(name.place, "no such file, and " + UnknownName("shipped scenario", name.text, names));
    }
    const std::string identity = fmt::format("file {} {}", status.st_dev, status.st_ino);
    if (const auto known = Find(identity, name)) return *known;
    return Add(identity, {path, ReadFile(name.place, path, reader_.bytes_left())}, path.substr(0, path.rfind('/') + 1));
  }

  // Where the scenario is, if it has been added. Throws if it cannot be added from here.
  std::optional<Position> Find(const std::string& identity, const Name& name) const {
    if (const auto found = added_.find(identity); found != added_.end()) return found->second;
    auto link = std::find_if(chain_.begin(), chain_.end(), [&](const Link& each) { return each.identity == identity; });
    if (link != chain_.end()) {
      std::string cycle;
      for (; link != chain_.end(); ++link) cycle += link->name + " -> ";
      throw Error(name.place, fmt::format("these extend each other in a cycle: {}{}", cycle, name.text));
    }
    if (chain_.size() > kMaxExtendsDepth) {
      throw Error(name.place, fmt::format(R"("extends" goes more than {} deep, which is the limit)", kMaxExtendsDepth));
    }
    return std::nullopt;
  }

  Position Add(const std::string& identity, Source source, const std::string& folder) {
    Document document = reader_.Read(std::move(source));
    chain_.push_back({identity, document.source.name});
    for (const Name& base : ExtendsOf(Field(document.source.name, document.root))) AddNamed(base, folder);
    chain_.pop_back();
    return added_[identity] = documents_.insert(documents_.end(), std::move(document));
  }

  Reader reader_;
  std::list<Document> documents_;
  std::map<std::string, Position> added_;  // By identity, which is the same however a file is named.
  std::vector<Link> chain_;                // Those whose bases are being added.
  int inline_count_ = 0;
};

}  // namespace

Scenario Load(const std::vector<std::string>& arguments) {
  Collector collector;
  for (const std::string& argument : arguments) collector.AddArgument(argument);
  return Combine(collector.Take());
}

Scenario Parse(std::vector<Source> sources) {
  Reader reader;
  std::list<Document> documents;
  for (Source& source : sources) documents.push_back(reader.Read(std::move(source)));
  return Combine(std::move(documents));
}

}  // namespace fakenpu::scenario
