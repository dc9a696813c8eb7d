// What the parser and the verifier refuse. mlir-opt words each error the same way.
// RUN: gangway-opt --split-input-file --verify-diagnostics --allow-unregistered-dialect %s
// RUN: mlir-opt --split-input-file --verify-diagnostics --allow-unregistered-dialect %s

// expected-error@+1 {{use of undeclared SSA value name}}
"a.use"(%nothing) : (i32) -> ()

// -----
// expected-note@+1 {{previously defined here}}
%0 = "a.def"() : () -> i32
// expected-error@+1 {{redefinition of SSA value '%0'}}
%0 = "a.def"() : () -> i32

// -----
// expected-note@+1 {{prior use here}}
%0 = "a.def"() : () -> i32
// expected-error@+1 {{use of value '%0' expects different type than prior uses: 'i64' vs 'i32'}}
"a.use"(%0) : (i64) -> ()

// -----
// expected-error@+1 {{operation defines 2 results but was provided 1 to bind}}
%0 = "a.def"() : () -> (i32, i32)

// -----
%0:2 = "a.def"() : () -> (i32, i32)
// expected-error@+1 {{reference to invalid result number}}
"a.use"(%0#2) : (i32) -> ()

// -----
// expected-error@+1 {{integer constant out of range for attribute}}
"a.op"() {n = 256 : i8} : () -> ()

// -----
// expected-error@+1 {{duplicate key 'n' in dictionary attribute}}
"a.op"() {n, n} : () -> ()

// -----
// expected-error@+1 {{inferred shape of elements literal}}
"a.op"() {n = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----
// expected-error@+1 {{undefined symbol alias id 'missing'}}
"a.op"() {n = #missing} : () -> ()

// -----
// expected-error@+1 {{operation location alias was never defined}}
"a.op"() : () -> () loc(#missing)

// -----
func.func @f() {
  // expected-error@+1 {{reference to an undefined block}}
  cf.br ^nowhere
}

// -----
func.func @f() {
  // expected-error@+1 {{operand #0 does not dominate this use}}
  "a.use"(%0) : (i32) -> ()
  // expected-note@+1 {{operand defined here (op in the same block)}}
  %0 = "a.def"() : () -> i32
  return
}

// -----
func.func @f(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^join
^left:
  // expected-note@+1 {{operand defined here (op in the same region)}}
  %0 = "a.def"() : () -> i32
  cf.br ^join
^join:
  // expected-error@+1 {{operand #0 does not dominate this use}}
  return %0 : i32
}

// -----
%0 = "a.def"() : () -> i32
// expected-note@+1 {{required by region isolation constraints}}
func.func @f() -> i32 {
  // expected-error@+1 {{'func.return' op using value defined outside the region}}
  return %0 : i32
}

// -----
func.func @f() {
  // expected-error@+1 {{block with no terminator}}
  %0 = arith.constant 1 : i32
}

// -----
func.func @f() {
  // expected-error@+1 {{'func.return' op must be the last operation in the parent block}}
  return
  return
}

// -----
// expected-note@+1 {{see existing symbol definition here}}
func.func private @f()
// expected-error@+1 {{redefinition of symbol named 'f'}}
func.func private @f()

// -----
func.func @f(%a: i32) {
  // expected-error@+1 {{'func.call' op 'g' does not reference a valid function}}
  call @g() : () -> ()
  return
}

// -----
func.func @f(%a: i32) {
  // expected-error@+1 {{branch has 1 operands for successor #0, but target block has 0}}
  cf.br ^next(%a : i32)
^next:
  return
}

// -----
func.func @f(%a: f32) {
  // expected-error@+1 {{'arith.addi' op operand #0 must be signless-integer-like, but got 'f32'}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----
func.func @f(%a: i32) {
  // expected-error@+1 {{operand type 'i32' and result type 'i8' are cast incompatible}}
  %0 = arith.extsi %a : i32 to i8
  return
}

// -----
func.func @f(%a: i32) {
  // expected-error@+1 {{'arith.cmpi' op requires attribute 'predicate'}}
  %0 = "arith.cmpi"(%a, %a) : (i32, i32) -> i1
  return
}

// -----
func.func @f(%n: index) {
  // expected-error@+1 {{operand count (1) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  %0 = "memref.alloc"(%n) <{operandSegmentSizes = array<i32: 1, 1>}> : (index) -> memref<?xi8>
  return
}

// -----
func.func @f(%c: i1, %a: i32) {
  // expected-error@+1 {{'scf.if' op must have an else block if defining values}}
  %0 = scf.if %c -> i32 {
    scf.yield %a : i32
  }
  return
}

// -----
func.func @f() {
  // expected-error@+1 {{'scf.yield' op expects parent op to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'}}
  scf.yield
}
