// The C compiler.
#include "driver/driver.h"

int main(int argc, char **argv) {
  return driver_main("gwcc", LANGUAGE_C, argc, argv);
}
