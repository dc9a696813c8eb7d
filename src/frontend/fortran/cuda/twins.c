// A generic name may stand for two procedures that differ only in where their arguments are.
// Without the attributes, Flang could not tell those twins apart. So the one for device data leaves
// the interface, and a note says where to send the calls that pass such data.
#include "frontend/fortran/cuda/respell.h"

#include <string.h>

typedef struct {
  const char *name;
  Statement *statement; // that lists it
  const char *signature;
  bool takes_device_data;
} Specific;
typedef VEC(Specific) Specifics;

// All that decides how an array is passed, given its bounds.
static const char *shape_signature(const char *open) {
  Pieces bounds = open ? items_of(within(open)) : (Pieces){0};
  return format("%d%s", bounds.count, bounds.count && bounds.items[0].end[-1] == ':' ? ":" : "");
}

static const char *dummy_signature(const Scope *procedure, const char *name) {
  static const char *const passing = "value optional allocatable pointer contiguous";
  VEC_FOR_EACH (statement, procedure->statements) {
    Declaration declaration = read_declaration(statement);
    VEC_FOR_EACH (entity, declaration.entities) {
      if (bare_text(leading_name(entity.start)) != name)
        continue;
      const char *shape = leading_name(entity.start).end, *text = bare_text(declaration.type);
      shape = *shape == '(' ? shape : NULL;
      VEC_FOR_EACH (attribute, declaration.attributes) {
        if (!shape && starts_with(attribute.start, "dimension("))
          shape = strchr(attribute.start, '(');
        if (has_word(passing, bare_text(attribute)))
          text = format("%s,%s", text, bare_text(attribute));
      }
      return format("%s %s", text, shape_signature(shape));
    }
  }
  return name;
}

static void describe(Specific *specific, const Scope *procedure) {
  Text signature = {0};
  VEC_FOR_EACH (dummy, procedure->dummies) {
    const char *memory = map_get(&procedure->memory_of, dummy);
    specific->takes_device_data |= memory && !equals(memory, "pinned");
    text_format(&signature, "%s;", dummy_signature(procedure, dummy));
  }
  specific->signature = intern(text_string(&signature));
}

static Pieces listed_by(const Statement *statement) {
  const char *list = strstr(statement->bare, "procedure");
  if (!list || statement == statement->scope->head || starts_with(statement->bare, "end"))
    return (Pieces){0};
  list += strlen("procedure");
  return items_of((Piece){list + strspn(list, ":"), whole_of(statement).end});
}

// Those that are procedures of the module.
static Specifics specifics_of(const Scope *generic) {
  Specifics specifics = {0};
  VEC_FOR_EACH (statement, generic->statements) {
    Pieces names = listed_by(statement);
    VEC_FOR_EACH (name, names) {
      Specific specific = {.name = bare_text(name), .statement = statement};
      VEC_FOR_EACH (procedure, generic->parent->children)
        if (procedure->kind == IN_PROCEDURE && procedure->name == specific.name)
          describe(&specific, procedure);
      vec_push(&specifics, specific);
    }
  }
  return specifics;
}

static const Specific *host_twin(Specifics specifics, Specific specific) {
  VEC_FOR_EACH (other, specifics)
    if (specific.takes_device_data && !other.takes_device_data &&
        other.signature == specific.signature)
      return &specifics.items[other_index];
  return NULL;
}

static void list_again(Statement *statement, Specifics specifics) {
  Text names = {0};
  VEC_FOR_EACH (specific, specifics)
    if (specific.statement == statement && !host_twin(specifics, specific))
      text_format(&names, "%s%s", names.length ? ", " : "", specific.name);
  change_statement(statement, names.length ? format("procedure :: %s", text_string(&names)) : "!");
}

void separate_twins(Scope *generic) {
  Specifics specifics = generic->parent->kind == IN_MODULE ? specifics_of(generic) : (Specifics){0};
  VEC_FOR_EACH (specific, specifics) {
    const Specific *twin = host_twin(specifics, specific);
    if (!twin)
      continue;
    list_again(specific.statement, specifics);
    const char *note = intern(format(TWIN_NOTE "%s$%s", twin->name, specific.name));
    if (set_add(&generic->parent->declared, note))
      add_constant(generic->parent, note, "0");
  }
}
