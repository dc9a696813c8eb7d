// The calls by which directives pass through clang. The rewriter writes them, and raising turns
// them into ops. None is ever defined.
#ifndef GANGWAY_FRONTEND_C_MARKERS_H
#define GANGWAY_FRONTEND_C_MARKERS_H

// Every name that the rewriter makes up starts so.
#define MARKER_PREFIX "__gw_"

// (directive, part, values...): the directive's number and the values of its expressions.
#define MARK_DIRECTIVE "__gw_directive"
// (guard): control leaves the region whose marker had this address as its first value.
#define MARK_LEAVE "__gw_leave"
// (): the first call of an outlined body. The call of that function follows its directive's marker.
#define MARK_BODY "__gw_body"
// (depth, is_signed): the position of that loop of the nest.
#define MARK_INDEX "__gw_index"
// (): the end of the load, operation and store of an atomic update.
#define MARK_UPDATED "__gw_updated"
// (): any pointer. A GEP from it shows a type.
#define MARK_ANY "__gw_any"
// (address, declared), added to the LLVM module: returns the address of that entry of the
// Declared table.
#define MARK_VARIABLE "__gw_variable"
// The prefix of the annotation on a routine. The directive's number follows.
#define MARK_ROUTINE "__gw_routine_"
// The prefix of the annotation on a lambda that `bind` names. Its variable's name follows.
#define MARK_LAMBDA "__gw_lambda_"

// An error of clang's that holds this is one of ours, from there on.
#define STATIC_ERROR "gangway: "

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
enum { SUBSCRIPT_OF, SUBSCRIPT_LOWER, SUBSCRIPT_LENGTH, SUBSCRIPT_STRIDE, SUBSCRIPT_VALUES };
// What is subscripted.
typedef enum { OF_ARRAY, OF_POINTER, OF_CLASS } Subscripted;

// The last says whether the index is unsigned and 64 bits wide.
enum { LOOP_FIRST, LOOP_LIMIT, LOOP_STEP, LOOP_IS_UNSIGNED };
// The first values of an atomic's marker. The operand is what a write stores.
enum { ATOMIC_TARGET = MARKER_VALUES, ATOMIC_CAPTURED, ATOMIC_OPERAND, ATOMIC_TYPE };

#endif
