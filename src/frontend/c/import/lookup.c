// Looks a function's name up among the module's symbols, as C++ would among declarations. It serves
// where clang gives no single address: for overloads, templates and names that are declared later.
#include "frontend/c/import/import.h"

#include "frontend/c/scan/declaration.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Adds the `3foo` at `at` to the name if it is one of its parts, and returns what follows.
static const char *take_identifier(const char *at, bool is_part, Text *name) {
  char *text;
  size_t length = strtoul(at, &text, 10);
  length = strnlen(text, length);
  if (is_part && at[-1] != 'B' && !starts_with(text, "_GLOBAL__N"))
    text_format(name, "%s%.*s", name->length ? "::" : "", (int)length, text);
  return text + length;
}

// `ns::foo` for `_ZN2ns3fooE...`, without template arguments. Other symbols are their own names,
// and so is what is local to a function, such as an outlined body.
static const char *qualified_name(const char *symbol) {
  if (!starts_with(symbol, "_Z") || starts_with(symbol, "_ZZ"))
    return symbol;
  Text name = {0};
  const char *at = symbol + 2 + (symbol[2] == 'L');
  if (isdigit((unsigned char)*at))
    take_identifier(at, true, &name);
  for (int depth = *at++ == 'N' ? 0 : -1; *at && depth >= 0;) {
    if (isdigit((unsigned char)*at)) {
      at = take_identifier(at, !depth, &name);
    } else if (depth && *at == 'L') {
      at += strcspn(at, "E");
      at += *at != '\0';
    } else if (!depth && strchr("CD", *at)) {
      return symbol;
    } else {
      depth += (*at == 'I' || (depth && strchr("NJXF", *at))) - (*at == 'E');
      at++;
    }
  }
  return name.length ? intern(text_string(&name)) : symbol;
}

static void add_functions_named(LLVMModuleRef module, const char *name, LlvmValues *found) {
  const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    if (strstr(llvm_name(at), last) && equals(qualified_name(llvm_name(at)), name))
      vec_push(found, at);
}

static void look_up_in_scopes(LLVMModuleRef module, Token *place, const char *name,
                              LlvmValues *found) {
  Strings scopes = starts_with(name, "::") ? (Strings){0} : enclosing_scopes(place);
  name += strspn(name, ":");
  for (int depth = scopes.count, known = found->count; depth >= 0 && found->count == known;
       depth--) {
    Text qualified = {0};
    for (int i = 0; i < depth; i++)
      text_add(&qualified, scopes.items[i]);
    text_add(&qualified, name);
    add_functions_named(module, text_string(&qualified), found);
  }
}

// `using namespace X;` and `using X::name;`, in a scope around the place.
static void look_up_through_using(LLVMModuleRef module, Token *place, const char *name,
                                  LlvmValues *found) {
  for (Token *at = place - 1; at->kind != TOKEN_END;
       at += (at->partner < 0 ? at->partner : 0) - 1) {
    Token *end = is(at, "using") ? find_outer((Tokens){at, place}, "; =") : NULL;
    if (end && is(at + 1, "namespace"))
      look_up_in_scopes(module, at, format("%s::%s", spell_compact((Tokens){at + 2, end}), name),
                        found);
    else if (end && is(end, ";") && is(end - 1, name))
      look_up_in_scopes(module, at, spell_compact((Tokens){at + 1, end}), found);
  }
}

LlvmValues look_up_functions(LLVMModuleRef module, Token *place, const char *name) {
  LlvmValues found = {0};
  look_up_in_scopes(module, place, name, &found);
  if (!found.count)
    look_up_through_using(module, place, name, &found);
  return found;
}
