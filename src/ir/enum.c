// Converts between an enumeration's values, names and attributes.
#include "ir/enum.h"

#include "support/arena.h"
#include "support/text.h"

#include <string.h>

// A case that stands for several bits is preferred to its parts.
static const char *bit_names(const EnumDef *def, int64_t bits) {
  Text names = {0};
  for (int wants_group = 1; wants_group >= 0; wants_group--)
    for (int i = 0; i < def->count; i++) {
      int64_t value = def->cases[i].value;
      bool is_group = (value & (value - 1)) != 0;
      if (value == 0 || is_group != wants_group || (bits & value) != value)
        continue;
      text_format(&names, "%s%s", names.length ? def->separator : "", def->cases[i].name);
      bits &= ~value;
    }
  return text_string(&names);
}

const char *enum_name(const EnumDef *def, int64_t value) {
  for (int i = 0; i < def->count; i++)
    if (def->cases[i].value == value)
      return def->cases[i].name;
  return def->separator ? bit_names(def, value) : "";
}

static int64_t case_value(const EnumDef *def, const char *name, size_t length) {
  for (int i = 0; i < def->count; i++)
    if (*def->cases[i].name == *name && strncmp(def->cases[i].name, name, length) == 0 &&
        def->cases[i].name[length] == '\0')
      return def->cases[i].value;
  return ENUM_INVALID;
}

int64_t enum_named(const EnumDef *def, const char *name) {
  return case_value(def, name, strlen(name));
}

const Attr *enum_attr(const EnumDef *def, int64_t value) {
  if (!def->prefix)
    return attr_int(type_int(def->integer_width), value);
  char usual[128];
  Text text = {.bytes = usual, .capacity = sizeof usual};
  text_add(&text, def->prefix);
  text_add(&text, enum_name(def, value));
  text_add(&text, def->suffix);
  return attr_opaque(text_string(&text));
}

int64_t enum_value(const EnumDef *def, const Attr *attr, int64_t fallback) {
  if (!def->prefix) {
    bool is_case = attr && attr->kind == ATTR_INTEGER &&
                   attr->type == type_int(def->integer_width) && *enum_name(def, attr->integer);
    return is_case ? attr->integer : fallback;
  }
  if (!attr || attr->kind != ATTR_OPAQUE || !starts_with(attr->text, def->prefix))
    return fallback;
  const char *rest = attr->text + strlen(def->prefix);
  int64_t bits = 0;
  do {
    rest += strspn(rest, ",| ");
    size_t length = strcspn(rest, ",| )}>");
    int64_t value = case_value(def, rest, length);
    if (value == ENUM_INVALID)
      return fallback;
    bits |= value;
    rest += length;
  } while (def->separator && *rest && strchr(",| ", *rest));
  return equals(rest, def->suffix) ? bits : fallback;
}

EnumSpelling enum_spelling(const EnumDef *def) {
  if (!def->prefix)
    return (EnumSpelling){"", 0};
  const char *separator = def->prefix + strcspn(def->prefix, ".<");
  const char *opener = separator + 1 + strcspn(separator + 1, " <({[");
  return (EnumSpelling){opener + (*opener == ' '), strlen(def->suffix) - (*separator == '<')};
}
