#include "stubs/core/model_lock.h"

#include <mutex>

namespace fakenpu {
namespace {

std::mutex mutex;

}  // namespace

void TakeModelLock(Thread& thread) {
  mutex.lock();
  thread.holds_model = true;
}

void UnlockModel(Thread& thread) {
  thread.holds_model = false;
  ++model_releases;
  mutex.unlock();
}

}  // namespace fakenpu
