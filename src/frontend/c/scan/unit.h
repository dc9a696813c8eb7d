// A translation unit's directives, and what else the rewriter must mark in it. A marker names each
// of these by its place in its list.
#ifndef GANGWAY_FRONTEND_C_SCAN_UNIT_H
#define GANGWAY_FRONTEND_C_SCAN_UNIT_H

#include "frontend/c/findings.h"
#include "frontend/c/scan/context.h"
#include "frontend/c/scan/loop.h"

typedef enum {
  NAMES_ROUTINE,
  NAMES_FOR_DEVICE, // in `declare target`: a function or a variable
  NAMES_LINK,
  NAMES_EXTERN, // a variable that a `declare target` block declares but does not define
} NameRole;

// A name that a directive outside any function may give. Clang is asked for its address. It has no
// answer for an overloaded function, for instance; such a question is left out of the next attempt.
typedef struct {
  Tokens name;
  NameRole role;
  const Directive *directive;
  Token *place; // the pragma or `;` after which the name means what it should
} Named;

// `declare reduction`. Clang keeps it too, for the host's constructs.
typedef struct {
  Token *pragma;
  Tokens name;
  TokenLists types;
  Tokens combiner, initializer; // the second may be empty
} DeclaredReduction;

typedef struct {
  Tokens source;
  bool is_cxx;
  Findings *findings;

  Directives directives; // each is linked to its pragma
  VEC(Named) names;
  Compilation compilation;
  Variants variants; // those that clang is not left to choose
  Contexts contexts; // if there are any
  VEC(DeclaredReduction) reductions;
  VEC(Tokens) member_blocks; // of `declare target`, within a class
  // OpenMP's constructs that stay with clang unless device code turns out to reach them.
  VEC(Tokens) host_constructs;
  bool offloads;       // it has a directive that needs the passes
  int requirements;    // a set of OmpRequirement
  bool orders_atomics; // unless they say `relaxed`
} Unit;

// Parses the OpenMP directives that are ours. Clang keeps the others.
bool scan_openmp(Unit *unit);
// `line` follows `#pragma`.
bool scan_openacc(Unit *unit, Token *pragma, Tokens line);
// Gives a directive that is just parsed the meaning that earlier attempts found.
void apply_findings(const Unit *unit, const Directive *directive);

// Whether what the pragma declares may apply at the place. A namespace's may be found from outside.
bool is_visible(Token *pragma, Token *place);

// Tells a question from all others in every attempt.
const char *question_key(const Token *place, Tokens name);
static inline bool is_answerable(const Unit *unit, const Token *place, Tokens name) {
  return !set_has(&unit->findings->unanswered, question_key(place, name));
}

#endif
