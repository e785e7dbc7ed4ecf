/* The checks can fail: every mutant of the catalog that claims another transfer is refuted, and
 * every one that only numbers its bits differently passes. Which is which is settled here by brute
 * force, with no model. */
#include "algebra/evaluate.h"
#include "sim/models/model.h"
#include "tests/support/support.h"
#include "verify/discover.h"
#include "verify/traits/fit.h"
#include "verify/traits/judge.h"

enum { MOST_NAMES = 1 << 16 };

/* The catalog's traits that have a model. Those behind a descriptor are mutated in bulk.c. */
static const tv_report *catalog(void)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    tv_report *report = tv_discover(cx, library, (tv_strings){0}, NULL);
    ASSERT_OK(cx);
    size_t kept = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_trait *trait = tv_result_trait(report->results.at[i]);
        if (trait->kind == TV_COPY_TRAIT && trait->op.instruction.family &&
            tv_addressing_in(trait->op.instruction) != TV_DESCRIPTOR &&
            tv_is_worth_running(cx, trait))
            report->results.at[kept++] = report->results.at[i];
    }
    report->results.count = kept;
    cr_assert(report->results.count >= 26 && !report->errors.count);
    return report;
}

/* Whether one bijection of names, with no gaps, turns both of `a`'s sides into `b`'s. */
static bool equivalent(tv_ctx *cx, const tv_trait *a, const tv_trait *b)
{
    int32_t *forth = TV_ARRAY(cx, int32_t, MOST_NAMES), *back = TV_ARRAY(cx, int32_t, MOST_NAMES);
    for (tv_member_id id = TV_SRC; id <= TV_DST; id++) {
        const tv_layout *x = tv_get_member(a, id).layout, *y = tv_get_member(b, id).layout;
        for (size_t mode = 0; mode < 2; mode++)
            if (!tv_int_eq(tv_size(cx, tv_mode_at(cx, x, mode)),
                           tv_size(cx, tv_mode_at(cx, y, mode))))
                return false;
        tv_table from = tv_tabulate(cx, x), to = tv_tabulate(cx, y);
        int64_t names = tv_cosize(cx, x).word;
        for (size_t i = 0; i < from.count; i++) {
            int64_t old = from.at[i], new = to.at[i];
            if (new < 0 || new >= names || (forth[old] && forth[old] != new + 1) ||
                (back[new] && back[new] != old + 1))
                return false;
            forth[old] = (int32_t) new + 1;
            back[new] = (int32_t)old + 1;
        }
    }
    return true;
}

typedef struct {
    tv_ctx *cx;
    const tv_trait *original;
    size_t passed, failed, failed_by_model_alone;
} mutation_run;

static void expect_fix_restores(mutation_run *t, tv_trait mutant, const tv_result *result)
{
    const tv_finding *last = result->findings.at[result->findings.count - 1];
    for (size_t i = 0; !last->fix.changes.count && i < result->findings.count; i++)
        last = result->findings.at[i];
    for (size_t i = 0; i < last->fix.changes.count; i++)
        for (tv_member_id id = 0; id < TV_MEMBERS; id++)
            if (tv_equal(last->fix.changes.at[i].name, tv_member_key(id)))
                tv_set_layout(&mutant, id, tv_parse_layout(t->cx, last->fix.changes.at[i].text));
    cr_assert(equivalent(t->cx, t->original, &mutant), "%s: the fix of \"%s\" is %s", mutant.name,
              last->message, last->fix.code ? last->fix.code : "missing");
}

static void check_mutant(mutation_run *t, const tv_layout *src, const tv_layout *dst)
{
    tv_ctx *cx = t->cx;
    tv_mark mark = tv_ctx_mark(cx);
    tv_trait mutant = *t->original;
    mutant.copy.src.layout = src;
    mutant.copy.dst.layout = dst;
    mutant.copy.ref = (tv_member){tv_is_store(mutant.op.instruction) ? src : dst};
    tv_result *result = tv_result_of_trait(cx, &mutant);
    tv_judge_trait(cx, result, NULL);
    ASSERT_OK(cx);
    bool right = equivalent(cx, t->original, &mutant);
    cr_assert(result->outcome == (right ? TV_RESULT_PASS : TV_RESULT_FAIL), "%s as %s -> %s: %s",
              mutant.name, tv_layout_text(cx, src), tv_layout_text(cx, dst),
              tv_outcome_name(result->outcome));
    if (!right) {
        expect_fix_restores(t, mutant, result);
        t->failed_by_model_alone += result->findings.at[0]->rule->id == TV_RULE_WRONG_TRANSFER;
    }
    t->passed += right;
    t->failed += !right;
    tv_ctx_rewind(cx, mark);
}

/* A side's leaves, and how many of them belong to the thread mode. */
typedef struct {
    tv_modes leaves;
    size_t split;
} flat;

static flat flat_of(tv_ctx *cx, const tv_layout *side)
{
    return (flat){tv_leaves(cx, side), tv_mode_at(cx, side, 0)->leaves};
}

static const tv_layout *layout_of(tv_ctx *cx, flat f)
{
    return TV_LAYOUT(cx, tv_layout_of(cx, f.leaves.at, f.split),
                     tv_layout_of(cx, f.leaves.at + f.split, f.leaves.count - f.split));
}

static void check_mutated_side(mutation_run *t, tv_member_id id, flat side)
{
    const tv_layout *mutated = layout_of(t->cx, side);
    check_mutant(t, id == TV_SRC ? mutated : t->original->copy.src.layout,
                 id == TV_DST ? mutated : t->original->copy.dst.layout);
}

static void mutate_side(mutation_run *t, tv_member_id id)
{
    const tv_layout *side = tv_get_member(t->original, id).layout;
    for (size_t i = 0; i < side->leaves; i++) {
        tv_mode leaf = tv_leaves(t->cx, side).at[i];
        int64_t shape = leaf.shape.word, stride = leaf.stride.word;
        const int64_t changes[][2] = {{shape, 0},          {shape, 2 * stride},
                                      {shape, stride + 1}, {shape, -stride},
                                      {2 * shape, stride}, {(shape + 1) / 2, stride}};
        for (size_t k = 0; k < TV_COUNT(changes); k++) {
            flat f = flat_of(t->cx, side);
            f.leaves.at[i] = (tv_mode){tv_int_of(changes[k][0]), tv_int_of(changes[k][1])};
            check_mutated_side(t, id, f);
        }
        for (size_t j = 0; j < i; j++) {
            flat f = flat_of(t->cx, side);
            f.leaves.at[i] = f.leaves.at[j];
            f.leaves.at[j] = leaf;
            check_mutated_side(t, id, f);
        }
    }
}

Test(mutants, of_strides_extents_and_order)
{
    const tv_report *report = catalog();
    mutation_run t = {tv_test_ctx()};
    for (size_t i = 0; i < report->results.count; i++) {
        t.original = tv_result_trait(report->results.at[i]);
        mutate_side(&t, TV_SRC);
        mutate_side(&t, TV_DST);
    }
    cr_assert(t.failed > 500 && t.passed > 50 && t.failed_by_model_alone > 20, "%zu %zu %zu",
              t.failed, t.passed, t.failed_by_model_alone);
}

/* The side with bit k of each name moved to bit `order[k]`. */
static const tv_layout *renumbered(tv_ctx *cx, const tv_layout *side, const int *order)
{
    const tv_layout *modes[2];
    for (size_t m = 0; m < 2; m++) {
        tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, side, m));
        TV_LIST(tv_mode) bits = {0};
        for (size_t i = 0; i < leaves.count; i++) {
            for (int64_t step = 1; step < leaves.at[i].shape.word; step *= 2) {
                uint64_t stride = (uint64_t)(leaves.at[i].stride.word * step);
                int64_t moved = stride ? (int64_t)1 << order[__builtin_ctzll(stride)] : 0;
                TV_PUSH(cx, &bits, (tv_mode){tv_int_of(2), tv_int_of(moved)});
            }
        }
        modes[m] = tv_layout_of(cx, bits.at, bits.count);
    }
    return tv_layout_list(cx, modes, 2);
}

Test(mutants, renumbered_alike_pass_and_on_one_side_fail)
{
    const tv_report *report = catalog();
    mutation_run both = {tv_test_ctx()}, one = both;
    for (uint64_t seed = 0; seed < tv_test_rounds(4 * report->results.count); seed++) {
        tv_random random = {seed};
        const tv_trait *trait = report->results.at[seed % report->results.count]->of_trait.trait;
        int order[16] = {0};
        for (int k = 0; (int64_t)1 << k < tv_cosize(both.cx, trait->copy.src.layout).word; k++) {
            int64_t other = tv_random_in(&random, 0, k);
            order[k] = order[other];
            order[other] = k;
        }
        both.original = one.original = trait;
        const tv_layout *dst = renumbered(both.cx, trait->copy.dst.layout, order);
        check_mutant(&both, renumbered(both.cx, trait->copy.src.layout, order), dst);
        check_mutant(&one, trait->copy.src.layout, dst);
    }
    cr_assert(both.passed > 100 && both.failed == 0);
    cr_assert(one.failed > 90 && one.failed_by_model_alone == one.failed);
}

Test(fit, gives_the_catalog_back_from_the_models)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_report *report = catalog();
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_trait *trait = tv_result_trait(report->results.at[i]);
        tv_trait fitted = {.op = trait->op};
        cr_assert(tv_fit_trait(cx, tv_model_placement(cx, trait->op.instruction), &fitted));
        for (tv_member_id id = TV_THR_ID; id <= TV_REF; id++)
            cr_assert(tv_same_function(cx, tv_get_member(&fitted, id).layout,
                                       tv_get_member(trait, id).layout)
                              .verdict == TV_HOLDS,
                      "%s of %s", tv_member_name(id), trait->name);
    }
}
