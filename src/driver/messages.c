// How the compiler's messages reach the user. Each region is compiled once for each target, so the
// same message may come twice; it is printed once. Remarks wait until their file is done.
#include "driver/driver.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Loc loc;
  const char *message;
  int order;
} Remark;

static struct {
  const Options *options;
  Map seen;
  VEC(Remark) remarks;
  bool dropped_last; // so its notes go too
} messages;

// Flang makes paths absolute.
static const char *as_given(const char *file) {
  VEC_FOR_EACH (input, messages.options->inputs)
    if (file && equals(file, format("%s/%s", current_directory(), input.text)))
      return intern(input.text);
  return file;
}

static void handle(Severity severity, Loc loc, const char *message, void *unused) {
  (void)unused;
  loc.file = as_given(loc.file);
  if (severity != DIAG_NOTE) {
    const char *key =
        intern(format("%s:%u:%d:%s", loc.file ? loc.file : "", loc.line, severity, message));
    messages.dropped_last =
        !set_add(&messages.seen, key) || (severity == DIAG_REMARK && !messages.options->remarks);
  }
  if (messages.dropped_last)
    return;
  if (severity == DIAG_REMARK) {
    vec_push(&messages.remarks, (Remark){loc, format("%s", message), messages.remarks.count});
    return;
  }
  if (!loc.file)
    fprintf(stderr, "%s: ", messages.options->program);
  diag_print(severity, loc, message, NULL);
}

void messages_begin(const Options *options) {
  messages.options = options;
  diag_set_handler(handle, NULL);
}

static int compare_remarks(const void *left, const void *right) {
  const Remark *a = left, *b = right;
  int files = strcmp(a->loc.file ? a->loc.file : "", b->loc.file ? b->loc.file : "");
  if (files)
    return files;
  if (a->loc.line != b->loc.line)
    return a->loc.line < b->loc.line ? -1 : 1;
  return a->order - b->order;
}

void messages_flush(void) {
  if (messages.remarks.count)
    qsort(messages.remarks.items, (size_t)messages.remarks.count, sizeof(Remark), compare_remarks);
  VEC_FOR_EACH (remark, messages.remarks)
    diag_print(DIAG_REMARK, remark.loc, remark.message, NULL);
  messages.remarks.count = 0;
}
