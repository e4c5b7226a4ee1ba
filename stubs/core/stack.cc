#include "stubs/core/stack.h"

#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace fakenpu {
namespace {

constexpr size_t kMostRememberedStacks = 20000;

Frame Locate(uintptr_t address) {
  Frame frame{"", address};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Frame*>(data);
        for (int index = 0; index < module->dlpi_phnum; ++index) {
          const auto& segment = module->dlpi_phdr[index];
          if (segment.p_type == PT_LOAD && wanted.offset - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
            wanted = {*module->dlpi_name == '\0' ? ProgramPath() : module->dlpi_name,
                      wanted.offset - module->dlpi_addr};
            return 1;
          }
        }
        return 0;
      },
      &frame);
  return frame;
}

[[gnu::no_sanitize_address]] uintptr_t ReadSlot(const uintptr_t* slot) { return *slot; }

struct Walk {
  const uintptr_t* floor;  // The stack pointer of the last frame passed.
  std::vector<std::pair<const uintptr_t*, uintptr_t>> returns;
  const uintptr_t* frame_record = nullptr;  // That frame's, on AArch64.
};

// Where, below `top`, the last frame passed saved its return address.
const uintptr_t* FindSlot(const Walk& walk, const uintptr_t* top, uintptr_t address) {
  // A record lies beneath the locals, in which an earlier call may have left the same address.
  const uintptr_t* record = walk.frame_record;
  if (record >= walk.floor && record < top - 1 && ReadSlot(record + 1) == address) return record + 1;
  const uintptr_t* slot = top - 1;  // Where it always is on x86-64.
  while (slot > walk.floor && ReadSlot(slot) != address) --slot;
  return slot;
}

_Unwind_Reason_Code NoteReturn(_Unwind_Context* context, void* data) {
  auto& walk = *static_cast<Walk*>(data);
  const auto* top = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(context));
  const uintptr_t address = _Unwind_GetIP(context);
  if (walk.returns.empty() && top <= walk.floor) return _URC_NO_REASON;
  if (address == 0 || top <= walk.floor) return _URC_END_OF_STACK;
  walk.returns.emplace_back(FindSlot(walk, top, address), address);
  walk.floor = top;
#if defined(__aarch64__)
  constexpr int kFramePointer = 29;
  walk.frame_record = reinterpret_cast<const uintptr_t*>(_Unwind_GetGR(context, kFramePointer));
#endif
  return walk.returns.size() > kMostFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

const Stack* InternStack(std::vector<Frame> frames) {
  using Key = std::vector<std::pair<const char*, uintptr_t>>;
  struct Interned {
    std::vector<Frame> frames;
    Stack stack;
  };
  const std::lock_guard lock(StackTablesMutex());
  // Paths are copied, since a library may be closed before its stack is shown.
  static auto& paths = *new std::map<std::string, std::string, std::less<>>;
  static auto& stacks = *new std::map<Key, Interned>;
  Key key;
  for (Frame& frame : frames) {
    auto path = paths.find(frame.module);
    if (path == paths.end()) {
      char absolute[PATH_MAX];
      path = paths.emplace(frame.module, realpath(frame.module, absolute) != nullptr ? absolute : frame.module).first;
    }
    frame.module = path->second.c_str();
    key.emplace_back(frame.module, frame.offset);
  }
  const auto [entry, added] = stacks.try_emplace(std::move(key));
  if (added) {
    entry->second.frames = std::move(frames);
    entry->second.stack = {entry->second.frames.data(), entry->second.frames.size()};
  }
  return &entry->second.stack;
}

const char* ProgramPath() {
  static const auto path = [] {
    std::array<char, PATH_MAX> text{};
    if (readlink("/proc/self/exe", text.data(), text.size() - 1) < 0) text[0] = '\0';
    return text;
  }();
  return path.data();
}

std::mutex& StackTablesMutex() {
  static std::mutex mutex;
  return mutex;
}

Stack InterruptedStack(std::array<Frame, kMostFrames>& storage) {
  Stack stack{storage.data(), 0};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        auto& found = *static_cast<Stack*>(data);
        int interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
        if (address == 0 || (found.size == 0 && interrupted == 0)) return _URC_NO_REASON;
        const_cast<Frame*>(found.data)[found.size++] = Locate(interrupted != 0 ? address : address - 1);
        return found.size == kMostFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &stack);
  return stack;
}

const StackCache::Node* StackCache::Node::Find(uintptr_t return_address) const {
  if (return_address == address) return next.get();
  if (others == nullptr) return nullptr;
  const auto found = others->find(return_address);
  return found == others->end() ? nullptr : &found->second;
}

StackCache::Node& StackCache::Node::Add(uintptr_t return_address) {
  if (next == nullptr) {
    address = return_address;
    next = std::make_unique<Node>();
  }
  if (return_address == address) return *next;
  if (others == nullptr) others = std::make_unique<std::unordered_map<uintptr_t, Node>>();
  return (*others)[return_address];
}

const Stack* StackCache::Capture(const void* entry_frame, uint32_t function) {
  Shortcut& shortcut = shortcuts_[function % shortcuts_.size()];
  const auto stands = [](const auto& saved) { return ReadSlot(saved.first) == saved.second; };
  if (shortcut.entry_frame == entry_frame && std::all_of(shortcut.returns.begin(), shortcut.returns.end(), stands)) {
    return shortcut.stack;
  }
  shortcut.entry_frame = nullptr;
  shortcut.returns.clear();
  const auto root = roots_.find(entry_frame);
  const Node* node = root == roots_.end() ? nullptr : &root->second;
  while (node != nullptr && node->slot != nullptr) {
    node = node->Find(shortcut.returns.emplace_back(node->slot, ReadSlot(node->slot)).second);
  }
  if (node == nullptr || node->stack == nullptr) return Unwind(entry_frame);
  shortcut.entry_frame = entry_frame;
  return shortcut.stack = node->stack;
}

const Stack* StackCache::Unwind(const void* entry_frame) {
  const auto* entry = static_cast<const uintptr_t*>(entry_frame);
  Walk walk{entry, {}, entry};
  _Unwind_Backtrace(NoteReturn, &walk);
  if (++known_ > kMostRememberedStacks) {
    roots_.clear();
    known_ = 0;
  }
  std::vector<Frame> frames;
  Node* node = &roots_[entry_frame];
  for (const auto& [slot, address] : walk.returns) {
    if (node->slot != slot) *node = Node();  // A frame of variable size has moved it.
    node->slot = slot;
    node = &node->Add(address);
    const bool in_facade = slot == walk.returns.front().first;
    if (!in_facade) frames.push_back(Locate(address - 1));
  }
  node->stack = InternStack(std::move(frames));
  return node->stack;
}

}  // namespace fakenpu
