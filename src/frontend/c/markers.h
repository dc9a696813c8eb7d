// The calls by which directives pass through clang. The rewriter writes them, and raising turns
// them into ops. None is ever defined.
#ifndef GANGWAY_FRONTEND_C_MARKERS_H
#define GANGWAY_FRONTEND_C_MARKERS_H

// Every name that the rewriter makes up starts so.
#define MARKER_PREFIX "__gw_"

// But the functions that Gangway's own headers declare are no markers.
#define LIBRARY_PREFIX "__gw_lib_"
// In those headers: the object that a construct calls, and the annotation on a function that is
// inlined only once the passes are done.
#define CALLABLE_NAME "__gw_callable"
#define MARK_INLINE_LATE "__gw_inline_late"

// (directive, part, values...): the directive's number and the values of its expressions.
#define MARK_DIRECTIVE "__gw_directive"
// (guard): control leaves the region whose marker had this address as its first value.
#define MARK_LEAVE "__gw_leave"
// (directive, part): the first call of an outlined body. The call of that function follows its
// directive's marker.
#define MARK_BODY "__gw_body"
// (depth): the position of that loop of the nest.
#define MARK_INDEX "__gw_index"
// (Watch, depth, index): a place in a loop construct, and the bits of that loop's index there.
#define MARK_WATCH "__gw_watch"
// (): the end of the load, operation and store of an atomic update.
#define MARK_UPDATED "__gw_updated"
// (): any pointer. A GEP from it shows a type.
#define MARK_ANY "__gw_any"
// (address, declared), added to the LLVM module: returns the address of that entry of the
// Declared table.
#define MARK_VARIABLE "__gw_variable"
// (construct): stands before that one of the unit's host constructs.
#define MARK_HOST_CONSTRUCT "__gw_host_construct"
// (DispatchMode, name) and (): enclose the statement of a `dispatch`, which calls that function.
#define MARK_DISPATCH "__gw_dispatch"
#define MARK_DISPATCHED "__gw_dispatched"
// (position): whether the variant that is chosen there needs a device pointer for that argument.
#define MARK_ADJUSTS "__gw_adjusts"
// (number): that address among those that a mapper or a declared reduction works on.
#define MARK_ARGUMENT "__gw_argument"
// (address, bytes, type): a parameter, and the size and element of the array that it is declared
// as.
#define MARK_PARAMETER "__gw_parameter"
// The annotation on what a `declare target` block declares, and on a static variable of a
// construct.
#define MARK_FOR_DEVICE "__gw_for_device"
#define MARK_STATIC "__gw_static"
// The prefix of the annotation on a variable that holds the address of one of the unit's names.
#define MARK_NAMED "__gw_named_"
// The prefix of the annotation on a function that has one of the unit's variants, or on a variable
// that holds its address. The arguments are the variant, and its condition: a function or a number.
#define MARK_VARIANT "__gw_variant_"
// The file that a question to clang counts as standing in. Its line is the question's number.
#define QUESTION_FILE "__gw_question"
// The prefix of the annotation on a routine. The directive's number follows.
#define MARK_ROUTINE "__gw_routine_"
// The prefix of the annotation on a lambda that `bind` names. Its variable's name follows.
#define MARK_LAMBDA "__gw_lambda_"

// An error of clang's that holds this is one of ours, from there on.
#define STATIC_ERROR "gangway: "

typedef enum { DISPATCH_IN_CONTEXT, DISPATCH_NO_CONTEXT, DISPATCH_NO_VARIANTS } DispatchMode;

// The body of a declared reduction does one of these, by its MARK_INDEX. Its first argument is the
// copy; the second is the original, or what is combined into the copy.
typedef enum { REDUCTION_STARTS, REDUCTION_COMBINES, REDUCTION_ENDS } ReductionStep;

// A combined construct has a marker for each part.
typedef enum { PART_CONSTRUCT, PART_LOOP } Part;
enum { MARKER_NUMBER, MARKER_PART, MARKER_VALUES };

// The values of a variable, from its slot on. Each subscript's follow.
enum {
  VARIABLE_ADDRESS,  // of the base; null if that is no object
  VARIABLE_FIRST,    // &base[0]
  VARIABLE_SIZE,     // of the base in bytes, where it is needed; else -1
  VARIABLE_TYPE,     // a GEP over the element type
  VARIABLE_ELEMENT,  // an element's size
  VARIABLE_DECLARED, // for a reduction: a variable whose type points to the element's
  VARIABLE_VALUES,
};
// A private variable's further values, from its extra slot on. The functions take the copy's
// address and the original's, and are null where bytes will do; only OpenMP in C++ has them.
enum {
  PRIVATE_ELEMENT, // the address of `a[i]`, or null; for `linear`, the size of a pointee
  PRIVATE_CONSTRUCT,
  PRIVATE_ASSIGN, // to the original
  PRIVATE_DESTROY,
};
enum {
  SUBSCRIPT_OF,
  SUBSCRIPT_LOWER,
  SUBSCRIPT_LENGTH,
  SUBSCRIPT_STRIDE,
  SUBSCRIPT_STEP,
  SUBSCRIPT_VALUES
};
// What is subscripted.
typedef enum { OF_ARRAY, OF_POINTER, OF_CLASS } Subscripted;

// The values of a loop, from its slot on. A pointer or an iterator counts from its first value.
enum {
  LOOP_VARIABLE,     // the address of an index that is declared elsewhere, or null
  LOOP_POINTER,      // if that is a pointer: its first value
  LOOP_NEXT_POINTER, // and one more than that
  LOOP_FIRST,
  LOOP_START, // the index's side of the first test, converted as the test does
  LOOP_LIMIT, // the other side
  LOOP_STEP,
  LOOP_RUNS,       // the result of the first test
  LOOP_REAL_LIMIT, // for a floating-point test: what it compares the index alone with
  LOOP_INDEX_BYTES,
  LOOP_INDEX_IS_SIGNED,
  LOOP_TEST, // a TestType
  LOOP_VALUES,
};
// The type in which a loop's test compares. A narrow unsigned one fits in a `long`.
typedef enum { TEST_SIGNED, TEST_NARROW_UNSIGNED, TEST_UNSIGNED, TEST_WIDE, TEST_REAL } TestType;

// One pair encloses the evaluation of a nest's bounds, and the other the body of each loop.
typedef enum { WATCH_BOUNDS, WATCH_BOUNDS_END, WATCH_INDEX, WATCH_INDEX_END } Watch;

// The first values of an atomic's marker. The operand is what a write stores.
enum { ATOMIC_TARGET = MARKER_VALUES, ATOMIC_CAPTURED, ATOMIC_OPERAND, ATOMIC_TYPE };

#endif
