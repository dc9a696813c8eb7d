// The GPU's arithmetic and limits follow the flags.
//
// REQUIRES: libdevice, ptxas
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: gwcc -acc=gpu -gpu=keep -O0 -c %s && FileCheck %s --check-prefix=IEEE < ptx.ptx
// IEEE: .version 7.8
// IEEE: .target sm_75{{$}}
// IEEE: .entry attract_
// IEEE: .maxntid
// IEEE-NOT: .loc{{[[:space:]]}}
// IEEE: fma.rn.f32
// IEEE: sqrt.rn.f32
// IEEE: rcp.rn.f32
//
// RUN: gwcc -ta=tesla:cc90,cc80,fastmath,lineinfo,maxregcount:40,keep -c %s
// RUN: FileCheck %s --check-prefix=FAST < ptx.ptx && ptxas -arch=sm_90 ptx.ptx -o /dev/null
// FAST: .target sm_80{{$}}
// FAST: .maxnreg 40
// FAST: .loc{{[[:space:]]}}
// FAST: rsqrt.approx.ftz.f32
// FAST: .file {{.*}}ptx.c
//
// Only a GPU that is named gets machine code.
// RUN: gwcc -acc=gpu -gpu=cc90 -c %s && grep -q '\.nv\.info' ptx.o
// RUN: gwcc -acc=gpu -c %s && not grep -q '\.nv\.info' ptx.o
//
// A limit that the block's size undercuts is left out, since the assembler would let it win.
// RUN: gwcc -acc=gpu -mp=gpu -gpu=keep,maxregcount:65 -DTEAM -c %s
// RUN: grep -A1 'maxntid 1024' ptx.ptx > team && not grep maxnreg team
//
// What the assembler refuses is an error. One that is too old for the GPU is only passed over.
// RUN: mkdir -p cuda/bin cuda/nvvm/libdevice && ln -s $(gwcc -print-libdevice) cuda/nvvm/libdevice
// RUN: assembler() { printf '#!/bin/sh\n%%s\n' "$1" > cuda/bin/ptxas && chmod +x cuda/bin/ptxas && \
// RUN:   env GANGWAY_CUDA=cuda gwcc -acc=gpu -gpu=cc90 -c %s 2> said; }
// RUN: if assembler '! grep -m1 entry "$2" >&2'; then false; fi && grep 'entry attract' said
// RUN: assembler 'echo unknown GPU >&2; false' && grep -A1 warning said | grep 'unknown GPU'
//
// RUN: gwcc -acc=gpu -gpu=keep,cc120 -Mnofma -c %s && not grep fma.rn ptx.ptx
// RUN: ptxas -arch=sm_120 ptx.ptx -o /dev/null
//
// A lock is taken before what it guards is read.
// RUN: gwcc -acc=gpu -gpu=keep -c %root/tests/programs/c/atomic_types.c
// RUN: grep -A1 atom.global.exch atomic_types.ptx | grep fence
//
// On the CPU, errno does not stand in the way of vectors.
// RUN: gwcc -acc=multicore -S %s -o - | grep sqrtps
// RUN: %if debian-llvm %{ gwcc -acc=multicore -ffast-math -DROOT=sinf -S %s -o - | grep _ZGV %}
#include <math.h>
#include <omp.h>

#ifndef ROOT
#define ROOT sqrtf
#endif

void attract(int n, float *restrict a, const float *restrict b) {
#pragma acc parallel loop present(a[0 : n], b[0 : n])
  for (int i = 0; i < n; i++) {
    float square = b[i] * b[i];
    a[i] = 1.0f / ROOT(square + 1.0f);
  }
}

#ifdef TEAM
void shift(int *a) {
#pragma omp target parallel num_threads(1024) map(a[0 : 1024])
  {
    int next = a[(omp_get_thread_num() + 1) % 1024];
#pragma omp barrier
    a[omp_get_thread_num()] = next;
  }
}
#endif
