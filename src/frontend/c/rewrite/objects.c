// The constructors, assignment and destructors of C++'s private objects. Clang instantiates a
// function for each action that bytes cannot do.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/omp.h"

// A box gives an array the operations of its elements. A type that cannot be a template's argument,
// such as a variable-length array, is unsized, and its box is that of its elements.
const char *const cxx_object_helpers =
    "struct __gw_place { void *at; };" HELPER
    "inline void *operator new(decltype(sizeof 0), __gw_place p) { return p.at; }"
    "template <class T> struct __gw_box { T object; };"
    "template <class T> __gw_box<__remove_cv(T)> __gw_box_at(T *);"
    "template <class F> struct __gw_overload;"
    "template <class... A> struct __gw_overload<void(A...)> {"
    "  template <class R> static constexpr auto of(R (*f)(A...)) -> R (*)(A...) { return f; } };"
    "template <class F, F f> struct __gw_kept { static constexpr F address = f;"
    "  __attribute__((__used__)) static F keep() { return f; } };"
    "struct __gw_unsized {};"
    "__gw_unsized __gw_box_at(const volatile void *);"
    "template <class B> B __gw_element_box(B *, ...);"
    "template <class T> __gw_box<__remove_cv(T)> __gw_element_box(__gw_unsized *, T *);"
    "enum __gw_action { __gw_nothing, __gw_construct, __gw_copy, __gw_assign, __gw_destroy };"
    "template <class B, int> struct __gw_do { " HELPER "static void to(B *, B *) noexcept {} };"
    "template <class B> struct __gw_do<B, __gw_construct> {"
    "  " HELPER "static void to(B *copy, B *) noexcept { ::new (__gw_place{copy}) B; } };"
    "template <class B> struct __gw_do<B, __gw_copy> {"
    "  " HELPER
    "static void to(B *copy, B *original) noexcept { ::new (__gw_place{copy}) B(*original); } };"
    "template <class B> struct __gw_do<B, __gw_assign> {"
    "  " HELPER "static void to(B *copy, B *original) noexcept { *original = *copy; } };"
    "template <class B> struct __gw_do<B, __gw_destroy> {"
    "  " HELPER "static void to(B *copy, B *) noexcept { copy->~B(); } };"
    // `make` and `end` are for a private copy, `copy` and `end_copy` for a firstprivate one.
    "template <class B> struct __gw_needs { enum {"
    "  make = __is_constructible(B) && !__is_trivially_constructible(B) ? __gw_construct : 0,"
    "  copy = __is_constructible(B, B &) && !__is_trivially_constructible(B, B &) ? __gw_copy : 0,"
    "  assign = __is_assignable(B &, B &) && !__is_trivially_assignable(B &, B &) ? __gw_assign : "
    "0,"
    "  end = make && !__is_trivially_destructible(B) ? __gw_destroy : 0,"
    "  end_copy = copy && !__is_trivially_destructible(B) ? __gw_destroy : 0 }; };"
    // The objects already have the original's bytes, which stand in for it.
    "template <class B, int Make, int End> struct __gw_life {"
    "  B *first; long count;"
    "  " HELPER "__gw_life(const volatile void *at, long n) : first((B *)at), count(n) {"
    "    for (long i = 0; i < count; i++) {"
    "      alignas(B) char original[Make == __gw_copy ? sizeof(B) : 1];"
    "      if (Make == __gw_copy) __builtin_memcpy(original, (void *)(first + i), sizeof original);"
    "      __gw_do<B, Make>::to(first + i, (B *)original); } }"
    "  " HELPER "~__gw_life() {"
    "    for (long i = End ? count : 0; i > 0; i--) __gw_do<B, End>::to(first + i - 1, 0); } };";

static const char *box_type(const char *address) {
  return format("decltype(__gw_box_at(%s))", address);
}

static const char *element_box_type(const char *address) {
  return format("decltype(__gw_element_box((%s *)0, (__remove_all_extents(__typeof__(*%s)) *)0))",
                box_type(address), address);
}

static const char *action(const char *box, const char *role) {
  return format("__gw_needs<%s>::%s", box, role);
}

// The first element of a section of one dimension, and its length.
static const char *first_object(const Variable *variable, const char **count) {
  *count = "1";
  if (variable->subscripts.count != 1 || names_element(variable))
    return spell(variable->tokens);
  Subscript section = variable->subscripts.items[0];
  *count = spell(section.length);
  return format("(%s)[%s]", spell(variable->base),
                is_empty(section.lower) ? "0" : spell(section.lower));
}

static bool is_one_run(const Variable *variable) {
  return !variable->subscripts.count || names_element(variable) ||
         (variable->subscripts.count == 1 && !is_empty(variable->subscripts.items[0].length));
}

// A class that copies its bytes and frees what they point to would free the original's memory.
static void emit_life(Rewriter *r, const Directive *directive, const Clause *clause,
                      const Variable *variable) {
  const char *count, *address = address_of(r, first_object(variable, &count)),
                     *box = element_box_type(address);
  count = format("(%s) * (sizeof *%s / sizeof(%s))", count, address, box);
  const char *make = clause->kind == CLAUSE_PRIVATE
                         ? action(box, "make")
                         : format("(__has_trivial_copy(%s) ? 0 : %s)", box, action(box, "copy"));
  const char *name = helper_name(r, directive, format("life%d", variable->slot));
  emit_at(r, directive->pragma,
          "enum { %s_make = %s }; __gw_life<%s, %s_make, %s_make ? %s : 0> %s(%s_make ? (const "
          "volatile void *)%s : 0, %s_make ? (%s) : 0);",
          name, make, box, name, name,
          action(box, clause->kind == CLAUSE_PRIVATE ? "end" : "end_copy"), name, name, address,
          name, count);
}

static void refuse_objects(Rewriter *r, const Directive *directive, const Clause *clause,
                           const Variable *variable) {
  const char *element = format("(%s)", spell(variable->base));
  for (int i = 0; i < variable->subscripts.count; i++)
    element = format("%s[0]", element);
  const char *box = box_type(address_of(r, element));
  emit_at(r, directive->pragma,
          "static_assert(!%s, \"" STATIC_ERROR
          "a private section of objects with constructors must have one dimension and a length\");",
          action(box, clause->kind == CLAUSE_PRIVATE ? "make" : "copy"));
}

void construct_privates(Rewriter *r, const Directive *directive, Part part) {
  VEC_FOR_EACH (clause, directive->clauses) {
    if ((clause->kind != CLAUSE_PRIVATE && clause->kind != CLAUSE_FIRSTPRIVATE) ||
        clause->is_on_loop != (part == PART_LOOP))
      continue;
    VEC_FOR_EACH (variable, clause->variables)
      if (is_one_run(variable))
        emit_life(r, directive, clause, variable);
      else
        refuse_objects(r, directive, clause, variable);
  }
}

static const char *function_for(const char *box, const char *role) {
  return format("%s ? &__gw_do<%s, %s>::to : 0", action(box, role), box, action(box, role));
}

static void add_function(Marker *marker, const char *box, const char *role) {
  marker_add(marker, "%s", function_for(box, role));
}

void add_object_functions(Marker *marker, const Clause *clause, const Variable *variable,
                          const char *address) {
  // What a combined directive's `target` only hands to an inner leaf travels as bytes.
  address = clause->constant & OMP_MAP_IMPLICIT ? "\"\"" : address;
  const char *box = box_type(address);
  bool is_first = clause_naming(marker->directive, CLAUSE_FIRSTPRIVATE, variable);
  const char *role = is_first ? "copy" : "make";
  marker_add(
      marker,
      "((void)sizeof(({ static_assert(!__is_same(%s, __gw_unsized) || !%s, \"" STATIC_ERROR
      "a private array of objects with constructors must have a constant size\"); 0; })), %s)",
      box, action(element_box_type(address), role), function_for(box, role));
  add_function(marker,
               clause->kind == CLAUSE_OMP_LASTPRIVATE || clause->kind == CLAUSE_OMP_COPYPRIVATE
                   ? box
                   : box_type("\"\""),
               "assign");
  add_function(marker, box, is_first ? "end_copy" : "end");
}
