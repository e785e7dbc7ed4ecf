/* An MMA trait passes exactly if it gives the right product. That is decided here by multiplying:
 * random matrices go into registers by the mutant's layouts, the instruction is played by the
 * catalog's own trait, and the result is read back by the mutant's CLayout. No model takes part. */
#include "algebra/evaluate.h"
#include "tests/support/support.h"
#include "traits/mma_claim.h"
#include "verify/library.h"
#include "verify/traits/judge.h"

enum { MOST_SIDE = 64, CELLS = MOST_SIDE * MOST_SIDE, CHUNK = 4 };

static const char *const ops[] = {
    "SM70_8x8x4_F32F16F16F32_NT",
    "SM80_8x8x4_F64F64F64F64_TN",
    "SM80_16x8x8_F32TF32TF32F32_TN",
    "SM80_16x8x16_F16F16F16F16_TN",
    "SM80_16x8x32_S32S8U8S32_TN",
    "SM120_SPARSE_16x8x64_TN<float_e4m3_t, float_e4m3_t, float>",
    "SM120_16x8x64_TN_VS<float_e2m1_t, float_e2m1_t, float, float_ue4m3_t, 16>",
    "SM90_64x8x16_F32F16F16_RS",
    "GMMA_64x8x32_F32F16F16_RS",
    "XE_4x16x32_S32S8S8S32_TT",
};

/* --- Multiplying --- */

/* Each operand as it is stored, down its columns. */
typedef struct {
    int64_t of[TV_MAX_OPERANDS][CELLS];
} matrices;

/* A chunk of metadata is two rising positions, of 2 bits each. */
static void fill(tv_random *r, const tv_signature *s, matrices *x)
{
    static const int64_t chunks[] = {0x4, 0x8, 0xC, 0x9, 0xD, 0xE};
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++)
        for (int k = 0; k < s->operands[i].rows * s->operands[i].columns; k++)
            x->of[i][k] = i == TV_OPERAND_E ? TV_RANDOM_OF(r, chunks) : tv_random_in(r, 1, 999);
}

static void multiply(const tv_signature *s, matrices *x)
{
    int rows = s->shape.m, columns = s->shape.n, block = tv_span_of(s, TV_OPERAND_SFA);
    for (int cell = 0; cell < rows * columns; cell++) {
        int m = cell % rows, n = cell / rows;
        int64_t sum = x->of[TV_OPERAND_C][cell];
        for (int j = 0; j < s->operands[TV_OPERAND_A].columns; j++) {
            int64_t chunk = x->of[TV_OPERAND_E][m + rows * (j / 2)];
            int k =
                s->operands[TV_OPERAND_E].space ? j / 2 * CHUNK + (int)(chunk >> j % 2 * 2 & 3) : j;
            int64_t term = x->of[TV_OPERAND_A][m + rows * j] * x->of[TV_OPERAND_B][n + columns * k];
            if (s->operands[TV_OPERAND_SFA].space)
                term *= x->of[TV_OPERAND_SFA][m + rows * (k / block)] *
                        x->of[TV_OPERAND_SFB][n + columns * (k / block)];
            sum += term;
        }
        x->of[TV_OPERAND_D][cell] = sum;
    }
}

/* Passes an operand through the registers, which the mutant fills and the instruction reads, or the
 * other way round for D. False if the mutant lacks a lane, or leaves its tile. */
static bool move(const tv_trait *mutant, const tv_trait *right, tv_mma_operand i,
                 const matrices *from, matrices *to)
{
    tv_ctx *cx = tv_test_ctx();
    tv_signature s = tv_op_signature(&right->op);
    tv_table own = tv_tabulate(cx, tv_operand_layout(mutant, i));
    tv_table real = tv_tabulate(cx, tv_operand_layout(right, i));
    tv_table own_lanes = tv_tabulate(cx, mutant->thr_id.layout);
    tv_table lanes = tv_tabulate(cx, right->thr_id.layout);
    int64_t rows = s.operands[i].rows, span = tv_span_of(&s, i), threads = s.lanes;
    for (int64_t t = threads - 1, u; t >= 0; t--) { /* of duplicates, the lowest lane counts */
        for (u = 0; u < threads && own_lanes.at[u] != lanes.at[t];)
            u++;
        for (int64_t v = 0; u < threads && v * threads < (int64_t)real.count; v += span) {
            int64_t x = own.at[u + v * threads], y = real.at[t + v * threads];
            x = x % rows + x / rows / span * rows;
            y = y % rows + y / rows / span * rows;
            if (x >= rows * s.operands[i].columns)
                return false;
            to->of[i][i == TV_OPERAND_D ? x : y] = from->of[i][i == TV_OPERAND_D ? y : x];
        }
        if (u == threads)
            return false;
    }
    return true;
}

static bool gives_the_product(tv_random *r, const tv_trait *mutant, const tv_trait *right)
{
    tv_ctx *cx = tv_test_ctx();
    tv_signature s = tv_op_signature(&right->op);
    matrices *x = TV_ARRAY(cx, matrices, 3), *seen = x + 1, *read = x + 2;
    fill(r, &s, x);
    multiply(&s, x);
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++)
        if (s.operands[i].space && i != TV_OPERAND_D && !move(mutant, right, i, x, seen))
            return false;
    multiply(&s, seen);
    return move(mutant, right, TV_OPERAND_D, seen, read) &&
           memcmp(read->of[TV_OPERAND_D], x->of[TV_OPERAND_D], sizeof x->of[0]) == 0;
}

/* --- Mutating. Every size is a power of two, so a layout is a stride for each bit of its index. */

typedef struct {
    int64_t strides[16];
    int count, thread_bits;
} bits;

static bits bits_of(const tv_layout *a)
{
    tv_ctx *cx = tv_test_ctx();
    bits b = {0};
    for (; 1 << b.count < tv_size(cx, a).word; b.count++) {
        b.strides[b.count] = tv_at(cx, a, tv_int_of(1 << b.count)).word;
        b.thread_bits += 1 << b.count < tv_mode_size(cx, a, 0).word;
    }
    return b;
}

static const tv_layout *layout_of(bits b, bool has_values)
{
    tv_ctx *cx = tv_test_ctx();
    tv_mode modes[TV_COUNT(b.strides)];
    for (int k = 0; k < b.count; k++)
        modes[k] = (tv_mode){tv_int_of(2), tv_int_of(b.strides[k])};
    if (!has_values)
        return tv_layout_of(cx, modes, (size_t)b.count);
    return TV_LAYOUT(cx, tv_layout_of(cx, modes, (size_t)b.thread_bits),
                     tv_layout_of(cx, modes + b.thread_bits, (size_t)(b.count - b.thread_bits)));
}

static void swap_places(tv_trait *trait, tv_member_id id, int p, int q)
{
    bits b = bits_of(tv_get_layout(trait, id));
    int64_t first = b.strides[p];
    b.strides[p] = b.strides[q];
    b.strides[q] = first;
    tv_set_layout(trait, id, layout_of(b, id != TV_THR_ID));
}

static void swap_strides(tv_trait *trait, tv_member_id id, int64_t x, int64_t y)
{
    bits b = bits_of(tv_get_layout(trait, id));
    for (int k = 0; k < b.count; k++)
        b.strides[k] = b.strides[k] == x ? y : b.strides[k] == y ? x : b.strides[k];
    tv_set_layout(trait, id, layout_of(b, true));
}

static int any_below(tv_random *r, int count)
{
    return (int)tv_random_in(r, 0, count - 1);
}

/* Swaps two bits of an axis, in all the operands that have it or in all but `skipped`. */
static void renumber(tv_random *r, tv_trait *trait, const tv_signature *s, int skipped)
{
    tv_mma_axis axis = (tv_mma_axis)any_below(r, TV_AXES);
    int width = __builtin_ctz((unsigned)tv_axis_size(s, axis));
    int64_t x = 1 << any_below(r, width), y = 1 << any_below(r, width);
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++) {
        int64_t unit = tv_row_axis(i) == axis      ? 1
                       : tv_column_axis(i) == axis ? s->operands[i].rows
                                                   : 0;
        if (unit && s->operands[i].space && i != TV_OPERAND_D && (int)i != skipped)
            swap_strides(trait, tv_operand_member(trait, i), x * unit, y * unit);
    }
}

/* Swaps two bits of the lane, and perhaps makes up for it in every layout. */
static void move_lanes(tv_random *r, tv_trait *trait, bool made_up_for)
{
    int width = bits_of(trait->thr_id.layout).count, p = any_below(r, width),
        q = any_below(r, width);
    for (tv_member_id id = 0; id < TV_MEMBERS; id++)
        if (tv_get_layout(trait, id) && (id == TV_THR_ID || made_up_for))
            swap_places(trait, id, p, q);
}

static void mutate(tv_random *r, tv_trait *trait, const tv_signature *s)
{
    int kind = any_below(r, 6);
    tv_mma_operand i = (tv_mma_operand)any_below(r, TV_MAX_OPERANDS);
    tv_member_id id = tv_operand_member(trait, s->operands[i].space ? i : i % 3);
    int width = bits_of(tv_get_layout(trait, id)).count;
    if (kind == 0)
        swap_places(trait, id, any_below(r, width), any_below(r, width));
    else if (kind == 1)
        move_lanes(r, trait, tv_random_one_in(r, 2));
    else
        renumber(r, trait, s, kind == 2 ? (int)i % 3 : -1);
}

/* --- The law --- */

static bool keeps_memory_in_order(const tv_trait *mutant, const tv_trait *right)
{
    tv_signature s = tv_op_signature(&right->op);
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++)
        if (tv_is_in_memory(&s.operands[i]) &&
            tv_same_function(tv_test_ctx(), tv_operand_layout(mutant, i),
                             tv_operand_layout(right, i))
                    .verdict != TV_HOLDS)
            return false;
    return true;
}

static tv_trait with_fix(const tv_result *result)
{
    tv_trait fixed = *result->of_trait.trait;
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_facts changes = result->findings.at[i]->fix.changes;
        for (size_t k = 0; k < changes.count; k++)
            for (tv_member_id id = 0; id < TV_MEMBERS; id++)
                if (tv_equal(changes.at[k].name, tv_member_key(id)))
                    tv_set_layout(&fixed, id, tv_parse_layout(tv_test_ctx(), changes.at[k].text));
    }
    return fixed;
}

static const char *text_of(const tv_trait *trait)
{
    tv_ctx *cx = tv_test_ctx();
    return tv_value_text(cx, tv_value_object(cx, &tv_trait_class, trait));
}

Test(mma_mutants, pass_exactly_if_they_give_the_product_and_are_fixed_if_not)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_scope *scope = tv_library_open(cx, &(tv_library_options){0})->scope;
    tv_random r = {16};
    size_t renumbered = 0, failed = 0, rounds = tv_test_rounds(400);
    for (size_t round = 0; round < rounds; round++) {
        tv_mark mark = tv_ctx_mark(cx);
        const tv_trait *right = tv_as_object(
            cx, tv_evaluate_text(cx, scope, "op", ops[round % TV_COUNT(ops)]), &tv_trait_class);
        tv_signature s = tv_op_signature(&right->op);
        tv_trait mutant = *right;
        for (int64_t n = tv_random_in(&r, 1, 3); n > 0; n--)
            mutate(&r, &mutant, &s);
        bool is_right =
            keeps_memory_in_order(&mutant, right) && gives_the_product(&r, &mutant, right);
        tv_result *result = tv_result_of_trait(cx, &mutant);
        tv_judge_trait(cx, result, NULL);
        ASSERT_OK(cx);
        cr_assert_eq(result->outcome, is_right ? TV_RESULT_PASS : TV_RESULT_FAIL, "%s: %s",
                     tv_outcome_name(result->outcome), text_of(&mutant));
        tv_trait fixed = with_fix(result);
        cr_assert(is_right || (tv_has_fired(result, TV_RULE_WRONG_FRAGMENT) &&
                               gives_the_product(&r, &fixed, right)),
                  "%s", text_of(&mutant));
        renumbered += is_right && result->unchecked;
        failed += !is_right;
        tv_ctx_rewind(cx, mark);
    }
    cr_assert(renumbered > rounds / 8 && failed > rounds / 4, "%zu, %zu", renumbered, failed);
}
