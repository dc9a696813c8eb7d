// Kernels call through pointers and objects that the host made, and the host through theirs.
// FLAGS: -gpu=managed
// SOURCES: Inputs/square.cpp
#include "Inputs/shape.h"

#include <cassert>
#include <cmath>
#include <cstdio>
#include <new>
#include <typeinfo>

struct Circle : Shape {
  double radius;
  Circle(double r) : radius(r) {}
  double area() const override { return 3 * radius * radius; }
  // No kernel calls this, although it has the type of one that is called.
  double saved() const override { return fopen("/nonexistent", "r") ? 1 : 0; }
};

struct Pair : Shape {
  const Shape *a, *b;
  Pair(const Shape *a, const Shape *b) : a(a), b(b) {}
  double area() const override { return a->area() + b->area(); }
};

struct Tagged {
  int tag = 7;
  virtual Box box(Box start) const = 0;
};
struct Left : virtual Tagged {};
struct Right : virtual Tagged {};
struct Diamond : Circle, Left, Right {
  Diamond() : Circle(2) {}
  Box box(Box start) const override { return {{start.side[4] + radius, 0, 0, 0, double(tag)}}; }
};

static double twice(double x) { return 2 * x; }
static double square(double x) { return x * x; }
static const struct {
  const char *name;
  double (*function)(double);
} table[] = {{"twice", twice}, {"square", square}};

enum { N = 60 };

static void objects() {
  Shape **shapes = new Shape *[N];
  for (int i = 0; i < N; i++)
    shapes[i] = i % 3 == 0   ? new Circle(i)
                : i % 3 == 1 ? make_square(i)
                             : new Pair(shapes[i - 1], shapes[i / 2]);
  double *areas = new double[N], (Shape::*member)() const = &Shape::area;
  int circles = 0;
#pragma acc parallel loop reduction(+ : circles)
  for (int i = 0; i < N; i++) {
    areas[i] = shapes[i]->area() + (shapes[i]->*member)();
    circles += typeid(*shapes[i]) == typeid(Circle);
  }
  for (int i = 0; i < N; i++)
    assert(areas[i] == 2 * shapes[i]->area());
  assert(circles == N / 3);

  Circle *made = (Circle *)operator new(N * sizeof(Circle));
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    shapes[i] = new (&made[i]) Circle(i);
  assert(shapes[5]->area() == 75);
}

static void bases() {
  Right **objects = new Right *[1]{new Diamond};
  double *found = new double[4];
#pragma acc serial
  {
    Box box = objects[0]->box({{0, 0, 0, 0, 10}});
    found[0] = box.side[0] + box.side[4];
    found[1] = objects[0]->tag;
    found[2] = dynamic_cast<Shape *>(objects[0])->area();
    found[3] = !dynamic_cast<Pair *>(objects[0]) + dynamic_cast<Diamond *>(objects[0])->radius;
  }
  assert(found[0] == 19 && found[1] == 7 && found[2] == 12 && found[3] == 3);
}

// Each knows only a base of an object on the stack.
static double by_reference(const Shape &shape) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < 9; i++)
    sum += shape.area();
#pragma acc data copyin(shape)
#pragma acc serial copy(sum)
  sum += shape.area();
  return sum;
}

static double by_pointer(const Shape *shape, const Shape *absent) {
  double sum = 0;
#pragma acc data copyin(shape[0 : 1])
#pragma acc serial copy(sum)
  sum = absent ? absent->area() : shape->area();
  return sum;
}

static void functions() {
  double (*chosen[4])(double) = {twice, square, sqrt, halve}, (*returned[4])(double);
  double values[4];
  int same[4], (*magnitude)(int) = abs;
  const auto **rows = new decltype(+table)[2]{table, table + 1};
#pragma acc parallel loop copyin(chosen) copyout(values, same, returned)
  for (int i = 0; i < 4; i++) {
    values[i] = chosen[i](9) + table[i % 2].function(1) + apply(table[i % 2].function, 0);
    same[i] = (chosen[i] == square) + (chosen[i] == table[i % 2].function) +
              (table[i % 2].name[0] == 's') + magnitude(-10) * (rows[i % 2] != table + 1);
    returned[i] = i ? table[i % 2].function : twice;
  }
  assert(values[0] == 20 && values[1] == 82 && values[2] == 5 && values[3] == 5.5);
  assert(same[0] == 11 && same[1] == 3 && same[2] == 10 && same[3] == 1);
  assert(returned[0] == twice && returned[1] == square && returned[2] == twice);
}

int main() {
  objects();
  bases();
  functions();
  Circle circle(3);
  Diamond diamond;
  assert(by_reference(circle) == 270 && by_reference(diamond) == 120);
  assert(by_pointer(&circle, nullptr) == 27 && by_pointer(&circle, &diamond) == 12);
}
