/* Rules on how a copy trait's layouts agree with each other, and with the op's registers. */
#include "verify/traits/blocks.h"
#include "verify/traits/mma.h"

#include <inttypes.h>

enum { WIDEST_BLOCK_ELEMENT = 128 };

/* Refutes the trait if `side` names a bit that `other` does not. */
static bool refute_excess(tv_check *check, tv_trait_side side, tv_trait_side other,
                          const char *consequence)
{
    tv_ctx *cx = check->cx;
    tv_excess extra = tv_excess_of(cx, side.layout, other.layout);
    if (!extra.known)
        tv_leave_undecided(check, "%s and %s are too large to compare", side.name, other.name);
    if (!extra.known || tv_int_is(extra.count, 0))
        return false;
    tv_finding *finding =
        tv_refute_layout(check, side, "%s names %s bit%s that %s does not", side.name,
                         tv_int_text(cx, extra.count), tv_plural(extra.count.word), other.name);
    tv_add_int(cx, &finding->witness, "bit", extra.least);
    int64_t index = check->is_candidate ? -1 : tv_index_naming(cx, side.layout, extra.least);
    tv_note(cx, finding, "%s names bit %s, which %s",
            index < 0 ? "it" : tv_witness_slot(check, finding, side, tv_int_of(index), ""),
            tv_int_text(cx, extra.least), consequence);
    return true;
}

/* A subgroup's 1D block op, as Intel writes it. All 16 work-items pass one address, so that side
 * names just the first element. The other side is Ref, and gives each work-item whole elements. */
static bool shares_an_address(tv_ctx *cx, const tv_trait *trait, const tv_layout *address,
                              const tv_layout *data)
{
    if (trait->op.instruction.family || !tv_int_is(tv_thread_count(cx, data), tv_intel.lanes) ||
        !tv_mode_is_uniform(cx, address, 0) || tv_mode_broadcasts(cx, data, 0) ||
        !tv_layout_equal(data, trait->copy.ref.layout))
        return false;
    tv_int element = tv_value_count(cx, address);
    return tv_int_fits(element) && element.word <= WIDEST_BLOCK_ELEMENT &&
           tv_int_divides(cx, element, tv_value_count(cx, data));
}

static void check_side_mismatch(tv_check *check)
{
    const tv_trait *trait = check->trait;
    if (!tv_is_well_formed(trait) || tv_is_conversion(check->cx, trait) ||
        shares_an_address(check->cx, trait, trait->copy.src.layout, trait->copy.dst.layout) ||
        shares_an_address(check->cx, trait, trait->copy.dst.layout, trait->copy.src.layout))
        return;
    tv_trait_side src = tv_side_of(trait, TV_SRC), dst = tv_side_of(trait, TV_DST);
    if (!refute_excess(check, src, dst, "no thread writes") && !tv_is_multicast(check->cx, trait))
        refute_excess(check, dst, src, "no thread reads");
}

/* CuTe maps a side's slots to Ref's by composition(right_inverse(Ref), side). */
static bool refute_composition(tv_check *check, const tv_layout *inverse, tv_trait_side side)
{
    tv_ctx *cx = check->cx;
    tv_span at = check->trait->copy.ref.at;
    tv_int reached = tv_size(cx, inverse), needed = tv_cosize(cx, side.layout);
    if (tv_failed(cx))
        return false;
    tv_finding *finding = NULL;
    if (tv_int_lt(reached, needed) && !tv_is_conversion(cx, check->trait)) {
        finding = tv_refute(check, at, "right_inverse(RefLayout) reaches %s of the %s bits of %s",
                            tv_int_text(cx, reached), tv_int_text(cx, needed), side.name);
        tv_add_int(cx, &finding->witness, "bit", reached);
        tv_note(cx, finding, "it stops before bit %s", tv_int_text(cx, reached));
    } else if (inverse->outer || side.layout->outer) {
        /* The algebra cannot compose all swizzles, and that is no error in the trait. */
        if (!tv_layout_equal(side.layout, check->trait->copy.ref.layout))
            tv_composition(cx, inverse, side.layout);
    } else if (!tv_composition(cx, inverse, side.layout) && cx->status != TV_LIMIT) {
        const char *why = tv_take_error(cx).message;
        finding =
            tv_refute(check, at, "right_inverse(RefLayout) does not compose with %s", side.name);
        tv_note(cx, finding, "%s", why);
    }
    if (finding)
        tv_witness_layout(check, finding, side.id);
    return finding != NULL;
}

/* Of an op that moves data between registers and an address in each thread, the side that is in
 * registers; else TV_MEMBERS. */
static tv_member_id register_side(const tv_check *check)
{
    const tv_placement *seen = check->seen ? tv_seen_by(check, tv_strongest_witness(check)) : NULL;
    if (!seen || !tv_is_transfer(seen) || check->trait->copy.val_id.layout ||
        seen->src.space == TV_ANY_SPACE || seen->dst.space == TV_ANY_SPACE ||
        (seen->src.space == TV_REGISTERS) == (seen->dst.space == TV_REGISTERS))
        return TV_MEMBERS;
    return seen->src.space == TV_REGISTERS ? TV_SRC : TV_DST;
}

/* Whether the two give each thread other bits. */
static bool differ(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return !tv_layout_equal(a, b) && (!tv_int_eq(tv_size(cx, a), tv_size(cx, b)) ||
                                      tv_same_function(cx, a, b).verdict == TV_REFUTED);
}

/* A Ref that composes may still not be the one that CuTe's builders expect. */
static void warn_of_unusual_ref(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    tv_trait_side ref = tv_side_of(trait, TV_REF);
    if (check->is_candidate || check->result->findings.count || tv_is_conversion(cx, trait))
        return;
    bool not_src = differ(cx, ref.layout, trait->copy.src.layout);
    bool not_dst = differ(cx, ref.layout, trait->copy.dst.layout);
    tv_member_id wanted = not_src || not_dst ? register_side(check) : TV_MEMBERS;
    if (!(not_src && not_dst) && !(wanted == TV_SRC ? not_src : wanted == TV_DST && not_dst))
        return;
    tv_finding *finding =
        tv_refute_layout(check, ref, "RefLayout is %s",
                         not_src && not_dst ? "neither SrcLayout nor DstLayout"
                                            : tv_format(cx, "%s, the side of the addresses",
                                                        tv_member_name(not_src ? TV_DST : TV_SRC)));
    finding->severity = TV_WARNING;
    if (wanted != TV_MEMBERS)
        tv_note(cx, finding,
                "make_tiled_copy_A, _B and _C expect the side that is in registers, %s",
                tv_member_name(wanted));
    else
        tv_note(cx, finding, "a tiled copy's thread and value layouts then describe neither side");
}

static void check_ref_layout(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    if (!tv_is_well_formed(trait))
        return;
    tv_trait_side src = tv_side_of(trait, TV_SRC), dst = tv_side_of(trait, TV_DST);
    tv_trait_side ref = tv_side_of(trait, TV_REF);
    tv_int span = tv_cosize(cx, ref.layout);
    if (trait->copy.val_id.layout && tv_int_lt(tv_size(cx, trait->copy.val_id.layout), span)) {
        tv_finding *finding = tv_refute(
            check, ref.at, "RefLayout spans %s bits, but ValID has a place for only %s",
            tv_int_text(cx, span), tv_int_text(cx, tv_size(cx, trait->copy.val_id.layout)));
        tv_add_int(cx, &finding->witness, "bit", tv_size(cx, trait->copy.val_id.layout));
        return;
    }
    /* If Ref is one of the sides, its errors have been reported at that side. */
    bool own = !tv_layout_equal(ref.layout, src.layout) && !tv_layout_equal(ref.layout, dst.layout);
    if (!own && (check->result->findings.count || tv_fills_one_lane_in_32(cx, trait, ref.layout)))
        return;
    const tv_layout *inverse = tv_right_inverse(cx, ref.layout);
    if (refute_composition(check, inverse, src) || refute_composition(check, inverse, dst))
        return;
    if (own && !tv_is_conversion(cx, trait))
        refute_excess(check, ref, dst, "no thread copies");
    warn_of_unusual_ref(check);
}

static void check_registers(tv_check *check, tv_trait_side side, tv_registers registers,
                            const char *name)
{
    tv_ctx *cx = check->cx;
    tv_int held = tv_register_bits(cx, registers), named = tv_value_count(cx, side.layout);
    bool address = check->trait->copy.val_id.layout && tv_mode_is_uniform(cx, side.layout, 0);
    if (tv_int_is(held, 0) || tv_int_eq(held, named) || address)
        return;
    tv_finding *finding =
        tv_refute_layout(check, side, "%s gives each thread %s bits, but %s holds %s", side.name,
                         tv_int_text(cx, named), name, tv_int_text(cx, held));
    tv_add_int(cx, &finding->witness, "layout_bits", named);
    tv_add_int(cx, &finding->witness, "register_bits", held);
    if (registers.type)
        tv_note(cx, finding, "%s is %s[%" PRId64 "]", name, registers.type, registers.count);
}

static void check_register_size(tv_check *check)
{
    const tv_trait *trait = check->trait;
    if (!tv_moves_data(trait) || tv_is_placeholder(check->cx, trait))
        return;
    check_registers(check, tv_side_of(trait, TV_SRC), trait->op.src, "SRegisters");
    check_registers(check, tv_side_of(trait, TV_DST), trait->op.dst, "DRegisters");
}

const tv_rule tv_agreement_rules[] = {
    {
        .id = TV_RULE_SIDE_MISMATCH,
        .name = "side-mismatch",
        .summary = "SrcLayout and DstLayout do not name the same bits",
        .why = "What is read must be what is written. Three conventions pass: a multicast, "
               "whose source repeats its bits under a stride of 0 to fill the destination; one "
               "thread that converts, where each side has the width of its own registers; and a "
               "1D block op with no model, whose 16 threads share the address of one element.",
        .wrong = "Load = copy_trait(\n"
                 "    src = ((16,2),128):((128,0),1),\n"
                 "    dst = (32,32):(32,1))",
        .right = "Load = copy_trait(\n"
                 "    src = ((8,4),128):((128,0),1),\n"
                 "    dst = (32,32):(32,1))",
        .check = {[TV_KIND_COPY] = check_side_mismatch},
        .check_block = tv_check_block_sizes,
    },
    {
        .id = TV_RULE_REF_LAYOUT,
        .name = "ref-layout",
        .summary = "right_inverse(RefLayout) does not compose with a side, or loses bits",
        .why =
            "A tiled copy is laid out in RefLayout's terms, and CuTe reaches each side through "
            "this composition. So RefLayout must name just the bits that are copied, and stay "
            "within ValID if there is one. It is a warning if RefLayout is neither SrcLayout nor "
            "DstLayout, or if it is the side of the addresses of a load or a store whose other "
            "side is in registers.",
        .wrong = "Move = copy_trait(ref = (32,16):(16,1),\n"
                 "    src = (32,32):(32,1), dst = (32,32):(32,1))",
        .right = "Move = copy_trait(ref = (32,32):(32,1),\n"
                 "    src = (32,32):(32,1), dst = (32,32):(32,1))",
        .check = {[TV_KIND_COPY] = check_ref_layout},
        .check_block = tv_check_block_ref,
    },
    {
        .id = TV_RULE_REGISTER_SIZE,
        .name = "register-size",
        .compares_with_op = true,
        .summary = "a layout's bits differ from those of the op's registers",
        .why = "CuTe recasts each thread's values to the op's registers, so their sizes must be "
               "equal. Two conventions pass: a placeholder of one bit; and, in a trait with a "
               "ValID, a side that all threads share, whose register is an address. In an "
               "MMA, an operand that is in memory is not counted.",
        .wrong = "Copy = copy_trait(src_registers = uint128_t,\n"
                 "    src = (1,64):(0,1), dst = (1,64):(0,1))",
        .right = "Copy = copy_trait(src_registers = uint128_t,\n"
                 "    src = (1,128):(0,1), dst = (1,128):(0,1))",
        .check = {[TV_KIND_COPY] = check_register_size, [TV_KIND_MMA] = tv_check_mma_registers},
    },
    {0},
};
