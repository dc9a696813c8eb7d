// The generator of openacc_curand.h gives the numbers of curand_kernel.h on every device.
#include <accel.h>
#include <math.h>
#include <openacc_curand.h>

int main(void) {
  unsigned bits[2];
  double normal[2];
#pragma acc parallel loop copyout(bits, normal)
  for (int i = 0; i < 2; i++) {
    curandState_t state;
    curand_init(1234, i ? 56789 : 0, i ? 1000000 : 0, &state);
    if (!i) {
      skipahead_sequence(56789, &state);
      skipahead(1000000, &state);
    }
    bits[i] = curand(&state);
    curand_uniform(&state), curand_uniform_double(&state);
    normal[i] = curand_normal(&state);
  }
  return bits[0] != (unsigned)-1527924230 || bits[1] != bits[0] || fabs(normal[1] - 0.1761694) > 1e-5;
}
