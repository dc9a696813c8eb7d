// Calls through the host's pointers to functions.
#include "core/image.h"

#include <stdlib.h>

EXPORT void *__gw_sim_function(const void *host) {
  Images images = all_images();
  void *found = NULL;
  for (int i = 0; i < images.count && !found; i++)
    for (const GwFunction *row = images.items[i]->code[GW_CODE_SIM]; row && row->host; row++)
      if (row->host == host)
        found = row->device;
  free((void *)images.items);
  return found;
}
