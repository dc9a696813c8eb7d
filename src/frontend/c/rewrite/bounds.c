// Turns a loop's header into the values of its marker, and declares its index anew in its body.
// Clang does the arithmetic in the header's own types, so that it converts as C says.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"

// A loop counts in `long`. An origin converts: pointers, iterators and wider integers by their
// distance from the first, and other numbers as they are. `zero` has the type that a test uses.
const char *const cxx_loop_helpers =
    "template <class T, bool = __is_arithmetic(T) || __is_enum(T), bool = (sizeof(T) > 8)>"
    "struct __gw_origin {"
    "  T first;"
    "  enum { bytes = 8, is_signed = 1 };"
    "  " HELPER "__gw_origin(T t) : first(t) {}"
    "  template <class U> static long zero(const U &);"
    "  template <class U> " HELPER "long count(const U &u, long) const { return u - first; }"
    "  " HELPER "T at(long k) const { return first + k; }"
    "  " HELPER "static long bits(const T &t) {"
    "    long b = 0; __builtin_memcpy(&b, (const void *)__builtin_addressof(t), sizeof t < 8 ? "
    "sizeof t : 8); return b; } };"
    "template <class T> struct __gw_origin<T, true, true> {"
    "  T first;"
    "  enum { bytes = sizeof(T), is_signed = 1 };"
    "  " HELPER "__gw_origin(T t) : first(t) {}"
    "  template <class U> static auto zero(U u) -> decltype(u - 0);"
    "  template <class U, class Z> " HELPER "Z count(U u, Z) const { return (Z)u - first; }"
    "  " HELPER "T at(long k) const { return (T)(first + k); }"
    "  " HELPER "static long bits(T t) { return (long)t; } };"
    "template <class T, bool = __is_enum(T)> struct __gw_number { typedef T Type; };"
    "template <class T> struct __gw_number<T, true> { typedef __underlying_type(T) Type; };"
    "template <class T> struct __gw_origin<T, true, false> {"
    "  enum { bytes = sizeof(T), is_signed = __is_signed(typename __gw_number<T>::Type) };"
    "  " HELPER "__gw_origin(T) {}"
    "  template <class U> static auto zero(U u) -> decltype(u - 0);"
    "  template <class U, class Z> " HELPER "static Z count(U u, Z) { return (Z)u; }"
    "  " HELPER "static T at(long k) { return (T)k; }"
    "  " HELPER "static long bits(T t) { return (long)t; } };"
    "template <class T> " HELPER "void *__gw_pointer(T *p, int k) { return (void *)(p + k); }"
    "template <class T> " HELPER "void *__gw_pointer(const T &, long) { return 0; }"
    "template <class R> " HELPER
    "auto __gw_begin(R &r) -> decltype(r.begin()) { return r.begin(); }"
    "template <class R> " HELPER "auto __gw_end(R &r) -> decltype(r.end()) { return r.end(); }"
    "template <class T, unsigned long N> " HELPER "T *__gw_begin(T (&a)[N]) { return a; }"
    "template <class T, unsigned long N> " HELPER "T *__gw_end(T (&a)[N]) { return a + N; }";

typedef struct {
  Rewriter *r;
  const ForLoop *loop;
  const char *first, *origin, *start, *limit; // variables
  const char *type, *test;                    // the types of the index and of the comparison
} Header;

static Header header_of(Rewriter *r, const Directive *directive, int depth) {
  const char *stem = helper_name(r, directive, format("loop%d", depth));
  return (Header){r,
                  &directive->loops.items[depth],
                  format("%s_first", stem),
                  format("%s_origin", stem),
                  format("%s_start", stem),
                  format("%s_limit", stem),
                  format("%s_type", stem),
                  format("%s_test", stem)};
}

static const char *is_of_class(const char *type, const char *example) {
  return format("(__builtin_classify_type(*(%s *)0) == __builtin_classify_type(%s))", type,
                example);
}

// C's counterpart of the C++ origin.
static const char *origin_or_zero(const Header *h, const char *origin) {
  return format("__builtin_choose_expr(%s || sizeof(%s) > 8, %s, 0)",
                is_of_class(h->type, "(void *)0"), h->type, origin);
}

static const char *count_of(const Header *h, const char *value, const char *zero_type) {
  if (h->r->is_cxx)
    return format("%s.count(%s, (%s)0)", h->origin, value, zero_type);
  return format("(%s + (%s)0 - %s)", value, zero_type, origin_or_zero(h, h->first));
}

static void emit_first(const Header *h) {
  const ForLoop *loop = h->loop;
  const char *declaration;
  if (!loop->index)
    declaration = format("auto &&%s_range = %s; auto %s = __gw_begin(%s_range)", h->first,
                         respell(h->r, loop->range), h->first, h->first);
  else if (is_empty(loop->declaration))
    declaration = format("__typeof__(%s) %s = (%s)", token_text(loop->index), h->first,
                         respell(h->r, loop->first));
  else
    declaration = format("%s %s %s", spell((Tokens){loop->declaration.begin, loop->index}),
                         h->first, respell(h->r, (Tokens){loop->index + 1, loop->declaration.end}));
  emit_at(h->r, loop->keyword, "%s; typedef __typeof__(%s) %s;", declaration, h->first, h->type);
  emit_at(h->r, loop->keyword,
          "_Static_assert(!%s, \"" STATIC_ERROR
          "the index of a loop construct must be an integer, a pointer or an iterator\");",
          is_of_class(h->type, "0.0"));
  if (h->r->is_cxx)
    emit_at(h->r, loop->keyword, "__gw_origin<%s> %s(%s);", h->type, h->origin, h->first);
  else
    emit_at(h->r, loop->keyword, "__auto_type %s = %s;", h->origin, origin_or_zero(h, h->first));
}

static const char *tested_at_first(const Header *h) {
  Tokens tested = h->loop->tested;
  Text text = {0};
  for (Token *at = tested.begin; at < tested.end; at++)
    text_format(&text, " %s",
                mentions((Tokens){at, at + 1}, h->loop->index)
                    ? h->first
                    : respell(h->r, (Tokens){at, at + 1}));
  return is_empty(tested) ? h->first : text_string(&text);
}

static void emit_test(const Header *h) {
  const ForLoop *loop = h->loop;
  const char *limit =
      loop->index ? respell(h->r, loop->limit) : format("__gw_end(%s_range)", h->first);
  if (h->r->is_cxx)
    emit_at(h->r, loop->keyword,
            "auto %s = %s; auto %s = (%s); typedef decltype(%s.zero(%s) + %s.zero(%s)) %s;",
            h->start, tested_at_first(h), h->limit, limit, h->origin, h->start, h->origin, h->limit,
            h->test);
  else
    emit_at(h->r, loop->keyword,
            "__auto_type %s = %s; __auto_type %s = (%s) + 0;"
            "typedef __typeof__((%s - %s) + (%s - %s)) %s;",
            h->start, tested_at_first(h), h->limit, limit, h->start, h->start, h->limit, h->limit,
            h->test);
}

// To add a large unsigned number is to subtract, in a loop that goes down.
static void emit_step(const Header *h) {
  const ForLoop *loop = h->loop;
  const char *step = is_empty(loop->step) ? "1" : respell(h->r, loop->step);
  const char *value = format("(long)(%s)", step);
  if (!is_empty(loop->step) && !loop->subtracts && *loop->comparison != '<')
    value = format("sizeof((%s) + 0) == sizeof(int) ? (int)(%s) : %s", step, step, value);
  emit_at(h->r, loop->keyword, "long %s_step = %s;", h->first, value);
}

static const char *first_test(const Header *h) {
  const ForLoop *loop = h->loop;
  if (!loop->index)
    return "1";
  return format("%s %s %s", loop->is_limit_first ? h->limit : h->start, token_text(loop->test),
                loop->is_limit_first ? h->start : h->limit);
}

static void add_types(const Header *h, Marker *marker) {
  if (h->r->is_cxx) {
    marker_add(marker, "(int)__gw_origin<%s>::bytes", h->type);
    marker_add(marker, "(int)__gw_origin<%s>::is_signed", h->type);
  } else {
    marker_add(marker, "(int)sizeof(%s)", h->type);
    marker_add(marker, "%s || (%s)-1 < (%s)0", is_of_class(h->type, "(void *)0"), h->type, h->type);
  }
  marker_add(marker, "%s ? %d : sizeof(%s) > 8 ? %d : (%s)-1 < 0 ? %d : sizeof(%s) < 8 ? %d : %d",
             is_of_class(h->test, "0.0"), TEST_REAL, h->test, TEST_WIDE, h->test, TEST_SIGNED,
             h->test, TEST_NARROW_UNSIGNED, TEST_UNSIGNED);
}

const char *index_address(const Rewriter *r, const ForLoop *loop) {
  return loop->index && is_empty(loop->declaration) ? address_of(r, token_text(loop->index))
                                                    : "(void *)0";
}

static const char *pointer_at(const Header *h, int distance) {
  if (!h->loop->index || !is_empty(h->loop->declaration))
    return "(void *)0";
  if (h->r->is_cxx)
    return format("__gw_pointer(%s, %d)", h->first, distance);
  return format("%s ? (void *)(%s + %d) : 0", is_of_class(h->type, "(void *)0"), h->first,
                distance);
}

static int add_values(const Header *h, Marker *marker) {
  const ForLoop *loop = h->loop;
  const char *start = count_of(h, h->start, h->test), *limit = count_of(h, h->limit, h->test);
  int slot = marker_add(marker, "%s", index_address(h->r, loop));
  marker_add(marker, "%s", pointer_at(h, 0));
  marker_add(marker, "%s", pointer_at(h, 1));
  marker_add(marker, "(long)%s", count_of(h, h->first, "long"));
  marker_add(marker, "(long)%s", start);
  marker_add(marker, "(long)%s", limit);
  if (is_empty(loop->step))
    marker_add(marker, loop->subtracts ? "-1L" : "1L");
  else
    marker_add(marker, "%s%s_step", loop->subtracts ? "-" : "", h->first);
  marker_add(marker, "(long)!!(%s)", first_test(h));
  marker_add(marker, "%s ? (double)%s - (double)(%s - %s) : 0.0", is_of_class(h->test, "0.0"),
             limit, start, count_of(h, h->first, h->test));
  add_types(h, marker);
  return slot;
}

static void watch(const Header *h, const Token *place, Watch what, int depth, const char *value) {
  emit_at(h->r, place, MARK_WATCH "(%d, %d, %s);", what, depth, value);
}

// The outermost first value is all that the loops as they are written evaluate only once.
void add_loop_bounds(Rewriter *r, Marker *marker) {
  Directive *directive = marker->directive;
  Header outermost = header_of(r, directive, 0);
  emit_first(&outermost);
  watch(&outermost, directive->pragma, WATCH_BOUNDS, 0, "0");
  for (int depth = 0; depth < directive->loops.count; depth++) {
    Header h = header_of(r, directive, depth);
    if (depth)
      emit_first(&h);
    emit_test(&h);
    if (!is_empty(h.loop->step))
      emit_step(&h);
    directive->loops.items[depth].slot = add_values(&h, marker);
  }
  watch(&outermost, directive->pragma, WATCH_BOUNDS_END, 0, "0");
}

// The passes work out the last value of a number or a pointer. Any other index runs through the
// loop's header once more.
void emit_final_index(Rewriter *r, const Directive *directive) {
  Header h = header_of(r, directive, 0);
  const ForLoop *loop = h.loop;
  emit_at(r, loop->keyword, "if (sizeof(%s) > 8 || %s) for (%s = %s %s {}", h.type,
          r->is_cxx ? format("__is_class(%s)", h.type) : "0", token_text(loop->index), h.first,
          respell(r, (Tokens){loop->first.end, skip(loop->keyword + 1)}));
}

int add_constant_bounds(Marker *marker, int count) {
  const long values[LOOP_VALUES] = {
      [LOOP_LIMIT] = count,          [LOOP_STEP] = 1,
      [LOOP_RUNS] = count > 0,       [LOOP_INDEX_BYTES] = sizeof(long),
      [LOOP_INDEX_IS_SIGNED] = true, [LOOP_TEST] = TEST_SIGNED};
  int slot = marker_add(marker, "(void *)0");
  for (int i = LOOP_VARIABLE + 1; i < LOOP_VALUES; i++)
    marker_add(marker, "%ldL", values[i]);
  return slot;
}

static void watch_index(const Header *h, const Token *place, Watch what, int depth) {
  if (!h->loop->index)
    return;
  const char *name = token_text(h->loop->index);
  watch(h, place, what, depth,
        h->r->is_cxx ? format("__gw_origin<%s>::bits(%s)", h->type, name)
                     : format("(long)%s", name));
}

void begin_iteration(Rewriter *r, const Directive *directive, int depth) {
  Header h = header_of(r, directive, depth);
  const ForLoop *loop = h.loop;
  const char *value = r->is_cxx ? format("%s.at(" MARK_INDEX "(%d))", h.origin, depth)
                                : format("(%s)(%s + " MARK_INDEX "(%d))", h.type,
                                         origin_or_zero(&h, h.origin), depth);
  if (loop->index)
    emit_at(r, loop->keyword, "{ %s %s = %s;", h.type, token_text(loop->index), value);
  else
    emit_at(r, loop->keyword, "{ %s = *%s;", spell(loop->declaration), value);
  watch_index(&h, loop->keyword, WATCH_INDEX, depth);
  emit_at(r, loop->keyword, "do {");
}

void end_iteration(Rewriter *r, const Directive *directive, int depth) {
  Header h = header_of(r, directive, depth);
  const Token *last = h.loop->body.tokens.end - 1;
  emit_at(r, last, "} while (0);");
  watch_index(&h, last, WATCH_INDEX_END, depth);
  emit_at(r, last, "}");
}
