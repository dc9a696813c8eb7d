// Marks on the scalars that cross between host and device with no clause to say how.
#ifndef GANGWAY_ANALYSIS_RESULTS_H
#define GANGWAY_ANALYSIS_RESULTS_H

// On an implicit copy of a scalar that would otherwise be firstprivate: why it is not (string).
// gw-carry-results also puts it on the clause of a scalar that it treats alike.
#define GW_RESULT "gw.result"
#define RESULT_UPDATED "updated" // loops only accumulate into it
#define RESULT_SET "set"         // loops only assign it
#define RESULT_OF_ROUTINE                                                                          \
  "routine" // a global that an inlined routine sets, or any scalar if there is one gang
#define RESULT_POINTER "pointer" // the last value of a pointer, as the device's address

// On a construct of a language in which such results need no clause, and on their copies: the host
// waits for them (unit).
#define GW_IMPLIES_RESULTS "gw.implies_results"

// On an implicit copy of a scalar: no `declare` gives it to routines, and none of this file's
// writes it (unit).
#define GW_NO_KNOWN_WRITER "gw.no_known_writer"

// On a compute region until gw-parallelize: its gangs would race for such a scalar (unit).
#define GW_ONE_GANG "gw.one_gang"

#endif
