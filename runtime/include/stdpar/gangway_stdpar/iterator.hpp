// The operators of a random-access iterator, from its `advance`, `distance_from` and `*`.
#ifndef GANGWAY_STDPAR_ITERATOR_HPP
#define GANGWAY_STDPAR_ITERATOR_HPP

#include <cstddef>
#include <iterator>

namespace __gangway {

template <class Self, class Value, class Reference> struct Iterator {
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using value_type = Value;
  using reference = Reference;
  using pointer = void;

  Reference operator[](difference_type step) const {
    return *(static_cast<const Self &>(*this) + step);
  }
  friend Self &operator+=(Self &self, difference_type step) { return self.advance(step), self; }
  friend Self &operator-=(Self &self, difference_type step) { return self += -step; }
  friend Self &operator++(Self &self) { return self += 1; }
  friend Self &operator--(Self &self) { return self -= 1; }
  friend Self operator++(Self &self, int) { return (self += 1) - 1; }
  friend Self operator--(Self &self, int) { return (self -= 1) + 1; }
  friend Self operator+(Self self, difference_type step) { return self += step; }
  friend Self operator+(difference_type step, Self self) { return self += step; }
  friend Self operator-(Self self, difference_type step) { return self -= step; }
  friend difference_type operator-(const Self &a, const Self &b) { return a.distance_from(b); }
  friend bool operator==(const Self &a, const Self &b) { return a - b == 0; }
  friend bool operator!=(const Self &a, const Self &b) { return a - b != 0; }
  friend bool operator<(const Self &a, const Self &b) { return a - b < 0; }
  friend bool operator>(const Self &a, const Self &b) { return a - b > 0; }
  friend bool operator<=(const Self &a, const Self &b) { return a - b <= 0; }
  friend bool operator>=(const Self &a, const Self &b) { return a - b >= 0; }
};

} // namespace __gangway

#endif
