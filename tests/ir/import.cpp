// Clang's code, imported with debug info, means the same after a trip through our custom syntax.
// RUN: clang++ -O1 -g -gdwarf-4 -S -emit-llvm %s -o - | mlir-translate --import-llvm --mlir-print-op-generic --mlir-print-debuginfo -o %t.mlir
// RUN: gangway-opt --mlir-print-debuginfo %t.mlir | gangway-opt --syntax=22 --mlir-print-op-generic --mlir-print-debuginfo | mlir-translate --mlir-to-llvmir > %t.ll
// RUN: mlir-translate --mlir-to-llvmir %t.mlir | grep -v x86_fp80 | diff - <(grep -v x86_fp80 %t.ll)
// MLIR alone would round a long double to a double.
// RUN: test "$(uname -m)" != x86_64 || grep -q 0xK3FFF8CCCCCCCCCCCCCCD %t.ll
struct Guard {
  ~Guard();
  double weights[3];
};
void may_throw(int, ...);
long double precise = 1.1L;
const float table[] = {0.1F, 1e30F, -2};

double sum(int n, int *counter) {
  Guard guard{};
  for (int i = 0; i < n; i++)
    switch (__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)) {
    case -1:
      may_throw(i, "text\n");
      break;
    case 7:
      guard.weights[i] += table[i];
    }
  return guard.weights[1];
}
