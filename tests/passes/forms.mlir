// RUN: gangway-opt %s --split-input-file --verify-diagnostics --gw-verify-form=form=scheduled

llvm.func @band(%N: i64) {
  acc.compute_region ins(%n = %N) : (i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %j = %c0 to %n step %c1 : i64 {
      // expected-error @below {{is in a band, so its bound must be known before the band}}
      scf.for %i = %c0 to %j step %c1 : i64 {
      } {gw.parallel}
    } {gw.parallel, gw.band = 2 : i32, gw.shared_by = 7 : i32}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// -----

llvm.func @levels(%N: i64) {
  acc.compute_region ins(%n = %N) : (i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %j = %c0 to %n step %c1 : i64 {
      // expected-error @below {{is shared by a level that a loop around it has taken}}
      scf.for %i = %c0 to %n step %c1 : i64 {
      } {gw.parallel, gw.shared_by = 3 : i32}
    } {gw.parallel, gw.shared_by = 6 : i32}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// -----

llvm.func @carried(%N: i64) {
  acc.compute_region ins(%n = %N) : (i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    // expected-error @below {{must list a reduction for each value that it carries}}
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> (i64) : i64 {
      scf.yield %i : i64
    } {gw.parallel}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// -----

llvm.func @barrier() {
  acc.compute_region {
    // expected-error @below {{must be inside a team's loop}}
    simt.team_barrier
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// -----

llvm.func @operator(%x: f64) {
  // expected-error @below {{the name of a reduction's operator}}
  %y = gw.combine %x, %x {kind = "average"} : (f64, f64) -> f64
  llvm.return
}
