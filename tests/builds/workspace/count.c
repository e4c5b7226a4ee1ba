// Fails if it is given a number that is not the number of devices.
#include <string.h>

#include "acl/acl.h"
#include "securec.h"

int main(int size, char** words) {
  uint32_t count = 0;
  char text[16];
  aclrtGetDeviceCount(&count);
  sprintf_s(text, sizeof text, "%u", count);
  return size > 1 && strcmp(text, words[1]) != 0;
}
