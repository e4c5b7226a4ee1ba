#include "fakenpu/plugin.h"

extern "C" {
#include "thermo.h"
}

namespace fakenpu::model {

int ThermoRead(int sensor, int* celsius) {
  *celsius = 82 + sensor;
  return 0;
}

}  // namespace fakenpu::model
