// What the files of this folder share. object.c runs the targets' steps for one source file,
// image.c writes the records that describe the result, and join.c works on a linked program.
#ifndef GANGWAY_LINK_IMAGE_H
#define GANGWAY_LINK_IMAGE_H

#include "link/link.h"
#include "target/device.h"

#include <llvm-c/Object.h>

struct DeviceCode {
  DeviceFile file;
  VEC(TargetCode *) targets;
  bool has_exports; // for any device
};

TargetCode *add_target(DeviceCode *code, const Target *target);
bool write_listing(const TargetCode *code, const char *name);

// The records of the kernels and variables, which name the image that emit_image() defines.
void emit_records(LLVMModuleRef host, const DeviceCode *code);
// `flags` is a set of GW_IMAGE_*.
void emit_image(LLVMModuleRef host, const DeviceCode *code, const char *source, uint32_t flags);
void embed_bitcode(LLVMModuleRef host, const TargetCode *code);

// Calls `visit` if the file can be read and is an object, program or shared library.
void inspect_binary(const char *path, void (*visit)(LLVMBinaryRef binary, void *result),
                    void *result);

#endif
