// gangway-opt's flags.
func.func @first() -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.addi %0, %0 : i32
  return %1 : i32
}

// RUN: gangway-opt --pass-pipeline='builtin.module(func.func(cse, canonicalize{top-down=false}))' -o %t.out - < %s
// RUN: FileCheck %s --check-prefix=FOLDED < %t.out
// FOLDED: arith.constant 2

// A file may be rewritten in place, and may end exactly where a page of memory does.
// RUN: printf '%%4096s' 'module {}' > %t.page; gangway-opt %t.page -o %t.page; grep -x 'module {' %t.page
// RUN: not gangway-opt %s -o /dev/full 2>&1 | grep "cannot write"

// RUN: gangway-opt -cse --canonicalize=max-iterations=1 --mlir-print-ir-after-all --mlir-timing %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=DUMP
// DUMP: IR Dump After cse
// DUMP: arith.addi
// DUMP: IR Dump After canonicalize
// DUMP-NOT: arith.addi
// DUMP: {{[0-9.]+}} s  canonicalize

// RUN: gangway-opt --mlir-print-debuginfo %s | FileCheck %s --check-prefix=PLACES
// PLACES: arith.addi {{.*}} loc("{{.*}}tool.mlir":4:8)

// RUN: rm -f %t.out; printf '\n  "func.return"(%%%%x) : (i1) -> ()\n' | not gangway-opt -o %t.out 2>&1 | FileCheck %s --check-prefix=CARET --strict-whitespace --match-full-lines
// RUN: test ! -e %t.out
//      CARET:<stdin>:2:17: error: use of undeclared SSA value name
// CARET-NEXT:  "func.return"(%x) : (i1) -> ()
// CARET-NEXT:                ^

// RUN: not gangway-opt --pass-pipeline='builtin.module(nothing)' %s 2>&1 | grep "'nothing' does not refer to a registered pass"
// RUN: not gangway-opt --cse=speed=1 %s 2>&1 | grep "no such option 'speed'"
// RUN: not gangway-opt --canonicalize=top-down=maybe %s 2>&1 | grep "takes true or false"
// RUN: not gangway-opt --syntax=21 %s 2>&1 | grep "takes 22, 23 or main"
// RUN: not gangway-opt %t.missing 2>&1 | grep missing
// RUN: echo '"mine.op"() : () -> ()' | not gangway-opt 2>&1 | grep "unregistered dialect"
// RUN: echo '"fir.op"() : () -> ()' | gangway-opt | grep fir.op

// An expectation that is not met fails the run, and so does a diagnostic that is not expected.
// RUN: echo '// expected-error {{x}}' | not gangway-opt --verify-diagnostics 2>&1 | grep 'was not produced'
// RUN: echo 'nonsense' | not gangway-opt --verify-diagnostics 2>&1 | grep 'unexpected error'
// RUN: echo 'nonsense // expected-error-re {{op {{.*}} is unknown}}' | gangway-opt --verify-diagnostics
