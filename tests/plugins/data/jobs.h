#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct job {
  const char* name;
};

int job_wait(void* stream);
size_t job_size(const void* device);
int job_throw(void);
int job_finish(struct job* job);
int job_name(const char* key, int flags, size_t key_len);

#ifdef __cplusplus
}
#endif
