// Reads places and names in the source from LLVM's debug information.
#ifndef GANGWAY_LLVM_LOCATION_H
#define GANGWAY_LLVM_LOCATION_H

#include "llvm/llvm.h"

typedef struct {
  Loc loc;
  const char *function;
} Frame;
typedef VEC(Frame) Frames;

// Adds the instruction's place, then the calls that it was inlined through.
void add_frames(Frames *frames, LLVMValueRef instruction);
// The index of the first frame that is in the user's code and not in a system header, else 0.
int first_user_frame(Frames frames);

const char *symbol_source_name(const char *symbol);
const char *variable_source_name(LLVMValueRef variable);

#endif
