"""Random whole programs in C, C++ and Fortran. docs/testing.md says how to run them.

`host` and `kernels` build a program of `model`, `memory` keeps its data directives valid,
`families` spells them, the printers write it out, and `batch` builds and runs many at once.
"""
