// Takes CUDA's attributes off variables, and leaves notes in their place; see cuda.h.
#include "frontend/fortran/cuda/respell.h"

#include <string.h>

// The name that the notes have for the attribute, or NULL if it is not CUDA's.
static const char *memory_named(Piece attribute) {
  const char *word = bare_text(attribute);
  if (has_word("device managed pinned constant shared", word))
    return word;
  return equals(word, "unified") ? "managed" : equals(word, "texture") ? "device" : NULL;
}

static const char *name_of(Piece entity) {
  return bare_text(leading_name(entity.start));
}

bool has_dummy(const Scope *scope, const char *name) {
  VEC_FOR_EACH (dummy, scope->dummies)
    if (dummy == name)
      return true;
  return false;
}

typedef struct {
  const char *name;
  Statement *statement;
} Variable;

typedef struct {
  Scope *scope;
  VEC(Variable) variables; // those with a CUDA attribute
  Map has_descriptor, is_saved, is_unsized;
} Respeller;

static void add_variables(Respeller *respeller, Statement *statement, Pieces entities,
                          const char *memory) {
  VEC_FOR_EACH (entity, entities) {
    if (*entity.start == '/')
      diag_error(statement->line.loc, "a common block cannot be %s; use a module", memory);
    else if (!map_get(&respeller->scope->memory_of, name_of(entity)))
      vec_push(&respeller->variables, (Variable){name_of(entity), statement});
    map_put(&respeller->scope->memory_of, name_of(entity), memory);
  }
}

// What follows the keyword of a statement such as `save :: a, b`.
static Piece list_after(const Statement *statement, const char *keyword_end) {
  return (Piece){keyword_end + (starts_with(keyword_end, "::") ? 2 : 0), whole_of(statement).end};
}

static void take_attributes_statement(Respeller *respeller, Statement *statement) {
  const char *open = strchr(statement->bare, '(');
  Piece list = list_after(statement, after_parentheses(open));
  const char *memory = memory_named(within(open));
  if (memory)
    add_variables(respeller, statement, items_of(list), memory);
  else if (!equals(bare_text(within(open)), "value"))
    diag_error(statement->line.loc, "a variable cannot have attributes(%s)",
               bare_text(within(open)));
  change_statement(statement, memory ? "!" : format("value :: %s", source_text(statement, list)));
}

static void note_attribute(Respeller *respeller, const char *attribute, Pieces entities) {
  Map *set = has_word("allocatable pointer", attribute) ? &respeller->has_descriptor
             : equals(attribute, "save")                ? &respeller->is_saved
                                                        : NULL;
  VEC_FOR_EACH (entity, entities)
    if (set)
      set_add(set, name_of(entity));
}

static void read_statement_attributes(Respeller *respeller, Statement *statement) {
  static const char *const keywords[] = {"allocatable", "pointer", "save"};
  if (is_assignment(statement) || statement == respeller->scope->head)
    return;
  if (starts_with(statement->bare, "attributes("))
    take_attributes_statement(respeller, statement);
  for (int i = 0; i < COUNT_OF(keywords); i++)
    if (starts_with(statement->bare, keywords[i]))
      note_attribute(respeller, keywords[i],
                     items_of(list_after(statement, statement->bare + strlen(keywords[i]))));
  Declaration declaration = read_declaration(statement);
  VEC_FOR_EACH (attribute, declaration.attributes) {
    note_attribute(respeller, bare_text(attribute), declaration.entities);
    if (memory_named(attribute))
      add_variables(respeller, statement, declaration.entities, memory_named(attribute));
  }
}

// ---- Type declarations

// A shared array of assumed size is given some extent, which nothing reads.
static const char *entity_text(Respeller *respeller, const Statement *statement, Piece entity,
                               const char *common_shape) {
  const char *name = name_of(entity), *rest = leading_name(entity.start).end;
  const char *memory = map_get(&respeller->scope->memory_of, name);
  const char *shape = *rest == '(' ? rest : common_shape;
  if (!memory || !equals(memory, "shared") || !shape || within(shape).end[-1] != '*' ||
      has_dummy(respeller->scope, name))
    return source_text(statement, entity);
  set_add(&respeller->is_unsized, name);
  add_use(respeller->scope, "gangway_cuda");
  return format("%s%sgw__extent)", name,
                source_text(statement, (Piece){shape, within(shape).end - 1}));
}

static void respell_declaration(Respeller *respeller, Statement *statement) {
  Declaration declaration = read_declaration(statement);
  size_t unsized = respeller->is_unsized.count;
  bool has_memory = false;
  const char *common_shape = NULL;
  if (!declaration.entities.count)
    return;
  Text text = {0};
  text_add(&text, source_text(statement, declaration.type));
  VEC_FOR_EACH (attribute, declaration.attributes) {
    has_memory |= memory_named(attribute) != NULL;
    if (!memory_named(attribute))
      text_format(&text, ", %s", source_text(statement, attribute));
    if (starts_with(attribute.start, "dimension("))
      common_shape = strchr(attribute.start, '(');
  }
  VEC_FOR_EACH (entity, declaration.entities)
    text_format(&text, "%s%s", entity_index ? ", " : " :: ",
                entity_text(respeller, statement, entity, common_shape));
  if (has_memory || respeller->is_unsized.count > unsized)
    change_statement(statement, text_string(&text));
}

// ---- Notes

static const char *constant(const Scope *scope, const char *memory, const char *name) {
  return format("integer, parameter%s :: " MEMORY_NOTE "%s_%s = 0",
                scope->kind == IN_MODULE ? ", private" : "", memory, name);
}

// A variable of a main program or a module has its storage for good. The host's copy stands for it
// in the present table, where kernels find it.
static void give_storage(const Respeller *respeller, Variable variable, const char *memory) {
  ScopeKind kind = respeller->scope->kind;
  if (set_has(&respeller->has_descriptor, variable.name) || equals(memory, "pinned"))
    return;
  if (kind == IN_PROGRAM && !set_has(&respeller->is_saved, variable.name))
    vec_push(&variable.statement->after, format("save :: %s", variable.name));
  if (kind == IN_MODULE && !equals(memory, "managed"))
    vec_push(&variable.statement->after, format("!$acc declare copyin(%s)", variable.name));
}

// In device code, all but shared memory is what it would be anyway.
static void write_note(const Respeller *respeller, Variable variable) {
  Scope *scope = respeller->scope;
  const char *memory = map_get(&scope->memory_of, variable.name);
  bool is_shared = equals(memory, "shared");
  if (is_shared && !scope->is_device_code)
    diag_error(variable.statement->line.loc, "only device code can declare shared variables");
  if (scope->kind == IN_TYPE) {
    vec_push(&vec_last(&scope->statements)->after,
             constant(scope->parent, memory, format("%s$%s", scope->name, variable.name)));
  } else if (!scope->is_device_code || (is_shared && !has_dummy(scope, variable.name))) {
    vec_push(&variable.statement->after,
             constant(scope, set_has(&respeller->is_unsized, variable.name) ? "dynamic" : memory,
                      variable.name));
    give_storage(respeller, variable, memory);
  }
}

void respell_declarations(Scope *scope) {
  Respeller respeller = {.scope = scope};
  VEC_FOR_EACH (statement, scope->statements)
    read_statement_attributes(&respeller, statement);
  if (!respeller.variables.count)
    return;
  VEC_FOR_EACH (statement, scope->statements)
    respell_declaration(&respeller, statement);
  if (!scope->parent || scope->parent->kind != IN_INTERFACE)
    VEC_FOR_EACH (variable, respeller.variables)
      write_note(&respeller, variable);
}
