// Reads gfortran's module files; see gfortran.h.
#include "frontend/fortran/modules/gfortran.h"

#include "support/arena.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const Node nothing = {.text = ""};

const Node *node_at(const Node *list, int index) {
  index += index < 0 ? list->items.count : 0;
  return index >= 0 && index < list->items.count ? list->items.items[index] : &nothing;
}

const char *word_at(const Node *list, int index) {
  return node_at(list, index)->text;
}

bool is_marked(const Node *attributes, const char *words) {
  VEC_FOR_EACH (attribute, attributes->items)
    if (has_word(words, attribute->text))
      return true;
  return false;
}

// A quote inside is doubled.
static const char *read_string(const char **at) {
  Text text = {0};
  for (++*at; **at && (**at != '\'' || (*at)[1] == '\''); *at += 1 + (**at == '\''))
    text_add_char(&text, **at);
  *at += **at != 0;
  return intern(text_string(&text));
}

static const char *read_word(const char **at) {
  size_t length = 1 + strcspn(*at + 1, " \n()'");
  *at += length;
  return intern_bytes(*at - length, length);
}

static void read_items(const char **at, Node *list, int depth) {
  enum { MAX_DEPTH = 200 };
  while (*(*at += strspn(*at, " \n")) && **at != ')') {
    Node *item = arena_copy(&nothing, sizeof nothing);
    vec_push(&list->items, item);
    if (**at == '(' && depth < MAX_DEPTH) {
      ++*at;
      read_items(at, item, depth + 1);
    } else {
      item->text = **at == '\'' ? read_string(at) : read_word(at);
    }
  }
  *at += **at == ')';
}

// The names of types begin with a capital.
static const char *in_lower_case(const char *name) {
  return isupper((unsigned char)*name) ? intern(format("%c%s", tolower(*name), name + 1)) : name;
}

enum { ENTITY_ID, ENTITY_NAME, ENTITY_ORIGIN, ENTITY_LABEL, ENTITY_BODY = 5, ENTITY_WORDS };

static Entity read_entity(const Node *table, int start) {
  const Node *body = node_at(table, start + ENTITY_BODY);
  Entity entity = {.name = in_lower_case(word_at(table, start + ENTITY_NAME)),
                   .origin = word_at(table, start + ENTITY_ORIGIN),
                   .label = word_at(table, start + ENTITY_LABEL),
                   .attributes = node_at(body, 0),
                   .components = node_at(body, 1)};
  int at = entity.components->items.count ? 3 : 2; // after their default access
  entity.type = node_at(body, at);
  entity.next_in_common = word_at(body, at + 2);
  entity.dummies = node_at(body, at + 3);
  at += 4;
  entity.value = is_marked(entity.attributes, "PARAMETER") ? node_at(body, at++) : &nothing;
  entity.shape = node_at(body, at);
  entity.result = word_at(body, at + 1);
  entity.bindings = node_at(body, at + 2);
  return entity;
}

const Entity *entity_with_id(const GfortranModule *module, const char *id) {
  const Entity *entity = map_get(&module->entities, id);
  if (entity)
    return entity;
  Entity none = read_entity(&nothing, 0);
  return arena_copy(&none, sizeof none);
}

static const char *decompress(const char *path) {
  Command command = {.input = path, .output = temp_path("module.txt"), .errors = "/dev/null"};
  command_add(&command, "gzip", "-dc");
  return command_run(&command) == 0 ? file_read(command.output, NULL) : NULL;
}

bool read_gfortran_module(const char *path, GfortranModule *module) {
  enum { OPERATORS, DEFINED_OPERATORS, GENERICS, COMMON, EQUIVALENCES, TABLE = 6, NAMES, PARTS };
  const char *text = decompress(path);
  if (!text || !(starts_with(text, "GFORTRAN module version '15'") ||
                 starts_with(text, "GFORTRAN module version '16'")))
    return false;
  Node file = nothing;
  text += strcspn(text, "\n");
  read_items(&text, &file, 0);
  *module = (GfortranModule){.operators = node_at(&file, OPERATORS),
                             .defined_operators = node_at(&file, DEFINED_OPERATORS),
                             .generics = node_at(&file, GENERICS),
                             .common_blocks = node_at(&file, COMMON),
                             .equivalences = node_at(&file, EQUIVALENCES),
                             .names = node_at(&file, NAMES)};
  const Node *table = node_at(&file, TABLE);
  for (int start = 0; start < table->items.count; start += ENTITY_WORDS) {
    Entity entity = read_entity(table, start);
    map_put(&module->entities, word_at(table, start + ENTITY_ID),
            arena_copy(&entity, sizeof entity));
  }
  return file.items.count == PARTS;
}
