/* The rules on operands: they suit the instruction, and are contiguous and aligned. */
#include "algebra/swizzle.h"
#include "verify/plans/examples.h"
#include "verify/plans/messages.h"

/* Lowering reports what CuTe would not compile, among the plan's errors. This finds the elements
 * that running the plan leaves undefined. */
static void check_atom_fit(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_simulation *sim = check->simulation;
    const tv_side *dst = sim->dst.side;
    if (!sim->arrivals.undefined || tv_has_fired(check->result, TV_RULE_ATOM_FIT))
        return;
    int64_t slot = sim->arrivals.undefined_slot;
    int lanes = tv_signature_of(dst->instruction).lanes;
    tv_finding *f =
        lanes > 1
            ? tv_refute_side(check, &sim->dst,
                             "%s needs all %d lanes of a warp, but some are guarded off or are not "
                             "launched",
                             tv_instruction_text(cx, dst->instruction), lanes)
            : tv_refute_side(check, &sim->dst, "it stores elements whose loads are guarded off");
    tv_note(cx, f, "%" PRId64 " elements of dst are undefined; the first is %s (%s)",
            sim->arrivals.undefined, tv_element_text(cx, dst, slot), tv_slot_text(cx, dst, slot));
    tv_witness_value(cx, f, dst, slot);
}

static const char *how_many_vectors(tv_ctx *cx, const tv_simulated_side *s, int64_t count)
{
    return tv_format(cx, "%" PRId64 " of the %" PRId64 " vectors of %s %s", count, s->vectors.count,
                     s->name, count == 1 ? "is" : "are");
}

/* Whether the slot follows the one before it without the swizzle. A swizzle is its own inverse. */
static bool is_split_by_swizzle(const tv_side *side, int64_t slot)
{
    const tv_outer *outer = side->layout ? side->layout->outer : NULL;
    return outer && tv_is_offset(side->offsets[slot]) &&
           tv_swizzle_word(outer->swizzle, side->offsets[slot]) - 1 ==
               tv_swizzle_word(outer->swizzle, side->offsets[slot - 1]);
}

static void explain_gap(tv_ctx *cx, tv_finding *f, const tv_side *side, int64_t slot)
{
    tv_axes axes = tv_axes_of(cx, side);
    int leaf = tv_leaf_between(side, axes, slot - 1, slot);
    if (leaf != TV_NONE)
        tv_witness_axis(cx, f, &axes.at[leaf]);
    if (is_split_by_swizzle(side, slot)) {
        tv_swizzle swizzle = side->layout->outer->swizzle;
        tv_text name = {.cx = cx};
        tv_put_swizzle(&name, swizzle);
        tv_note(cx, f, "%s separates them: it keeps only runs of %" PRId64 " together",
                tv_string(&name), (int64_t)1 << tv_swizzle_target(swizzle));
    } else if (leaf != TV_NONE) {
        tv_note(cx, f, "the vector steps along mode %d, where the stride is %s", axes.at[leaf].mode,
                tv_stride_text(cx, &axes.at[leaf]));
    }
}

static void check_not_contiguous(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    const tv_side *side = s->side;
    int64_t slot = s->vectors.scattered_slot;
    if (!s->vectors.scattered)
        return;
    tv_finding *f =
        tv_refute_side(check, s, "%s not contiguous, and %s %s %" PRId64 " adjacent elements",
                       how_many_vectors(cx, s, s->vectors.scattered),
                       tv_instruction_text(cx, side->instruction), tv_verb_of(s), side->width);
    tv_note(cx, f, "%s is %s, but value %" PRId64 " is %s", tv_slot_text(cx, side, slot - 1),
            tv_element_text(cx, side, slot - 1), slot % tv_values_per_thread(side),
            tv_element_text(cx, side, slot));
    tv_witness_value(cx, f, side, slot);
    explain_gap(cx, f, side, slot);
}

static void explain_misalignment(tv_ctx *cx, tv_finding *f, const tv_simulated_side *s)
{
    const tv_side *side = s->side;
    int64_t slot = s->vectors.misaligned_slot, align = tv_operand_align(side);
    const char *slot_text = tv_slot_text(cx, side, slot);
    tv_axes axes = tv_axes_of(cx, side);
    int leaf =
        s->vectors.unknown_leaf != TV_NONE ? s->vectors.unknown_leaf : s->vectors.misaligning_leaf;
    const tv_axis *axis = leaf != TV_NONE && axes.count ? &axes.at[leaf] : NULL;
    int64_t past = (int64_t)((uint64_t)side->offsets[slot] * (uint64_t)side->element_bits %
                             (uint64_t)(align * 8));
    if (side->align % align) {
        tv_note(cx, f, "the base of %s is aligned to %" PRId64 " byte%s only", s->name, side->align,
                tv_plural(side->align));
        tv_add_number(cx, &f->witness, "align", side->align);
        return;
    }
    if (axis && s->vectors.unknown_leaf != TV_NONE) {
        tv_int divisor = tv_int_divisor(cx, axis->stride);
        tv_note(cx, f, "%s is element %s, which is misaligned if the stride is %s", slot_text,
                tv_coordinate_text(cx, side, side->coordinates[slot]),
                tv_int_is(divisor, 1)
                    ? "odd"
                    : tv_format(cx, "an odd multiple of %s", tv_int_text(cx, divisor)));
    } else {
        int64_t unit = past % 8 ? 1 : 8;
        tv_note(cx, f, "%s is %s, %" PRId64 " %s%s past a multiple of %" PRId64 " byte%s",
                slot_text, tv_element_text(cx, side, slot), past / unit, unit == 1 ? "bit" : "byte",
                tv_plural(past / unit), align, tv_plural(align));
    }
    if (!axis)
        return;
    tv_note(cx, f, "mode %d has the stride %s, and vectors must start at multiples of %" PRId64,
            axis->mode, tv_stride_text(cx, axis),
            align * 8 / tv_int_gcd(cx, tv_int_of(align * 8), tv_int_of(side->element_bits)).word);
    tv_witness_axis(cx, f, axis);
}

static void check_misaligned(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    if (!s->vectors.misaligned)
        return;
    int64_t align = tv_operand_align(s->side);
    bool certain = s->vectors.unknown_leaf == TV_NONE && s->side->align % align == 0;
    tv_finding *f = tv_refute_side(
        check, s, "%s not %saligned to the %" PRId64 " byte%s that %s needs",
        how_many_vectors(cx, s, s->vectors.misaligned), certain ? "" : "known to be ", align,
        tv_plural(align), tv_instruction_text(cx, s->side->instruction));
    tv_witness_value(cx, f, s->side, s->vectors.misaligned_slot);
    explain_misalignment(cx, f, s);
}

static void check_runtime_stride(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    tv_axes axes = s->vectors.runtime_leaf == TV_NONE ? (tv_axes){0} : tv_axes_of(cx, s->side);
    if (!axes.count || tv_failed(cx))
        return;
    const tv_axis *axis = &axes.at[s->vectors.runtime_leaf];
    const char *stride = tv_stride_text(cx, axis);
    tv_finding *f = tv_refute_side(
        check, s, "the vectors of %s run along mode %d, whose stride %s is a run-time value",
        s->name, axis->mode, stride);
    tv_note(cx, f, "CuTe vectorizes only along static strides: write _%s", stride);
    if (s->side->static_width > s->side->width) {
        tv_note(cx, f, "it would then move %" PRId64 " elements at a time, not %" PRId64,
                s->side->static_width, s->side->width);
    } else {
        f->severity = TV_ERROR;
        tv_note(cx, f, "as it is, it does not compile (CuTe: \"%s failed to vectorize\")", s->name);
    }
    tv_witness_axis(cx, f, axis);
}

#define TO_SHARED "src=gmem((16,64):(64,1)), dst=smem((16,64):(64,1))"

const tv_rule tv_operand_rules[] = {
    {TV_RULE_ATOM_FIT, TV_ERROR, "atom-fit",
     "the atom, the tiling and the instruction cannot go together",
     "Usually CuTe would not compile the copy, and the finding says why. It also fires when "
     "an instruction that a warp issues together would miss some of its lanes.",
     TV_EXAMPLE_COPY("SM80_CP_ASYNC_CACHEGLOBAL<uint64_t>", "(1,8):(0,1)", TO_SHARED),
     TV_EXAMPLE_COPY("SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>", "(1,8):(0,1)", TO_SHARED),
     .check[TV_KIND_PLAN] = check_atom_fit},
    {TV_RULE_NOT_CONTIGUOUS, TV_ERROR, "not-contiguous",
     "a thread's vector is not one run of memory",
     "An instruction takes one address from each thread, and moves the bytes that follow it. The "
     "values of a vector must run along a mode of stride 1, and no swizzle may separate them.",
     TV_EXAMPLE_COPY("UniversalCopy<uint128_t>", "(8,1):(1,0)", "src=gmem((128,64):(64,1))"),
     TV_EXAMPLE_ROWS("src=gmem((128,64):(64,1))"), .check[TV_KIND_PLAN] = tv_check_each_side,
     .check_side = check_not_contiguous},
    {TV_RULE_MISALIGNED, TV_ERROR, "misaligned",
     "a thread's vector does not start at a multiple of its size",
     "The GPU faults. A vector must be aligned for every base that `align` allows, and for every "
     "multiple of an unknown stride's divisor. Under `--emulate` it also fires for an access in an "
     "op's body.",
     TV_EXAMPLE_ROWS("src=gmem((16,64):(?{div=4},1))"),
     TV_EXAMPLE_ROWS("src=gmem((16,64):(?{div=8},1))"), .check[TV_KIND_PLAN] = tv_check_each_side,
     .check_side = check_misaligned, .check[TV_KIND_COPY] = tv_check_fault,
     .fault = TV_FAULT_ALIGNMENT},
    {TV_RULE_RUNTIME_STRIDE, TV_WARNING, "runtime-stride",
     "vectors are contiguous only by a stride that is not static",
     "CuTe cannot see the value of a run-time stride. An auto-vectorizing copy falls back to "
     "single "
     "elements, which is a warning. An atom of a fixed width does not compile, which is an error. "
     "In a layout that is written with both `_8` and `8`, the plain integers are the run-time "
     "ones.",
     TV_EXAMPLE_COPY("AutoVectorizingCopy", "(1,8):(0,1)", "src=smem((_16,_64):(64,1))"),
     TV_EXAMPLE_COPY("AutoVectorizingCopy", "(1,8):(0,1)", "src=smem((_16,_64):(64,_1))"),
     .check[TV_KIND_PLAN] = tv_check_each_side, .check_side = check_runtime_stride},
    {TV_RULE_DESCRIPTOR_LIMIT, TV_ERROR, "descriptor-limit",
     "a TMA box or an Xe surface breaks a limit of its descriptor",
     "cuTensorMapEncodeTiled refuses a descriptor without saying which argument is at fault, and a "
     "misaligned coordinate or buffer faults only when the kernel runs. An Xe 2D block instruction "
     "is undefined past its limits. Each finding names the field and its next legal value.",
     "Load = tma_load(half_t, sizes=(100,60), box=(64,8))",
     "Load = tma_load(half_t, sizes=(100,60), box=(64,8), strides=208)"},
    {0},
};
