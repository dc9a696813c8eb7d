// Checks the acc attributes that have parameters as they are parsed, and gives each one spelling.
#include "dialect/acc/hooks.h"
#include "ir/print.h"

// The order of the dimensions is kept.
static const Attr *parse_par_dims(Parser *p, const char *mnemonic) {
  Text names = {0};
  parse_token(p, "[");
  while (!accept_token(p, "]")) {
    if (names.length)
      parse_token(p, ",");
    const char *position = parser_position(p), *name = parse_keyword(p);
    if (enum_named(&acc_par_dims, name) == ENUM_INVALID)
      parse_error_at(p, position, "expected one of ::mlir::gpu::Processor enum names");
    text_format(&names, "%s%s", names.length ? ", " : "", name);
  }
  return attr_opaque(format("#acc<%s[%s]>", mnemonic, text_string(&names)));
}

static const Attr *parse_declare(Parser *p) {
  const Attr *clause = NULL, *is_implicit = NULL;
  parse_token(p, "<");
  do {
    const char *key = parse_keyword(p);
    parse_token(p, "=");
    if (equals(key, "dataClause") && !clause)
      clause = next_is(p, "#") ? parse_attr(p) : parse_enum(p, &acc_data_clauses);
    else if (equals(key, "implicit") && !is_implicit)
      is_implicit = parse_attr(p);
    else
      parse_error(p, "duplicate or unknown struct parameter name: %s", key);
  } while (accept_token(p, ","));
  int64_t value = enum_value(&acc_data_clauses, clause, ENUM_INVALID);
  if (value == ENUM_INVALID)
    parse_error(p, "struct is missing required parameter: dataClause");
  parse_token(p, ">");
  return acc_declare_attr((AccDataClause)value, is_implicit == attr_bool(true));
}

static const Attr *parse_routine_info(Parser *p) {
  Attrs routines = {0};
  parse_token(p, "<");
  parse_token(p, "[");
  do
    vec_push(&routines, next_is(p, "@") ? parse_attr(p) : attr_symbol(parse_symbol_name(p)));
  while (accept_token(p, ","));
  parse_token(p, "]");
  parse_token(p, ">");
  return attr_opaque(format("#acc.routine_info<%s>", attr_to_text(attr_array(routines))));
}

static const Attr *parse_specialized(Parser *p) {
  AccSpecialized specialized = {0};
  parse_token(p, "<");
  specialized.routine = parse_symbol_name(p);
  parse_token(p, ",");
  bool is_short = accept_token(p, "<");
  const Attr *level = is_short ? parse_enum(p, &acc_par_levels) : parse_attr(p);
  if (is_short)
    parse_token(p, ">");
  if (enum_value(&acc_par_levels, level, ENUM_INVALID) == ENUM_INVALID)
    parse_error(p, "invalid kind of attribute specified");
  specialized.level = (AccParLevel)enum_value(&acc_par_levels, level, ACC_LEVEL_SEQ);
  parse_token(p, ",");
  specialized.function = parse_string(p)->text;
  parse_token(p, ">");
  return acc_specialized_attr(specialized);
}

const Attr *acc_parse_attr(Parser *p, const char *mnemonic) {
  if (equals(mnemonic, "par_dims") || equals(mnemonic, "active_par_dims"))
    return parse_par_dims(p, mnemonic);
  if (equals(mnemonic, "declare"))
    return parse_declare(p);
  if (equals(mnemonic, "routine_info"))
    return parse_routine_info(p);
  return equals(mnemonic, "specialized_routine") ? parse_specialized(p) : NULL;
}
