/* Gangway's IR as a library: parse, walk, build, run passes and print. Link with -lgangway-ir.
 *
 * The library owns all that it returns, until gwir_reset(). It is for one thread at a time. A
 * function that can fail returns NULL or false, after reporting to the diagnostic handler. */
#ifndef GANGWAY_IR_H
#define GANGWAY_IR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct GwirOp GwirOp;
typedef struct GwirBlock GwirBlock;
typedef struct GwirValue GwirValue;

/* Releases every op and string. */
void gwir_reset(void);

typedef enum { GWIR_ERROR, GWIR_WARNING, GWIR_NOTE, GWIR_REMARK } GwirSeverity;
/* `file` is NULL when the place is unknown. */
typedef void GwirHandler(GwirSeverity severity, const char *file, unsigned line, unsigned column,
                         const char *message, void *context);
/* NULL restores the default, which writes to standard error. */
void gwir_set_handler(GwirHandler *handler, void *context);

/* ---- Modules */

/* Returns a verified builtin.module. `name` stands for the file in diagnostics. */
GwirOp *gwir_parse(const char *text, const char *name);
bool gwir_verify(const GwirOp *op);
/* Takes what gangway-opt's --pass-pipeline does. Verifies first, and after each pass. */
bool gwir_run_passes(GwirOp *module, const char *pipeline);

enum { GWIR_GENERIC = 1, GWIR_DEBUGINFO = 2, GWIR_SYNTAX_22 = 4, GWIR_SYNTAX_MAIN = 8 };
/* Verifies the op first, unless the form is generic. */
const char *gwir_print(const GwirOp *op, unsigned flags);

/* ---- Reading. An index out of range gives NULL. Types and attributes are in MLIR's text. */

/* Visits what is nested in `root`, each op before those that it holds, until `visit` returns false.
 * `visit` may change the IR: erased ops are skipped, and new ones are not visited. */
void gwir_walk(GwirOp *root, bool (*visit)(GwirOp *op, void *context), void *context);
const char *gwir_op_name(const GwirOp *op);
GwirOp *gwir_op_parent(const GwirOp *op);
GwirOp *gwir_op_next(const GwirOp *op);
GwirBlock *gwir_op_block(const GwirOp *op);
GwirValue *gwir_op_operand(const GwirOp *op, int index);
/* By the operand group's name in the op reference. */
GwirValue *gwir_op_group_operand(const GwirOp *op, const char *group, int index);
GwirValue *gwir_op_result(const GwirOp *op, int index);
const char *gwir_op_attr(const GwirOp *op, const char *name);
GwirBlock *gwir_op_entry_block(const GwirOp *op, int region);
GwirBlock *gwir_block_next(const GwirBlock *block);
GwirOp *gwir_block_first_op(const GwirBlock *block);
GwirValue *gwir_block_argument(const GwirBlock *block, int index);
const char *gwir_value_type(const GwirValue *value);
/* NULL for a block argument. */
GwirOp *gwir_value_definition(const GwirValue *value);

/* ---- Building */

/* Adds an op before `before`, or at the end of the block if that is NULL. A known op gets its
 * empty regions. */
GwirOp *gwir_op_create(const char *name, GwirBlock *block, GwirOp *before);
/* `group` names an operand group; NULL appends, which suits an op with at most one variable one. */
bool gwir_op_add_operand(GwirOp *op, const char *group, GwirValue *value);
GwirValue *gwir_op_add_result(GwirOp *op, const char *type);
/* NULL removes the attribute. */
bool gwir_op_set_attr(GwirOp *op, const char *name, const char *value);
void gwir_op_add_successor(GwirOp *op, GwirBlock *successor);
/* Appends a block to a region. The index just past the op's last region adds one. */
GwirBlock *gwir_op_add_block(GwirOp *op, int region);
GwirValue *gwir_block_add_argument(GwirBlock *block, const char *type);
void gwir_value_replace(GwirValue *value, GwirValue *replacement);
void gwir_op_erase(GwirOp *op);

#ifdef __cplusplus
}
#endif

#endif
