// Runs mlir-translate in each direction; see bridge.h.
#include "llvm/bridge.h"

#include "ir/parse.h"
#include "ir/print.h"
#include "support/files.h"
#include "support/process.h"
#include "llvm/llvm.h"
#include "llvm/toolchain.h"

#include <llvm-c/BitWriter.h>

#include <string.h>

typedef struct {
  const char *flag, *problem;
  Command command;
  bool is_expected;
} Direction;

static Direction importer = {.flag = "--import-llvm",
                             .problem =
                                 "a function with directives holds code that MLIR cannot import"};
static Direction exporter = {.flag = "--mlir-to-llvmir",
                             .problem = "cannot translate the compiled code to LLVM's IR"};

static void expect(Direction *direction) {
  if (direction->is_expected)
    return;
  direction->is_expected = true;
  direction->command =
      (Command){.output = temp_path("translated"), .errors = temp_path("messages")};
  command_add(&direction->command, llvm_tool("mlir-translate"), direction->flag,
              "--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo",
              "--mlir-disable-threading");
  command_start_early(&direction->command);
}

void expect_import(void) {
  expect(&importer);
}

void expect_export(void) {
  expect(&exporter);
}

// Returns the path of the result, or NULL.
static const char *translate(Direction *direction, const char *bytes, size_t size,
                             const char *source) {
  expect(direction);
  direction->is_expected = false;
  command_feed(&direction->command, bytes, size);
  int status = command_wait(&direction->command);
  const char *messages = status > 0 ? file_read(direction->command.errors, NULL) : NULL;
  if (messages)
    diag_error((Loc){.file = intern(source)}, "%s:\n%s", direction->problem, messages);
  return status == 0 ? direction->command.output : NULL;
}

// MLIR loses the debug records that stand before an intrinsic. An idle instruction takes them over.
static void shield_debug_records(LLVMModuleRef module) {
  LlvmValues instructions = all_instructions(module);
  LLVMValueRef no = LLVMConstNull(LLVMInt1TypeInContext(LLVMGetModuleContext(module)));
  VEC_FOR_EACH (instruction, instructions)
    if (LLVMIsAIntrinsicInst(instruction) && LLVMGetFirstDbgRecord(instruction))
      LLVMBuildFreeze(llvm_builder_before(instruction), no, "");
}

Op *import_from_llvm(LLVMModuleRef module, const char *source) {
  shield_debug_records(module);
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  const char *path =
      translate(&importer, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode), source);
  LLVMDisposeMemoryBuffer(bitcode);
  return path ? parse_file(path) : NULL;
}

LLVMModuleRef export_to_llvm(const Op *module, LLVMContextRef context, const char *source) {
  const char *text = op_to_text(module, PRINT_FOR_LLVM);
  const char *path = text ? translate(&exporter, text, strlen(text), source) : NULL;
  size_t size;
  const char *result = path ? file_read(path, &size) : NULL;
  return result ? parse_llvm(context, result, size) : NULL;
}
