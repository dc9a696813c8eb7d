// Raising: turning the markers of the imported module into ops of the entry form.
#ifndef GANGWAY_FRONTEND_C_RAISE_RAISE_H
#define GANGWAY_FRONTEND_C_RAISE_RAISE_H

#include "frontend/c/import/import.h"

// Returns false after an error.
bool raise_module(const Import *import, Op *module);

// ---- For the files that raise particular directives

// A loop construct's index that is declared outside it.
typedef struct {
  Op *loop;
  Op *store; // to the variable, just after the loop
} OuterIndex;

typedef struct {
  Value *bytes;
  const Type *element;
} ArrayParameter;

typedef struct {
  const Import *import;
  Op *module, *function;
  Map addresses;       // a global's symbol -> its one address in `function`
  Map declared;        // an alloca's result -> Declared
  Map parameters;      // the address of one -> ArrayParameter
  Map mapped_pointers; // the local pointer variables that may be on the device themselves
  Map elements;        // the op of a private clause that names an element -> that element's address
  struct Lengths *lengths;
  struct Mappers *mappers;
  Map reductions;                // a Variable of `function` -> the symbol of its declared reduction
  const struct Site *site;       // the innermost whose region is being raised, or NULL
  VEC(OuterIndex) outer_indices; // in `function`
} Raiser;

// A marker that is being raised.
typedef struct Site {
  Raiser *raiser;
  const struct Site *outer;
  Op *region; // the op that has OpenMP's body, once there is one
  const Directive *directive;
  Part part;
  Op *call;
  Builder b; // before the call
} Site;

static inline Value *site_value(const Site *site, int slot) {
  return op_operand(site->call, slot);
}
// Moves the builder, which keeps the directive's place in the source.
static inline void place_before(Site *site, Op *op) {
  site->b.block = op->block;
  site->b.before = op;
}
int64_t constant_operand(const Op *op, int index);
static inline int64_t site_constant(const Site *site, int slot) {
  return constant_operand(site->call, slot);
}
// The type that a value written by type_probe() shows.
const Type *probed_type(const Value *probe);
// Whether the clause belongs to the site's part of its directive.
bool is_at_site(const Site *site, const Clause *clause);
bool is_marker(const Op *op, const char *name);
// Raises the markers in the op's regions.
void raise_nested(Raiser *raiser, Op *op);

// Records that the address is that variable's, and returns the value that stands for it.
Value *declare_variable(Raiser *raiser, Builder *b, Value *address, const Declared *declared);
// Makes a compute construct use the captures of the lambdas that it calls, and not their closures.
void open_closures(Raiser *raiser, Op *region);
// The same for a construct of the parallel algorithms; false if it is none.
bool open_callable(Raiser *raiser, Op *region);
// Adds a clause for each object that a compute construct makes virtual calls on.
void copy_whole_objects(const Raiser *raiser, Op *region);
void move_to_users_place(const Import *import, Op *function);

// Moves the body that follows the marker into the op's region, ended by `terminator`. The op takes
// the place of the body's call.
void fill_from_body(const Site *site, Op *op, OpCode terminator);
// Moves what lies between the marker and its MARK_LEAVEs into the op's region.
void fill_from_guarded(const Site *site, Op *op);
// The MARK_LEAVE calls of the marker's guard.
Ops guard_exits(const Site *site);
// The function's one address for each global that device code shares with the host.
void share_addresses(Raiser *raiser, Op *scope);

// A variable of a clause, as the data ops take it.
typedef struct {
  const Clause *clause;
  AccData data;
  Value *object;    // the address of the named array, struct, scalar or pointer; may be NULL
  int64_t bytes;    // its size; negative if that is not fixed
  bool is_pointee;  // `data.var` is loaded from `object`
  unsigned numbers; // for a reduction: a set of NumberKind
  const Variable *written;
  const char *bare_pointer; // the value of GW_BARE_POINTER, or NULL
  Value *element;           // for a private `a[i]`: its address
  bool is_beside_others;    // and the region uses other elements too, so `data` is that one alone
} RaisedVariable;

// Returns false after an error.
bool raise_variable(Site *site, const Clause *clause, const Variable *variable,
                    RaisedVariable *out);
// Makes the op's regions use `storage` where they name the variable.
void rebind_variable(Raiser *raiser, Op *op, const RaisedVariable *variable, Value *storage);

// Whether the address lies in the variable, which is no pointee.
bool lies_in_variable(const RaisedVariable *variable, Value *address);
// Whether it is no member or element.
bool is_whole_variable(const Site *site, const RaisedVariable *variable);
bool is_only_read_in(const Value *address, const Op *region);
void find_mapped_pointers(Raiser *raiser);

// ---- element.c

// Leaves a private element that is all that the op's regions use of its array as a section, and
// makes any other a variable of its own.
void separate_element(Site *site, const Op *op, RaisedVariable *variable);
void rebind_element(Raiser *raiser, Op *op, const RaisedVariable *variable, Value *storage);

// ---- lengths.c: whether `p[n]` in a data clause is an element or means `p[0:n]`

struct Lengths *begin_lengths(const Unit *unit);
void note_subscripts(const Site *site, Op *construct, Op *entry, const RaisedVariable *variable);
// After each function, and after the last.
void settle_lengths(Raiser *raiser);
void settle_remaining_lengths(Raiser *raiser);

// ---- definitions.c

// Before any function is raised.
struct Mappers *find_mappers(const Import *import, const Op *module);
void raise_definition(Site *site);
// The symbol of the mapper that the clause names for that type; NULL if it names none.
const Attr *named_mapper(const Site *site, const Clause *clause, const AccData *data);
// Gives the construct's other items the default mappers of their types.
void add_default_mappers(const Site *site, Op *construct);

// ---- base_pointers.c

void attach_base_pointers(Op *construct);

// ---- implicit_sharing.c

// Notes the clauses that `default`, or the rules for tasks, call for in the site's region.
void note_implicit_clauses(const Site *site);
// Reports the variables that `default(none)` or `defaultmap(none)` wants in a clause.
void check_listed_variables(const Site *site);

// The operator for the variable's type; REDUCE_NONE if the clause's cannot apply to it.
ReductionKind reduction_for(const RaisedVariable *variable);

void limit_alignments(Op *module);
void raise_acc_directive(Site *site);
void raise_omp_directive(Site *site);
void raise_atomic(Site *site);
void raise_routine(Op *module, const Routine *routine);

#endif
