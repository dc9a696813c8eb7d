// Reading MLIR's text, generic or custom, of any generation. These report what is wrong through
// support/diag.h and return NULL. They do not verify; see ir/verify.h.
#ifndef GANGWAY_IR_PARSE_H
#define GANGWAY_IR_PARSE_H

#include "ir/op.h"

// How deep regions, types, attributes and locations may nest, all together.
enum { MAX_NESTING = 500, MAX_TEXT_BYTES = INT32_MAX };

typedef struct {
  bool refuse_unknown_dialects;
  bool is_mapped;   // by file_map(), so that what has been read need not stay in memory
  int lines_before; // when the text is a part of its file
} ParseOptions;

// Returns a builtin.module. `text[length]` must be NUL; the text may be freed afterwards.
Op *parse_module(const char *text, size_t length, const char *file, ParseOptions options);
// Takes ops of any dialect.
Op *parse_file(const char *path);

const Type *type_from_text(const char *text);
const Attr *attr_from_text(const char *text);

// Looking into opaque attributes, such as debug info. An alias is resolved wherever the parser
// reads an attribute. Inside an opaque attribute's text it stays a name, which these resolve and
// the printer defines again. Alias names are unique across all parsed modules.
//
// The value of `key` in `#dialect.name<key = value, ...>`, or NULL. A bare word such as
// DW_TAG_member is an ATTR_OPAQUE, and several values in a row are an ATTR_ARRAY.
const Attr *opaque_field(const Attr *attr, const char *key);
// The same, always as a list.
Attrs opaque_list(const Attr *attr, const char *key);
// The elements of `dense<...> : vector<N x iW>`, or none.
Attrs dense_integers(const Attr *attr);
// The metadata of the outermost `fused<...>` location, which is the debug scope; or NULL.
const Attr *loc_scope(Loc loc);
// For an attribute spelled `loc(...)`. A call site gives the callee's place.
Loc loc_from_attr(const Attr *attr);

#endif
