// The Fortran compiler.
#include "driver/driver.h"

int main(int argc, char **argv) {
  return driver_main("gwfc", LANGUAGE_FORTRAN, argc, argv);
}
