// Telling the program that streams and devices come and go. Its callbacks run with the model unlocked.
#pragma once

#include "stubs/rt/rt.h"

namespace fakenpu::model {

void TellStreamState(rtStream_t stream, rtStreamState state);
void TellDeviceState(const Device& device, rtDeviceState state);

}  // namespace fakenpu::model
