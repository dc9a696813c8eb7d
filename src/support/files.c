// Whole-file input and output, path names and the temporary folder.
#include "support/files.h"

#include "support/arena.h"
#include "support/diag.h"
#include "support/process.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

char *file_read(const char *path, size_t *size) {
  FILE *file = equals(path, "-") ? stdin : fopen(path, "rbe");
  if (!file) {
    diag_error(NO_LOC, "cannot read '%s': %s", path, strerror(errno));
    return NULL;
  }
  // One byte more than a regular file holds, so that the first read meets its end.
  struct stat status;
  size_t capacity = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size + 1 : 1;
  char *bytes = arena_alloc(capacity);
  size_t length = fread(bytes, 1, capacity, file);
  while (length == capacity) {
    capacity = (2 * capacity) + BUFSIZ;
    bytes = memcpy(arena_alloc(capacity), bytes, length);
    length += fread(bytes + length, 1, capacity - length, file);
  }
  if (ferror(file)) {
    diag_error(NO_LOC, "cannot read '%s': %s", path, strerror(errno));
    bytes = NULL;
  }
  if (file != stdin)
    fclose(file);
  if (size)
    *size = length;
  return bytes;
}

const char *file_map(const char *path, size_t *size) {
  struct stat status;
  if (equals(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
    return NULL;
  *size = (size_t)status.st_size;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return NULL;
  // The file goes over zeros that reach further, which supply the final NUL.
  char *bytes = mmap(NULL, *size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes != MAP_FAILED)
    bytes = mmap(bytes, *size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0);
  close(file);
  return bytes == MAP_FAILED ? NULL : bytes;
}

void file_release(const char *start, const char *end) {
  const char *page = start - (uintptr_t)start % (uintptr_t)getpagesize();
  madvise((void *)page, (size_t)(end - page), MADV_DONTNEED);
}

FILE *file_create(const char *path) {
  return equals(path, "-") ? stdout : fopen(path, "wbe");
}

bool file_write(const char *path, const void *bytes, size_t size) {
  FILE *file = file_create(path);
  if (file)
    fwrite(bytes, 1, size, file);
  return file_finish(file, path);
}

bool file_finish(FILE *file, const char *path) {
  bool written = file && !ferror(file);
  if (file && (file == stdout ? fflush(file) : fclose(file)) != 0)
    written = false;
  if (written)
    return true;
  diag_error(NO_LOC, "cannot write '%s': %s", path, strerror(errno));
  struct stat status;
  if (file && file != stdout && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
    unlink(path);
  return false;
}

bool file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

const char *path_directory(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return ".";
  return slash == path ? "/" : arena_string(path, (size_t)(slash - path));
}

const char *path_base(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
  const char *dot = strrchr(path_base(path), '.');
  return dot ? dot : "";
}

const char *path_stem(const char *path) {
  const char *base = path_base(path);
  return arena_string(base, strlen(base) - strlen(path_extension(base)));
}

// As compilers record it: $PWD keeps the symbolic links that led here.
const char *current_directory(void) {
  static char *folder;
  if (!folder)
    folder = get_current_dir_name();
  return folder ? folder : ".";
}

const char *path_from_here(const char *folder, const char *name) {
  if (name[0] == '/' || !folder[0] || equals(folder, ".") || equals(folder, current_directory()))
    return intern(name);
  return intern(format("%s/%s", folder, name));
}

const char *remapped_path(const char *path, Strings maps) {
  // The C front end spells the current folder so.
  const char *plain = starts_with(path, "/./") ? path + strlen("/.") : path;
  for (int i = maps.count - 1; i >= 0; i--) {
    size_t length = strcspn(maps.items[i], "=");
    if (*plain && strncmp(plain, maps.items[i], length) == 0)
      return format("%s%s", maps.items[i] + length + 1, plain + length);
  }
  return path;
}

static Strings recording_maps;

void set_recording_maps(Strings maps) {
  recording_maps = maps;
}

const char *recorded_path(const char *path) {
  return remapped_path(path, recording_maps);
}

// Outside the arena, because a signal handler reads it.
static char temp_folder[PATH_MAX];

const char *temp_directory(void) {
  if (temp_folder[0])
    return temp_folder;
  const char *parent = getenv("TMPDIR");
  if (!parent || !parent[0])
    parent = "/tmp";
  process_handle_signals();
  // The path is absolute, since tools may run in another folder.
  char *made = mkdtemp(format("%s/gangway-XXXXXX", parent));
  if (!made || !realpath(made, temp_folder)) {
    diag_error(NO_LOC, "cannot make a temporary folder in '%s': %s", parent, strerror(errno));
    exit(1);
  }
  atexit(temp_remove);
  return temp_folder;
}

const char *temp_path(const char *name) {
  static int serial;
  return format("%s/%d-%s", temp_directory(), serial++, name);
}

// A quota does not show in statvfs().
void report_full_temp_directory(void) {
  enum { PROBE_BYTES = 1 << 20 };
  int file = temp_folder[0] ? open(temp_path("probe"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
  int error = file >= 0 ? posix_fallocate(file, 0, PROBE_BYTES) : temp_folder[0] ? errno : 0;
  if (error == ENOSPC || error == EDQUOT)
    diag_error(NO_LOC, "the temporary folder '%s' is full (%s); TMPDIR can name another",
               path_directory(temp_folder), strerror(error));
  if (file >= 0)
    close(file);
}

// readdir() allocates, so this asks the kernel directly.
void temp_remove(void) {
  int folder = temp_folder[0] ? open(temp_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (folder < 0)
    return;
  _Alignas(struct dirent64) char entries[4096];
  for (ssize_t size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const struct dirent64 *entry = (const void *)(entries + at);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(temp_folder);
  temp_folder[0] = '\0';
}
