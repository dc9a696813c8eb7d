// The kernels' file knows nothing of this class.
#include "shape.h"

double scale = 1;

namespace {
struct Square : Shape {
  double side;
  Square(double side) : side(side) {}
#pragma acc routine seq
  double area() const override { return scale * side * side; }
};
} // namespace

Shape *make_square(double side) { return new Square(side); }

#pragma acc routine seq
double halve(double x) { return x / 2; }

double apply(double (*function)(double), double x) { return function(x); }
