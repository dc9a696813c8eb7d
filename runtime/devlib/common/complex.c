// Complex multiplication and division, which compilers call, and <complex.h>. Single precision is
// computed in double. Infinities follow C's Annex G in the arithmetic; the functions use the
// textbook formulas, with the principal values and the signs of zero that the standard asks for.
#include <complex.h>
#include <math.h>

#undef CMPLX
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))

// 1 for an infinity and 0 for anything else, with its sign.
static double unit_if_infinite(double x) {
  return copysign(isinf(x) ? 1 : 0, x);
}

static double zero_if_nan(double x) {
  return isnan(x) ? copysign(0, x) : x;
}

double complex __muldc3(double a, double b, double c, double d) {
  double re = (a * c) - (b * d), im = (a * d) + (b * c);
  int left = isinf(a) || isinf(b), right = isinf(c) || isinf(d);
  if (!isnan(re) || !isnan(im) || !(left || right))
    return CMPLX(re, im);
  a = left ? unit_if_infinite(a) : zero_if_nan(a);
  b = left ? unit_if_infinite(b) : zero_if_nan(b);
  c = right ? unit_if_infinite(c) : zero_if_nan(c);
  d = right ? unit_if_infinite(d) : zero_if_nan(d);
  return CMPLX(INFINITY * ((a * c) - (b * d)), INFINITY * ((a * d) + (b * c)));
}

// Smith's method, which does not overflow in the denominator.
static double complex divide_finite(double a, double b, double c, double d) {
  if (fabs(c) < fabs(d)) {
    double ratio = c / d, scale = (c * ratio) + d;
    return CMPLX(((a * ratio) + b) / scale, ((b * ratio) - a) / scale);
  }
  double ratio = d / c, scale = (d * ratio) + c;
  return CMPLX(((b * ratio) + a) / scale, (b - (a * ratio)) / scale);
}

double complex __divdc3(double a, double b, double c, double d) {
  double complex z = divide_finite(a, b, c, d);
  if (!isnan(RE(z)) || !isnan(IM(z)))
    return z;
  if (c == 0 && d == 0)
    return CMPLX(copysign(INFINITY, c) * a, copysign(INFINITY, c) * b);
  int top = isinf(a) || isinf(b), bottom = isinf(c) || isinf(d);
  if (top == bottom)
    return z;
  double scale = top ? INFINITY : 0;
  a = top ? unit_if_infinite(a) : a;
  b = top ? unit_if_infinite(b) : b;
  c = bottom ? unit_if_infinite(c) : c;
  d = bottom ? unit_if_infinite(d) : d;
  return CMPLX(scale * ((a * c) + (b * d)), scale * ((b * c) - (a * d)));
}

float complex __mulsc3(float a, float b, float c, float d) {
  return (float complex)__muldc3(a, b, c, d);
}

float complex __divsc3(float a, float b, float c, float d) {
  return (float complex)__divdc3(a, b, c, d);
}

static double complex times_i(double complex z) {
  return CMPLX(-IM(z), RE(z));
}

static double complex over_i(double complex z) {
  return CMPLX(IM(z), -RE(z));
}

double cabs(double complex z) {
  return hypot(RE(z), IM(z));
}

double carg(double complex z) {
  return atan2(IM(z), RE(z));
}

double complex cproj(double complex z) {
  return isinf(RE(z)) || isinf(IM(z)) ? CMPLX(INFINITY, copysign(0, IM(z))) : z;
}

double complex cexp(double complex z) {
  double size = exp(RE(z));
  return IM(z) == 0 ? CMPLX(size, IM(z)) : CMPLX(size * cos(IM(z)), size * sin(IM(z)));
}

double complex clog(double complex z) {
  double large = fmax(fabs(RE(z)), fabs(IM(z))), small = fmin(fabs(RE(z)), fabs(IM(z)));
  // Near the unit circle, the logarithm of the modulus would lose its digits.
  if (large > 0.5 && large < 2)
    return CMPLX(log1p(((large - 1) * (large + 1)) + (small * small)) / 2, carg(z));
  return CMPLX(log(cabs(z)), carg(z));
}

double complex csqrt(double complex z) {
  if (isinf(IM(z)))
    return CMPLX(INFINITY, IM(z));
  if (RE(z) == 0 && IM(z) == 0)
    return CMPLX(0, IM(z));
  double large = sqrt((fabs(RE(z)) / 2) + (cabs(z) / 2)), small = fabs(IM(z)) / (2 * large);
  return RE(z) >= 0 ? CMPLX(large, copysign(small, IM(z))) : CMPLX(small, copysign(large, IM(z)));
}

double complex cpow(double complex z, double complex power) {
  if (z == 0)
    return power == 0 ? 1 : 0;
  return cexp(power * clog(z));
}

double complex csinh(double complex z) {
  return CMPLX(sinh(RE(z)) * cos(IM(z)), cosh(RE(z)) * sin(IM(z)));
}

double complex ccosh(double complex z) {
  return CMPLX(cosh(RE(z)) * cos(IM(z)), sinh(RE(z)) * sin(IM(z)));
}

// This and the inverse functions are Kahan's, from "Branch Cuts for Complex Elementary Functions".
double complex ctanh(double complex z) {
  enum { TANH_IS_ONE = 22 };
  if (fabs(RE(z)) > TANH_IS_ONE)
    return CMPLX(copysign(1, RE(z)), 4 * sin(IM(z)) * cos(IM(z)) * exp(-2 * fabs(RE(z))));
  double t = tan(IM(z)), beta = 1 + (t * t), s = sinh(RE(z)), scale = 1 + (beta * s * s);
  return CMPLX(beta * sqrt(1 + (s * s)) * s / scale, t / scale);
}

double complex casin(double complex z) {
  double complex below = csqrt(CMPLX(1 - RE(z), -IM(z))), above = csqrt(CMPLX(1 + RE(z), IM(z)));
  return CMPLX(atan2(RE(z), (RE(below) * RE(above)) - (IM(below) * IM(above))),
               asinh((RE(below) * IM(above)) - (IM(below) * RE(above))));
}

double complex cacos(double complex z) {
  double complex below = csqrt(CMPLX(1 - RE(z), -IM(z))), above = csqrt(CMPLX(1 + RE(z), IM(z)));
  return CMPLX(2 * atan2(RE(below), RE(above)),
               asinh((RE(above) * IM(below)) - (IM(above) * RE(below))));
}

double complex cacosh(double complex z) {
  double complex below = csqrt(CMPLX(RE(z) - 1, IM(z))), above = csqrt(CMPLX(RE(z) + 1, IM(z)));
  return CMPLX(asinh((RE(below) * RE(above)) + (IM(below) * IM(above))),
               2 * atan2(IM(below), RE(above)));
}

double complex catanh(double complex z) {
  double x = fabs(RE(z)), y = IM(z);
  return CMPLX(copysign(log1p(4 * x / (((1 - x) * (1 - x)) + (y * y))) / 4, RE(z)),
               atan2(2 * y, ((1 - x) * (1 + x)) - (y * y)) / 2);
}

double complex csin(double complex z) {
  return over_i(csinh(times_i(z)));
}

double complex ccos(double complex z) {
  return ccosh(times_i(z));
}

double complex ctan(double complex z) {
  return over_i(ctanh(times_i(z)));
}

double complex casinh(double complex z) {
  return times_i(casin(over_i(z)));
}

double complex catan(double complex z) {
  return over_i(catanh(times_i(z)));
}

#define SINGLE(result, name)                                                                       \
  result name##f(float complex z) {                                                                \
    return (result)name(z);                                                                        \
  }

SINGLE(float, cabs)
SINGLE(float, carg)
SINGLE(float complex, cproj)
SINGLE(float complex, cexp)
SINGLE(float complex, clog)
SINGLE(float complex, csqrt)
SINGLE(float complex, csin)
SINGLE(float complex, ccos)
SINGLE(float complex, ctan)
SINGLE(float complex, csinh)
SINGLE(float complex, ccosh)
SINGLE(float complex, ctanh)
SINGLE(float complex, casin)
SINGLE(float complex, cacos)
SINGLE(float complex, catan)
SINGLE(float complex, casinh)
SINGLE(float complex, cacosh)
SINGLE(float complex, catanh)

float complex cpowf(float complex z, float complex power) {
  return (float complex)cpow(z, power);
}
