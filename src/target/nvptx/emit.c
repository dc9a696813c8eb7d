// From optimised code to PTX, and to machine code for a GPU that the user names.
#include "target/nvptx/nvptx.h"

#include "support/files.h"
#include "support/process.h"
#include "llvm/toolchain.h"

#include <ctype.h>
#include <string.h>

// PTX allows fewer characters in a name than ELF does.
static void fix_name(LLVMValueRef symbol) {
  Text name = {0};
  for (const char *c = llvm_name(symbol); *c; c++) {
    if (isalnum((unsigned char)*c) || *c == '_')
      text_add_char(&name, *c);
    else
      text_format(&name, "_$%02x", (unsigned char)*c);
  }
  if (name.length && !equals(text_string(&name), llvm_name(symbol)))
    llvm_rename(symbol, text_string(&name));
}

void fix_names(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMGetIntrinsicID(function))
      fix_name(function);
  }
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (!starts_with(llvm_name(variable), "llvm."))
      fix_name(variable);
  }
}

// PTX with any other kind of debug information turns the driver's optimiser off, and the C API
// cannot set the kind.
LLVMModuleRef keep_only_line_directives(LLVMModuleRef module) {
  static const char old_kind[] = ", emissionKind: LineTablesOnly";
  char *printed = LLVMPrintModuleToString(module);
  Text text = {0};
  const char *rest = printed;
  for (const char *line = printed; (line = strstr(line, "\n!")); line++) {
    const char *kind = memmem(line, strcspn(line + 1, "\n") + 1, old_kind, strlen(old_kind));
    if (!kind)
      continue;
    text_append(&text, rest, (size_t)(kind - rest));
    text_add(&text, ", emissionKind: DebugDirectivesOnly");
    rest = kind + strlen(old_kind);
  }
  text_add(&text, rest);
  LLVMDisposeMessage(printed);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMDisposeModule(module);
  return parse_llvm(context, text.bytes, text.length);
}

const char *write_ptx(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  LLVMMemoryBufferRef buffer;
  char *message;
  const char *ptx = NULL;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer)) {
    diag_error(NO_LOC, "cannot generate PTX: %s", message);
    LLVMDisposeMessage(message);
  } else {
    ptx = arena_string(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
  }
  LLVMDisposeModule(module);
  LLVMDisposeTargetMachine(machine);
  return diag_error_count() ? NULL : ptx;
}

// Returns the path of the machine code, or NULL and what the assembler said.
static const char *run_ptxas(const char *ptx, int capability, const TargetOptions *options,
                             const char **said) {
  const char *input = temp_path("device.ptx"), *output = temp_path("device.cubin");
  Command command = {.errors = temp_path("messages")};
  command_add(&command, find_ptxas(), format("-arch=sm_%d", capability), input, "-o", output);
  if (options->line_info)
    command_add(&command, "-lineinfo");
  int status = file_write(input, ptx, strlen(ptx)) ? command_run(&command) : -1;
  *said = status > 0 ? file_read(command.errors, NULL) : "";
  return status == 0 ? output : NULL;
}

// Whether it takes an empty module for the same GPU, in the same version of PTX.
static bool ptxas_knows_gpu(int capability, const TargetOptions *options, LLVMContextRef context) {
  LLVMModuleRef empty = LLVMModuleCreateWithNameInContext("", context);
  LLVMTargetMachineRef machine = nvptx_machine(options);
  retarget_module(empty, machine);
  const char *ptx = write_ptx(empty, machine), *said;
  return ptx && run_ptxas(ptx, capability, options, &said);
}

// Unless flags name a GPU, this machine's gets machine code beside the PTX for any.
void assemble(TargetCode *code, LLVMContextRef context) {
  const TargetOptions *options = code->file->options;
  PtxCode *compiled = code->compiled;
  if (!find_ptxas() || code->imports.count || !compiled->has_kernels)
    return;
  int capability = options->compute_capability;
  if (!capability) {
    Capabilities native = native_capabilities();
    if (!native.count)
      return;
    capability = native.items[0];
  }
  const char *said, *cubin = run_ptxas(code->listing, capability, options, &said);
  if (cubin)
    compiled->cubin = file_read(cubin, &compiled->cubin_bytes);
  else if (ptxas_knows_gpu(capability, options, context))
    diag_error(NO_LOC, "NVIDIA's assembler refuses the GPU code:\n%s", said);
  else if (options->compute_capability && !diag_error_count())
    diag_warning(NO_LOC,
                 "%s cannot assemble for sm_%d, so the driver will when the program starts:\n%s",
                 find_ptxas(), capability, said);
}
