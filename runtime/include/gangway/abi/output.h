// How a GPU's printf reaches the host. Threads add records of 8-byte words to a ring in the host's
// memory, and wait while it is full; the host formats them. A record is a header, which is written
// last, the format, and the arguments. A string takes as many words as it needs, with its NUL.
#ifndef GANGWAY_ABI_OUTPUT_H
#define GANGWAY_ABI_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>

// The value of `__gw_output` in each module that prints. Positions count words from the first
// record ever, and wrap only as indices.
typedef struct {
  uint64_t *reserved; // in the GPU's memory, since atomics do not cross every bus
  const volatile uint64_t *consumed;
  volatile uint64_t *words;
  uint64_t capacity; // a power of 2
} GwOutput;

// A header names its own position, so the host can find the next one after an unfinished record.
static inline uint64_t gw_output_header(uint64_t position, uint32_t words) {
  return (~position * UINT64_C(0x9e3779b1) | UINT64_C(1) << 31) << 32 | words;
}

typedef enum {
  GW_PRINTS_NOTHING, // "%%", or no conversion that C has
  GW_PRINTS_INT,
  GW_PRINTS_LONG,
  GW_PRINTS_DOUBLE,
  GW_PRINTS_POINTER,
  GW_PRINTS_STRING,
  GW_PRINTS_WIDE_STRING,
} GwPrinted;

typedef struct {
  const char *end;
  GwPrinted printed;
  bool takes_width, takes_precision; // from an argument
  int precision;                     // -1 if the format has none
} GwConversion;

static inline bool gw_is_one_of(char c, const char *set) {
  while (*set && *set != c)
    set++;
  return *set;
}

static inline GwPrinted gw_printed_by(char letter, bool is_long) {
  if (gw_is_one_of(letter, "diouxXbB"))
    return is_long ? GW_PRINTS_LONG : GW_PRINTS_INT;
  if (gw_is_one_of(letter, "fFeEgGaA"))
    return GW_PRINTS_DOUBLE;
  if (letter == 's')
    return is_long ? GW_PRINTS_WIDE_STRING : GW_PRINTS_STRING;
  return letter == 'c' ? GW_PRINTS_INT : letter == 'p' ? GW_PRINTS_POINTER : GW_PRINTS_NOTHING;
}

// `at` follows a percent sign.
static inline GwConversion gw_parse_conversion(const char *at) {
  GwConversion conversion = {.precision = -1};
  while (gw_is_one_of(*at, "-+ #'0123456789"))
    at++;
  conversion.takes_width = *at == '*';
  at += conversion.takes_width;
  if (*at == '.') {
    conversion.takes_precision = *++at == '*';
    at += conversion.takes_precision;
    for (conversion.precision = 0; *at >= '0' && *at <= '9'; at++)
      if (conversion.precision < INT32_MAX / 10)
        conversion.precision = 10 * conversion.precision + (*at - '0');
  }
  bool is_long = false;
  for (; gw_is_one_of(*at, "hljztq"); at++)
    is_long = *at != 'h';
  conversion.printed = gw_printed_by(*at, is_long);
  conversion.end = at + (*at != 0);
  return conversion;
}

#endif
