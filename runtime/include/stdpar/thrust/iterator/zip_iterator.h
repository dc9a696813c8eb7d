#ifndef GANGWAY_THRUST_ZIP_ITERATOR_H
#define GANGWAY_THRUST_ZIP_ITERATOR_H

#include <gangway_stdpar/iterator.hpp>
#include <thrust/tuple.h>

namespace thrust {

template <class Tuple> class zip_iterator;

template <class... Iter>
class zip_iterator<tuple<Iter...>>
    : public __gangway::Iterator<zip_iterator<tuple<Iter...>>,
                                 tuple<typename std::iterator_traits<Iter>::value_type...>,
                                 tuple<typename std::iterator_traits<Iter>::reference...>> {
public:
  using reference = tuple<typename std::iterator_traits<Iter>::reference...>;

  zip_iterator() = default;
  zip_iterator(tuple<Iter...> starts) : places(starts) {}
  reference operator*() const {
    return std::apply([](const Iter &...each) { return reference(*each...); }, places);
  }
  const tuple<Iter...> &get_iterator_tuple() const {
    return places;
  }
  void advance(std::ptrdiff_t step) {
    std::apply([step](Iter &...each) { ((each += step), ...); }, places);
  }
  std::ptrdiff_t distance_from(const zip_iterator &other) const {
    return get<0>(places) - get<0>(other.places);
  }

private:
  tuple<Iter...> places;
};

template <class... Iter> zip_iterator<tuple<Iter...>> make_zip_iterator(tuple<Iter...> starts) {
  return starts;
}

template <class... Iter> zip_iterator<tuple<Iter...>> make_zip_iterator(Iter... starts) {
  return tuple<Iter...>(starts...);
}

} // namespace thrust

#endif
