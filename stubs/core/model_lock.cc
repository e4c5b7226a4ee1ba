#include "stubs/core/model_lock.h"

#include <pthread.h>

namespace fakenpu {
namespace {

// It is held for less time than a sleep takes, so a thread first spins for it.
pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

}  // namespace

void TakeModelLock(Thread& thread) {
  pthread_mutex_lock(&mutex);
  thread.holds_model = true;
}

void UnlockModel(Thread& thread) {
  thread.holds_model = false;
  ++model_releases;
  pthread_mutex_unlock(&mutex);
}

}  // namespace fakenpu
