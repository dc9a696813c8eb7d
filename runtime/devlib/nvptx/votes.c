// Votes in a group, which here is a warp.
#include "../common/library.h"

INLINED unsigned __gw_lib_ballot(int vote) {
  return __nvvm_vote_ballot_sync(UINT32_MAX, vote != 0);
}

// A vote for each bit is faster than the GPU's own `match`, whose time grows with the number of
// different values.
INLINED unsigned __gw_lib_peers(unsigned byte) {
  unsigned peers = UINT32_MAX;
#pragma unroll
  for (unsigned bit = 1; bit <= UINT8_MAX; bit *= 2) {
    unsigned alike;
    __asm__ volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                     : "=&r"(alike)
                     : "r"(byte), "r"(bit));
    peers &= alike;
  }
  return peers;
}
