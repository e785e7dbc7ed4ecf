#include "sim/costs/cost_functions.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "sim/costs/cost.h"
#include "sim/costs/swizzle_search.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/vectors.h"

#include <inttypes.h>

#define ADDRESS_LIMIT ((int64_t)1 << 48)

/* One instruction of one warp. */
typedef struct {
    tv_instruction instruction;
    const tv_target *target;
    int64_t addresses[TV_MAX_LANES]; /* TV_GUARDED_OFF for an inactive lane */
} access;

/* The plan's elements are bytes. It has no tensor, so its coverage is not checked. */
static tv_plan *lower_access(tv_ctx *cx, const void *parameters)
{
    const access *a = parameters;
    tv_signature signature = tv_signature_of(a->instruction);
    tv_end end = signature.dst.space == TV_SHARED ? TV_DESTINATION : TV_SOURCE;
    int64_t lanes = a->target->lanes, bytes = signature.operands[end].bits / 8;
    int64_t *offsets = tv_plan_offsets(cx, lanes, 1, bytes);
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = lanes, .target = a->target);
    if (!plan)
        return NULL;
    for (int64_t i = 0; i < lanes * bytes; i++) {
        int64_t address = a->addresses[i / bytes];
        offsets[i] = tv_is_offset(address) ? address + i % bytes : address;
    }
    plan->sides[end] = (tv_side){.present = true,
                                 .space = TV_SHARED,
                                 .element_bits = 8,
                                 .align = tv_bank_row_bytes(a->target),
                                 .instruction = a->instruction,
                                 .ignored = tv_ignored_threads(cx, a->instruction, end, lanes),
                                 .steps = 1,
                                 .width = bytes,
                                 .offsets = offsets};
    return plan;
}

static tv_instruction instruction_of(tv_ctx *cx, const tv_call *call)
{
    const char *opcode = tv_arg_string(cx, call, 0);
    tv_instruction instruction = opcode ? tv_instruction_parse(opcode) : (tv_instruction){0};
    const char *error = tv_instruction_error(cx, instruction);
    if (opcode && (!tv_uses_space(instruction, TV_SHARED) || tv_is_mma(instruction)))
        tv_fail_at(cx, call->spans[0],
                   "'%s' is no access to shared memory that has a model; those are like "
                   "ld.shared.b32, st.shared.v4.f32, ldmatrix.x4, stmatrix.x2.trans and "
                   "cp.async.ca.shared.global.b64",
                   opcode);
    else if (error)
        tv_fail_at(cx, call->spans[0], "%s", error);
    return instruction;
}

/* The address of one lane, from a tuple of them or from a layout. */
static int64_t address_of(tv_ctx *cx, const tv_tuple *given, int lane, tv_span at)
{
    const tv_tuple *item = given->kind == TV_TUPLE_LIST ? given->items[lane]
                           : given->kind == TV_TUPLE_LAYOUT
                               ? tv_tuple_of(cx, tv_at(cx, given->layout, tv_int_of(lane)))
                               : given;
    if (!item || item->kind == TV_TUPLE_UNDERSCORE)
        return TV_GUARDED_OFF;
    if (item->kind != TV_TUPLE_INT || !tv_int_fits(item->value) || item->value.word < 0 ||
        item->value.word >= ADDRESS_LIMIT)
        tv_fail_at(cx, at, "lane %d needs a byte address below 2^48, or _ if it is off, not %s",
                   lane, tv_tuple_text(cx, item));
    return tv_failed(cx) ? TV_GUARDED_OFF : item->value.word;
}

static void read_addresses(tv_ctx *cx, const tv_call *call, access *a)
{
    const tv_tuple *given = tv_arg_tuple(cx, call, 1);
    if (!given)
        return;
    tv_int count = given->kind == TV_TUPLE_LAYOUT ? tv_size(cx, given->layout)
                                                  : tv_int_of((int64_t)tv_tuple_rank(given));
    if (tv_int_lt(tv_int_of(a->target->lanes), count))
        tv_fail_at(cx, call->spans[1], "a warp has %d lanes, but there are %s addresses",
                   a->target->lanes, tv_int_text(cx, count));
    tv_signature signature = tv_signature_of(a->instruction);
    int needed = (int)tv_max(signature.src.lanes, signature.dst.lanes);
    for (int lane = 0; lane < a->target->lanes && !tv_failed(cx); lane++) {
        a->addresses[lane] =
            lane < count.word ? address_of(cx, given, lane, call->spans[1]) : TV_GUARDED_OFF;
        if (lane < needed && !tv_is_offset(a->addresses[lane]))
            tv_fail_at(cx, call->spans[1], "%s needs the addresses of lanes 0 to %d",
                       tv_instruction_text(cx, a->instruction), needed - 1);
    }
}

static const char *wavefronts_text(tv_ctx *cx, const access *a)
{
    const tv_plan *plan = lower_access(cx, a);
    if (!plan)
        return NULL;
    const tv_side *side = plan->src.present ? &plan->src : &plan->dst;
    tv_vectors vectors = tv_check_vectors(cx, plan, side);
    if (vectors.misaligned)
        return tv_format(cx, "none: the address of lane %" PRId64 " is misaligned",
                         vectors.misaligned_slot / side->width);
    return tv_format(cx, "%" PRId64, tv_cost_of(cx, plan, side).actual);
}

static const tv_value *wavefronts(tv_ctx *cx, const tv_call *call)
{
    access a = {instruction_of(cx, call)};
    if (!a.instruction.family || tv_failed(cx))
        return NULL;
    a.target = a.instruction.family->target;
    read_addresses(cx, call, &a);
    if (tv_failed(cx))
        return NULL;
    const char *text = tv_format(cx, "wavefronts(%s,%s)", tv_value_text(cx, call->values[0]),
                                 tv_value_text(cx, call->values[1]));
    tv_plan_spec spec = {lower_access, tv_duplicate(cx, &a, sizeof a), text, .at = call->at,
                         .value_text = wavefronts_text(cx, &a)};
    return tv_value_object(cx, &tv_plan_spec_class, tv_duplicate(cx, &spec, sizeof spec));
}

typedef TV_LIST(tv_buffer_use) buffer_uses;

static bool uses_shared(const tv_plan *plan, const tv_side *side)
{
    return side->space == TV_SHARED && tv_is_costed(plan, side);
}

static void add_uses(tv_ctx *cx, buffer_uses *uses, const tv_value *value)
{
    for (size_t i = 0; value && value->kind == TV_VALUE_LIST && i < value->list.count; i++)
        add_uses(cx, uses, value->list.at[i]);
    if (!value || value->kind == TV_VALUE_LIST || tv_failed(cx))
        return;
    const tv_plan *plan = tv_lower(cx, tv_as_object(cx, value, &tv_plan_spec_class));
    if (!plan)
        return;
    bool reads = uses_shared(plan, &plan->src), writes = uses_shared(plan, &plan->dst);
    if (plan->errors.count)
        tv_fail(cx, "no swizzle helps this copy: %s", plan->errors.at[0].message);
    else if (!reads && !writes)
        tv_fail(cx, "this plan has no side in shared memory that NVIDIA's cost model applies to");
    else if (reads && writes && !tv_layout_equal(plan->src.layout, plan->dst.layout))
        tv_fail(cx, "this plan has two buffers in shared memory; leave out the other side");
    if (reads)
        TV_PUSH(cx, uses, (tv_buffer_use){plan, &plan->src});
    if (writes)
        TV_PUSH(cx, uses, (tv_buffer_use){plan, &plan->dst});
}

/* CuTe can partition some swizzled layouts only if the swizzle is on the pointer. */
static void warn_if_unsliceable(tv_ctx *cx, const tv_call *call, tv_swizzle_or_padding choice)
{
    const tv_copy *first = tv_copy_of(tv_object_if(call->values[0], &tv_plan_spec_class));
    if (!first || !choice.swizzle.bits)
        return;
    tv_copy copy = *first;
    tv_end end = copy.src.space == TV_SHARED ? TV_SOURCE : TV_DESTINATION;
    tv_tensor *tensor = &copy.tensors[end];
    tensor->layout = tv_swizzled_or_padded(cx, tensor->layout, choice);
    if (!tv_swizzle_slice_error(cx, &copy, end))
        return;
    int64_t align;
    const char *pointer = tv_swizzled_pointer(cx, &copy, "p", choice.swizzle, &align);
    tv_warn(
        cx, call->at,
        "CuTe cannot slice this swizzle in a ComposedLayout; write %s, with p aligned to %" PRId64
        " bytes",
        pointer, align);
}

const tv_value *tv_best_swizzle_of_plans(tv_ctx *cx, const tv_call *call)
{
    tv_mark mark = tv_ctx_mark(cx);
    buffer_uses uses = {0};
    for (size_t i = 0; i < call->count && !tv_failed(cx); i++) {
        add_uses(cx, &uses, tv_arg(cx, call, i));
        tv_locate(cx, call->spans[i], cx->warning_count);
    }
    if (!uses.count || tv_failed(cx))
        return tv_fail(cx, "best_swizzle needs a plan");
    tv_swizzle_or_padding choice = tv_best_swizzle_or_padding(cx, uses.at, uses.count);
    const tv_layout *layout = uses.at->side->layout;
    if (!choice.padding) /* a padded result needs the first plan's layout */
        tv_ctx_rewind(cx, mark);
    warn_if_unsliceable(cx, call, choice);
    if (choice.wavefronts > choice.ideal)
        tv_warn(cx, call->at,
                "no swizzle or padding removes every conflict: this takes %" PRId64
                " wavefronts, and the ideal is %" PRId64,
                choice.wavefronts, choice.ideal);
    return choice.padding ? tv_value_layout(cx, tv_swizzled_or_padded(cx, layout, choice))
                          : tv_value_swizzle(cx, choice.swizzle);
}

const tv_function tv_cost_functions[] = {
    {"wavefronts", "instruction, addresses", wavefronts,
     "One shared-memory instruction of an NVIDIA warp, as a plan, from its lanes' byte addresses: "
     "a tuple, with _ for a lane that is off, or a layout.",
     "wavefronts(\"ld.shared.b32\", 32:128)", "32"},
    {0},
};
