#include "harness/stub/results.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>

#include "harness/stub/name.h"

namespace fakenpu::stub {
namespace {

using catalog::Kind;
using generator::Constant;

constexpr const char* kStatusTypes = "status stat result res error err errno ret retcode retval return rc rv code";

// Verbs of functions that do something, which may fail.
constexpr const char* kActions =
    "set put add insert append push remove delete clear reset bind open close create destroy init initialize "
    "new alloc malloc start stop begin end enable disable register unregister resize reserve load save update config "
    "configure write send flush commit connect dup copy clone handler";

// Words of functions that answer a question.
constexpr const char* kQuestions = "is has can should contains exists equal equals compare cmp";
constexpr const char* kAnswers =
    "count size len length num number bytes bound total max min width height depth capacity used available avail "
    "pending remaining empty full eof enabled ready valid active busy alive supported readonly version id index type "
    "kind flags flag mode level state offset position pos tell fd fileno hash checksum crc errcode errno code changes "
    "limit column value get peek threadsafe complete expired boolean bool";
constexpr const char* kAnswerEndings =
    "eof direct cmp count len size tell bound glob like explain getc putc puts printf fileno";

bool IsSuccess(const Constant& code) {
  const Name name(code.name);
  return name.LastIs("ok okay success succeeded good noerr noerror") ||
         (code.value == 0 && name.Has("no none") && name.Has("error err"));
}

bool IsHarmless(const Constant& code) {
  const Name name(code.name);
  return (name.Has("ok") || name.LastIs("end done row finished more continue")) &&
         !name.Has("not error err unexpected premature");
}

// The lower, the likelier to be a failure that any function may have.
int RankAsFailure(const Constant& code) {
  const Name name(code.name);
  if (name.Has("nomem enomem oom memory mem alloc")) return 0;
  if (name.Has("io ioerr eio")) return 1;
  return name.LastIs("error err fail failed failure") ? 2 : 3;
}

bool HasOutput(const Function& function) {
  return std::any_of(function.parameters.begin(), function.parameters.end(), [](const generator::Parameter& parameter) {
    return parameter.passing == catalog::Passing::kOut && parameter.type.kind != Kind::kCharacters;
  });
}

// The library's prefix tells nothing, unless it is all that there is.
Name OwnWords(const Function& function) {
  const Name whole(function.name);
  std::string rest;
  for (size_t index = whole.words().size() > 1 ? 1 : 0; index < whole.words().size(); ++index) {
    rest += " " + whole.words()[index];
  }
  return whole.words().size() > 1 && Name(whole.words()[0]).Has(kActions + std::string(" get num ") + kQuestions)
             ? whole
             : Name(rest);
}

bool ReadsLastError(const Name& name) {
  return !name.Has(kActions) && (name.LastIs("errcode errno") || (name.Has("get last") && name.Has("error err")));
}

bool AnswersAQuestion(const Function& function) {
  const Name name = OwnWords(function);
  if (HasOutput(function)) return false;
  if (name.Has(kQuestions) || name.LastIs("count")) return !name.Has("set");
  if (name.Has("parameter param") && name.LastIs("index")) return true;
  const bool fills_struct = function.parameters.size() > 1 &&
                            function.parameters.back().passing != catalog::Passing::kValue &&
                            function.parameters.back().passing != catalog::Passing::kIn;
  return !name.Has(kActions) && !fills_struct && (name.Has(kAnswers) || name.EndsWith(kAnswerEndings));
}

enum class Verdict : uint8_t { kValue, kGuessedStatus, kStatus };

Verdict JudgeInteger(const Function& function) {
  const generator::Type& type = function.result;
  if (ReadsLastError(OwnWords(function)) && !HasOutput(function)) return Verdict::kValue;
  const bool plain = function.result_spelling == "int" || function.result_spelling == "int32_t";
  if (plain) return AnswersAQuestion(function) ? Verdict::kValue : Verdict::kGuessedStatus;
  const bool has_success = std::any_of(type.enumerators.begin(), type.enumerators.end(), IsSuccess);
  const Name type_name(function.result_spelling);
  if (has_success ||
      (type.enumerators.empty() && (type_name.Has(kStatusTypes) || type_name.EndsWith("status error")))) {
    return Verdict::kStatus;
  }
  const auto is_zero = [](const Constant& code) { return code.value == 0; };
  const auto is_error = [](const Constant& code) { return RankAsFailure(code) < 3; };
  return type_name.Has(kStatusTypes) && std::any_of(type.enumerators.begin(), type.enumerators.end(), is_zero) &&
                 (type_name.Has("error err") ||
                  std::any_of(type.enumerators.begin(), type.enumerators.end(), is_error) ||
                  !AnswersAQuestion(function))
             ? Verdict::kStatus
             : Verdict::kValue;
}

// Not if it hands back what the library or the caller holds anyway, or if null ends a list.
bool FailsWithNull(const Function& function) {
  const Name name = OwnWords(function);
  if (function.result.kind != Kind::kPointer || name.LastIs("hook trace profile snprintf vsnprintf")) return false;
  return name.Has(kActions) ||
         (function.result_spelling.rfind("const ", 0) != 0 && !name.Has("user userdata column value next first") &&
          !name.LastIs("handle mutex auxdata"));
}

int64_t Fitted(int64_t value, const generator::Type& type) {
  const int64_t spare = 64 - 8 * type.size;
  const uint64_t shifted = static_cast<uint64_t>(value) << spare;
  return type.kind == Kind::kSigned ? static_cast<int64_t>(shifted) >> spare : static_cast<int64_t>(shifted >> spare);
}

Strings WithGlobs(const Strings& failures) {
  Strings chosen;
  std::copy_if(failures.begin(), failures.end(), std::back_inserter(chosen),
               [](const std::string& failure) { return failure.find('=') != std::string::npos; });
  return chosen;
}

}  // namespace

Results::Results(const Options& options, const Header& header, Library& library)
    : options_(options),
      library_(library),
      statuses_("--status", options.statuses),
      values_("--value", options.values),
      codes_("--codes", options.codes),
      failures_("--failure", WithGlobs(options.failures)) {
  for (const Constants* constants : {&header.constants(), &header.foreign_constants()}) {
    for (const Constant& constant : *constants) library.constants.emplace(constant.name, constant.value);
  }
  integer_codes_ = CodesOfIntegers(header.constants());
}

int64_t Results::ValueOf(const std::string& code) const {
  if (const auto own = library_.constants.find(code); own != library_.constants.end()) return own->second;
  for (const catalog::Constant& constant : catalog::BuiltInApi().constants) {
    if (constant.name == code) return constant.value;
  }
  char* end = nullptr;
  errno = 0;
  const int64_t number = std::strtoll(code.c_str(), &end, 0);
  if (code == "null") return 0;
  if (code.empty() || *end != '\0' || errno != 0) {
    throw std::runtime_error("\"" + code + "\" is neither a number nor a constant of the header's");
  }
  return number;
}

// Headers list codes together, after the one for success. Other constants soon repeat a value.
Results::Constants Results::CodesOfIntegers(const Constants& constants) {
  Constants codes;
  if (!codes_.empty()) {
    for (const auto& [name, value] : library_.constants) {
      if (codes_.For(name)) codes.push_back({name, value});
    }
    return codes;
  }
  const auto success = std::find_if(constants.begin(), constants.end(), [&](const Constant& constant) {
    return constant.name == options_.success ||
           (IsSuccess(constant) && constant.value == (options_.success.empty() ? 0 : ValueOf(options_.success)));
  });
  std::set<int64_t> values;
  const auto family = [](const Constant& constant) { return constant.name.substr(0, constant.name.find('_')); };
  for (auto code = success; code != constants.end(); ++code) {
    const Name name(code->name);
    const bool is_setting = name.Has("max min version size flag default") && !name.Has("error err");
    if (family(*code) != family(*success) || (is_setting && code->value > 0) || !values.insert(code->value).second)
      break;
    codes.push_back(*code);
  }
  return codes;
}

size_t Results::ConventionOf(Constants codes, const generator::Type& type, bool guessed) {
  for (Constant& code : codes) code.value = Fitted(code.value, type);
  Convention convention{{0, Fitted(-1, type), {}, {}}, guessed};
  if (const auto success = std::find_if(codes.begin(), codes.end(), IsSuccess); success != codes.end()) {
    convention.success = success->value;
  }
  // Of a library's several enumerations, an option's constant speaks for its own.
  const auto applies = [&](const std::string& code) {
    return type.enumerators.empty() || library_.constants.count(code) == 0 ||
           std::any_of(codes.begin(), codes.end(), [&](const Constant& one) { return one.name == code; });
  };
  const auto value_of = [&](const std::string& code) { return Fitted(ValueOf(code), type); };
  if (!options_.success.empty() && applies(options_.success)) convention.success = value_of(options_.success);
  if (convention.success != 0 && codes.empty()) convention.unsupported = 0;
  for (const std::string& code : options_.harmless) {
    if (applies(code)) convention.harmless.push_back(value_of(code));
  }
  int best = INT32_MAX;
  for (const Constant& code : codes) {
    if (code.value == convention.success ||
        std::count(convention.harmless.begin(), convention.harmless.end(), code.value) != 0)
      continue;
    if (IsHarmless(code)) {
      convention.harmless.push_back(code.value);
    } else if (RankAsFailure(code) < best) {
      best = RankAsFailure(code);
      convention.unsupported = code.value;
    }
  }
  for (const std::string& code : options_.failures) {
    if (code.find('=') == std::string::npos && applies(code)) convention.unsupported = value_of(code);
  }
  if (convention.unsupported == convention.success) throw std::runtime_error("--failure is the same as success");
  auto& harmless = convention.harmless;
  harmless.erase(std::remove(harmless.begin(), harmless.end(), convention.unsupported), harmless.end());
  std::stable_sort(codes.begin(), codes.end(),
                   [](const Constant& one, const Constant& other) { return one.value < other.value; });
  convention.codes = std::move(codes);

  const auto same =
      std::find_if(library_.conventions.begin(), library_.conventions.end(), [&](const Convention& other) {
        return other.guessed == guessed && other.unsupported == convention.unsupported &&
               std::equal(other.codes.begin(), other.codes.end(), convention.codes.begin(), convention.codes.end(),
                          [](const Constant& one, const Constant& two) {
                            return one.name == two.name && one.value == two.value;
                          });
      });
  if (same != library_.conventions.end()) return same - library_.conventions.begin();
  library_.conventions.push_back(std::move(convention));
  return library_.conventions.size() - 1;
}

void Results::Classify(Function& function) {
  const generator::Type& type = function.result;
  const auto names = [&](Choices& choices) {
    const bool by_type = choices.For(function.result_spelling).has_value();
    return choices.For(function.name) || by_type;
  };
  const bool is_integer = type.kind == Kind::kSigned || type.kind == Kind::kUnsigned;
  const bool is_status = (is_integer || type.kind == Kind::kBool) && names(statuses_);
  const bool is_value = names(values_);
  Verdict verdict = is_status ? Verdict::kStatus : is_integer ? JudgeInteger(function) : Verdict::kValue;
  if (verdict == Verdict::kGuessedStatus && function.backing == catalog::Backing::kNone) verdict = Verdict::kStatus;
  if (!is_value && verdict != Verdict::kValue) {
    if (type.kind == Kind::kBool) {
      function.convention = library_.conventions.size();
      library_.conventions.push_back({{1, 0, {}, {}}});
    } else {
      function.convention = ConventionOf(type.enumerators.empty() ? integer_codes_ : type.enumerators, type,
                                         verdict == Verdict::kGuessedStatus);
    }
    function.errors = {library_.conventions[*function.convention].unsupported};
  }
  if (!is_value && FailsWithNull(function)) function.errors = {0};
  if (type.kind == Kind::kVoid || type.kind == Kind::kFloat) return;
  if (const auto failure = failures_.For(function.name)) {
    function.errors = {is_integer ? Fitted(ValueOf(*failure), type) : ValueOf(*failure)};
  }
}

void Results::RequireUsed() const {
  for (const std::string& code : options_.harmless) ValueOf(code);
  for (const std::string& failure : options_.failures) ValueOf(failure.substr(failure.find('=') + 1));
  statuses_.RequireUsed("function or type with an integer result");
  values_.RequireUsed("function or result type");
  codes_.RequireUsed("constant");
  failures_.RequireUsed("function that returns an integer or a pointer");
}

}  // namespace fakenpu::stub
