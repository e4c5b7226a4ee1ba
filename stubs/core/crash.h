// Turns a memory fault into a finding with a stack, then lets it take its course. See also WatchForCrashes().
#pragma once

namespace fakenpu {

struct Thread;

// For a thread that ends.
void DropSignalStack(Thread& thread);

// The process has lived on, so the program's own handler dealt with the last fault.
void WithdrawCrash();

}  // namespace fakenpu
