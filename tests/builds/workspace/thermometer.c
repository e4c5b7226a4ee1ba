#include "thermo.h"

int main(void) {
  int celsius = 0;
  return ThermoRead(3, &celsius) != 0 || celsius != 85;
}
