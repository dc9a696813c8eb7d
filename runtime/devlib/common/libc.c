// The parts of the C library that make sense in a kernel, beyond printf, malloc, free and libm.
#include <stddef.h>
#include <stdint.h>

int printf(const char *format, ...);
void *malloc(size_t bytes);
_Noreturn void abort(void);

int puts(const char *text) {
  return printf("%s\n", text);
}

int putchar(int c) {
  printf("%c", c);
  return c;
}

_Noreturn void exit(int status) {
  printf("device code called exit(%d)\n", status);
  abort();
}

int abs(int n) {
  return n < 0 ? -n : n;
}

long labs(long n) {
  return n < 0 ? -n : n;
}

long long llabs(long long n) {
  return labs(n);
}

void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

void *memmove(void *to, const void *from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}

void *memset(void *to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}

void *calloc(size_t count, size_t size) {
  size_t bytes;
  void *memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return memory ? memset(memory, 0, bytes) : NULL;
}

int memcmp(const void *left, const void *right, size_t bytes) {
  const unsigned char *a = left, *b = right;
  for (size_t i = 0; i < bytes; i++) {
    if (a[i] != b[i])
      return a[i] - b[i];
  }
  return 0;
}

int bcmp(const void *left, const void *right, size_t bytes) {
  return memcmp(left, right, bytes);
}

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

int strncmp(const char *a, const char *b, size_t limit) {
  for (size_t i = 0; i < limit && (a[i] || b[i]); i++) {
    if (a[i] != b[i])
      return (unsigned char)a[i] - (unsigned char)b[i];
  }
  return 0;
}

int strcmp(const char *a, const char *b) {
  return strncmp(a, b, SIZE_MAX);
}

char *strcpy(char *to, const char *from) {
  return memcpy(to, from, strlen(from) + 1);
}

// libdevice lacks these.
double scalbn(double x, int exponent);
float scalbnf(float x, int exponent);

static int clamp_exponent(long exponent) {
  if (exponent < INT32_MIN)
    return INT32_MIN;
  return exponent > INT32_MAX ? INT32_MAX : (int)exponent;
}

double scalbln(double x, long exponent) {
  return scalbn(x, clamp_exponent(exponent));
}

float scalblnf(float x, long exponent) {
  return scalbnf(x, clamp_exponent(exponent));
}
