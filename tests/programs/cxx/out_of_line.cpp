// Constructors and destructors that are defined outside their class, which clang makes aliases of.
#include "../c/Inputs/expect.h"

struct Base {
  Base();
  virtual ~Base();
  int scale;
};
Base::Base() : scale(2) {}
Base::~Base() {}

template <class T> struct Field : Base {
  explicit Field(int n);
  ~Field();
  T sum();
  int n;
  T *v;
};

template <class T> Field<T>::Field(int size) : n(size), v(new T[size]) {
#pragma acc enter data copyin(this) create(v[0 : n])
#pragma acc parallel loop present(this, v[0 : n])
  for (int i = 0; i < n; i++)
    v[i] = scale * i;
}

template <class T> Field<T>::~Field() {
#pragma acc exit data delete(v[0 : n], this)
  delete[] v;
}

template <class T> T Field<T>::sum() {
  T s = 0;
#pragma acc parallel loop reduction(+ : s) present(this, v[0 : n])
  for (int i = 0; i < n; i++)
    s += v[i];
  return s;
}
template struct Field<double>;

struct Point {
  Point(int);
  ~Point();
  int x;
};
Point::Point(int a) : x(a) {}
Point::~Point() { x = 0; }

// The count may differ between instances.
template <int Depth> static int visits() {
  int a[3][4] = {}, sum = 0, i;
#pragma acc parallel loop collapse(Depth) copy(a) reduction(+ : sum)
  for (i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) {
      Point p(a[i][j] + j);
      sum += p.x;
    }
  return sum;
}

int main() {
  Field<double> reals(100);
  Base *integers = new Field<int>(10);
  EXPECT(reals.sum() == 9900 && static_cast<Field<int> *>(integers)->sum() == 90);
  delete integers;
  EXPECT(visits<1>() == 18 && visits<2>() == 18);
  return failures != 0;
}
