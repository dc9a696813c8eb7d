// The C++ compiler.
#include "driver/driver.h"

int main(int argc, char **argv) {
  return driver_main("gwc++", LANGUAGE_CXX, argc, argv);
}
