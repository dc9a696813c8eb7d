// Votes in a group, through the block's memory.
#include "../common/devlib.h"
#include "../common/library.h"

enum { MAX_BLOCK_THREADS = 1024 };

GW_SHARED unsigned char __gw_ballots[MAX_BLOCK_THREADS];

unsigned __gw_lib_peers(unsigned byte) {
  int32_t lane = __gw_lane();
  __gw_ballots[lane] = (unsigned char)byte;
  __gw_warp_barrier(group_mask());
  unsigned char group[GROUP_THREADS];
  __builtin_memcpy(group, &__gw_ballots[lane & -GROUP_THREADS], sizeof group);
  __gw_warp_barrier(group_mask());
  unsigned peers = 0;
  for (int member = 0; member < GROUP_THREADS; member++)
    peers |= (unsigned)(group[member] == byte) << member;
  return peers;
}

unsigned __gw_lib_ballot(int vote) {
  unsigned alike = __gw_lib_peers(vote != 0);
  return vote ? alike : ~alike;
}
