// The passes of this folder, in the order that the compiler runs them.
#ifndef GANGWAY_PASSES_HOST_PIPELINE_H
#define GANGWAY_PASSES_HOST_PIPELINE_H

#define HOST_PIPELINE "gw-runtime-calls"

#endif
