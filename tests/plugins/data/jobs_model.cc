#include <sys/mman.h>

#include "acl/acl.h"
#include "fakenpu/plugin.h"
#include "jobs.h"

namespace fakenpu::model {

int job_wait(void* stream) { return aclrtSynchronizeStream(stream); }

size_t job_size(const void* device) {
  size_t size = 0;
  Copy(&size, device, sizeof size);
  return size;
}

int job_throw() { throw 1; }

int job_finish(job* job) { return munmap(job, sizeof *job); }

int job_name(const char* /*key*/, int /*flags*/, size_t /*key_len*/) { return 0; }

}  // namespace fakenpu::model
