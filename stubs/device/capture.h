// Capturing what streams are given into a graph.
#pragma once

#include "stubs/device/graph.h"

namespace fakenpu::device {

// Which threads a capture bars from synchronous copies and fills, from the most to none.
enum class CaptureMode : uint8_t { kGlobal, kThreadLocal, kRelaxed };

void BeginCapture(Stream& stream, CaptureMode mode);

// A capture that cannot be completed is thrown away, unless the stream is merely the wrong one.
Graph& EndCapture(Stream& stream);

bool IsCapturing(const Graph& graph);
bool IsInvalidated(const Graph& graph);

// Sets how far captures bar this thread, and returns the former setting.
CaptureMode ExchangeThreadMode(CaptureMode mode);

// Whether a capture in the context bars this thread's synchronous copies and fills; and the refusal of one.
bool HasBarringCapture(const Context& context);
void RequireNoBarringCapture(const Context& context);

// Whether its latest record went into a capture that is still open.
bool IsCaptured(const Event& event);

// Orders the capture's lanes. A stream that is made to wait for a captured event joins that capture.
void CaptureRecord(Event& event, Stream& stream);
void CaptureWait(Event& event, Stream& stream);

// Each replay records the event, or waits for it, as a call at its launch would.
void CaptureExternalRecord(Event& event, Stream& stream);
void CaptureExternalWait(Event& event, Stream& stream);

void BeginTaskGroup(Stream& stream);
TaskGroup& EndTaskGroup(Stream& stream);

// Between these, the kernels that the stream is given replace the group's.
void BeginTaskUpdate(Stream& stream, TaskGroup& group);
void EndTaskUpdate(Stream& stream);

}  // namespace fakenpu::device
