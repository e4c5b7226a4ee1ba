// With an audit module present, the loader sizes static thread-local storage before it has seen the program's
// libraries, and one that needs much (ThreadSanitizer, jemalloc) then fails to load. Reserving plenty in every process
// is no cure, since it comes out of each thread's stack: threads with small stacks could not start.
#pragma once

#include <link.h>

namespace fakenpu::loader {

// For each library with static thread-local storage that is mapped before any of the program's code runs. If there is
// too little room for it, starts the program again with more.
void MakeRoomForStaticTls(const link_map& library, char** arguments, char** environment);

}  // namespace fakenpu::loader
