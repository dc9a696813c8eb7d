// Runs clang. What it says of rewritten source would show our markers, and would miss what macros
// hide, so whenever it says anything the user hears its verdict on the original instead.
#include "frontend/c/clang.h"

#include "frontend/c/markers.h"
#include "support/files.h"
#include "support/process.h"
#include "llvm/strict.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_cxx(const Clang *clang) {
  return clang->source->language == LANGUAGE_CXX;
}

static bool shapes_preprocessed_text(const char *flag) {
  return has_word("-P -C -CC -dD -dI -dM -dN -M -MM -fdirectives-only -frewrite-includes", flag);
}

static bool makes_warnings_fatal(const char *flag) {
  return starts_with(flag, "-Werror") || equals(flag, "-pedantic-errors");
}

static Command clang_command(const Clang *clang, bool keeps_warnings_fatal) {
  Command command = {0};
  command_add(&command, llvm_tool("clang"), "-Qunused-arguments");
  VEC_FOR_EACH (flag, clang->source->flags)
    if (!shapes_preprocessed_text(flag) && (keeps_warnings_fatal || !makes_warnings_fatal(flag)))
      command_add(&command, flag);
  command_add(&command, "-Wno-source-uses-openacc");
  command_add_all(&command, clang->silencing_flags);
  return command;
}

static void add_original(const Clang *clang, Command *command) {
  command_add(command, "-x", is_cxx(clang) ? "c++" : "c", clang->source->path);
}

// Returns the exit status, and what was said.
static int run_quietly(Command *command, const char **messages) {
  command->errors = temp_path("messages");
  int status = command_run(command);
  *messages = status < 0 ? NULL : file_read(command->errors, NULL);
  return *messages ? status : -1;
}

bool clang_check_original(const Clang *clang) {
  Command command = clang_command(clang, true);
  command_add(&command, "-fsyntax-only");
  add_original(clang, &command);
  return command_run(&command) == 0;
}

static bool can_judge_original(const Clang *clang) {
  Command command = clang_command(clang, false);
  command_add(&command, "-fsyntax-only");
  add_original(clang, &command);
  return !clang->may_be_refused || run_quietly(&command, &(const char *){0}) == 0;
}

char *clang_preprocess(Clang *clang) {
  const char *output = temp_path("source.i"), *messages;
  Command command = clang_command(clang, false);
  command_add_all(&command, clang->source->dependency_flags);
  command_add(&command, "-E", "-dD", "-o", output);
  add_original(clang, &command);
  int status = run_quietly(&command, &messages);
  if (status > 0 && clang_check_original(clang))
    diag_error(NO_LOC, "cannot preprocess '%s':\n%s", clang->source->path, messages);
  clang->has_warnings = status == 0 && *messages;
  return status == 0 ? file_read(output, NULL) : NULL;
}

const char *clang_preprocess_for_user(const Clang *clang) {
  Command command = {.output = temp_path("output.i")};
  command_add(&command, llvm_tool(is_cxx(clang) ? "clang++" : "clang"), "-E");
  command_add_all(&command, clang->source->dependency_flags);
  command_add_all(&command, clang->source->flags);
  command_add(&command, clang->source->path);
  return command_run(&command) == 0 ? command.output : NULL;
}

// Reports each distinct error among lines of the form `FILE:LINE: error: MESSAGE`.
static void report_errors(const char *messages, const char *path) {
  Map seen = {0};
  char *rest = arena_string(messages, strlen(messages));
  for (char *line; (line = strsep(&rest, "\n"));) {
    char *message = strstr(line, ": error: ");
    if (!message)
      continue;
    *message = '\0';
    message += strlen(": error: ");
    char *number = strrchr(line, ':');
    Loc loc = NO_LOC;
    if (number)
      loc = (Loc){.file = intern_bytes(line, (size_t)(number - line)),
                  .line = (uint32_t)strtoul(number + 1, NULL, 10)};
    const char *ours = strstr(message, STATIC_ERROR);
    const char *text = ours ? ours + strlen(STATIC_ERROR)
                       : strstr(message, MARKER_PREFIX)
                           ? "this directive cannot apply to these types"
                           : message;
    if (set_add(&seen, intern(line)))
      diag_error(loc, "%s", text);
  }
  if (!seen.count)
    diag_error(NO_LOC, "clang failed on the directives of '%s'", path);
}

static void add_plain_messages(Command *command) {
  command_add(command, "-fno-caret-diagnostics", "-fno-show-column", "-fno-color-diagnostics",
              "-fdiagnostics-format=clang", "-fmessage-length=0", "-fno-spell-checking",
              "-ferror-limit=0");
}

Pragmas find_acc_pragmas(Tokens source) {
  Pragmas found = {0};
  for (Token *at = source.begin; at < source.end; at++) {
    Tokens line = at->kind == TOKEN_PRAGMA ? pragma_tokens(at) : (Tokens){0};
    if (line.begin && is(line.begin, "acc")) {
      vec_push(&found.pragmas, at);
      vec_push(&found.lines, line);
    }
  }
  return found;
}

#define PRAGMA_START MARKER_PREFIX "pragma"

static bool uses_macro(const Map *macros, Tokens tokens) {
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (at->kind == TOKEN_WORD &&
        (set_has(macros, token_text(at)) || is_any(at, "__LINE__ __FILE__ __COUNTER__")))
      return true;
  return false;
}

// Clang leaves the macros in a pragma that it does not know. So a second run reads just the
// definitions and those pragmas, as plain text.
bool clang_expand_macros(const Clang *clang, const Lexed *lexed, Pragmas found) {
  Token **pragmas = found.pragmas.items;
  Tokens *lines = found.lines.items;
  Text text = {0};
  Map macros = {0};
  VEC(int) expanded = {0};
  for (int i = 0, next = 0; i < found.lines.count; i++) {
    for (; next < lexed->macros.count &&
           lexed->macros.items[next].position <= pragmas[i] - lexed->tokens.begin;
         next++) {
      set_add(&macros, lexed->macros.items[next].name);
      text_format(&text, "%s\n", lexed->macros.items[next].line);
    }
    Tokens words = {lines[i].begin + 1, lines[i].end};
    if (!uses_macro(&macros, words))
      continue;
    text_format(&text, "#line %u %s\n" PRAGMA_START " %s ;\n", pragmas[i]->line,
                pragmas[i]->file->spelling, spell(words));
    vec_push(&expanded, i);
  }
  if (!expanded.count)
    return true;

  const char *input = temp_path("pragmas.h"), *output = temp_path("pragmas.i"), *messages;
  Command command = {0};
  command_add(&command, llvm_tool("clang"), "-E", "-P", "-w", "-undef", "-nostdinc", "-o", output);
  add_plain_messages(&command);
  command_add(&command, "-x", is_cxx(clang) ? "c++" : "c", input);
  int status = file_write(input, text.bytes, text.length) ? run_quietly(&command, &messages) : -1;
  if (status > 0)
    report_errors(messages, clang->source->path);
  char *at = status == 0 ? file_read(output, NULL) : NULL;
  if (!at)
    return false;
  VEC_FOR_EACH (i, expanded) {
    at = strstr(at, PRAGMA_START);
    if (!at) {
      diag_error(token_loc(pragmas[i]), "cannot expand the macros in this directive");
      return false;
    }
    at += strlen(PRAGMA_START);
    int length = (int)strcspn(at, "\n");
    length -= length > 0 && at[length - 1] == ';';
    lines[i] = lex_line(format("%s %.*s", token_text(lines[i].begin), length, at), pragmas[i]);
  }
  return true;
}

// Clang cuts from an absolute file name what it shares with this folder, and messages would show
// the rest alone. Spelled so, the folder shares nothing.
static void add_compilation_folder(const Clang *clang, Command *command) {
  VEC_FOR_EACH (flag, clang->source->flags)
    if (strstr(flag, "-compilation-dir") || strstr(flag, "-prefix-map="))
      return;
  char folder[PATH_MAX];
  if (getcwd(folder, sizeof folder))
    command_add(command, format("-fdebug-compilation-dir=/.%s", folder));
}

// Returns whether any error stands in a question.
static bool note_unanswered(const char *messages, Strings questions, Findings *findings) {
  char *rest = arena_string(messages, strlen(messages));
  for (char *line; (line = strsep(&rest, "\n"));) {
    if (!starts_with(line, QUESTION_FILE ":"))
      continue;
    long number = strtol(line + strlen(QUESTION_FILE ":"), &line, 10);
    if (starts_with(line, ": error") && number >= 1 && number <= questions.count)
      note_finding(findings, &findings->unanswered, questions.items[number - 1]);
  }
  return findings->has_news;
}

LLVMModuleRef clang_compile(Clang *clang, const char *rewritten, Strings questions,
                            Findings *findings) {
  const char *input = temp_path("rewritten.i"), *output = temp_path("rewritten.bc"), *messages;
  if (!file_write(input, rewritten, strlen(rewritten)))
    return NULL;
  // At -O0 clang would forbid inlining, and leave out what alias analysis needs. MLIR cannot import
  // all of DWARF 5.
  Command command = clang_command(clang, false);
  command_add(&command, "-c", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-g",
              "-gdwarf-4", "-fstandalone-debug", "-gno-key-instructions", "-o", output);
  add_plain_messages(&command);
  add_compilation_folder(clang, &command);
  command_add(&command, "-x", is_cxx(clang) ? "c++-cpp-output" : "cpp-output", input);
  int status = run_quietly(&command, &messages);
  if (status < 0 || (status > 0 && note_unanswered(messages, questions, findings)))
    return NULL;
  if ((status > 0 || *messages || clang->has_warnings) && !clang->is_checked) {
    clang->is_checked = true;
    if (can_judge_original(clang) && !clang_check_original(clang))
      return NULL;
  }
  if (status > 0) {
    report_errors(messages, clang->source->path);
    return NULL;
  }
  size_t size;
  const char *bitcode = file_read(output, &size);
  LLVMModuleRef module = bitcode ? parse_llvm(clang->source->context, bitcode, size) : NULL;
  if (module)
    relax_floating_point(module);
  return module;
}
