// Each function of libm and <complex.h> gives on a device what it gives on the host. acc_on_device
// folds in a callee, so its host-only branch does not reach the GPU.
//
// FLAGS: -Wno-absolute-value
#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 4, RESULTS = 256 };

#define BOTH(name, ...) *out++ = name(__VA_ARGS__), *out++ = name##f(__VA_ARGS__)

static void evaluate(double x, double complex z, double complex *out) {
  if (acc_on_device(acc_device_host) && getenv("NEVER_SET"))
    fprintf(stderr, "on the host\n");
  BOTH(acos, x), BOTH(acosh, x + 2), BOTH(asin, x), BOTH(asinh, x), BOTH(atan, x);
  BOTH(atan2, x, 2), BOTH(atanh, x), BOTH(cbrt, x), BOTH(ceil, 9 * x), BOTH(copysign, 2, x);
  BOTH(cos, x), BOTH(cosh, x), BOTH(erf, x), BOTH(erfc, x), BOTH(exp, x), BOTH(exp10, x);
  BOTH(exp2, x), BOTH(expm1, x), BOTH(fabs, x), BOTH(fdim, x, -0.3), BOTH(floor, 9 * x);
  BOTH(fma, x, x, 1), BOTH(fmax, x, 0), BOTH(fmin, x, 0), BOTH(fmod, 1e6 * x, 7);
  BOTH(hypot, x, 2), BOTH(ilogb, x), BOTH(j0, x), BOTH(j1, x), BOTH(jn, 2, x), BOTH(ldexp, x, 3);
  BOTH(lgamma, x + 4), BOTH(llrint, 9 * x), BOTH(llround, 9 * x), BOTH(log, x + 2);
  BOTH(log10, x + 2), BOTH(log1p, x), BOTH(log2, x + 2), BOTH(logb, x), BOTH(lrint, 9 * x);
  BOTH(lround, 9 * x), BOTH(nearbyint, 9 * x), BOTH(nextafter, x, 1), BOTH(pow, x + 2, x);
  BOTH(remainder, 99 * x, 4), BOTH(rint, 9 * x), BOTH(round, 9 * x), BOTH(scalbn, x, 3);
  BOTH(scalbln, x, 3), BOTH(sin, x), BOTH(sinh, x), BOTH(sqrt, x + 2), BOTH(tan, x);
  BOTH(tanh, x), BOTH(tgamma, x + 2), BOTH(trunc, 9 * x), BOTH(y0, x + 4), BOTH(y1, x + 4);
  BOTH(yn, 2, x + 2), BOTH(cabs, z), BOTH(carg, z);
  BOTH(cexp, z), BOTH(clog, z), BOTH(csqrt, z), BOTH(cpow, z, z), BOTH(cproj, z);
  BOTH(csin, z), BOTH(ccos, z), BOTH(ctan, z), BOTH(csinh, z), BOTH(ccosh, z), BOTH(ctanh, z);
  BOTH(casin, z), BOTH(cacos, z), BOTH(catan, z), BOTH(casinh, z), BOTH(cacosh, z);
  BOTH(catanh, z);
  *out++ = z * (z + x), *out++ = z / (z + x), *out++ = (float complex)z / (float complex)(z + x);

  int whole;
  double part, other;
  *out++ = frexp(x, &whole), *out++ = whole;
  *out++ = remquo(9 * x, 2, &whole), *out++ = whole;
  *out++ = modf(9 * x, &part), *out++ = part;
  sincos(x, &part, &other), *out++ = part, *out++ = other;
  *out++ = isnan(nan("")) + 2 * isfinite(x) + 4 * !!signbit(x) + abs((int)(9 * x));
}

int main(void) {
  double x[POINTS] = {0.25, -0.625, 0.75, -0.125};
  double complex z[POINTS] = {0.5 + 0.25 * I, -2 + 0.5 * I, -0.5 - 3 * I, 2.5 - 0.125 * I};
  static double complex expected[POINTS][RESULTS], got[POINTS][RESULTS];
#pragma acc parallel loop copyin(x, z) copy(got)
  for (int i = 0; i < POINTS; i++)
    evaluate(x[i], z[i], got[i]);

  int wrong = 0;
  for (int i = 0; i < POINTS; i++) {
    evaluate(x[i], z[i], expected[i]);
    for (int k = 0; k < RESULTS; k++) {
      // Each odd result is of single precision, and so are some of the last.
      double tolerance = k % 2 || k > 155 ? 1e-5 : 1e-12;
      if (!(cabs(got[i][k] - expected[i][k]) <= tolerance * (cabs(expected[i][k]) + 1e-2))) {
        printf("result %d at point %d is %g%+gi, not %g%+gi\n", k, i, creal(got[i][k]),
               cimag(got[i][k]), creal(expected[i][k]), cimag(expected[i][k]));
        wrong++;
      }
    }
  }
  return wrong != 0;
}
