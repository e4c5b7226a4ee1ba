#include "stubs/core/model_lock.h"

#include <pthread.h>

namespace fakenpu {
namespace {

// Not the standard library's types, whose condition variable has a destructor.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

}  // namespace

void TakeModelLock(Thread& thread) {
  pthread_mutex_lock(&mutex);
  thread.holds_model = true;
}

void UnlockModel(Thread& thread) {
  thread.holds_model = false;
  pthread_mutex_unlock(&mutex);
}

void AwaitChange(Deadline deadline) {
  if (!deadline) {
    pthread_cond_wait(&changed, &mutex);
    return;
  }
  const int64_t nanoseconds = std::chrono::nanoseconds(deadline->time_since_epoch()).count();
  const timespec until{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  pthread_cond_clockwait(&changed, &mutex, CLOCK_MONOTONIC, &until);
}

void AnnounceChange() { pthread_cond_broadcast(&changed); }

void ResetModelWaiters() { changed = PTHREAD_COND_INITIALIZER; }

}  // namespace fakenpu
