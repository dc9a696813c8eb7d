// Programs for nvc++ -stdpar take iterators from the Thrust that it ships. This folder has those
// iterators, and none of Thrust's containers or algorithms. A Thrust that -I names comes first.
#ifndef GANGWAY_THRUST_TUPLE_H
#define GANGWAY_THRUST_TUPLE_H

#include <tuple>

namespace thrust {
using std::get;
using std::make_tuple;
using std::tie;
using std::tuple;
using std::tuple_element;
using std::tuple_size;
} // namespace thrust

#endif
