/* Where a thread is in its construct, by the names that nvc has in openacc.h. A `parallel`
 * construct that asks gets exactly the gangs and lanes that it names. */
#ifndef GANGWAY_PLACES_H
#define GANGWAY_PLACES_H

#ifdef __cplusplus
extern "C" {
#endif

#define GW_PLACE(name, symbol) int name(void) __asm__(symbol) __attribute__((nothrow));
GW_PLACE(__pgi_gangidx, "__gw_lib_block")
GW_PLACE(__pgi_workeridx, "__gw_lib_row")
GW_PLACE(__pgi_vectoridx, "__gw_lib_lane")
#undef GW_PLACE

#ifdef __cplusplus
}
#endif

#endif
