/* Uses scale.h. With an argument, it destroys its plan twice. */
#include <stdio.h>

#include "acl/acl.h"
#include "scale.h"

static int Scale(int plan, float* values, size_t size) {
  void* data = NULL;
  if (aclrtMalloc(&data, size, ACL_MEM_MALLOC_HUGE_FIRST) != 0) return 1;
  const int failed = aclrtMemcpy(data, size, values, size, ACL_MEMCPY_HOST_TO_DEVICE) != 0 ||
                     ScaleRun(plan, data, NULL) != SCALE_OK || aclrtSynchronizeStream(NULL) != 0 ||
                     aclrtMemcpy(values, size, data, size, ACL_MEMCPY_DEVICE_TO_HOST) != 0;
  return aclrtFree(data) != 0 || failed;
}

int main(int argc, char** argv) {
  (void)argv;
  const float weights[] = {2, 3, 4};
  float values[] = {1, 10, 100};
  int plan = 0;
  if (aclrtSetDevice(0) != 0 || ScaleCreate(weights, 3, &plan) != SCALE_OK) return 1;
  const int failed = Scale(plan, values, sizeof values);
  if (failed) {
    puts("scaling failed");
  } else {
    printf("%g %g %g\n", values[0], values[1], values[2]);
  }
  if (ScaleDestroy(plan) != SCALE_OK) return 1;
  if (argc > 1) ScaleDestroy(plan);
  return aclrtResetDevice(0) != 0 || failed;
}
