# Reads modules.txt, whose first lines explain it, and writes into the folder `output`:
#
#   MODULE.f90           each module
#   LIBRARY_wrappers.c   the C that stands between some routines and their library
#   check.cpp            assertions that the table agrees with CUDA's headers
BEGIN {
  split("S real(4) D real(8) C complex(4) Z complex(8) I integer(4) L integer(8) H integer(2) " \
        "Y integer(1) B logical(4)", words)
  for (i = 1; i in words; i += 2)
    type_of[words[i]] = words[i + 1]
  real_of["S"] = real_of["C"] = "S"
  real_of["D"] = real_of["Z"] = "D"
  c_type_of["S"] = "float"
  c_type_of["D"] = "double"
  c_type_of["C"] = "float _Complex"
  c_type_of["Z"] = "double _Complex"
  # A code's type, its attributes, what of the actual argument's is not checked, and its class in C.
  # T is the routine's own type, and R the real type of that kind.
  define("i", "I", ", value", "k", "i")
  define("e", "I", ", value", "k", "i")
  define("l", "L", ", value", "k", "l")
  define("h", "L", ", value", "k", "p")
  define("f", "S", ", value", "", "f")
  define("d", "D", ", value", "", "d")
  define("c", "character", ", value", "", "c")
  define("v", "T", ", value", "", "T")
  define("w", "R", ", value", "", "R")
  define("I", "I", "", "", "p")
  define("L", "L", "", "", "p")
  define("F", "S", "", "", "p")
  define("V", "T", "", "", "p")
  define("U", "T", ", intent(in)", "", "p")
  define("o", "I", ", optional, intent(in)", "", "p")
  define("s", "T", "", "r", "p")
  define("t", "R", "", "r", "p")
  define("j", "I", "", "r", "p")
  define("q", "S", "", "tkr", "p")
  define("a", "T", ", dimension(*)", "r", "p")
  define("r", "R", ", dimension(*)", "r", "p")
  define("u", "T", ", dimension(*)", "tr", "p")
  define("n", "I", ", dimension(*), optional", "r", "p")
  define("m", "L", ", dimension(*), optional", "r", "p")
  define("p", "S", ", dimension(*), optional", "tkr", "p")
  define("x", "type(*)", ", dimension(..)", "", "p")
  define("y", "type(*)", ", dimension(..), optional", "", "p")
  define("g", "T", ", allocatable, dimension(:)", "", "p")
  define("G", "T", ", allocatable, dimension(..)", "", "p")
  define("z", "character(*)", "", "", "p")
  define("Z", "character", ", dimension(*)", "", "p")
  define("P", "external", "", "", "p")
  define("k", "character", "", "", "p")
  check = output "/check.cpp"
}

function define(code, type, attributes, unchecked, class) {
  code_type[code] = type
  code_attributes[code] = attributes
  code_unchecked[code] = unchecked
  code_class[code] = class
}

function fail(message) {
  print FILENAME ":" FNR ": " message > "/dev/stderr"
  exit 1
}

# ---- Modules

function put(text) {
  body[module] = body[module] text "\n"
}

function begin_module(name) {
  module = modules[++module_count] = name
  split("", default_code)
  prefix = modes = ""
  result = "I"
  is_generic = 0
}

END {
  for (i = 1; i <= module_count; i++) {
    name = modules[i]
    printf "module %s\n%s%s%send module\n", name, uses[name], body[name],
      (name in procedures ? "contains\n" procedures[name] : "") > (output "/" name ".f90")
  }
}

# ---- Constants and types

function add_constants(type,    i, parts, value) {
  for (i = 2; i <= NF; i++) {
    value = split($i, parts, "=") == 2 ? parts[2] : i == 2 ? 0 : value + 1
    if (type)
      put("type(" type "), parameter :: " parts[1] " = " type "(" value ")")
    else
      put("integer(4), parameter :: " parts[1] " = " value)
    print "static_assert(" parts[1] " == " value ");" > check
  }
}

function add_type(name, member, class) {
  put("type, bind(c) :: " name "\n" member "\nend type")
  class_of_type[name] = class
}

# Each is a component that one attribute of the device gives, or an array that several in a row do.
function add_properties(    i, parts, range, count) {
  for (i = 3; i <= NF; i++) {
    split($i, parts, "=")
    count = split(parts[2], range, "-") == 2 ? range[2] - range[1] + 1 : 0
    components = components type_of[$2] " :: " parts[1] (count ? "(" count ")" : "") "\n"
    queries = queries "prop%" parts[1] " = " \
      (count ? "[(attribute(k), k = " range[1] ", " range[2] ")]" : "attribute(" range[1] ")") "\n"
  }
}

# ---- Routines. The row's arguments are in dummy[] and code[].

function letter_for(type, letter) {
  return type == "T" ? letter : type == "R" ? real_of[letter] : type
}

function fortran_type(type, letter) {
  type = letter_for(type, letter)
  return type in type_of ? type_of[type] : type ~ /^(character|external|type\()/ ? type : "type(" type ")"
}

function declaration(name, code, letter,    type) {
  if (!(code in code_type)) {
    type = code
    return "type(" (sub(/&$/, "", type) ? type ")" : type "), value") " :: " name
  }
  return fortran_type(code_type[code], letter) code_attributes[code] " :: " name \
    (code_unchecked[code] ? "\n!dir$ ignore_tkr(" code_unchecked[code] ") " name : "")
}

function add_interface(name, generic, symbol, result, letter, first, last,    i, kind, list) {
  kind = result == "-" ? "subroutine" : "function"
  for (i = first; i <= last; i++)
    list = list (i > first ? ", &\n" : "") dummy[i]
  put("interface " generic "\n" (is_pure ? "pure " : "") kind " " name "(" list ") &\n" \
      "bind(c, name='" symbol "')\nimport")
  for (i = first; i <= last; i++)
    put(declaration(dummy[i], code[i], letter))
  if (result != "-")
    put(fortran_type(result, letter) " :: " name)
  put("end " kind "\nend interface")
}

function add_alias(to, alias, name) {
  body[to] = body[to] "interface " alias "\nprocedure " name "\nend interface\n"
}

function class_of(code, letter,    class) {
  if (!(code in code_class))
    return code ~ /&$/ ? "p" : class_of_type[code] ? class_of_type[code] : "p"
  class = letter_for(code_class[code], letter)
  return class == "S" ? "f" : class == "D" ? "d" : class
}

function c_parameters(letter, first, last,    i, class, list) {
  for (i = first; i <= last; i++) {
    class = class_of(code[i], letter)
    list = list (i > first ? ", " : "") \
      (class == "p" ? "void *" : class == "l" ? "int64_t " : "int32_t ") dummy[i]
  }
  return list
}

# `form` is a pattern for each name, by the argument's code.
function c_arguments(first, last, form,    i, list) {
  for (i = first; i <= last; i++)
    list = list (i > first ? ", " : "") sprintf(code[i] in form ? form[code[i]] : "%s", dummy[i])
  return list
}

function first_with(codes,    i) {
  for (i = 1; i <= count; i++)
    if (length(code[i]) == 1 && index(codes, code[i]))
      return dummy[i]
  return ""
}

function write_c(text,    file) {
  file = output "/" library "_wrappers.c"
  if (!(file in has_begun))
    print "#include \"fortran/cuda/library/wrappers.h\"" > file
  has_begun[file] = 1
  print text > file
}

# The library must be told whether scalars are on the host or on the device.
function wrap_in_mode(symbol, letter,    as_given) {
  split("", as_given)
  write_c("int32_t " symbol "(" c_parameters(letter, 1, count) ");\n" \
          "int32_t __gw_" symbol "(" c_parameters(letter, 1, count) ") {\n" \
          "IN_POINTER_MODE(" modes ", " dummy[1] ", " first_with("stjq") ", " \
          symbol "(" c_arguments(1, count, as_given) "));\n}")
  return "__gw_" symbol
}

# The routine as BLAS has it: no handle, letters for options, and a last scalar as its result.
function add_blas(name, symbol, letter,    blas, last, value, c_value, i, lengths, on_device, by_address) {
  blas = tolower(substr(name, length("cublas") + 1))
  last = dummy[count] == "res" ? count - 1 : count
  value = last < count ? letter_for(code_type[code[count]], letter) : "-"
  c_value = value == "-" ? "void" : value == "I" ? "int32_t" : c_type_of[value]
  for (i = 2; i <= last; i++)
    if (code[i] == "e") {
      code[i] = "k"
      lengths = lengths ", (size_t)1"
    }
  on_device["k"] = "__gw_blas_option(%s)"
  by_address["i"] = "&%s"
  write_c("__attribute__((weak)) " c_value " " blas "_();\n" \
          c_value " __gw_blas_" blas "(" c_parameters(letter, 2, last) ") {\n" \
          "if (__gw_blas_is_for_host(" first_with("au") ", (void (*)(void))" blas "_, \"" blas "\"))\n" \
          "return " blas "_(" c_arguments(2, last, by_address) lengths ");\n" \
          (value == "-" ? "" : c_value " res = 0;\n") \
          "__gw_blas_check(" symbol "(__gw_cublasGetHandle(), " c_arguments(2, last, on_device) \
          (value == "-" ? "" : ", &res") "), \"" blas "\");\n" (value == "-" ? "" : "return res;\n") "}")
  own_module = module
  module = "cublas"
  add_interface(name, "", "__gw_blas_" blas, value, letter, 2, last)
  add_alias(module, blas, name)
  module = own_module
  for (i = 2; i <= last; i++)
    code[i] = code[i] == "k" ? "e" : code[i]
}

function spelt(pattern, letter) {
  gsub(/\?/, letter, pattern)
  gsub(/~/, tolower(letter), pattern)
  return pattern
}

function add_check(symbol, letter,    i, classes) {
  for (i = 1; i <= count; i++)
    classes = classes class_of(code[i], letter)
  print "static_assert(takes(" symbol ", \"" classes "\"));" > check
}

function add_routine(pattern, link, own_result, letter,    name, symbol, is_blas, specific) {
  is_blas = sub(/_v2$/, "", pattern)
  name = spelt(pattern, letter)
  symbol = link ? spelt(link, letter) : prefix name (is_blas ? "_v2" : "")
  if (symbol !~ /^__gw_/ && library)
    add_check(symbol, letter)
  if (modes && first_with("stjq"))
    symbol = wrap_in_mode(symbol, letter)
  if (is_blas) {
    add_interface(name "_v2", "", symbol, own_result, letter, 1, count)
    add_alias("cublas_v2", name, name "_v2")
    if (symbol !~ /^__gw_/)
      write_c("int32_t " symbol "(" c_parameters(letter, 1, count) ");")
    add_blas(name, symbol, letter)
  } else if (is_generic || has_twin) {
    specific = "gw__" module "_" ++specific_count
    add_interface(specific, name, symbol, own_result, letter, 1, count)
    put("private :: " specific)
  } else {
    add_interface(name, "", symbol, own_result, letter, 1, count)
  }
}

function read_row(    i, parts, letters, link, own_result, pattern) {
  pattern = $1
  count = is_pure = 0
  has_twin = sub(/\+$/, "", pattern)
  letters = "-"
  own_result = result
  for (i = 2; i <= NF; i++) {
    if ($i ~ /^\//)
      letters = substr($i, 2)
    else if ($i ~ /^=/)
      link = substr($i, 2)
    else if ($i ~ /^>/)
      own_result = substr($i, 2)
    else if ($i == "PURE")
      is_pure = 1
    else if (split($i, parts, ":") < 2 && !($i in default_code))
      fail("'" $i "' has no code")
    else {
      dummy[++count] = parts[1]
      code[count] = 2 in parts ? parts[2] : default_code[$i]
    }
  }
  for (i = 1; i <= length(letters); i++)
    add_routine(pattern, link, own_result, substr(letters, i, 1))
}

# ---- Rows

/^#/ || !NF { next }
/\\$/ {
  while (sub(/\\$/, "") && (getline more) > 0)
    $0 = $0 more
}
$1 == "module" { begin_module($2); library = $3; next }
$1 ~ /^use,?$/ { uses[module] = uses[module] $0 "\n"; next }
$1 == "|" { put($2 == "COMPONENTS" ? components : substr($0, 3)); next }
$1 == ":" { procedures[module] = procedures[module] ($2 == "QUERIES" ? queries : substr($0, 3)) "\n"; next }
$1 == "enum" { add_constants(""); next }
$1 ~ /^enum:/ { add_constants(substr($1, 6)); next }
$1 == "handles" { for (i = 2; i <= NF; i++) add_type($i, "type(c_ptr) :: handle", "p"); next }
$1 == "wrapped" { add_type($2, $4 " :: " $5, $3); next }
$1 == "properties" { add_properties(); next }
$1 == "code" { for (i = 3; i <= NF; i++) default_code[$i] = $2; next }
$1 == "prefix" { prefix = $2; next }
$1 == "result" { result = $2; next }
$1 == "modes" { modes = $2 ", " $3; next }
$1 == "generic" { is_generic = 1; next }
$1 == "alias" { add_alias(module, $2, $3); next }
{ read_row() }
