// The functions that the omp dialect's table names, and what they share. Private to the dialect.
#ifndef GANGWAY_DIALECT_OMP_HOOKS_H
#define GANGWAY_DIALECT_OMP_HOOKS_H

#include "dialect/omp/omp.h"
#include "ir/syntax.h"
#include "ir/verify.h"

// The op was read from LLVM 22's text, and its tag or its kernel_type was inferred (unit). Neither
// is ever printed.
#define INFERRED_TAG "gw.inferred_tag"
#define INFERRED_MODE "gw.inferred_mode"

// A clause that gives the region arguments. They come in the order of omp_body_clauses.
typedef struct {
  const char *keyword, *group;
  enum { BODY_PLAIN, BODY_PRIVATE, BODY_REDUCTION, BODY_MODIFIED_REDUCTION } kind;
} BodyClause;
extern const BodyClause omp_body_clauses[];
// Whether the op has the clause, and a region argument for each of its operands.
bool omp_binds_clause(const Op *op, const BodyClause *clause);
int omp_clause_arg_count(const Op *op);

// syntax.c, region_syntax.c
extern const Directive omp_directives[];
void omp_parse_body(Parser *p, Slot *const *slots);
void omp_print_body(Printer *p, Slot *const *slots);
void omp_parse_loop_nest(Parser *p, Slot *const *slots);
void omp_print_loop_nest(Printer *p, Slot *const *slots);
void omp_parse_canonical_loop(Parser *p, Slot *const *slots);
void omp_print_canonical_loop(Printer *p, Slot *const *slots);

// generations.c
void omp_upgrade_segments(Parser *p, Op *op);
void omp_upgrade_map(Parser *p, Op *op);
void omp_upgrade_target(Parser *p, Op *op);
void omp_downgrade_target(Op *copy, Syntax syntax, bool is_generic);
void omp_downgrade_clauses(Op *copy, Syntax syntax, bool is_generic);

// verify_clauses.c
bool omp_verify_body_args(const Op *op);
bool omp_verify_size(const Op *op, const char *group);
bool omp_verify_depend(const Op *op);
bool omp_verify_clauses(const Op *op);
bool omp_verify_parallel(const Op *op);
bool omp_verify_teams(const Op *op);
bool omp_verify_section(const Op *op);
bool omp_verify_single(const Op *op);
bool omp_verify_wsloop(const Op *op);
bool omp_verify_simd(const Op *op);
bool omp_verify_declare_simd(const Op *op);
bool omp_verify_distribute(const Op *op);
bool omp_verify_taskloop(const Op *op);
bool omp_verify_task(const Op *op);
bool omp_verify_hint(const Op *op);
bool omp_verify_atomic(const Op *op);
bool omp_verify_capture(const Op *op);
bool omp_verify_alignment(const Op *op);

// verify_nesting.c
bool omp_verify_nesting(const Op *op);
bool omp_verify_workdistribute(const Op *op);
bool omp_verify_workshare_loop(const Op *op);
bool omp_verify_ordered(const Op *op);
bool omp_verify_cancel(const Op *op);
bool omp_verify_scan(const Op *op);

// verify_loops.c
bool omp_verify_loop_nest(const Op *op);
bool omp_verify_canonical_loop(const Op *op);
bool omp_verify_loop_handle(const Op *op);
bool omp_verify_tile(const Op *op);

// verify_target.c
bool omp_verify_target(const Op *op);
bool omp_verify_kernel(const Op *op);
bool omp_verify_target_data(const Op *op);
bool omp_verify_data_motion(const Op *op);
bool omp_verify_map_info(const Op *op);
bool omp_verify_bounds(const Op *op);
bool omp_has_host_bounds(const Op *target, const Op *loop);

// verify_declarations.c
bool omp_verify_privatizer(const Op *op);
bool omp_verify_reduction_declaration(const Op *op);
bool omp_verify_mapper(const Op *op);
bool omp_verify_critical(const Op *op);
bool omp_verify_groupprivate(const Op *op);
bool omp_verify_threadprivate(const Op *op);
// The type of the privatizer's region arguments; NULL if it has no regions.
const Type *omp_privatizer_arg_type(const Op *privatizer);

#endif
