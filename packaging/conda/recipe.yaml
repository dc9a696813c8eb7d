# rattler-build build --recipe packaging/conda -c conda-forge
context:
  llvm: "22.*"

package:
  name: gangway
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - cmake -S . -B objects -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DLLVM_ROOT="$PREFIX"
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" ${CMAKE_ARGS:-}
    - cmake --build objects --parallel "$CPU_COUNT"
    - cmake --install objects

requirements:
  build:
    - cmake >=3.22
    - ninja
  host:
    - clang ${{ llvm }}
    - llvmdev ${{ llvm }}
    - llvm-openmp ${{ llvm }}
    - if: x86_64
      then:
        - flang ${{ llvm }}
        - sysroot_linux-64 2.28.*
      else: sysroot_linux-aarch64 2.28.*
  run:
    - __glibc >=2.28
    - clangxx ${{ llvm }}
    - lld ${{ llvm }}
    - mlir ${{ llvm }}
    - llvm-openmp ${{ llvm }}
    - cuda-nvvm-tools
    - if: x86_64
      then:
        - flang ${{ llvm }}
        - flang-rt_linux-64 ${{ llvm }}
        - libflang-rt ${{ llvm }}
        - sysroot_linux-64 >=2.28
      else: sysroot_linux-aarch64 >=2.28

tests:
  - script:
      - gwcc -acc=gpu,sim -O2 "$PREFIX/share/doc/gangway/examples/jacobi.c" -o jacobi
      - ./jacobi 64 10
      - if: x86_64
        then: gwfc -acc -O2 "$PREFIX/share/doc/gangway/examples/heat.f90" -o heat && ./heat

about:
  summary: OpenACC and OpenMP offload compilers for C, C++ and Fortran
