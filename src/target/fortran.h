// What a device lacks of Flang's runtime, in the words of the language.
#ifndef GANGWAY_TARGET_FORTRAN_H
#define GANGWAY_TARGET_FORTRAN_H

// The message for a call of that routine, which the device's library does not have.
const char *fortran_problem(const char *routine);

#endif
