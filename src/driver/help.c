// Writes the table of flags as --help's text, as the manual page and as docs/flags.md.
#include "driver/flags.h"

#include "support/files.h"

#include <string.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

static const char SUMMARY[] =
    "gwcc, gwc++ and gwfc compile C, C++ and Fortran with OpenACC and OpenMP directives, for "
    "NVIDIA GPUs and for all of the host's cores. They take the same flags, which are those of cc "
    "with those of nvc and GCC for offloading. @FILE reads more flags from FILE.";

static const char *const variables[][2] = {
    {"GANGWAY_LLVM",
     "The folder that holds LLVM 22's bin/, if not the one Gangway was built with."},
    {"GANGWAY_CUDA", "The CUDA toolkit that has libdevice. By default: CUDA_HOME, CUDA_PATH, cuda/ "
                     "in Gangway's own folder, /usr/local/cuda, CONDA_PREFIX, then Debian's."},
    {"TMPDIR", "Where temporary files go."},
};

typedef struct {
  const char *name;
  void (*begin)(Text *out, const char *program);
  void (*heading)(Text *out, const char *title);
  void (*row)(Text *out, Strings spellings, const char *help);
} Style;

static size_t current_column(const Text *out) {
  const char *newline = out->length ? memrchr(out->bytes, '\n', out->length) : NULL;
  return newline ? (size_t)(out->bytes + out->length - newline - 1) : out->length;
}

static void add_word(Text *out, const char *word, size_t length, size_t indent) {
  if (current_column(out) > indent && current_column(out) + 1 + length > LINE_WIDTH)
    text_add_char(out, '\n');
  size_t column = current_column(out);
  text_format(out, "%*s%.*s", column > indent ? 1 : (int)(indent - column), "", (int)length, word);
}

static void add_paragraph(Text *out, const char *text, size_t indent) {
  for (; *text; text += strspn(text, " ")) {
    add_word(out, text, strcspn(text, " "), indent);
    text += strcspn(text, " ");
  }
  text_add_char(out, '\n');
}

static void text_begin(Text *out, const char *program) {
  text_format(out, "usage: %s [flags] file...\n\n", program);
  add_paragraph(out, SUMMARY, 0);
  // By these words, Meson tells LLVM's Flang from the older one.
  if (equals(program, "gwfc"))
    text_add(out, "\nFortran is read by the flang LLVM compiler.\n");
}

static void text_heading(Text *out, const char *title) {
  text_format(out, "\n%s:\n", title);
}

static void text_row(Text *out, Strings spellings, const char *help) {
  for (int i = 0; i < spellings.count; i++) {
    const char *word = format("%s%s", spellings.items[i], i + 1 < spellings.count ? "," : "");
    add_word(out, word, strlen(word), 2);
  }
  if (current_column(out) >= HELP_COLUMN)
    text_add_char(out, '\n');
  add_paragraph(out, help, HELP_COLUMN);
}

static void add_roff(Text *out, const char *text) {
  for (; *text; text++)
    text_format(out, "%s%c", *text == '-' ? "\\" : "", *text);
}

static void man_begin(Text *out, const char *program) {
  (void)program;
  text_add(out, ".TH GWCC 1 \"\" \"Gangway " GANGWAY_VERSION "\"\n"
                ".SH NAME\ngwcc, gwc++, gwfc \\- OpenACC and OpenMP offload compilers\n"
                ".SH SYNOPSIS\n.B gwcc\n[flags] file...\n.SH DESCRIPTION\n");
  text_format(out, "%s\n", SUMMARY);
}

static void man_heading(Text *out, const char *title) {
  text_format(out, ".SS %s\n", title);
}

static void man_row(Text *out, Strings spellings, const char *help) {
  text_add(out, ".TP\n");
  for (int i = 0; i < spellings.count; i++) {
    text_add(out, i ? "\\fR, \\fB" : "\\fB");
    add_roff(out, spellings.items[i]);
  }
  text_add(out, "\\fR\n");
  add_roff(out, help);
  text_add_char(out, '\n');
}

static void markdown_begin(Text *out, const char *program) {
  (void)program;
  text_add(out, "<!-- Written by `gwcc --help=markdown` from src/driver/flags.c. -->\n# Flags\n\n");
  text_add(out, "```sh\ngwfc -acc -gpu=cc90 -O2 -Minfo model.f90\n```\n\n");
  add_paragraph(out, SUMMARY, 0);
}

static void markdown_heading(Text *out, const char *title) {
  text_format(out, "\n## %s\n\n| Name | Meaning |\n|---|---|\n", title);
}

static void markdown_row(Text *out, Strings spellings, const char *help) {
  for (int i = 0; i < spellings.count; i++)
    text_format(out, "%s`%s`", i ? ", " : "| ", spellings.items[i]);
  text_format(out, " | %s |\n", help);
}

static const Style styles[] = {
    {"text", text_begin, text_heading, text_row},
    {"man", man_begin, man_heading, man_row},
    {"markdown", markdown_begin, markdown_heading, markdown_row},
};

static bool print_in_style(const char *program, const Style *style) {
  Text out = {0};
  style->begin(&out, program);
  for (const Flag *flag = flags; flag->help; flag++) {
    if (flag->usage)
      style->row(&out, flag_spellings(flag), flag->help);
    else
      style->heading(&out, flag->help);
  }
  style->heading(&out, "The compiler's environment");
  for (int i = 0; i < COUNT_OF(variables); i++) {
    const char *name = variables[i][0];
    style->row(&out, (Strings){&name, 1, 0}, variables[i][1]);
  }
  return file_write("-", out.bytes, out.length);
}

bool print_help(const char *program, const char *style) {
  for (int i = 0; i < COUNT_OF(styles); i++) {
    if (equals(style, styles[i].name))
      return print_in_style(program, &styles[i]);
  }
  diag_error(NO_LOC, "unknown style in '--help=%s'; the styles are text, man and markdown", style);
  return false;
}
