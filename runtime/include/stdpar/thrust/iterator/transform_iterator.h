#ifndef GANGWAY_THRUST_TRANSFORM_ITERATOR_H
#define GANGWAY_THRUST_TRANSFORM_ITERATOR_H

#include <gangway_stdpar/iterator.hpp>
#include <type_traits>

namespace thrust {

template <class Map, class Iter,
          class Result =
              std::invoke_result_t<Map &, typename std::iterator_traits<Iter>::reference>>
class transform_iterator : public __gangway::Iterator<transform_iterator<Map, Iter, Result>,
                                                      std::decay_t<Result>, Result> {
public:
  transform_iterator(Iter start, Map map) : place(start), map(map) {}
  Result operator*() const {
    return map(*place);
  }
  const Iter &base() const {
    return place;
  }
  void advance(std::ptrdiff_t step) {
    place += step;
  }
  std::ptrdiff_t distance_from(const transform_iterator &other) const {
    return place - other.place;
  }

private:
  Iter place;
  mutable Map map;
};

template <class Iter, class Map>
transform_iterator<Map, Iter> make_transform_iterator(Iter start, Map map) {
  return {start, map};
}

} // namespace thrust

#endif
