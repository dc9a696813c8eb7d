// OpenMP's `target` constructs, and the directives in them, never reach Flang. They become markers,
// as OpenACC's do, and then carriers (passes/carriers.h), so that one set of passes lowers
// Fortran's variables and loops for both. Once Flang has made llvm ops of the rest, frontend/openmp
// builds the omp ops in the carriers' place.
//
// | Directive                          | Carrier                              |
// | target                             | acc.serial                           |
// | one in it that applies to a loop   | acc.loop                             |
// | one in it that applies to a block  | acc.loop of one iteration            |
// | target data                        | acc.data, and acc.host_data in that  |
// | target enter data, exit data, ...  | acc.enter_data, and so on            |
// | any other                          | none                                 |
//
// The values of the clauses are operands of calls that stand before the carrier. Flang keeps host
// constructs, `atomic`, `flush` and the declarative directives.
#ifndef GANGWAY_FRONTEND_FORTRAN_OPENMP_OPENMP_H
#define GANGWAY_FRONTEND_FORTRAN_OPENMP_OPENMP_H

#include "frontend/directive/omp.h"
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/fir/fir_type.h"
#include "frontend/fortran/openmp/steps.h"
#include "frontend/fortran/openmp/text.h"

#define C_POINTER_TYPE "_QM__fortran_builtinsT__builtin_c_ptr"

// Each takes a construct's number, a slot, and an i64 or an address.
#define VALUE_FUNCTION "gw.clause_value"
#define ADDRESS_FUNCTION "gw.clause_address"

// A directive has a marker for each of its parts.
typedef enum {
  PART_TARGET,
  PART_LEAVES,     // all but `target`, of a directive with a region
  PART_DATA,       // the maps of `target data`
  PART_USE_DEVICE, // its other clauses
  PART_STANDALONE,
  PART_DEFINITION, // see reductions.c. This and the rest have no directive
  PART_CALL,
  PART_ASSIGNMENT,
} Part;

// What a clause's variable has turned out to be. The Variable's `slot` is its place in the list.
typedef struct {
  const char *name; // as its data op has it
  int address_slot; // NO_SLOT if it has a data op
  const Type *type; // of one that has an address; NULL if its size is not fixed
  int depth;        // of the loop whose index it is, or -1
  ReductionKind reduction;
  int definition; // the number of its declared reduction's combiner, or -1
} Item;

typedef struct Construct Construct;
struct Construct {
  Part part;
  int number; // its place among the source's
  Directive *directive;
  const Directive *nested; // the one that is all of its body, or NULL
  Marker *marker;
  Construct *leaves; // of the `target` part of a combined directive
  LineRange body;
  VEC(const Token *) listed; // the first token of each variable in the whole directive
  VEC(Item) items;
  bool attaches; // the targets of its records' pointers have been mapped by an iterator

  const char *function;     // of a call; the identifier of a definition
  Strings arguments;        // of a call, as they are written
  const Type *defined_type; // Flang's, of a definition
};

typedef struct {
  const char *symbol, *record;
} UserMapper;

struct OpenmpSource {
  VEC(Construct *) constructs; // in the order of the source, with NULLs between them
  VEC(Marker *) markers;
  VEC(UserMapper) mappers;
  Declarations declarations;
  Compilation compilation;
  int requirements; // a set of OmpRequirement
};

// Markers of OpenACC's count up from 0.
static inline int marker_number(int index) {
  return -1 - index;
}
static inline bool applies_to_loop(const Directive *directive) {
  return directive->leaves & WRAPPER_LEAVES;
}

// ---- markers.c

// Parses the directive, and returns its parts, outermost first; none after an error.
typedef VEC(Construct *) Constructs;
Constructs parse_construct(const Line *line);
// The same for a call or a definition.
Construct *parse_own_directive(Token *name);
bool is_in_part(const Clause *clause, Part part);
// Whether its variables get data ops. Those of any other clause are only addresses.
bool is_carried(const Clause *clause);

// ---- raise.c

// NULL if the op is no carrier.
Construct *construct_of(const OpenmpSource *source, const Op *op);

// ---- sharing.c

typedef struct {
  ClauseKind kind;
  unsigned leaf;
  Ops declares;
} DefaultCopies;
DefaultCopies find_default_copies(const OpenmpSource *source, const Construct *construct,
                                  const Op *carrier);

// ---- none.c

void check_none_clauses(const Construct *construct, const Op *carrier);

// ---- variables.c

// Gives the carrier, which may be NULL, a data op for each variable that needs one, and passes the
// addresses of the others from `b`.
void add_variables(const OpenmpSource *source, Construct *construct, Op *carrier, Values items,
                   Builder *b);
// As Flang gives it to the host's tasks.
Value *address_of_data(Builder *b, Value *variable);
void pass_to_marker(const Construct *construct, Builder *b, int slot, Value *value);
// Gives each iteration of a loop's carrier its own indices.
void own_indices(Construct *construct, Op *carrier);

// ---- On HLFIR, once the carriers are there

void lower_compares(Op *module);                            // atomics.c
void call_variants(Op *module, const OpenmpSource *source); // variants.c

// ---- reductions.c

// Returns the number of the combiner for an element of that type, or -1.
int find_definition(const OpenmpSource *source, const Construct *user, const char *identifier,
                    const Type *type);
const Attr *definition_symbol(int number);
// Takes the code out of a definition's carrier. `variables` are the addresses of its two.
void move_definition(const OpenmpSource *source, const Construct *construct, Op *carrier,
                     Values variables);

// ---- mappers.c

void find_user_mappers(OpenmpSource *source, const Op *module);
void complete_user_mappers(const OpenmpSource *source, const Op *module);
typedef struct {
  const char *name; // of the mapper that the clause asks for, or NULL
  Strings left_out; // components that have items of their own
  bool attaches;    // pointer components lead to their targets, if those are present
} MapperWish;
// The type of its variable's elements, or NULL if they are no records.
const FirType *record_of(const Op *data_op);
// The symbol of the mapper for a data op's variable, or NULL if it needs none.
const Attr *mapper_for(const OpenmpSource *source, const Op *data_op, MapperWish wish);

#endif
