// The libFuzzer target: any bytes are parsed and verified. A valid module must print, in each form,
// as text that parses and verifies again, and must stay valid under the generic passes.
#include "ir/parse.h"
#include "ir/verify.h"
#include "passes/manager.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

static const char *last_error;

static void remember(Severity severity, Loc loc, const char *message, void *context) {
  (void)context;
  if (severity == DIAG_ERROR)
    last_error = format("%u:%u: %s", loc.line, loc.column, message);
}

static _Noreturn void fail(const char *problem, const char *text) {
  (void)fprintf(stderr, "%s: %s\n%s", problem, last_error, text);
  abort();
}

static Op *read_valid(const char *text, size_t size) {
  Op *module = parse_module(text, size, "fuzz", (ParseOptions){0});
  return module && verify(module) ? module : NULL;
}

static void check_printing(const Op *module, PrintOptions options) {
  // NULL: the generation cannot express it.
  const char *text = op_to_text(module, options);
  if (text && !read_valid(text, strlen(text)) && !strstr(last_error, "limit"))
    fail("the printed module is invalid", text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  diag_set_handler(remember, NULL);
  const char *text = arena_string((const char *)bytes, size);
  Op *module = read_valid(text, size);
  if (module) {
    Syntax syntax = (Syntax)(SYNTAX_22 + (int)(size % 3));
    check_printing(module, (PrintOptions){.syntax = syntax});
    check_printing(module, (PrintOptions){.generic = true, .debuginfo = true, .syntax = syntax});
    if (!run_pipeline(module, "cse,canonicalize", &(PipelineOptions){.verify_each = true}))
      fail("a pass broke the module", text);
  }
  ir_reset();
  diag_clear_errors();
  return 0;
}

typedef struct {
  size_t start, length;
} Piece;

static Piece random_piece(const uint8_t *bytes, size_t size, const char *separators,
                          unsigned *seed) {
  size_t start = (size_t)rand_r(seed) % size;
  size_t end = start;
  while (start && !strchr(separators, bytes[start - 1]))
    start--;
  while (end < size && !strchr(separators, bytes[end]))
    end++;
  return (Piece){start, end - start};
}

// Changed bytes seldom get past the parser. So mostly, a word, list item or line is dropped or
// gives way to another one of the text.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  static const char *const separators[] = {" \n,(){}<>[]\"", "\n,(){}", "\n"};
  int kind = rand_r(&seed) % (COUNT_OF(separators) + 1);
  if (!size || kind == COUNT_OF(separators))
    return LLVMFuzzerMutate(bytes, size, capacity);
  Piece old = random_piece(bytes, size, separators[kind], &seed);
  Piece new = random_piece(bytes, size, separators[kind], &seed);
  for (int tries = 0;
       tries < 20 && new.length && old.length && bytes[new.start] != bytes[old.start]; tries++)
    new = random_piece(bytes, size, separators[kind], &seed);
  if (rand_r(&seed) % 4 == 0 || size - old.length + new.length > capacity)
    new.length = 0;
  const void *copy = arena_copy(bytes + new.start, new.length);
  memmove(bytes + old.start + new.length, bytes + old.start + old.length,
          size - old.start - old.length);
  memcpy(bytes + old.start, copy, new.length);
  return size - old.length + new.length;
}
