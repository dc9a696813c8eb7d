// What only declarations can tell is learnt from clang's output. In the rare file where that
// changes how a directive must be rewritten, the step that learns it notes it here, and the front
// end starts again.
#ifndef GANGWAY_FRONTEND_C_FINDINGS_H
#define GANGWAY_FRONTEND_C_FINDINGS_H

#include "support/map.h"

// The sets hold tokens or interned strings, which outlive an attempt.
typedef struct {
  Map uncounted_loops;   // pragmas: the body changes the loop's index or bounds
  Map device_constructs; // OpenMP's pragmas outside any target region that device code reaches
  Map lengths;           // the first tokens of variables such as `p[n]` that mean `p[0:n]`
  Map implicit_clauses;  // OpenMP's pragmas -> the text of the clauses that their bodies call for
  Map unanswered;        // questions that clang refuses; see scan/unit.h
  bool has_news;         // since this attempt began
} Findings;

static inline void note_finding(Findings *findings, Map *set, const void *token) {
  findings->has_news |= set_add(set, token);
}

#endif
