/* Rules on each layout of a trait by itself: its threads, and whether it names each bit (for an
 * MMA, each element) exactly once. They reason on modes, and enumerate only to count what is wrong.
 */
#include "verify/traits/blocks.h"

static const char *unit_of(const tv_trait *trait)
{
    return trait->kind == TV_MMA_TRAIT ? "element" : "bit";
}

/* The two extents of an MMA operand's tile. */
typedef struct {
    tv_int rows, columns, size;
} tile;

static tile tile_of(tv_ctx *cx, const tv_trait *trait, tv_member_id id)
{
    tv_int rows = tv_product(cx, tv_tuple_at(cx, trait->mma.shape_mnk, id == TV_B ? 1 : 0));
    tv_int columns = tv_product(cx, tv_tuple_at(cx, trait->mma.shape_mnk, id == TV_C ? 1 : 2));
    return (tile){rows, columns, tv_int_mul(cx, rows, columns)};
}

/* "bit 40", or "element 40 (row 0, column 5)". */
static const char *value_text(tv_check *check, tv_member_id id, tv_int value)
{
    tv_ctx *cx = check->cx;
    if (check->trait->kind != TV_MMA_TRAIT)
        return tv_format(cx, "bit %s", tv_int_text(cx, value));
    tv_int rows = tile_of(cx, check->trait, id).rows;
    return tv_format(cx, "element %s (row %s, column %s)", tv_int_text(cx, value),
                     tv_int_text(cx, tv_int_rem(cx, value, rows)),
                     tv_int_text(cx, tv_int_div(cx, value, rows)));
}

/* Whether the answer is no. If there is no answer, the result is left undecided. */
static bool is_refuted(tv_check *check, tv_trait_side side, tv_answer answer)
{
    if (answer.verdict == TV_UNDECIDED && !tv_failed(check->cx))
        tv_leave_undecided(check, "%s: %s", side.name, answer.why);
    return answer.verdict == TV_REFUTED;
}

/* How many different values `a` has: below `*block`, if that is given. 0 if they are not counted.
 */
static size_t count_values(const tv_check *check, const tv_layout *a, const tv_int *block)
{
    tv_mark mark = tv_ctx_mark(check->cx);
    tv_table image = check->is_candidate ? (tv_table){0} : tv_image(check->cx, a);
    size_t count = 0;
    for (size_t i = 0; i < image.count; i++)
        count += !block || (image.at[i] >= 0 && tv_int_lt(tv_int_of(image.at[i]), *block));
    tv_ctx_rewind(check->cx, mark);
    return count;
}

static bool agree_on_threads(tv_ctx *cx, const tv_sides *sides)
{
    for (size_t i = 1; i < sides->count; i++)
        if (!tv_int_eq(tv_thread_count(cx, sides->at[i].layout),
                       tv_thread_count(cx, sides->at[0].layout)))
            return false;
    return true;
}

static void check_thread_count(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    for (tv_member_id id = tv_first_side(trait); id < tv_first_side(trait) + TV_SIDES; id++) {
        tv_trait_side side = tv_side_of(trait, id);
        if (!side.layout || !trait->thr_id.layout)
            tv_leave_undecided(check, "it has no %s", side.layout ? "ThrID" : side.name);
        else if (tv_rank(side.layout) != 2)
            tv_refute_layout(check, side, "%s needs two modes, (thread, value), but has %zu",
                             side.name, tv_rank(side.layout));
    }
    tv_sides sides = tv_sides_of(trait);
    tv_int declared = tv_size(cx, trait->thr_id.layout);
    bool thr_id_is_wrong = sides.count > 1 && agree_on_threads(cx, &sides);
    for (size_t i = 0; i < (thr_id_is_wrong ? 1 : sides.count); i++) {
        tv_trait_side side = thr_id_is_wrong ? tv_side_of(trait, TV_THR_ID) : sides.at[i];
        tv_int used = tv_thread_count(cx, sides.at[i].layout);
        if (tv_int_eq(used, declared))
            continue;
        tv_finding *finding =
            tv_refute_layout(check, side, "%s has %s thread%s, but ThrID has %s",
                             thr_id_is_wrong ? "each layout" : side.name, tv_int_text(cx, used),
                             tv_plural(used.word), tv_int_text(cx, declared));
        tv_add_int(cx, &finding->witness, "threads", used);
        tv_add_int(cx, &finding->witness, "declared", declared);
    }
}

/* The index of `a` that is the `index`-th when its stride-0 modes are left out. */
static tv_int with_broadcast(tv_ctx *cx, const tv_layout *a, tv_int index)
{
    tv_modes leaves = tv_leaves(cx, a);
    tv_int whole = tv_int_of(0), weight = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode leaf = leaves.at[i];
        if (!tv_int_is(leaf.stride, 0)) {
            whole =
                tv_int_add(cx, whole, tv_int_mul(cx, weight, tv_int_rem(cx, index, leaf.shape)));
            index = tv_int_div(cx, index, leaf.shape);
        }
        weight = tv_int_mul(cx, weight, leaf.shape);
    }
    return whole;
}

static void witness_collision(tv_check *check, tv_finding *finding, tv_trait_side side,
                              tv_int first, tv_int second)
{
    tv_ctx *cx = check->cx;
    tv_int value = tv_at(cx, side.layout, first);
    const char *one = tv_witness_slot(check, finding, side, first, "");
    const char *other = tv_witness_slot(check, finding, side, second, "other_");
    tv_add_int(cx, &finding->witness, unit_of(check->trait), value);
    tv_note(cx, finding, "%s and %s both name %s", one, other, value_text(check, side.id, value));
}

static void check_side_overlap(tv_check *check, tv_trait_side side)
{
    tv_ctx *cx = check->cx;
    const char *unit = unit_of(check->trait);
    const tv_layout *distinct = tv_without_broadcast(cx, side.layout);
    tv_answer answer = tv_is_injective(cx, distinct);
    bool is_reference = side.id == TV_SRC && tv_is_well_formed(check->trait) &&
                        tv_layout_equal(side.layout, check->trait->copy.ref.layout) &&
                        !tv_layout_equal(side.layout, check->trait->copy.dst.layout);
    if (is_refuted(check, side, answer)) {
        size_t named = count_values(check, distinct, NULL);
        tv_finding *finding =
            named ? tv_refute_layout(check, side, "%s names only %zu different %ss with %s slots",
                                     side.name, named, unit, tv_int_text(cx, tv_size(cx, distinct)))
                  : tv_refute_layout(check, side, "%s names some %ss twice", side.name, unit);
        witness_collision(check, finding, side,
                          with_broadcast(cx, side.layout, answer.index->value),
                          with_broadcast(cx, side.layout, answer.other_index->value));
    } else if ((side.id == TV_DST || side.id == TV_REF || is_reference) &&
               tv_mode_broadcasts(cx, side.layout, 1)) {
        tv_finding *finding = tv_refute_layout(
            check, side, "%s has a stride of 0 within one thread's bits, which only a %s",
            is_reference ? "RefLayout" : side.name, "multicast source may have");
        tv_int repeat = tv_first_step(cx, side.layout, 1, true);
        witness_collision(check, finding, side, tv_int_of(0),
                          tv_int_mul(cx, tv_thread_count(cx, side.layout), repeat));
    }
}

/* ThrID and ValID give each thread a lane and each bit an address, so they have no broadcasts. */
static void check_ids(tv_check *check, tv_trait_side side, const char *what)
{
    tv_ctx *cx = check->cx;
    tv_answer answer = side.layout ? tv_is_injective(cx, side.layout) : (tv_answer){TV_HOLDS};
    if (!is_refuted(check, side, answer))
        return;
    tv_finding *finding =
        tv_refute_layout(check, side, "%s puts %ss %s and %s both at %s", side.name, what,
                         tv_tuple_text(cx, answer.index), tv_tuple_text(cx, answer.other_index),
                         tv_tuple_text(cx, answer.value));
    tv_add_int(cx, &finding->witness, what, answer.index->value);
    tv_add_int(cx, &finding->witness, tv_format(cx, "other_%s", what), answer.other_index->value);
}

static void check_overlap(tv_check *check)
{
    tv_sides sides = tv_sides_of(check->trait);
    for (size_t i = 0; i < sides.count; i++)
        check_side_overlap(check, sides.at[i]);
    check_ids(check, tv_side_of(check->trait, TV_THR_ID), "thread");
    check_ids(check, tv_side_of(check->trait, TV_VAL_ID), "bit");
}

static void check_hole(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    bool mma = trait->kind == TV_MMA_TRAIT;
    tv_sides sides = tv_sides_of(trait);
    for (size_t i = 0; i < sides.count; i++) {
        tv_trait_side side = sides.at[i];
        tv_int block = mma ? tile_of(cx, trait, side.id).size : tv_cosize(cx, side.layout);
        tv_answer answer = tv_covers(cx, side.layout, tv_tuple_of(cx, block));
        if (!is_refuted(check, side, answer) || tv_fills_one_lane_in_32(cx, trait, side.layout))
            continue;
        size_t reached = count_values(check, side.layout, &block);
        tv_finding *finding = tv_refute_layout(
            check, side, "%s %s of the %s %s", side.name,
            reached ? tv_format(cx, "reaches %zu", reached) : "misses some", tv_int_text(cx, block),
            mma ? "elements of its tile" : "bits that it spans");
        tv_add_int(cx, &finding->witness, unit_of(trait), answer.value->value);
        tv_note(cx, finding, "no thread names %s", value_text(check, side.id, answer.value->value));
        if (!mma && trait->copy.val_id.layout) {
            finding->severity = TV_WARNING;
            tv_note(cx, finding, "a trait with a ValID may mean to touch only part of its block");
            return; /* side-mismatch holds the other sides to this one */
        }
    }
}

/* The index at which a plain layout is greatest (sign 1) or least (sign -1). */
static tv_int extreme_index(tv_ctx *cx, const tv_layout *a, int sign)
{
    tv_modes leaves = tv_leaves(cx, a);
    tv_int index = tv_int_of(0), weight = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        tv_int next = tv_int_mul(cx, weight, leaves.at[i].shape);
        if (tv_int_sign(leaves.at[i].stride) == sign)
            index = tv_int_add(cx, index, tv_int_sub(cx, next, weight));
        weight = next;
    }
    return index;
}

static void check_outside_tile(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_sides sides = tv_sides_of(check->trait);
    for (size_t i = 0; i < sides.count; i++) {
        tv_trait_side side = sides.at[i];
        tile t = tile_of(cx, check->trait, side.id);
        /* A layout that covers its tile, as `hole` demands, and spans no more, stays inside. */
        if (!tv_int_lt(t.size, tv_cosize(cx, side.layout)))
            continue;
        tv_finding *finding =
            tv_refute_layout(check, side, "%s spans %s elements, but its tile is %sx%s", side.name,
                             tv_int_text(cx, tv_cosize(cx, side.layout)), tv_int_text(cx, t.rows),
                             tv_int_text(cx, t.columns));
        tv_int index = extreme_index(cx, side.layout, 1);
        if (tv_int_lt(tv_at(cx, side.layout, index), t.size))
            index = extreme_index(cx, side.layout, -1);
        if (!side.layout->outer)
            tv_note(cx, finding, "%s names %s", tv_witness_slot(check, finding, side, index, ""),
                    value_text(check, side.id, tv_at(cx, side.layout, index)));
    }
}

static void check_malformed(tv_check *check)
{
    if (check->trait->malformed.message)
        tv_refute(check, check->trait->malformed.at, "%s", check->trait->malformed.message);
}

void tv_refute_malformed(tv_check *check)
{
    check->rule = tv_rule_at(TV_RULE_MALFORMED_LAYOUT);
    check_malformed(check);
    check->result->reason = NULL;
    check->result->evidence[TV_BY_ALGEBRA] = true;
    tv_set_outcome(check->result, false);
}

#define MOVE_WITH_STRIDE(stride)                                \
    "template <> struct Copy_Traits<Move> {\n"                  \
    "  using ThrID = Layout<_32>;\n"                            \
    "  using SrcLayout = Layout<Shape<_32,_32>, " stride ">;\n" \
    "  using DstLayout = SrcLayout;\n"                          \
    "  using RefLayout = SrcLayout;\n};"

const tv_rule tv_coverage_rules[] = {
    {
        .id = TV_RULE_MALFORMED_LAYOUT,
        .name = "malformed-layout",
        .summary = "a layout's shape and stride do not nest alike",
        .why = "C++ lets such a type be named, and fails only where it is used. So the header "
               "compiles, but no kernel that uses the trait does.",
        .wrong = MOVE_WITH_STRIDE("Stride<_32,Stride<_1>>"),
        .right = MOVE_WITH_STRIDE("Stride<_32,_1>"),
        .check = {[TV_KIND_COPY] = check_malformed, [TV_KIND_MMA] = check_malformed},
    },
    {
        .id = TV_RULE_THREAD_COUNT,
        .name = "thread-count",
        .summary = "a layout's thread mode differs from size(ThrID)",
        .why =
            "Each layout of a trait has two modes, (thread, value), and every thread that issues "
            "the op needs a row in each. A lane that supplies nothing still counts: put it "
            "under a stride of 0.",
        .wrong = "Load = copy_trait(thr_id = 32:1,\n"
                 "    src = (8,128):(128,1),\n"
                 "    dst = (32,32):(32,1))",
        .right = "Load = copy_trait(thr_id = 32:1,\n"
                 "    src = ((8,4),128):((128,0),1),\n"
                 "    dst = (32,32):(32,1))",
        .check = {[TV_KIND_COPY] = check_thread_count, [TV_KIND_MMA] = check_thread_count},
    },
    {
        .id = TV_RULE_OVERLAP,
        .name = "overlap",
        .summary = "two slots name one bit or element, and no declared broadcast explains it",
        .why = "A mode of stride 0 declares a broadcast: unused lanes, a block that all threads "
               "address together, or a multicast source. Any other collision is a mistake in a "
               "stride, and loses data. One thread's bits of DstLayout or RefLayout may not "
               "repeat even so, nor may ThrID or ValID.",
        .wrong = "Move = copy_trait(\n    src = (32,32):(16,1),\n    dst = (32,32):(32,1))",
        .right = "Move = copy_trait(\n    src = (32,32):(32,1),\n    dst = (32,32):(32,1))",
        .check = {[TV_KIND_COPY] = check_overlap, [TV_KIND_MMA] = check_overlap},
        .check_block = tv_check_register_side,
    },
    {
        .id = TV_RULE_HOLE,
        .name = "hole",
        .summary = "bits of the block, or elements of an MMA's tile, are never named",
        .why =
            "CuTe inverts these layouts to partition a tensor, and an inverse stops at the "
            "first gap. In a trait with a ValID, which may touch only part of its block on "
            "purpose, this is a warning; the lanes that tcgen05.cp.4x256b leaves out are no hole.",
        .wrong = "Move = copy_trait(\n    src = (32,32):(64,1),\n    dst = (32,32):(64,1))",
        .right = "Move = copy_trait(\n    src = (32,32):(32,1),\n    dst = (32,32):(32,1))",
        .check = {[TV_KIND_COPY] = check_hole, [TV_KIND_MMA] = check_hole},
        .check_block = tv_check_block_hole,
    },
    {
        .id = TV_RULE_OUTSIDE_TILE,
        .name = "outside-tile",
        .summary = "an MMA layout names an element beyond its tile",
        .why = "ALayout, BLayout and CLayout index tiles of M x K, N x K and M x N elements. An "
               "index past the end falls in the next atom's tile.",
        .wrong = "Fma = mma_trait(shape_mnk = (2,1,1),\n"
                 "    a = (1,4):(0,1), b = (1,1):(0,0), c = (1,2):(0,1))",
        .right = "Fma = mma_trait(shape_mnk = (2,1,1),\n"
                 "    a = (1,2):(0,1), b = (1,1):(0,0), c = (1,2):(0,1))",
        .check = {[TV_KIND_MMA] = check_outside_tile},
    },
    {0},
};
