// The rules of omp.combined, kernel_type and host_eval, which LLVM 22 lacks. The first case is valid.
// RUN: gangway-opt %s --split-input-file --verify-diagnostics

llvm.func @f(%n: i32, %c: i1) {
  omp.taskloop.context {
    omp.taskloop.wrapper { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }
    omp.terminator
  } {omp.combined}
  omp.parallel {
    llvm.call @f(%n, %c) : (i32, i1) -> ()
    omp.single { omp.terminator }
    omp.terminator
  } {omp.combined}
  omp.task { omp.terminator } {omp.combined}
  omp.target kernel_type(generic) host_eval(%n -> %a : i32) {
    omp.parallel num_threads(%a : i32) { omp.terminator }
    omp.terminator
  }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{non-loop wrapper cannot be composite}}
  omp.masked { omp.terminator } {omp.composite}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{multiple eligible child ops found in combined op}}
  omp.parallel {
    omp.master { omp.terminator }
    omp.loop { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{nested combined child op is part of a loop}}
  omp.teams {
    llvm.br ^again
  ^again:
    omp.parallel { omp.terminator }
    llvm.cond_br %c, ^again, ^end
  ^end:
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{nested combined child op doesn't unconditionally execute}}
  omp.teams {
    llvm.cond_br %c, ^work, ^end
  ^work:
    omp.parallel { omp.terminator }
    omp.terminator
  ^end:
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{cannot be a non-innermost combined construct leaf}}
  omp.workshare { omp.terminator } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{cannot be a non-innermost combined construct leaf}}
  omp.sections { omp.terminator } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{must always contain the 'omp.combined' attribute}}
  omp.taskloop.context { omp.terminator }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{bare kernel requires 'omp.combined'}}
  omp.target kernel_type(bare) { omp.terminator }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{bare kernel must contain a nested 'omp.teams' operation}}
  omp.target kernel_type(bare) { omp.terminator } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{spmd_no_loop kernel must contain a nested 'omp.teams' operation}}
  omp.target kernel_type(spmd_no_loop) { omp.terminator }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{SPMD kernel must capture an 'omp.loop_nest' operation}}
  omp.target kernel_type(spmd) host_eval(%n -> %a : i32) {
    omp.parallel {
      omp.wsloop { omp.loop_nest (%i) : i32 = (%a) to (%a) step (%a) { omp.yield } }
      omp.terminator
    }
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{host_eval argument only legal as 'num_teams' and 'thread_limit' in 'omp.teams'}}
  omp.target kernel_type(generic) host_eval(%c -> %a : i1) {
    omp.teams if(%a) { omp.terminator }
    omp.terminator
  }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{host_eval argument only legal as 'num_threads' in 'omp.parallel'}}
  omp.target kernel_type(generic) host_eval(%c -> %a : i1) {
    omp.parallel if(%a) { omp.terminator }
    omp.terminator
  }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{only legal as loop bounds and steps in 'omp.loop_nest' when trip count must be evaluated in the host}}
  omp.target kernel_type(generic) host_eval(%n -> %a : i32) {
    omp.teams {
      omp.distribute { omp.loop_nest (%i) : i32 = (%a) to (%a) step (%a) { omp.yield } }
      omp.terminator
    }
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{host_eval argument illegal use in 'llvm.add' operation}}
  omp.target kernel_type(generic) host_eval(%n -> %a : i32) {
    %twice = llvm.add %a, %a : i32
    omp.terminator
  }
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  // expected-error @below {{nested 'omp.loop_nest' bounds expected to be host-evaluated}}
  omp.target kernel_type(generic) {
    %one = llvm.mlir.constant(1 : i32) : i32
    omp.teams {
      omp.distribute { omp.loop_nest (%i) : i32 = (%one) to (%one) step (%one) { omp.yield } }
      omp.terminator
    } {omp.combined}
    omp.terminator
  } {omp.combined}
  llvm.return
}
// -----
llvm.func @f(%n: i32, %c: i1) {
  omp.target kernel_type(spmd_no_loop) host_eval(%n -> %a : i32) {
    // expected-error @below {{'num_teams' not allowed in SPMD-no-loop kernels}}
    omp.teams num_teams(to %a : i32) {
      omp.loop { omp.loop_nest (%i) : i32 = (%a) to (%a) step (%a) { omp.yield } }
      omp.terminator
    } {omp.combined}
    omp.terminator
  } {omp.combined}
  llvm.return
}

// -----

llvm.func @range_of_grids(%n: i32) {
  // expected-error @below {{expected exactly one num_teams upper bound with a lower bound}}
  omp.teams num_teams(%n : i32 to %n, %n : i32, i32) { omp.terminator }
  llvm.return
}

// -----

llvm.func @type_of_no_pointer(%p: !llvm.ptr) {
  // expected-error @below {{has a 'var_ptr_ptr_type' but no 'var_ptr_ptr'}}
  %0 = omp.map.info var_ptr(%p : !llvm.ptr, i8) map_clauses(to) capture(ByRef) -> !llvm.ptr {var_ptr_ptr_type = i8}
  llvm.return
}

// -----

llvm.func @second_dimension(%n: i32, %f: f32) {
  // expected-error @below {{operand #1 must be integer or index, but got 'f32'}}
  omp.parallel num_threads(%n, %f : i32, f32) { omp.terminator }
  llvm.return
}
