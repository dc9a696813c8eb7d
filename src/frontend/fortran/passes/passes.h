// What the passes of passes.def share, and the steps that need more than the IR.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_PASSES_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_PASSES_H

#include "passes/pass.h"

// Marks that pass from one step to a later one.
#define UNDIRECTED_LOOP "gw.undirected" // on an acc.loop that was a DO with no directive
#define UNORDERED_LOOP "gw.unordered"   // the same, if the language lets it run in any order
#define EXPRESSION_LOOP "gw.expression" // on such a loop that has no DO variable
#define INDEX_STORE "gw.index"          // on a store that sets a DO variable outside its loop
#define FROM_STDPAR "gw.stdpar"         // on a construct that was a DO CONCURRENT
#define SPLIT_CONSTRUCT "gw.split"      // on a parallel construct that is to run as `kernels` does
#define FORCED_COLLAPSE "gw.force"      // on an acc.loop whose `collapse` has that modifier
#define CARRIER "gw.carrier"            // on one of carriers.h: the number of its construct
#define PENDING_CLAUSE "gw.clause"      // on an acc.private: the AccDataClause it stands for

// How the name of the constant begins that stands for a `declare target` variable in a module file.
#define TARGET_NOTE "gw__target_"

// NULL if there is none.
const char *read_module_file(const char *name, Strings module_folders);
// The modules that a module file rests on. Its text may be NULL.
Strings needed_modules(const char *text);
// Whether the text of the HLFIR names another file's variable that a declare directive names.
bool uses_declared_variable(const char *hlfir, Strings module_folders);

// On HLFIR, as Flang lowers the source.
void import_declares(Op *module, Strings module_folders);
void import_intents(Op *module, Strings module_folders);

// On FIR, once Flang has turned array expressions into loops.
// `unsaved` is the HLFIR that the source has without -Msave.
void unsave_device_locals(Op *module, const Op *unsaved);

// On FIR and on the llvm dialect.
void erase_stray_clauses(Op *module);

// On the llvm dialect.
// Says that the check of a subscript reads only its texts, so that loops stay independent.
void declare_subscript_check(Op *module);

#endif
