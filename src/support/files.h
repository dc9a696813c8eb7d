// Reading and writing whole files, and temporary files that never outlive the process: they are
// removed at exit and on a fatal signal. Failures are reported through support/diag.h.
#ifndef GANGWAY_SUPPORT_FILES_H
#define GANGWAY_SUPPORT_FILES_H

#include "support/vec.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// Returns the bytes and a final NUL, or NULL. "-" is standard input. `size` may be NULL.
char *file_read(const char *path, size_t *size);
// "-" is standard output. A regular file that cannot be written whole is removed.
bool file_write(const char *path, const void *bytes, size_t size);
// The same in steps. file_finish() takes what file_create() gave, even NULL.
FILE *file_create(const char *path);
bool file_finish(FILE *file, const char *path);

// Like file_read(), for good and without a copy; NULL, with no message, unless the file is regular.
const char *file_map(const char *path, size_t *size);
// Gives back the memory of the mapped bytes before `end`. They can still be read.
void file_release(const char *start, const char *end);

bool file_exists(const char *path);

// For "dir/a.tar.gz": "dir", "a.tar.gz", "a.tar" and ".gz". With no folder ".", no extension "".
const char *path_directory(const char *path);
const char *path_base(const char *path);
const char *path_stem(const char *path);
const char *path_extension(const char *path);

const char *current_directory(void);
// The path of `name` in `folder`, interned; just `name` if that is right from the current folder.
const char *path_from_here(const char *folder, const char *name);

// Each map is "OLD=NEW", as for -ffile-prefix-map, and the last that fits is used.
const char *remapped_path(const char *path, Strings maps);
// A source's path as the compiled program's messages are to show it.
const char *recorded_path(const char *path);
void set_recording_maps(Strings maps);

// A private folder under $TMPDIR, made on first use. It may hold files only. Failing to make it
// ends the process with a message.
const char *temp_directory(void);
// A new path in that folder, ending in `name`.
const char *temp_path(const char *name);

// After a failure. A tool that could not write there may not have been able to say so either.
void report_full_temp_directory(void);

// Removes what is in the temporary folder, and the folder. Safe in a signal handler.
void temp_remove(void);

#endif
