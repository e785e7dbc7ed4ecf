/* The rules on wasted bandwidth. They skip a side whose vectors are not legal. */
#include "sim/plans/tiled_copy.h"
#include "verify/plans/examples.h"
#include "verify/plans/messages.h"

enum { ADDRESSES_SHOWN = 4 };

static bool is_wasteful(const tv_simulated_side *s, tv_space space)
{
    return s->side->space == space && s->cost.wasteful && tv_are_legal(&s->vectors);
}

static tv_finding *refute_cost(tv_check *check, const tv_simulated_side *s, const char *unit,
                               const tv_warp_request *worst)
{
    tv_finding *f = tv_refute_side(check, s, "%s takes %" PRId64 " %s, where %" PRId64 " would do",
                                   s->name, s->cost.actual, unit, s->cost.ideal);
    tv_add_number(check->cx, &f->witness, "warp", worst->warp);
    tv_add_number(check->cx, &f->witness, "step", worst->step);
    return f;
}

static const char *request_text(tv_ctx *cx, const tv_side *side, const tv_warp_request *request)
{
    return tv_format(cx, "warp %" PRId64 ", step %" PRId64 " (%s)", request->warp, request->step,
                     tv_instruction_text(cx, side->instruction));
}

/* "0, 128, 256, 384, ..." */
static const char *addresses_text(tv_ctx *cx, const tv_warp_request *request, tv_lane_mask lanes)
{
    tv_text out = {.cx = cx};
    for (int i = 0, shown = 0; i < request->count && shown <= ADDRESSES_SHOWN; i++) {
        if (!(lanes >> request->ranges[i].lane & 1))
            continue;
        tv_put(&out, shown ? ", " : "");
        if (shown++ < ADDRESSES_SHOWN)
            tv_printf(&out, "%" PRId64, request->ranges[i].address);
        else
            tv_put(&out, "...");
    }
    return tv_string(&out);
}

static void check_bank_conflict(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    if (!is_wasteful(s, TV_SHARED))
        return;
    tv_warp_request request = tv_worst_request(cx, check->simulation->plan, s->side, &s->cost);
    tv_phases phases = tv_phases_of(&request);
    tv_phase worst = {0};
    for (int i = 0; i < phases.count; i++)
        if (phases.at[i].wavefronts > worst.wavefronts)
            worst = phases.at[i];
    tv_lane_mask colliding = tv_colliding_lanes(&request, worst);
    const char *lanes = tv_lanes_text(cx, colliding);
    tv_finding *f = refute_cost(check, s, "wavefronts", &request);
    tv_note(cx, f, "%s: lanes %s need %d different words of bank %d",
            request_text(cx, s->side, &request), lanes, worst.wavefronts, worst.bank);
    tv_note(cx, f, "their byte addresses are %s", addresses_text(cx, &request, colliding));
    tv_add_text(cx, &f->witness, "lanes", lanes);
    tv_add_number(cx, &f->witness, "bank", worst.bank);
    tv_add_number(cx, &f->witness, "ways", worst.wavefronts);
}

/* A guard, or the value that stands in for an unknown, can end a row within a sector. That
 * wastes half of the sectors at most, and is no fault of the copy. */
static bool has_ragged_rows(const tv_plan *plan, tv_end end)
{
    const tv_side *side = &plan->sides[end];
    for (int64_t slot = 0; slot < plan->threads * tv_values_per_thread(side); slot += side->width)
        if (side->offsets[slot] == TV_GUARDED_OFF)
            return true;
    const tv_copy *copy = tv_copy_of(plan->spec);
    return copy && tv_layout_holds(copy->tensors[end].layout, TV_UNKNOWN_INT);
}

static void check_uncoalesced(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    if (!is_wasteful(s, TV_GLOBAL))
        return;
    if (s->cost.actual <= 2 * s->cost.ideal && has_ragged_rows(check->simulation->plan, s->end))
        return;
    tv_warp_request request = tv_worst_request(cx, check->simulation->plan, s->side, &s->cost);
    const char *addresses = addresses_text(cx, &request, ~(tv_lane_mask)0);
    tv_traffic traffic = tv_count_sectors(&request);
    tv_finding *f = refute_cost(check, s, "sectors", &request);
    tv_note(cx, f, "%s: %d bytes are spread over %d sectors", request_text(cx, s->side, &request),
            traffic.bytes, traffic.sectors);
    tv_note(cx, f, "its lanes' byte addresses are %s", addresses);
    tv_add_number(cx, &f->witness, "bytes", traffic.bytes);
    tv_add_number(cx, &f->witness, "sectors", traffic.sectors);
}

const tv_rule tv_cost_rules[] = {
    {TV_RULE_BANK_CONFLICT, TV_WARNING, "bank-conflict",
     "shared memory takes more wavefronts than it has phases",
     "Lanes of one phase that need different words of one bank are serialized. The fix is "
     "the swizzle, or else the least padding, that costs least. The cost model is NVIDIA's, so "
     "other vendors' copies are not judged.",
     TV_EXAMPLE_LDMATRIX("SM75_U32x4_LDSM_N", "src=smem((16,64):(64,1))"),
     TV_EXAMPLE_LDMATRIX("SM75_U32x4_LDSM_N", "src=smem(Sw<3,3,3> o 0 o (16,64):(64,1))"),
     .check[TV_KIND_PLAN] = tv_check_each_side, .check_side = check_bank_conflict},
    {TV_RULE_UNCOALESCED, TV_WARNING, "uncoalesced",
     "global memory moves more sectors than the bytes would fill",
     "A warp's instruction moves every 32-byte sector that it touches, so neighbouring lanes "
     "should have neighbouring addresses. Caches are not modelled. With a guard or an unknown "
     "stride, it fires only past twice the ideal. The cost model is NVIDIA's, so "
     "other vendors' copies are not judged.",
     TV_EXAMPLE_COPY("UniversalCopy<half_t>", "(1,1):(0,0)", "src=gmem((16,8):(1,16))"),
     TV_EXAMPLE_COPY("UniversalCopy<half_t>", "(1,1):(0,0)", "src=gmem((16,8):(8,1))"),
     .check[TV_KIND_PLAN] = tv_check_each_side, .check_side = check_uncoalesced},
    {0},
};
