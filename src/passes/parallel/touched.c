#include "passes/parallel/touched.h"

#include "analysis/alias.h"
#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "passes/parallel/environment.h"

// Accesses of one block that lie a constant distance apart, as a single one.
typedef struct {
  MemoryAccess access;
  Location location;
} Cluster;
typedef VEC(Cluster *) Clusters;

static const char *cluster_key(const Block *block, Location location) {
  return intern(format("%p %p", (const void *)block, (const void *)location.variable));
}

static void widen(Cluster *cluster, MemoryAccess access, Location location) {
  int64_t end = cluster->location.constant + cluster->access.size;
  if (end < location.constant + access.size)
    end = location.constant + access.size;
  if (location.constant < cluster->location.constant)
    *cluster = (Cluster){access, location};
  cluster->access.size = end - cluster->location.constant;
}

// Whether the code around it touches the same bytes anyway.
static bool is_covered(const Cluster *cluster, const Map *by_key) {
  for (const Op *op = op_parent(cluster->access.op); op->code == OP_SCF_IF; op = op_parent(op)) {
    const Cluster *outer = map_get(by_key, cluster_key(op->block, cluster->location));
    int64_t distance = outer ? cluster->location.constant - outer->location.constant : -1;
    if (distance >= 0 && distance + cluster->access.size <= outer->access.size)
      return true;
  }
  return false;
}

MemoryAccesses merge_neighbours(MemoryAccesses accesses) {
  MemoryAccesses merged = {0};
  Clusters clusters = {0};
  Map by_key = {0};
  VEC_FOR_EACH (access, accesses) {
    Location location = location_of(access);
    if (!location.variable || !access.size) {
      vec_push(&merged, access);
      continue;
    }
    const char *key = cluster_key(access.op->block, location);
    Cluster *cluster = map_get(&by_key, key);
    if (!cluster) {
      cluster = NEW(Cluster);
      *cluster = (Cluster){access, location};
      map_put(&by_key, key, cluster);
      vec_push(&clusters, cluster);
    }
    widen(cluster, access, location);
  }
  VEC_FOR_EACH (cluster, clusters)
    if (!is_covered(cluster, &by_key))
      vec_push(&merged, cluster->access);
  return merged;
}

Map accesses_by_base(Op *region) {
  Map by_base = {0};
  MemoryAccesses accesses = memory_accesses(region);
  VEC_FOR_EACH (access, accesses) {
    const Value *base = access.address ? pointer_base(access.address) : NULL;
    if (base && !map_get(&by_base, base))
      map_put(&by_base, base, NEW(MemoryAccesses));
    if (base)
      vec_push((MemoryAccesses *)map_get(&by_base, base), access);
  }
  return by_base;
}

bool any_writes(MemoryAccesses accesses) {
  VEC_FOR_EACH (access, accesses)
    if (access.writes)
      return true;
  return false;
}

MemoryAccesses accesses_through(const Map *by_base, const Value *base) {
  const MemoryAccesses *found = map_get(by_base, base);
  return found ? *found : (MemoryAccesses){0};
}

bool measure_accesses(Op *region, MemoryAccesses accesses, Extent *extent) {
  MemoryAccesses merged = merge_neighbours(accesses);
  VEC_FOR_EACH (access, merged)
    if (!extend_by_access(region, access, ESTIMATED, extent))
      return false;
  return merged.count > 0;
}

Op *add_inferred_clause(Op *region, OpCode entry, AccData data, bool is_uncertain) {
  OpCode exit = data.clause == ACC_DATA_COPY ? OP_ACC_COPYOUT : OP_ACC_DELETE;
  Op *clause = add_environment_clause(region, entry, data, exit);
  op_set_attr(clause, GW_INFERRED_SECTION, attr_unit());
  op_set_attr(acc_exit_of(clause), GW_INFERRED_SECTION, attr_unit());
  op_set_attr(clause, GW_UNCERTAIN_SECTION, is_uncertain ? attr_unit() : NULL);
  return clause;
}
