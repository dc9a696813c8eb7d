// From clang's module to the part of it that the passes need. MLIR's import drops the names of
// values, so what the source says of variables and routines travels beside it, in these tables.
#ifndef GANGWAY_FRONTEND_C_IMPORT_IMPORT_H
#define GANGWAY_FRONTEND_C_IMPORT_IMPORT_H

#include "frontend/c/markers.h"
#include "frontend/c/scan/unit.h"
#include "frontend/frontend.h"
#include "llvm/llvm.h"

typedef enum {
  NUMBER_PLAIN = 1 << 0,
  NUMBER_UNSIGNED = 1 << 1,
  NUMBER_BOOLEAN = 1 << 2,
  NUMBER_COMPLEX = 1 << 3,
} NumberKind;

typedef struct {
  int64_t offset, bytes; // in the closure
  bool is_reference;     // the closure holds the variable's address
  const struct Declared *variable;
} Capture;

// A pointer or reference in an object.
typedef struct {
  int64_t offset;
  const char *name;
  const struct Layout *referent; // NULL for a pointer
  bool is_copyable;              // a copy of the referent would serve as well
  bool is_restrict;
} Link;

typedef struct Layout {
  const Type *type; // NULL if its size is not known
  VEC(Link) links;
} Layout;

typedef struct Declared {
  const char *name;
  bool is_restrict;
  const Type *type;      // only if the variable is neither an alloca nor a global
  unsigned pointee;      // of a pointer: the NumberKinds in what it points to
  VEC(Capture) captures; // of a lambda
  const Layout *layout;  // of a CALLABLE_NAME
} Declared;

typedef struct {
  const char *symbol;
  const Directive *directive;
  bool is_declare_target;
  Map bound; // its bind clauses -> the symbol, if this file has that function
} Routine;

// A global that has a copy on the device for as long as the program runs.
typedef struct {
  bool is_link;
  const char *initial; // the value of GW_INITIAL; NULL if another file defines it
  Attrs pointers;      // of GW_INITIAL_POINTERS
} DeviceVariable;

typedef struct {
  int64_t offset;
  LLVMValueRef target; // NULL if a constructor decides
} InitialPointer;
typedef VEC(InitialPointer) InitialPointers;
InitialPointers find_initial_pointers(LLVMValueRef variable, bool is_constructed);

typedef struct {
  const Source *source;
  const Unit *unit;
  VEC(Declared) declared;
  Map globals; // symbol -> Declared
  VEC(Routine *) routines;
  Map routine_of;               // symbol -> Routine
  Map device_variables;         // symbol -> DeviceVariable
  struct Choices *choices;      // among the variants of functions
  Map user_files, system_files; // see is_user_file()
  Map bodies;                   // the symbols of outlined bodies
  Map users_places;             // a function of the parallel algorithms -> the Loc that it serves
} Import;

// Splits `module` into the result's two halves. The first still has its markers. Also returns false
// if it has found that the source must be rewritten again.
bool import_module(Import *import, LLVMModuleRef module, Translation *result);

// ---- Its steps

// What a row of llvm.global.annotations says.
typedef struct {
  LLVMValueRef symbol;
  const char *text, *file;
  LLVMValueRef arguments; // a constant struct, or NULL
} Annotation;
typedef VEC(Annotation) Annotations;

// Removes them from the module.
Annotations take_annotations(LLVMModuleRef module);
// The number after the prefix, or -1 if the text does not start with it.
int annotation_number(Annotation annotation, const char *prefix);
// Whether the file, as clang names it, is no system header.
bool is_user_file(Import *import, const char *name);
// A use by a constant counts only if something uses that.
bool is_used(LLVMValueRef value);

// The functions that a name may mean at that place, when clang cannot say which.
LlvmValues look_up_functions(LLVMModuleRef module, Token *place, const char *name);

// Fills in `routines` and `device_variables`.
void find_declared(Import *import, LLVMModuleRef module, Annotations annotations);
// Makes the function a routine, unless it is one. Without a directive it is `seq`.
void add_routine(Import *import, LLVMValueRef function, const Directive *directive);

// Of a call of MARK_DIRECTIVE or MARK_BODY.
const Directive *marked_directive(const Import *import, LLVMValueRef marker);
Part marked_part(LLVMValueRef marker);
void find_choices(Import *import, LLVMModuleRef module, Annotations annotations);
// Makes the function's calls call the variants that suit them, unless that has been done.
void choose_variants(const Import *import, LLVMValueRef function, bool may_run_on_gpu);
// Follows the calls of OpenMP's device code, and notes the host constructs that they reach.
void follow_device_calls(Import *import, LLVMModuleRef module);

// Whether the file, which may be NULL, is one of the parallel algorithms' headers.
bool is_stdpar_file(const char *name);
// Carries out what Gangway's own headers ask for, and fills in `users_places`.
void serve_library(Import *import, LLVMModuleRef module, Annotations annotations);

// Defines this function, which gives the runtime the file's polymorphic classes.
#define CLASSES_FUNCTION LIBRARY_PREFIX "classes"
void list_classes(Translation *translation);

// Gives each reference, `this` and lambda capture of the function one address, from MARK_VARIABLE.
void mark_indirect_variables(Import *import, LLVMValueRef function);
// Passes each variable that is an alloca to MARK_VARIABLE.
void mark_local_variables(Import *import, LLVMValueRef function);
void describe_global(Import *import, LLVMValueRef global);

// Inlines and simplifies device code. Returns the functions that need the passes.
bool prepare_device_code(Import *import, LLVMModuleRef module, LlvmValues *needed);

#endif
