struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  virtual double saved() const { return 0; }
};

struct Box {
  double side[5];
};

Shape *make_square(double side);
double halve(double x);
#pragma acc routine seq
double apply(double (*function)(double), double x);
