// The acc, omp and gw ops get a section each; the other dialects get a table.
#include "dialect/reference.h"

#include "ir/op_info.h"

static const char introduction[] =
    "# Op reference\n\n"
    "`gangway-opt --print-op-reference` makes this page from the tables in "
    "`src/dialect/*/ops.def`.\n"
    "A field reads `name[?|*][:Constraint][=default]`, where `?` is optional and `*` variadic. "
    "Syntax is\n"
    "MLIR's assembly format, in which `only<...>` marks what only some generations print.\n";

static void add_line(Text *page, const char *title, const char *words) {
  if (words && *words)
    text_format(page, "- %s: `%s`\n", title, words);
}

static const char *trait_names(unsigned traits) {
  static const struct {
    OpTrait trait;
    const char *name;
  } names[] = {{PURE, "pure"},
               {READS_MEMORY, "only reads"},
               {ALLOCATES, "allocates"},
               {RECURSIVE_EFFECTS, "effects of its regions"},
               {TERMINATOR, "terminator"},
               {ISOLATED, "isolated"},
               {SYMBOL, "symbol"},
               {SYMBOL_TABLE, "symbol table"},
               {COMMUTATIVE, "commutative"}};
  Text text = {0};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (traits & names[i].trait)
      text_format(&text, "%s%s", text.length ? ", " : "", names[i].name);
  return text_string(&text);
}

static void add_section(Text *page, const OpDef *def) {
  text_format(page, "\n### %s\n\n%s%s\n\n", def->name, def->summary ? def->summary : "",
              def->is_after_22 ? " Not in LLVM 22." : "");
  add_line(page, "Operands", def->operands);
  add_line(page, "Results", def->results);
  add_line(page, "Attributes", def->attributes);
  add_line(page, "Regions", def->regions);
  add_line(page, "Parents", def->parents);
  if (*trait_names(def->traits))
    text_format(page, "- Traits: %s\n", trait_names(def->traits));
  if (def->syntax)
    text_format(page, "- Syntax: ``` %s ```\n", def->syntax);
}

static void add_table_row(Text *page, const OpDef *def) {
  text_format(page, "| `%s` | %s | %s |%s|\n", def->name, def->summary ? def->summary : "",
              trait_names(def->traits), def->syntax || def->parse ? " " : " generic only ");
}

static void add_dialect(Text *page, const Dialect *dialect, bool in_full) {
  text_format(page, "\n## %s\n", dialect->name);
  if (!in_full)
    text_add(page, "\n| Op | Meaning | Traits | Form |\n|---|---|---|---|\n");
  for (const OpDef *def = dialect->ops; def->name; def++) {
    // Reading the row ends the process if it is faulty.
    op_info(def->code);
    (in_full ? add_section : add_table_row)(page, def);
  }
}

void print_op_reference(FILE *stream) {
  Text page = {0};
  text_add(&page, introduction);
  for (int in_full = 1; in_full >= 0; in_full--)
    for (const Dialect *const *dialect = all_dialects; *dialect; dialect++)
      if (has_word("acc omp gw", (*dialect)->name) == in_full)
        add_dialect(&page, *dialect, in_full);
  (void)fputs(text_string(&page), stream);
}
