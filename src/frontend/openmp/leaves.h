// Builds the ops of a parsed OpenMP directive, for any language. The front end supplies the code of
// the region and says what the clauses' expressions and variables are.
#ifndef GANGWAY_FRONTEND_OPENMP_LEAVES_H
#define GANGWAY_FRONTEND_OPENMP_LEAVES_H

#include "frontend/directive/loop_bounds.h"
#include "frontend/directive/omp.h"
#include "frontend/frontend.h"
#include "frontend/openmp/build.h"

// A variable of a clause.
typedef struct {
  const Clause *clause;
  const Variable *written;
  AccData data;
  ReductionKind reduction; // for its type; REDUCE_NONE if the clause's operator cannot apply to it
  bool is_complex;
  Life life;
  const char *assign; // the function that assigns a private copy to its original, or NULL
  const Attr *mapper; // its symbol, or NULL
  const Op *marks;    // a data op that says more of it, for omp_copy_data_marks(); or NULL
  const Attr *declared_reduction; // likewise; it works by reference
  Value *pointee_bytes;           // of a linear pointer
  Op *item;                       // the omp.map.info that has been built for it, or NULL
  void *origin;                   // the front end's own record
} OmpVariable;

typedef struct OmpSite OmpSite;

typedef struct {
  // Of a clause's argument, as an i64.
  Value *(*value)(const OmpSite *site, int slot);
  // For a clause of `leaf`. Returns false if there is nothing to do, or after an error.
  bool (*raise)(const OmpSite *site, const Op *leaf, const Clause *clause, const Variable *variable,
                OmpVariable *out);
  // Makes the op's regions use `storage` where they name the variable.
  void (*rebind)(const OmpSite *site, Op *op, const OmpVariable *variable, Value *storage);
  // Which of the directive's loops has the variable as its index, or -1.
  int (*index_depth)(const OmpSite *site, const Variable *variable);
} OmpLanguage;

// A directive whose ops are being built.
struct OmpSite {
  const OmpLanguage *language;
  void *context; // the front end's
  const Source *source;
  const Directive *directive;
  const Directive *nested; // the one that is all of its body, or NULL
  Builder *b;              // where the clauses' ops go
  bool has_device_globals; // the file puts globals on the device
};

// The op of one leaf, and the variables that mean other storage in its region.
typedef struct {
  OmpVariable variable;
  Value *storage;
} Binding;

typedef struct {
  const OmpSite *site;
  Leaf leaf;
  Op *op;
  VEC(Binding) bindings;
} LeafOp;

// Moves the builder, which keeps the directive's place in the source.
static inline void build_before(const OmpSite *site, Op *op) {
  site->b->block = op->block;
  site->b->before = op;
}

// ---- leaves.c

// Builds the leaf's op, and leaves the site's builder before it.
LeafOp begin_leaf(const OmpSite *site, Leaf leaf);
// The innermost op of the leaves other than `target`; `leaf` is 0 for an omp.loop_nest. The front
// end fills its region, builds the directives in it, and then has the other leaves put around it.
LeafOp begin_leaves(const OmpSite *site, const Bounds *bounds);
void finish_leaves(LeafOp innermost, const Bounds *bounds);
// A directive that has no region.
void build_standalone(const OmpSite *site);
// Whether the leaf is not the innermost of its directive, or of directives that are nested
// directly.
bool has_next_leaf(const OmpSite *site, Leaf leaf);

// ---- clauses.c

// The value of the leaf's clause of that name, or NULL.
Value *clause_value(const LeafOp *leaf, const char *name);
// Adds the leaf's clauses to its op, whose region has its entry block.
void add_clauses(LeafOp *leaf);
// As a clause of the leaf does.
void add_variable(LeafOp *leaf, const OmpVariable *variable);
void add_private(LeafOp *leaf, const OmpVariable *variable, bool is_first);
// Assigns a private copy to its original.
void build_assignment(Builder *b, const OmpVariable *variable, Value *copy);
void rebind_all(const LeafOp *leaf);

// ---- allocations.c

// Notes what an `allocate` clause says of the private copy that the leaf has just been given.
void add_allocation(const LeafOp *leaf, const OmpVariable *variable, Value *operand);
// Adds a variable to an omp.allocate_dir.
void add_allocated(const LeafOp *leaf, const OmpVariable *variable);

// ---- target.c

// Gives an omp.target its clauses and mode once its region is complete, and isolates it.
void finish_target(LeafOp *leaf);

#endif
