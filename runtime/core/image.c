// The registry of images, and of the read-only segments of the libraries that are loaded.
#include "core/image.h"

#include "core/directive.h"
#include "core/heap.h"
#include "core/queue.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Images images;
static LIST(Range) segments; // empty if they must be listed again

static const char *source_of(const GwImage *image) {
  return image->source ? image->source : "the program";
}

static bool rules_out(const GwImage *image, const DeviceKind *kind) {
  return !(image->flags & (GW_IMAGE_LIBRARY | GW_IMAGE_LINKED)) &&
         !(image->devices & kind->built_as);
}

#define RECOMPILE "was compiled by an older Gangway; recompile it"

// Code of ABI 1 also calls __gw_unregister, which is missing. GNU's linkers add this to that error.
__asm__(".pushsection .gnu.warning.__gw_unregister\n"
        ".string \"this file " RECOMPILE "\"\n"
        ".popsection");

// A library of ABI 1 that is loaded all the same comes here first.
EXPORT void refuse_older_image(const GwImage *image) __asm__("__gw_register");
void refuse_older_image(const GwImage *image) {
  _Static_assert(offsetof(GwImage, source) == 32, "where ABI 1 has it");
  fprintf(stderr, "gangway: error: %s " RECOMPILE "\n", source_of(image));
  fflush(NULL);
  _Exit(1); // its destructor could not run
}

EXPORT void __gw_register(GwImage *image) {
  const DeviceKind *kind = kind_in_use();
  if (kind && rules_out(image, kind))
    fail(acc_error_wrong_device_type, "%s was not compiled for device '%s', which is in use",
         source_of(image), kind->name);

  if (image->flags & GW_IMAGE_UNIFIED)
    wants_unified_memory = true;
  image->runtime = allocate(sizeof(ImageState));
  pthread_mutex_lock(&lock);
  list_push(&images, image);
  segments.count = 0;
  pthread_mutex_unlock(&lock);
}

// The first image of a unit to go does the work for all.
EXPORT void __gw_unregister(GwImage *image) {
  if (!image_state(image)->is_unloading && !has_failed()) {
    devices_finish_work();
    declarations_drop(image);
  }
  pthread_mutex_lock(&lock);
  int kept = 0;
  for (int i = 0; i < images.count; i++) {
    image_state(images.items[i])->is_unloading |= images.items[i]->unit == image->unit;
    if (images.items[i] != image)
      images.items[kept++] = images.items[i];
  }
  images.count = kept;
  segments.count = 0;
  pthread_mutex_unlock(&lock);
  free(image->runtime);
  image->runtime = NULL;
}

Images all_images(void) {
  Images all = {0};
  pthread_mutex_lock(&lock);
  for (int i = 0; i < images.count; i++)
    list_push(&all, images.items[i]);
  pthread_mutex_unlock(&lock);
  return all;
}

Images images_visible_from(const GwImage *image) {
  Images visible = {0};
  pthread_mutex_lock(&lock);
  // Those of its own unit come first, so that their definitions win.
  for (int is_own = 1; is_own >= 0; is_own--)
    for (int i = 0; i < images.count; i++)
      if ((images.items[i]->unit == image->unit) == is_own)
        list_push(&visible, images.items[i]);
  pthread_mutex_unlock(&lock);
  return visible;
}

const char *image_not_built_for(const DeviceKind *kind) {
  const char *source = NULL;
  pthread_mutex_lock(&lock);
  for (int i = 0; i < images.count && !source; i++)
    if (rules_out(images.items[i], kind))
      source = source_of(images.items[i]);
  pthread_mutex_unlock(&lock);
  return source;
}

static bool is_constant(const ElfW(Phdr) * header) {
  return header->p_type == PT_GNU_RELRO || (header->p_type == PT_LOAD && !(header->p_flags & PF_W));
}

static Range range_of(const struct dl_phdr_info *library, const ElfW(Phdr) * header) {
  return (Range){.start = library->dlpi_addr + header->p_vaddr, .size = header->p_memsz};
}

static int add_segments(struct dl_phdr_info *library, size_t size, void *list) {
  (void)size;
  for (int i = 0; i < library->dlpi_phnum; i++)
    if (is_constant(&library->dlpi_phdr[i]))
      list_push((__typeof__(segments) *)list, range_of(library, &library->dlpi_phdr[i]));
  return 0;
}

static bool has_image(const struct dl_phdr_info *library) {
  for (int i = 0; i < library->dlpi_phnum; i++) {
    Range range = range_of(library, &library->dlpi_phdr[i]);
    for (int j = 0; j < images.count; j++)
      if ((uintptr_t)images.items[j] - range.start < range.size)
        return true;
  }
  return false;
}

// Code is left out, unless the linker has put the constants with it.
static int add_constant_segments(struct dl_phdr_info *library, size_t size, void *list) {
  (void)size;
  ConstantSegments *found = list;
  found->unloads = library->dlpi_subs;
  for (int i = 0; i < library->dlpi_phnum && has_image(library); i++) {
    const ElfW(Phdr) *header = &library->dlpi_phdr[i];
    if (is_constant(header) && header->p_memsz && (!(header->p_flags & PF_X) || !header->p_offset))
      list_push(&found->ranges, range_of(library, header));
  }
  return 0;
}

ConstantSegments constant_segments(void) {
  ConstantSegments found = {0};
  pthread_mutex_lock(&lock);
  dl_iterate_phdr(add_constant_segments, &found);
  pthread_mutex_unlock(&lock);
  return found;
}

static bool find_segment(uintptr_t address, Range *segment) {
  for (int i = 0; i < segments.count; i++)
    if (address - segments.items[i].start < segments.items[i].size) {
      if (segment)
        *segment = segments.items[i];
      return true;
    }
  return false;
}

// A hit is confirmed against a fresh list, since any library may have been unloaded.
bool is_read_only(uintptr_t address, Range *segment) {
  pthread_mutex_lock(&lock);
  bool found = !segments.count || find_segment(address, NULL);
  if (found) {
    segments.count = 0;
    dl_iterate_phdr(add_segments, &segments);
    found = find_segment(address, segment);
  }
  pthread_mutex_unlock(&lock);
  return found;
}
