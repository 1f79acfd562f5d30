// Loops over C++ containers, with their accessors inlined and their pointers loaded once.
// RUN: clang++ -O1 -c %s -o %t.o && g++ %t.o %counted -o %t && %t > %t.expected 2> /dev/null
// RUN: env SKEWER_OPTIONS=ignore-cost clang++ -g -O1 -fpass-plugin=%plugin -Werror -c %s -o %t.o
// RUN: g++ %t.o %counted -o %t && %t 2> %t.log | diff - %t.expected && FileCheck %s < %t.log

#include "Inputs/cases.h"
#include <algorithm>
#include <vector>

struct Matrix {
  size_t rows, columns;
  std::vector<double> data;
  Matrix(size_t rows, size_t columns, const double *from) : rows(rows), columns(columns), data(from, from + rows * columns) {}
  double &operator()(size_t i, size_t j) { return data[i * columns + j]; }
  const double &operator()(size_t i, size_t j) const { return data[i * columns + j]; }
  void save() const { std::copy(data.begin(), data.end(), a); }
};

KERNEL Matrix product(const Matrix &x, const Matrix &y) {
  Matrix z(x.rows, y.columns, c);
  for (size_t i = 0; i < x.rows; ++i)
    for (size_t j = 0; j < y.columns; ++j)
      for (size_t k = 0; k < x.columns; ++k)
        z(i, j) += x(i, k) * y(k, j);
  return z;
}

KERNEL Matrix squared(Matrix x) {
  for (double &element : x.data)
    element *= element;
  return x;
}

KERNEL Matrix clamped(Matrix x) {
  for (size_t i = 0; i < x.data.size(); ++i)
    x.data[i] = std::max(x.data[i], 0.5);
  return x;
}

KERNEL void checked(Matrix x) {
  try {
    for (size_t i = 0; i < 2000; ++i)
      x.data.at(i) += 1;
  } catch (...) {
    x.save();
  }
}

int main() {
  // CHECK: product({{.*}}: parallel
  CASE(product(Matrix(30, 40, a), Matrix(40, 50, b)).save());
  // CHECK: squared({{.*}}: parallel
  CASE(squared(Matrix(30, 40, a)).save());
  // CHECK: clamped({{.*}}: parallel
  CASE(clamped(Matrix(30, 40, a)).save());
  // CHECK: checked({{.*}}: serial
  CASE(checked(Matrix(30, 40, a)));
}
