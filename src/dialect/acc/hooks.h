// The functions that the acc dialect's table names. Private to the dialect.
#ifndef GANGWAY_DIALECT_ACC_HOOKS_H
#define GANGWAY_DIALECT_ACC_HOOKS_H

#include "dialect/acc/clauses.h"
#include "ir/syntax.h"
#include "ir/verify.h"

// syntax.c
extern const Directive acc_directives[];

// keyed_syntax.c
void acc_parse_sizes(Parser *p, Slot *const *slots);
void acc_print_sizes(Printer *p, Slot *const *slots);
void acc_parse_segments(Parser *p, Slot *const *slots);
void acc_print_segments(Printer *p, Slot *const *slots);
void acc_parse_keyed_values(Parser *p, Slot *const *slots);
void acc_print_keyed_values(Printer *p, Slot *const *slots);
void acc_parse_wait(Parser *p, Slot *const *slots);
void acc_print_wait(Printer *p, Slot *const *slots);
void acc_parse_gang(Parser *p, Slot *const *slots);
void acc_print_gang(Printer *p, Slot *const *slots);
void acc_parse_routine_gang(Parser *p, Slot *const *slots);
void acc_print_routine_gang(Printer *p, Slot *const *slots);
void acc_parse_device_types(Parser *p, Slot *const *slots);
void acc_print_device_types(Printer *p, Slot *const *slots);
void acc_parse_bind(Parser *p, Slot *const *slots);
void acc_print_bind(Printer *p, Slot *const *slots);
void acc_print_routine_level(Printer *p, Slot *const *slots);
// `%value : type`
void acc_parse_typed_into(Parser *p, Slot *slot);
// `{[devnum:] values}`. Returns the op's `hasWaitDevnum`.
const Attr *acc_parse_wait_segment(Parser *p, Slot *values);

// attribute_syntax.c
const Attr *acc_parse_attr(Parser *p, const char *mnemonic);

// generations.c
void acc_upgrade_kernel_environment(Parser *p, Op *op);
void acc_downgrade_kernel_environment(Op *copy, Syntax syntax, bool is_generic);
void acc_upgrade_reduction_combine(Parser *p, Op *op);
void acc_downgrade_reduction_combine(Op *copy, Syntax syntax, bool is_generic);
void acc_downgrade_map_info(Op *copy, Syntax syntax, bool is_generic);

// verify_data.c
bool acc_verify_bounds(const Op *op);
bool acc_verify_data_op(const Op *op);
bool acc_verify_recipe(const Op *op);
bool acc_has_own_var_type(const Op *op);

// verify_constructs.c
bool acc_verify_compute(const Op *op);
bool acc_verify_yields(const Op *op);
bool acc_verify_loop(const Op *op);
bool acc_verify_data(const Op *op);
bool acc_verify_host_data(const Op *op);
bool acc_verify_declare(const Op *op);
bool acc_verify_enter_or_exit(const Op *op);
bool acc_verify_update(const Op *op);
bool acc_verify_queues(const Op *op);
bool acc_verify_device_directive(const Op *op);
bool acc_verify_routine(const Op *op);

// verify_codegen.c
bool acc_verify_kernel_environment(const Op *op);
bool acc_verify_compute_region(const Op *op);
bool acc_verify_predicate_region(const Op *op);
bool acc_verify_shared_memory(const Op *op);
bool acc_verify_reduction_region(const Op *op);
bool acc_verify_accumulate(const Op *op);
bool acc_verify_map_info(const Op *op);

// canonicalize.c
bool acc_fold_condition(Op *op);
bool acc_simplify_environment(Op *op);
bool acc_prune_inputs(Op *op);

#endif
