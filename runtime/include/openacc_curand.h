/* cuRAND's XORWOW generator, for compute constructs and for the host. It needs no library. */
#ifndef GANGWAY_OPENACC_CURAND_H
#define GANGWAY_OPENACC_CURAND_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState_t, curandState;

#define GANGWAY_CURAND(result, name, parameters)                                                   \
  __extension__ result name parameters __asm__("__gw_lib_" #name) __attribute__((__nothrow__))

/* The seed, the subsequence and the offset */
GANGWAY_CURAND(void, curand_init,
               (unsigned long long, unsigned long long, unsigned long long, curandState_t *));
GANGWAY_CURAND(void, skipahead, (unsigned long long, curandState_t *));
GANGWAY_CURAND(void, skipahead_sequence, (unsigned long long, curandState_t *));
GANGWAY_CURAND(unsigned, curand, (curandState_t *));
GANGWAY_CURAND(float, curand_uniform, (curandState_t *));
GANGWAY_CURAND(double, curand_uniform_double, (curandState_t *));
GANGWAY_CURAND(float, curand_normal, (curandState_t *));
GANGWAY_CURAND(double, curand_normal_double, (curandState_t *));
GANGWAY_CURAND(float, curand_log_normal, (curandState_t *, float, float));
GANGWAY_CURAND(double, curand_log_normal_double, (curandState_t *, double, double));

#undef GANGWAY_CURAND

#ifdef __cplusplus
}
#endif

#endif
