// Finds the neighbours to fuse: first whole constructs, then the regions within each.
#include "passes/fuse/fuse.h"
#include "passes/pass.h"

// The block that has the construct, or the choice between its versions.
static Block *home_of(const Op *environment) {
  const Op *parent = op_parent(environment);
  bool is_version = parent->code == OP_SCF_IF && defined_by(op_operand(parent, 0), OP_GW_IS_TARGET);
  return is_version ? parent->block : environment->block;
}

static void fuse_all_constructs(Op *root) {
  Ops environments = ops_with_code(root, OP_ACC_KERNEL_ENVIRONMENT), run = {0};
  Block *home = NULL;
  VEC_FOR_EACH (environment, environments) {
    if (!is_for_target(environment, "gpu"))
      continue;
    if (home_of(environment) != home) {
      fuse_constructs(home, run);
      run = (Ops){0};
      home = home_of(environment);
    }
    vec_push(&run, environment);
  }
  fuse_constructs(home, run);
}

static Fusion try_fusing(Ops regions) {
  Builder b = builder_before(regions.items[0]);
  return fuse_regions(&b, regions, NULL);
}

static bool can_fuse(Ops regions) {
  Op *last_kept = regions.items[0]->prev;
  bool succeeds = try_fusing(regions).region != NULL;
  erase_between(last_kept, regions.items[0]);
  return succeeds;
}

static Ops fusible_run(Op *first) {
  Ops regions = {0};
  vec_push(&regions, first);
  for (Op *next = first->next; next && regions.count < MAX_FUSED && is_fusible(next);
       next = next->next) {
    bool shares = false;
    VEC_FOR_EACH (region, regions)
      shares |= share_an_array(region, next);
    vec_push(&regions, next);
    if (!shares || !can_fuse(regions)) {
      regions.count--;
      break;
    }
  }
  return regions;
}

static void fuse_within_construct(Ops regions) {
  report_fusion(regions);
  Fusion fusion = try_fusing(regions);
  if (match_int(fusion.holds, NULL) && !is_int(fusion.holds, 0)) {
    op_set_attr(fusion.region, GW_UNREPORTED, NULL);
    VEC_FOR_EACH (region, regions)
      op_erase(region);
    return;
  }
  Builder b = builder_before(regions.items[0]);
  Op *choice = scf_if(&b, fusion.holds, NO_TYPES);
  op_move_before(fusion.region, op_body(choice, 0)->last);
  VEC_FOR_EACH (region, regions)
    op_move_before(region, op_body(choice, 1)->last);
}

void pass_gw_fuse(Op *root, const PassOptions *options) {
  if (!option_bool(options, "enable"))
    return;
  remember_host_variables();
  fuse_all_constructs(root);
  Ops regions = usual_gpu_regions(root);
  Map done = {0};
  VEC_FOR_EACH (region, regions) {
    Ops run = !set_has(&done, region) && region->next && is_fusible(region) ? fusible_run(region)
                                                                            : (Ops){0};
    VEC_FOR_EACH (member, run)
      set_add(&done, member);
    if (run.count > 1)
      fuse_within_construct(run);
  }
  forget_host_variables();
}
