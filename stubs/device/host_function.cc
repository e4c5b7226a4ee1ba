#include "stubs/device/host_function.h"

#include <pthread.h>

#include <algorithm>

#include "stubs/device/machine.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

struct Subscriber {
  std::vector<std::weak_ptr<Stream>> streams;
  std::deque<std::function<void()>> ready;
  std::map<const Timeline*, Point> last_callbacks;  // Those in a graph run on streams of the graph's.

  void ForgetDestroyedStreams() {
    const auto gone = [](const std::weak_ptr<Stream>& weak) {
      const auto stream = weak.lock();
      return stream == nullptr || !stream->live();
    };
    streams.erase(std::remove_if(streams.begin(), streams.end(), gone), streams.end());
  }
};

struct Subscribers {
  std::map<uint64_t, std::shared_ptr<Subscriber>> by_thread;
};

// A stream has host functions or a subscriber, never both.
struct StreamCallbacks {
  bool has_host_functions = false;
  uint64_t thread = 0;
  std::shared_ptr<Subscriber> subscriber;
};

struct ContextWorker {
  std::shared_ptr<Worker> worker = std::make_shared<Worker>();
};

class HostWork : public ProgramWork {
 public:
  HostWork(HostFunction function, void* data, bool blocks, std::shared_ptr<Subscriber> subscriber)
      : function_(function), data_(data), blocks_(blocks), subscriber_(std::move(subscriber)) {}

  void OnQueued(Task& task) const override {
    if (subscriber_ != nullptr) subscriber_->last_callbacks[task.point.timeline.get()] = task.point;
  }

 protected:
  void Dispatch(Task& task, std::function<void()> job) const override {
    if (subscriber_ != nullptr) {
      subscriber_->ready.push_back(std::move(job));
      task.stream->machine().scheduler.Announce();
      return;
    }
    const std::shared_ptr<Context>& context = task.stream->context;
    context->parts.Get<ContextWorker>().worker->Post(task.queued_at, InContext(context, std::move(job)));
  }

  Status Call(Task& /*task*/) const override {
    function_(data_);
    return Status::kOk;
  }

  bool Blocks() const override { return blocks_; }

 private:
  HostFunction function_;
  void* data_;
  bool blocks_;
  std::shared_ptr<Subscriber> subscriber_;
};

}  // namespace

void LaunchHostFunction(Stream& stream, HostFunction function, void* data) {
  auto& callbacks = stream.parts.Get<StreamCallbacks>();
  Require(callbacks.subscriber == nullptr, "a thread has subscribed to the stream", Status::kStreamSubscription);
  callbacks.has_host_functions = true;
  stream.Enqueue(std::make_shared<HostWork>(function, data, true, nullptr));
}

void Subscribe(uint64_t thread, Stream& stream) {
  auto& callbacks = stream.parts.Get<StreamCallbacks>();
  Require(callbacks.subscriber == nullptr && !callbacks.has_host_functions,
          "the stream already has a thread for its callbacks", Status::kStreamSubscription);
  std::shared_ptr<Subscriber>& subscriber = stream.machine().parts.Get<Subscribers>().by_thread[thread];
  if (subscriber == nullptr) subscriber = std::make_shared<Subscriber>();
  subscriber->ForgetDestroyedStreams();
  Require(
      subscriber->streams.empty() || &subscriber->streams.front().lock()->context->device == &stream.context->device,
      "the thread serves a stream on another device", Status::kThreadSubscription);
  subscriber->streams.push_back(stream.Shared<Stream>());
  callbacks.thread = thread;
  callbacks.subscriber = subscriber;
}

void Unsubscribe(uint64_t thread, Stream& stream) {
  auto& callbacks = stream.parts.Get<StreamCallbacks>();
  Require(callbacks.subscriber != nullptr, "no thread has subscribed to the stream", Status::kStreamSubscription);
  Require(callbacks.thread == thread, "another thread has subscribed to the stream", Status::kThreadSubscription);
  auto& streams = std::exchange(callbacks.subscriber, nullptr)->streams;
  streams.erase(
      std::find_if(streams.begin(), streams.end(), [&](const auto& one) { return one.lock().get() == &stream; }));
  stream.machine().scheduler.Announce();
}

void LaunchCallback(Stream& stream, HostFunction function, void* data, bool blocks) {
  const auto& callbacks = stream.parts.Get<StreamCallbacks>();
  Require(!callbacks.has_host_functions, "the stream is used for host functions", Status::kStreamSubscription);
  Require(callbacks.subscriber != nullptr, "no thread has subscribed to the stream", Status::kNotSubscribed);
  stream.Enqueue(std::make_shared<HostWork>(function, data, blocks, callbacks.subscriber));
}

void ProcessCallbacks(Machine& machine, Milliseconds timeout) {
  const auto& by_thread = machine.parts.Get<Subscribers>().by_thread;
  const auto found = by_thread.find(pthread_self());
  const std::shared_ptr<Subscriber> subscriber =
      found != by_thread.end() ? found->second : std::make_shared<Subscriber>();
  subscriber->ForgetDestroyedStreams();
  Require(!subscriber->streams.empty(), "this thread has not subscribed to a stream", Status::kThreadSubscription);
  const auto ready = [&] {
    subscriber->ForgetDestroyedStreams();
    for (const auto& [timeline, point] : std::exchange(subscriber->last_callbacks, {})) machine.scheduler.Hurry(point);
    return !subscriber->ready.empty() || subscriber->streams.empty();
  };
  ready();
  machine.scheduler.Await(ready, machine.scheduler.AfterMilliseconds(timeout), "a callback that nothing can queue");
  Require(!subscriber->ready.empty(), "no callback came in time", Status::kReportTimeout);
  while (!subscriber->ready.empty()) {
    const std::function<void()> job = std::move(subscriber->ready.front());
    subscriber->ready.pop_front();
    job();
  }
}

}  // namespace fakenpu::device
