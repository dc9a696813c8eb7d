// Reads the notes of cuda.h, from the file's own constants and from module files, and marks the ops
// that they speak of. Flang's unique name for anything is its scope, a capital and its own name.
#include "frontend/fortran/cuda/cuda.h"
#include "frontend/fortran/cuda/passes/memory.h"
#include "frontend/fortran/passes/passes.h"

#include <string.h>

typedef struct {
  Strings folders;
  Map values; // by the unique name that a note speaks of: its memory, or its twin
  Map read;   // the module files
} Notes;

// `name` is the constant's.
static void add_note(Notes *notes, const char *scope, const char *name) {
  if (starts_with(name, TWIN_NOTE)) {
    char *twin = format("%s", name + strlen(TWIN_NOTE)), *procedure = strsep(&twin, "$");
    map_put(&notes->values, intern(format("%sP%s", scope, procedure)),
            format("%sP%s", scope, twin));
  } else if (starts_with(name, MEMORY_NOTE)) {
    char *subject = format("%s", name + strlen(MEMORY_NOTE)), *memory = strsep(&subject, "_");
    map_put(&notes->values, intern(format("%sE%s", scope, subject)), memory);
  }
}

// `scope` is "_QMm" for a module, and "_QMmSaSb" for its submodule b.
static void read_file_of(Notes *notes, const char *scope) {
  static const char start[] = "::gw__";
  if (!starts_with(scope, "_QM") || strchr(scope, 'F') || !set_add(&notes->read, intern(scope)))
    return;
  const char *module = scope + strlen("_QM"), *submodule = strrchr(module, 'S');
  const char *file =
      submodule ? format("%.*s-%s", (int)strcspn(module, "S"), module, submodule + 1) : module;
  for (const char *at = read_module_file(file, notes->folders); at && (at = strstr(at, start));) {
    at += strlen("::");
    add_note(notes, scope, arena_string(at, strcspn(at, "=\n")));
  }
}

static const char *scope_of(const char *unique_name) {
  const char *name = source_name(unique_name);
  return arena_string(unique_name, name > unique_name ? (size_t)(name - 1 - unique_name) : 0);
}

static const char *look_up(Notes *notes, const char *unique_name) {
  read_file_of(notes, scope_of(unique_name));
  return map_get(&notes->values, intern(unique_name));
}

// A type's unique name may end with the values of its kind parameters, and a private component's
// begins with its type's.
static const char *component_memory(Notes *notes, const FirType *record, const char *component) {
  const char *name = arena_string(record->name, strcspn(record->name, "K("));
  const char *dot = strrchr(component, '.');
  return look_up(notes,
                 format("%sE%s$%s", scope_of(name), source_name(name), dot ? dot + 1 : component));
}

static void mark_memory(Notes *notes, Op *op) {
  const char *component = op_text_attr(op, FIELD_component), *memory = NULL;
  if (is_op(op, "hlfir.declare"))
    memory = look_up(notes, op_text_attr(op, FIELD_uniq_name));
  else if (component)
    memory = component_memory(notes, fir_element(fir_type_of(op_operand(op, 0))), component);
  if (memory)
    op_set_attr(op, CUDA_MEMORY, attr_string(memory));
}

// An allocatable component, at any depth, that is not in the host's memory; or NULL.
static const char *device_part(Notes *notes, const FirType *type, Map *seen) {
  if (type->kind != FIR_RECORD || !set_add(seen, type->name))
    return NULL;
  VEC_FOR_EACH (field, type->fields) {
    const char *name = type->field_names.items[field_index];
    const char *memory = field->is_allocatable ? component_memory(notes, type, name) : NULL;
    if (memory && !equals(memory, "pinned"))
      return name;
    if (!field->is_pointer && (name = device_part(notes, fir_element(field), seen)))
      return name;
  }
  return NULL;
}

static bool is_constructed(const Value *value) {
  const char *name =
      made_by(value, "hlfir.declare") ? op_text_attr(value->op, FIELD_uniq_name) : NULL;
  return name && (starts_with(name, "ctor.") || starts_with(name, "_QQro."));
}

// Flang's library would copy the component as if it were the host's.
static void check_assignment(Notes *notes, const Op *assign) {
  const Value *source = op_operand(assign, 0);
  const char *part = device_part(notes, fir_element(fir_type_of(source)), &(Map){0});
  if (part && !is_constructed(source))
    diag_error(assign->loc,
               "assignment cannot copy a type whose component '%s' is on the device; "
               "assign the components",
               part);
}

// ---- Procedures

static int64_t value_of(const Op *global) {
  int64_t value = 0;
  if (global && op_body(global, 0))
    match_int(op_operand(op_body(global, 0)->last, 0), &value);
  return value;
}

static void mark_if_kernel(Op *declare) {
  const char *name = op_text_attr(declare, FIELD_uniq_name);
  Op *function = op_enclosing(declare, OP_FUNC_FUNC);
  // An internal procedure may declare its host's constants too.
  if (!equals(source_name(name), THREADS_NOTE) || op_attr(function, FIELD_fir_host_symbol))
    return;
  const Op *blocks = symbol_lookup(op_root(declare), format("%sC" BLOCKS_NOTE, scope_of(name)));
  int32_t bounds[] = {(int32_t)value_of(global_of(declare)), (int32_t)value_of(blocks)};
  op_set_attr(function, CUDA_KERNEL, attr_i32_array(bounds, COUNT_OF(bounds)));
}

static bool passes_device_data(const Op *call) {
  VEC_FOR_EACH (use, call->operands)
    if (memory_of(use.value) != GW_HOST_MEMORY && memory_of(use.value) != GW_PINNED_MEMORY)
      return true;
  return false;
}

static void choose_twin(Notes *notes, Op *call) {
  Op *module = op_root(call), *callee = symbol_lookup(module, fir_callee(call));
  const char *twin = callee ? look_up(notes, fir_callee(call)) : NULL;
  if (!twin || !passes_device_data(call))
    return;
  if (!symbol_lookup(module, twin)) {
    Op *declaration = op_clone(callee, &(Map){0});
    op_set_attr(declaration, FIELD_sym_name, attr_string(twin));
    op_insert(declaration, op_body(module, 0), NULL);
  }
  op_set_attr(call, FIELD_callee, attr_symbol(twin));
}

void read_cuda_notes(Op *module, Strings module_folders) {
  Notes notes = {.folders = module_folders};
  FOR_EACH_OP (op, op_body(module, 0)) {
    const char *name = is_op(op, "fir.global") ? op_text_attr(op, FIELD_sym_name) : "";
    if (starts_with(source_name(name), "gw__") && ends_with(scope_of(name), "E"))
      add_note(&notes, scope_of(format("%s_", scope_of(name))), source_name(name));
  }
  FOR_EACH_OP (function, op_body(module, 0)) {
    Ops ops = function->code == OP_FUNC_FUNC
                  ? ops_named(function, "hlfir.declare hlfir.designate hlfir.assign fir.call")
                  : (Ops){0};
    VEC_FOR_EACH (op, ops) {
      if (is_op(op, "fir.call"))
        choose_twin(&notes, op);
      else if (is_op(op, "hlfir.assign"))
        check_assignment(&notes, op);
      else
        mark_memory(&notes, op);
      if (is_op(op, "hlfir.declare"))
        mark_if_kernel(op);
    }
  }
}

// ---- Files that are not CUDA Fortran

// The host can reach managed and pinned memory through a descriptor that another file has filled.
static bool needs_cuda(const Op *op) {
  const char *memory = op_text_attr(op, CUDA_MEMORY);
  if (!memory)
    return false;
  bool has_descriptor = fir_referenced_box(fir_type_of(op_result(op, 0))) != NULL;
  VEC_FOR_EACH (result, op->results)
    FOR_EACH_USE (use, result) {
      bool is_plain = has_descriptor
                          ? has_word("managed pinned", memory) && is_op(use->user, "fir.load")
                          : equals(memory, "pinned");
      if (!is_plain) {
        diag_error(use->user->loc, "'%s' has CUDA's '%s' attribute, so this file needs -cuda",
                   name_for_messages(result), memory);
        return true;
      }
    }
  return false;
}

bool check_without_cuda(Op *module, Strings module_folders) {
  Notes notes = {.folders = module_folders};
  Ops ops = ops_named(module, "hlfir.declare hlfir.designate");
  VEC_FOR_EACH (op, ops) {
    mark_memory(&notes, op);
    if (needs_cuda(op))
      return false;
  }
  return true;
}
