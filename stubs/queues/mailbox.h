// The event scheduler: each group of a process's threads has a mailbox, to which any process can post.
#pragma once

#include <map>
#include <optional>

#include "stubs/queues/sharing.h"

namespace fakenpu::device {

struct Letter {
  static constexpr uint32_t kKinds = 64;
  static constexpr size_t kLongest = 128;

  uint32_t kind;
  uint32_t subject;
  uint32_t size;
  std::array<char, kLongest> text;
};

// Whether this process has a place in the device's scheduler. Leaving it closes the mailboxes.
void JoinScheduler(Device& device);
void LeaveScheduler(Device& device);

void OpenMailbox(Device& device, uint32_t group);

// `kinds` has a bit for each that the thread takes, and replaces what it took before.
void SubscribeToLetters(Device& device, uint32_t group, uint32_t thread, uint64_t kinds);

// Returns why it could not be delivered, or null.
const char* Post(Machine& machine, uint32_t physical_device, pid_t pid, uint32_t group, const Letter& letter);

// The oldest letter for the thread.
std::optional<Letter> AwaitLetter(Device& device, uint32_t group, uint32_t thread, Milliseconds timeout);

// The letter that the thread was last given, once.
std::optional<Letter> FinishLetter(Device& device, uint32_t group, uint32_t thread);

}  // namespace fakenpu::device
