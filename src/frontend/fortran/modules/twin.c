// The names of a twin. gfortran's file repeats all that its module uses, but a twin takes such an
// entity from the twin of its origin, so that a program may use both modules.
#include "frontend/fortran/modules/twin.h"

#include "support/files.h"
#include "llvm/toolchain.h"

#include <ctype.h>
#include <string.h>

static const Twin *other_twin(Twin *twin, const char *name) {
  return *name && !equals(name, twin->name) ? twin_of(twin->modules, name, NO_LOC) : NULL;
}

// ---- Entities

static const char *choose_name(Twin *twin, const Entity *entity) {
  const char *name = map_get(&twin->public_names, entity);
  if (name)
    return name;
  name = entity->name;
  for (int n = 1; map_get(&twin->owners, name); n++)
    name = intern(format("gw%d_%.50s", n, entity->name));
  map_put(&twin->owners, name, entity);
  return name;
}

static bool flang_has(const char *module, const char *name) {
  const char *text = file_read(
      format("%s/../include/flang/%s.mod", path_directory(llvm_tool("flang")), module), NULL);
  for (const char *at = text; at && (at = strstr(at, format(":%s", name))); at++)
    if (strchr("=(\n", at[1 + strlen(name)]))
      return true;
  return false;
}

static bool take_from_origin(Twin *twin, const Entity *entity, const char *name) {
  const char *origin = entity->origin + strspn(entity->origin, "_");
  bool is_intrinsic = has_word("iso_c_binding iso_fortran_env", origin);
  const Twin *other = is_intrinsic ? NULL : other_twin(twin, entity->origin);
  if (is_intrinsic ? !flang_has(origin, entity->name)
                   : !other || !set_has(&other->offers, entity->name))
    return false;
  text_format(&twin->uses, "use%s::%s,only:%s=>%s\n", is_intrinsic ? ",intrinsic" : "", origin,
              name, entity->name);
  return true;
}

// Each is a name, and then variables.
static bool is_in_equivalence(const Twin *twin, const Entity *entity) {
  enum { ID = -3 };
  VEC_FOR_EACH (set, twin->file.equivalences->items)
    VEC_FOR_EACH (variable, set->items)
      if (entity_with_id(&twin->file, word_at(variable, ID)) == entity)
        return true;
  return false;
}

static const char *write_entity(Twin *twin, Text *text, const Entity *entity, const char *name) {
  const char *flavor = word_at(entity->attributes, FLAVOR);
  if (equals(flavor, "PARAMETER"))
    return write_constant(twin, text, entity, name);
  if (equals(flavor, "DERIVED"))
    return write_derived_type(twin, text, entity, name);
  if (equals(flavor, "PROCEDURE"))
    return write_procedure(twin, text, entity, name);
  if (!equals(flavor, "VARIABLE"))
    return "is of a sort that cannot be read";
  return is_in_equivalence(twin, entity) ? "is in an equivalence"
                                         : write_variable(twin, text, entity, name);
}

Declared declare_entity(Twin *twin, const Entity *entity) {
  Declared *state = map_get(&twin->states, entity);
  if (state)
    return *state;
  map_put(&twin->states, entity, state = NEW(Declared));
  state->hindrance = "refers to itself";
  const char *name = choose_name(twin, entity);
  Text text = {0};
  if (!take_from_origin(twin, entity, name) &&
      (state->hindrance = write_entity(twin, &text, entity, name)))
    return *state;
  text_add(&twin->declarations, text_string(&text));
  if (!map_get(&twin->public_names, entity))
    text_format(&twin->declarations, "private::%s\n", name);
  if (equals(entity->origin, twin->name) && name == entity->name)
    set_add(&twin->offers, name);
  return *state = (Declared){name, NULL};
}

// Any use of such a name is an error, where otherwise it might be typed implicitly.
static void withhold(Twin *twin, const char *name, const char *hindrance) {
  text_format(&twin->declarations, "interface %s\nend interface\n", name);
  map_put(&twin->modules->hindrances, name,
          format("'%s' cannot be taken from gfortran's module '%s', as it %s; to use it, build "
                 "that library with FC=gwfc",
                 name, twin->name, hindrance));
}

// ---- Generics

enum { GENERIC_NAME, GENERIC_ORIGIN, SPECIFICS };

// Returns a hindrance if no specific procedure can be called. A type's name is listed as a generic.
static const char *write_generic(Twin *twin, const char *name, const Node *ids, int first) {
  Text list = {0};
  const char *hindrance = NULL;
  for (int i = first; i < ids->items.count; i++) {
    const Entity *entity = entity_with_id(&twin->file, word_at(ids, i));
    if (!equals(word_at(entity->attributes, FLAVOR), "PROCEDURE"))
      continue;
    Declared specific = declare_entity(twin, entity);
    if (specific.name)
      text_format(&list, "procedure::%s\n", specific.name);
    hindrance = specific.name ? hindrance : specific.hindrance;
  }
  if (list.length)
    text_format(&twin->declarations, "interface %s\n%send interface\n", name, text_string(&list));
  return list.length ? NULL : hindrance;
}

static bool names_procedures(const Twin *twin, const Node *generic) {
  for (int i = SPECIFICS; i < generic->items.count; i++)
    if (!is_marked(entity_with_id(&twin->file, word_at(generic, i))->attributes, "DERIVED"))
      return true;
  return false;
}

static bool take_generic(Twin *twin, const Node *generic) {
  const char *name = word_at(generic, GENERIC_NAME);
  const Twin *other = other_twin(twin, word_at(generic, GENERIC_ORIGIN));
  const Node *original = other ? map_get(&other->generics, name) : NULL;
  if (!original || original->items.count != generic->items.count)
    return false;
  text_format(&twin->uses, "use %s,only:%s\n", other->name, name);
  return true;
}

static void write_operators(Twin *twin) {
  static const char *const signs[] = {
      "+",  "-", "+",  "-", "*",  "/",    "**",   "//",   ".and.", ".or.", ".eqv.", ".neqv.", "==",
      "/=", ">", ">=", "<", "<=", ".eq.", ".ne.", ".gt.", ".ge.",  ".lt.", ".le.",  ".not."};
  for (int i = 0; i < COUNT_OF(signs); i++)
    write_generic(twin, format("operator(%s)", signs[i]), node_at(twin->file.operators, i), 0);
  write_generic(twin, "assignment(=)", node_at(twin->file.operators, COUNT_OF(signs)), 0);
  VEC_FOR_EACH (defined, twin->file.defined_operators->items)
    write_generic(twin, format("operator(.%s.)", word_at(defined, GENERIC_NAME)), defined,
                  SPECIFICS);
}

// ---- Common blocks

static void write_common_block(Twin *twin, const Node *block) {
  enum { NAME, FIRST_MEMBER, LABEL = 4 };
  const char *name = word_at(block, NAME);
  Text members = {0};
  Map seen = {0};
  name = isalpha((unsigned char)*name) ? name : "";
  const Entity *member = entity_with_id(&twin->file, word_at(block, FIRST_MEMBER));
  for (; *member->name && set_add(&seen, member);
       member = entity_with_id(&twin->file, member->next_in_common)) {
    const Twin *other = other_twin(twin, member->origin);
    if (other && set_has(&other->offers, member->name))
      return;
    Declared declared = declare_entity(twin, member);
    if (!declared.name) {
      diag_error(NO_LOC, "gfortran's module '%s' cannot be used: its variable '%s' %s", twin->name,
                 member->name, declared.hindrance);
      return;
    }
    text_format(&members, "%s%s", members.length ? "," : "", declared.name);
  }
  text_format(&twin->declarations, "common/%s/%s\n", name, text_string(&members));
  if (*word_at(block, LABEL))
    text_format(&twin->declarations, "bind(c,name=\"%s\")::/%s/\n", word_at(block, LABEL), name);
}

// ---- The module

static bool is_only_generic(const Entity *entity) {
  return is_marked(entity->attributes, "GENERIC") &&
         !is_marked(entity->attributes, "EXTERNAL MODULE-PROC");
}

static Strings find_public_names(Twin *twin) {
  enum { ID = 2, WORDS };
  Strings names = {0};
  for (int i = 0; i < twin->file.names->items.count; i += WORDS) {
    const char *word = word_at(twin->file.names, i);
    const Entity *entity = entity_with_id(&twin->file, word_at(twin->file.names, i + ID));
    if (!isalpha((unsigned char)*word) || equals(word_at(entity->attributes, FLAVOR), "MODULE") ||
        is_only_generic(entity) || map_get(&twin->public_names, entity) ||
        equals(entity->origin, "(intrinsic)"))
      continue;
    const char *name = intern(format("%c%s", tolower(*word), word + 1));
    map_put(&twin->public_names, entity, name);
    map_put(&twin->owners, name, entity);
    vec_push(&names, name);
  }
  return names;
}

const char *write_twin(Twin *twin) {
  Strings names = find_public_names(twin);
  Map taken = {0};
  VEC_FOR_EACH (generic, twin->file.generics->items) {
    const char *name = word_at(generic, GENERIC_NAME);
    if (!names_procedures(twin, generic) || map_get(&twin->generics, name))
      continue;
    map_put(&twin->generics, name, generic);
    if (take_generic(twin, generic)) {
      set_add(&taken, name);
      continue;
    }
    const char *hindrance = write_generic(twin, name, generic, SPECIFICS);
    if (hindrance && !map_get(&twin->owners, name))
      withhold(twin, name, hindrance);
  }
  write_operators(twin);
  VEC_FOR_EACH (name, names) {
    const char *hindrance =
        set_has(&taken, name) ? NULL : declare_entity(twin, map_get(&twin->owners, name)).hindrance;
    if (hindrance)
      withhold(twin, name, hindrance);
  }
  VEC_FOR_EACH (block, twin->file.common_blocks->items)
    write_common_block(twin, block);
  return format("module %s\n%s%send\n", twin->name, text_string(&twin->uses),
                text_string(&twin->declarations));
}
