// printf. The driver's own overwrites the oldest lines when its buffer is full, so this one passes
// them to the host while the kernel runs; see gangway/abi/output.h.
#include "gangway/abi/output.h"

#include <stdarg.h>
#include <stddef.h>

_Noreturn void __assertfail(const char *condition, const char *file, unsigned line,
                            const char *function, size_t character_size);

GwOutput __gw_output;

// With `limit` at 0 it only counts.
typedef struct {
  uint64_t position, limit;
} Writer;

static void put_word(Writer *writer, uint64_t word) {
  if (writer->position < writer->limit)
    __gw_output.words[writer->position & (__gw_output.capacity - 1)] = word;
  writer->position++;
}

// With a precision, the string need not have an end.
static void put_string(Writer *writer, const void *string, int precision, bool is_wide) {
  int bits = is_wide ? 32 : 8, shift = 0;
  uint64_t word = 0;
  if (!string)
    string = is_wide ? (const void *)L"(null)" : "(null)";
  for (size_t i = 0; precision < 0 || i < (size_t)precision; i++) {
    uint64_t c = is_wide ? ((const uint32_t *)string)[i] : ((const unsigned char *)string)[i];
    if (!c)
      break;
    word |= c << shift;
    shift = (shift + bits) % 64;
    if (!shift) {
      put_word(writer, word);
      word = 0;
    }
  }
  put_word(writer, word);
}

static void put_arguments(Writer *writer, GwConversion conversion, va_list *args) {
  if (conversion.takes_width)
    put_word(writer, (uint64_t)va_arg(*args, int));
  if (conversion.takes_precision) {
    conversion.precision = va_arg(*args, int);
    put_word(writer, (uint64_t)conversion.precision);
  }
  if (conversion.printed == GW_PRINTS_INT)
    put_word(writer, (uint64_t)va_arg(*args, int));
  else if (conversion.printed >= GW_PRINTS_STRING)
    put_string(writer, va_arg(*args, const void *), conversion.precision,
               conversion.printed == GW_PRINTS_WIDE_STRING);
  else if (conversion.printed == GW_PRINTS_DOUBLE)
    put_word(writer, __builtin_bit_cast(uint64_t, va_arg(*args, double)));
  else if (conversion.printed != GW_PRINTS_NOTHING)
    put_word(writer, va_arg(*args, uint64_t));
}

// Returns the position after the record.
static __attribute__((noinline)) uint64_t put_record(Writer writer, const char *format,
                                                     va_list all) {
  va_list args;
  va_copy(args, all);
  put_string(&writer, format, -1, false);
  while (*format) {
    if (*format++ != '%')
      continue;
    GwConversion conversion = gw_parse_conversion(format);
    put_arguments(&writer, conversion, &args);
    format = conversion.end;
  }
  va_end(args);
  return writer.position;
}

// The thread with the oldest record never waits, so all get their turn.
static uint64_t reserve(uint64_t words) {
  enum { PAUSE_NANOSECONDS = 1000000 };
  if (words > __gw_output.capacity)
    __assertfail("one printf fits in GANGWAY_PRINTF_KIB", "device code", 0, "printf", 1);
  uint64_t start = __atomic_fetch_add(__gw_output.reserved, words, __ATOMIC_RELAXED);
  while (start + words > *__gw_output.consumed + __gw_output.capacity)
    __nvvm_nanosleep(PAUSE_NANOSECONDS);
  return start;
}

// Only the host learns how many characters there are, so this only says whether there may be any.
__attribute__((noinline)) int __gw_printf(const char *format, ...) {
  va_list args;
  va_start(args, format);
  uint64_t words = put_record((Writer){1, 0}, format, args);
  uint64_t start = reserve(words);
  __nvvm_membar_sys();
  put_record((Writer){start + 1, start + words}, format, args);
  va_end(args);
  __nvvm_membar_sys();
  put_word(&(Writer){start, start + 1}, gw_output_header(start, (uint32_t)words));
  // The thread may be about to stop the kernel.
  __nvvm_membar_sys();
  return *format != 0;
}
