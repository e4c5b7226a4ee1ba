// Call stacks, in a form that another process can turn into source lines.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "stubs/catalog/api.h"

namespace fakenpu {

struct Frame {
  const char* module;  // The path of the executable or library.
  uintptr_t offset;    // An address inside the instruction, as that file numbers them.
};

// Innermost first. Equal stacks from InternStack or a StackCache are one object, which lives for ever.
using Stack = catalog::Span<Frame>;

inline constexpr size_t kMostFrames = 64;

const Stack* InternStack(std::vector<Frame> frames);

// For a signal handler: the stack of the code that was interrupted. Allocates nothing.
Stack InterruptedStack(std::array<Frame, kMostFrames>& storage);

// Unwinding takes a microsecond, too long for every allocation. So each thread remembers where on its stack the return
// addresses lay, and recognises a stack that it has seen by reading just those words.
class StackCache {
 public:
  // The stack of the code that called the facade above `entry_frame`, the frame of the core's entry.
  const Stack* Capture(const void* entry_frame, uint32_t function);

 private:
  // The way to a function's latest stack, which can be checked without following the tree's pointers.
  struct Shortcut {
    const void* entry_frame = nullptr;
    std::vector<std::pair<const uintptr_t*, uintptr_t>> returns;
    const Stack* stack = nullptr;
  };

  struct Node {
    const uintptr_t* slot = nullptr;  // Where the next return address lies.
    uintptr_t address = 0;
    std::unique_ptr<Node> next;  // For `address`; most nodes have no other.
    std::unique_ptr<std::unordered_map<uintptr_t, Node>> others;
    const Stack* stack = nullptr;

    const Node* Find(uintptr_t return_address) const;
    Node& Add(uintptr_t return_address);
  };

  const Stack* Unwind(const void* entry_frame);

  std::unordered_map<const void*, Node> roots_;
  size_t known_ = 0;
  std::array<Shortcut, 64> shortcuts_;
};

// Guards the tables of stacks and of their source lines. Held across fork.
std::mutex& StackTablesMutex();

// The path of this process's executable.
const char* ProgramPath();

}  // namespace fakenpu
