// What the runtime knows of the program: its images, and its kinds of memory. These functions need
// no device's lock.
#ifndef GANGWAY_CORE_IMAGE_H
#define GANGWAY_CORE_IMAGE_H

#include "core/device.h"

typedef LIST(GwImage *) Images;

// What GwImage.runtime points to.
typedef struct {
  bool is_unloading;
  void *loaded[GW_CODE_KINDS][MAX_DEVICES]; // each device's own business
} ImageState;

static inline ImageState *image_state(const GwImage *image) {
  return image->runtime;
}

// The caller frees these lists. The second has the images whose routines the code of `image` may
// call, itself included.
Images all_images(void);
Images images_visible_from(const GwImage *image);
// The source of an image that has no code for that kind of device, or NULL.
const char *image_not_built_for(const DeviceKind *kind);

// Whether the address is of code or constants; if so, `segment` (which may be NULL) gets the
// extent.
bool is_read_only(uintptr_t address, Range *segment);

// Those that hold the constants of the programs and libraries that have images, such as their
// virtual tables. The caller frees the list.
typedef struct {
  LIST(Range) ranges;
  uint64_t unloads; // of any library, so far
} ConstantSegments;
ConstantSegments constant_segments(void);

#endif
