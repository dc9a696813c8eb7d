// The routines of Flang's runtime behind intrinsics on numbers and strings, for device code.
#include "fortran_descriptor.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static int clamped(int64_t exponent) {
  enum { BEYOND_ANY_REAL = 1 << 14 };
  return exponent > BEYOND_ANY_REAL    ? BEYOND_ANY_REAL
         : exponent < -BEYOND_ANY_REAL ? -BEYOND_ANY_REAL
                                       : (int)exponent;
}

#define REAL_ROUTINES(kind, Real, f, LIMITS)                                                       \
  Real _FortranAModReal##kind(Real x, Real y, const char *file, int line) {                        \
    (void)file, (void)line;                                                                        \
    return fmod##f(x, y);                                                                          \
  }                                                                                                \
  Real _FortranAModuloReal##kind(Real x, Real y, const char *file, int line) {                     \
    Real rest = _FortranAModReal##kind(x, y, file, line);                                          \
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;                                   \
  }                                                                                                \
  int32_t _FortranAExponent##kind##_4(Real x) {                                                    \
    int exponent;                                                                                  \
    frexp##f(x, &exponent);                                                                        \
    return isfinite(x) ? exponent : INT32_MAX;                                                     \
  }                                                                                                \
  Real _FortranAFraction##kind(Real x) {                                                           \
    int exponent;                                                                                  \
    return isfinite(x) ? frexp##f(x, &exponent) : NAN;                                             \
  }                                                                                                \
  Real _FortranAScale##kind(Real x, int64_t exponent) {                                            \
    return ldexp##f(x, clamped(exponent));                                                         \
  }                                                                                                \
  Real _FortranASetExponent##kind(Real x, int64_t exponent) {                                      \
    return _FortranAScale##kind(_FortranAFraction##kind(x), exponent);                             \
  }                                                                                                \
  Real _FortranARRSpacing##kind(Real x) {                                                          \
    return _FortranASetExponent##kind(fabs##f(x), LIMITS##_MANT_DIG);                              \
  }                                                                                                \
  Real _FortranASpacing##kind(Real x) {                                                            \
    if (!isfinite(x))                                                                              \
      return NAN;                                                                                  \
    Real spacing = ldexp##f(1, _FortranAExponent##kind##_4(x) - LIMITS##_MANT_DIG);                \
    return x == 0 || spacing < LIMITS##_MIN ? LIMITS##_MIN : spacing;                              \
  }                                                                                                \
  Real _FortranANearest##kind(Real x, bool upwards) {                                              \
    return nextafter##f(x, upwards ? INFINITY : -INFINITY);                                        \
  }
REAL_ROUTINES(4, float, f, FLT)
REAL_ROUTINES(8, double, , DBL)

// Where erfc() would underflow, its continued fraction has converged.
double _FortranAErfcScaled8(double x) {
  enum { LARGE = 10, TERMS = 20 };
  double square = x * x, fraction = x;
  if (!(x >= LARGE))
    return exp(square) * (1 + (isfinite(square) ? fma(x, x, -square) : 0)) * erfc(x);
  for (int k = TERMS; k > 0; k--)
    fraction = x + k / 2.0 / fraction;
  return M_2_SQRTPI / 2 / fraction;
}

float _FortranAErfcScaled4(float x) {
  return (float)_FortranAErfcScaled8(x);
}

int32_t _FortranASelectedIntKind(const char *file, int line, const char *range, int range_kind) {
  static const int ranges[] = {2, 4, 9, 18, 38};
  (void)file, (void)line;
  for (int i = 0; i < 5; i++)
    if (integer_at(range, range_kind) <= ranges[i])
      return 1 << i;
  return -1;
}

#define COMPLEX_POWER(name, Complex, Integer)                                                      \
  Complex _FortranA##name(Complex z, Integer power) {                                              \
    Complex result = 1;                                                                            \
    for (uint64_t n = power < 0 ? -(uint64_t)power : (uint64_t)power; n; n /= 2, z *= z)           \
      if (n % 2)                                                                                   \
        result *= z;                                                                               \
    return power < 0 ? 1 / result : result;                                                        \
  }
COMPLEX_POWER(cpowi, float complex, int32_t)
COMPLEX_POWER(cpowk, float complex, int64_t)
COMPLEX_POWER(zpowi, double complex, int32_t)
COMPLEX_POWER(zpowk, double complex, int64_t)

// The shorter of two strings that are compared is padded with blanks.
#define STRING_ROUTINES(kind, Char)                                                                \
  int _FortranACharacterCompareScalar##kind(const Char *x, const Char *y, size_t x_length,         \
                                            size_t y_length) {                                     \
    for (size_t i = 0; i < x_length || i < y_length; i++) {                                        \
      Char a = i < x_length ? x[i] : ' ', b = i < y_length ? y[i] : ' ';                           \
      if (a != b)                                                                                  \
        return a < b ? -1 : 1;                                                                     \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  size_t _FortranAIndex##kind(const Char *text, size_t length, const Char *part,                   \
                              size_t part_length, bool from_back) {                                \
    for (size_t i = 0; i + part_length <= length; i++) {                                           \
      size_t at = from_back ? length - part_length - i : i;                                        \
      if (_FortranACharacterCompareScalar##kind(text + at, part, part_length, part_length) == 0)   \
        return at + 1;                                                                             \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  static size_t find_character##kind(const Char *text, size_t length, const Char *set,             \
                                     size_t set_length, bool from_back, bool is_in_set) {          \
    for (size_t i = 0; i < length; i++) {                                                          \
      size_t at = from_back ? length - 1 - i : i;                                                  \
      if ((_FortranAIndex##kind(set, set_length, text + at, 1, false) > 0) == is_in_set)           \
        return at + 1;                                                                             \
    }                                                                                              \
    return 0;                                                                                      \
  }                                                                                                \
  size_t _FortranAScan##kind(const Char *text, size_t length, const Char *set, size_t set_length,  \
                             bool from_back) {                                                     \
    return find_character##kind(text, length, set, set_length, from_back, true);                   \
  }                                                                                                \
  size_t _FortranAVerify##kind(const Char *text, size_t length, const Char *set,                   \
                               size_t set_length, bool from_back) {                                \
    return find_character##kind(text, length, set, set_length, from_back, false);                  \
  }
STRING_ROUTINES(1, uint8_t)
STRING_ROUTINES(2, uint16_t)
STRING_ROUTINES(4, uint32_t)

// NEAREST and its kin signal through these. A GPU keeps no exception flags.
uint32_t _FortranAMapException(uint32_t flags) {
  return flags;
}

void _FortranAferaiseexcept(uint32_t flags) {
  (void)flags;
}
