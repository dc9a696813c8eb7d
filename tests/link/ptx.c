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
// RUN: gwcc -acc=gpu -gpu=keep,cc120 -Mnofma -c %s && not grep fma.rn ptx.ptx
// RUN: ptxas -arch=sm_120 ptx.ptx -o /dev/null
//
// A lock is taken before what it guards is read.
// RUN: gwcc -acc=gpu -gpu=keep -c %root/tests/programs/c/atomic_types.c
// RUN: grep -A1 atom.global.exch atomic_types.ptx | grep fence
//
// On the CPU, errno does not stand in the way of vectors.
// RUN: gwcc -acc=multicore -S %s -o - | grep sqrtps
// RUN: gwcc -acc=multicore -ffast-math -DROOT=sinf -S %s -o - | grep _ZGV
#include <math.h>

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
