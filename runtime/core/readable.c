// Finds out how much of an inferred section exists, since a test on loaded data may be all that
// keeps a loop within its array.
#include "core/directive.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, BATCH = 1024 };

// How many of `count` pages can be read, from `first` on in steps of `step`.
static size_t readable_pages(uintptr_t first, intptr_t step, size_t count) {
  size_t done = 0;
  while (done < count) {
    struct iovec pages[BATCH];
    char bytes[BATCH];
    size_t wanted = min_size(BATCH, count - done);
    for (size_t i = 0; i < wanted; i++)
      pages[i] = (struct iovec){(void *)(first + (done + i) * (uintptr_t)step), 1};
    ssize_t got = process_vm_readv(getpid(), &(struct iovec){bytes, wanted}, 1, pages, wanted, 0);
    // A system that forbids the question leaves the section as the loops give it.
    if (got < 0)
      return errno == EFAULT ? done : count;
    done += (size_t)got;
    if ((size_t)got < wanted)
      break;
  }
  return done;
}

Span readable_part(Span span, uintptr_t anchor) {
  uintptr_t page = anchor / PAGE * PAGE;
  size_t above = readable_pages(page, PAGE, (span.end - page + PAGE - 1) / PAGE);
  if (!above)
    return (Span){0};
  size_t below = readable_pages(page - PAGE, -PAGE, page / PAGE - span.start / PAGE);
  return (Span){max_size(span.start, page - below * PAGE), min_size(span.end, page + above * PAGE)};
}
