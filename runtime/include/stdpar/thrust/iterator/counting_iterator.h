#ifndef GANGWAY_THRUST_COUNTING_ITERATOR_H
#define GANGWAY_THRUST_COUNTING_ITERATOR_H

#include <gangway_stdpar/iterator.hpp>

namespace thrust {

template <class Number>
class counting_iterator : public __gangway::Iterator<counting_iterator<Number>, Number, Number> {
public:
  counting_iterator() = default;
  explicit counting_iterator(Number start) : number(start) {}
  Number operator*() const {
    return number;
  }
  void advance(std::ptrdiff_t step) {
    number += step;
  }
  std::ptrdiff_t distance_from(const counting_iterator &other) const {
    return std::ptrdiff_t(number) - std::ptrdiff_t(other.number);
  }

private:
  Number number{};
};

template <class Number> counting_iterator<Number> make_counting_iterator(Number start) {
  return counting_iterator<Number>(start);
}

} // namespace thrust

#endif
