/* Random calls of copy and copy_if against the installed CuTe, which prints each thread's accesses
 * (tests/data/tiled/traced.hpp). What tvcheck says does not compile must not; what it passes must;
 * and whatever compiles must make the accesses of the plan. */
#include "tests/support/cute.h"
#include "tests/tiled/values.h"
#include "verify/plans/judge_plan.h"

#include <stdio.h>
#include <stdlib.h>

enum { USUAL_CASES = 7, MOST_IN_ONE_PROGRAM = 35 };

/* One thing in both languages. */
typedef struct {
    const char *ours, *theirs;
} spelling;

typedef struct {
    tv_random r;
    const char *type;
    int bits;
    int64_t threads[2], values[2], sizes[3];
    size_t rank;
} generator;

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

/* The integers whose bit is set in `runtime` are run-time values. */
static spelling tuple_of(const int64_t *at, size_t count, unsigned runtime)
{
    tv_text ours = {.cx = tv_test_ctx()}, theirs = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < count; i++) {
        bool is_static = !(runtime >> i & 1);
        tv_printf(&ours, is_static ? "%s_%" PRId64 : "%s%" PRId64, i ? "," : "", at[i]);
        tv_printf(&theirs, is_static ? "%sInt<%" PRId64 ">{}" : "%s%" PRId64, i ? "," : "", at[i]);
    }
    return (spelling){FORMAT("(%s)", tv_string(&ours)),
                      FORMAT("make_tuple(%s)", tv_string(&theirs))};
}

static spelling layout_of(spelling shape, spelling stride)
{
    return (spelling){FORMAT("%s:%s", shape.ours, stride.ours),
                      FORMAT("make_layout(%s, %s)", shape.theirs, stride.theirs)};
}

static const char *compact(const int64_t sizes[2], bool row_major)
{
    int64_t strides[] = {row_major ? sizes[1] : 1, row_major ? 1 : sizes[0]};
    return FORMAT("Layout<Shape<Int<%" PRId64 ">,Int<%" PRId64 ">>,Stride<Int<%" PRId64
                  ">,Int<%" PRId64 ">>>{}",
                  sizes[0], sizes[1], strides[0], strides[1]);
}

static const char *random_op(generator *g)
{
    int64_t widest = g->bits * g->values[1];
    int64_t bits =
        tv_random_one_in(&g->r, 3) || widest > 128 ? 8 << tv_random_in(&g->r, 0, 4) : widest;
    if (tv_random_one_in(&g->r, 2))
        return FORMAT("UniversalCopy<uint%" PRId64 "_t>", bits);
    return FORMAT("AutoVectorizingCopyWithAssumedAlignment<%" PRId64 ">",
                  tv_random_one_in(&g->r, 12) ? 256 : bits);
}

static const char *tiled_copy(generator *g, const char *op, bool row_major)
{
    return FORMAT("make_tiled_copy(Copy_Atom<%s,%s>{}, %s, %s)", op, g->type,
                  compact(g->threads, row_major), compact(g->values, true));
}

static spelling random_layout(generator *g, const int64_t *sizes, size_t rank, bool broadcasts)
{
    static const int64_t paddings[] = {0, 0, 0, 0, 16, 4, 1};
    bool row_major = !tv_random_one_in(&g->r, 10);
    int64_t pitch = sizes[row_major] + TV_RANDOM_OF(&g->r, paddings);
    int64_t strides[] = {row_major ? pitch : 1, row_major ? 1 : pitch,
                         broadcasts ? 0 : pitch * sizes[!row_major]};
    unsigned runtime_sizes = tv_random_one_in(&g->r, 4) ? (unsigned)tv_random_in(&g->r, 1, 7) : 0;
    unsigned runtime_strides = tv_random_one_in(&g->r, 3) ? 1U << tv_random_in(&g->r, 0, 2) : 0;
    return layout_of(tuple_of(sizes, rank, runtime_sizes),
                     tuple_of(strides, rank, runtime_strides));
}

static spelling random_tensor(generator *g, tv_end end, size_t rank, bool broadcasts,
                              const char *extent)
{
    spelling a = random_layout(g, g->sizes, rank, broadcasts);
    const char *pointer = FORMAT("at<%s>(%s)", g->type, end == TV_SOURCE ? "SRC" : "DST");
    const char *more = extent ? FORMAT(", extent=%s", extent) : "";
    int64_t kind = tv_random_in(&g->r, 0, 7), base = tv_random_in(&g->r, 2, 4);
    const char *swizzle = FORMAT("Swizzle<1,%" PRId64 ",2>{}", base);
    if (kind == 0) {
        pointer = FORMAT("make_swizzle_ptr(%s, %s)", pointer, swizzle);
        more = FORMAT("%s, swizzle=%s", more, swizzle);
    } else if (kind == 1) {
        a = (spelling){FORMAT("Sw<1,%" PRId64 ",2> o _0 o %s", base, a.ours),
                       FORMAT("composition(%s, %s)", swizzle, a.theirs)};
    } else if (kind == 2) {
        pointer = FORMAT("%s + %" PRId64, pointer, 2 * base);
        more = FORMAT("%s, offset=%" PRId64, more, 2 * base);
    }
    return (spelling){FORMAT("smem(%s, type=%s%s)", a.ours, g->type, more),
                      FORMAT("make_tensor(%s, %s)", pointer, a.theirs)};
}

static generator random_sizes(uint64_t seed)
{
    static const struct {
        const char *name;
        int bits;
    } types[] = {{"half_t", 16}, {"half_t", 16}, {"float", 32}, {"int8_t", 8}};
    generator g = {{seed}};
    size_t type = (size_t)tv_random_in(&g.r, 0, TV_COUNT(types) - 1);
    g.type = types[type].name;
    g.bits = types[type].bits;
    for (size_t i = 0; i < 2; i++) {
        g.threads[i] = 1 << tv_random_in(&g.r, 0, 2);
        g.values[i] = 1 << tv_random_in(&g.r, 0, i ? 3 : 1);
        g.sizes[i] = g.threads[i] * g.values[i] * tv_random_in(&g.r, 1, 2);
    }
    g.rank = tv_random_one_in(&g.r, 3) ? 3 : 2;
    g.sizes[2] = g.rank == 3 ? 2 : 1;
    return g;
}

/* The tile at the far corner of a matrix that is a little smaller than two tiles each way. */
static spelling ragged_tile(generator *g, const char *tiled, const char *masking)
{
    int64_t sizes[] = {2 * g->sizes[0] - tv_random_in(&g->r, 0, g->sizes[0] - 1),
                       2 * g->sizes[1] - g->sizes[1] / 2};
    spelling whole = random_layout(g, sizes, 2, false), bound = tuple_of(sizes, 2, 3);
    spelling tile = tuple_of(g->sizes, 2, 0),
             dst = random_tensor(g, TV_DESTINATION, 2, false, NULL);
    return (spelling){
        FORMAT("copy_if(%s, elem_less(partition_S(%s, local_tile(make_identity_tensor(%s), %s, "
               "(1,1))), %s), src=local_tile(gmem(%s), %s, (1,1)), dst=%s)",
               tiled, masking, bound.ours, tile.ours, bound.ours, whole.ours, tile.ours, dst.ours),
        FORMAT("run_if(%s, %s, local_tile(make_identity_tensor(%s), %s, make_coord(1,1)), %s, "
               "local_tile(make_tensor(at<%s>(SRC), %s), %s, make_coord(1,1)), %s)",
               tiled, masking, bound.theirs, tile.theirs, bound.theirs, g->type, whole.theirs,
               tile.theirs, dst.theirs)};
}

static spelling random_copy(uint64_t seed)
{
    enum { PLAIN, PLAIN_AGAIN, PLAIN_ONCE_MORE, ALONE, EXTENT, PREDICATE, RAGGED_TILE };
    generator g = random_sizes(seed);
    int64_t kind = (int64_t)(seed % (RAGGED_TILE + 1));
    const char *op = random_op(&g), *tiled = tiled_copy(&g, op, true);
    const char *masking = kind == EXTENT ? tiled : tiled_copy(&g, op, tv_random_one_in(&g.r, 2));
    if (kind == RAGGED_TILE)
        return ragged_tile(&g, tiled, masking);
    int64_t edge[] = {tv_random_in(&g.r, 1, g.sizes[0]), tv_random_in(&g.r, 1, g.sizes[1]), 2};
    spelling bound = tuple_of(edge, g.rank, 7), shape = tuple_of(g.sizes, g.rank, 0);
    bool broadcasts = tv_random_one_in(&g.r, 2);
    size_t dst_rank = tv_random_one_in(&g.r, 12) ? 3 : g.rank;
    spelling src = random_tensor(&g, TV_SOURCE, g.rank, broadcasts && !tv_random_one_in(&g.r, 4),
                                 kind >= EXTENT ? bound.ours : NULL);
    spelling dst = random_tensor(&g, TV_DESTINATION, dst_rank, broadcasts, NULL);
    const char *ours = FORMAT("%s, %s", src.ours, dst.ours);
    const char *theirs = FORMAT("%s, %s", src.theirs, dst.theirs);
    if (kind == ALONE)
        return (spelling){FORMAT("copy(%s)", ours), FORMAT("run_alone(%s)", theirs)};
    if (kind < EXTENT)
        return (spelling){FORMAT("copy(%s, %s)", tiled, ours),
                          FORMAT("run(%s, %s)", tiled, theirs)};
    theirs = FORMAT("run_if(%s, %s, make_identity_tensor(%s), %s, %s)", tiled, masking,
                    shape.theirs, bound.theirs, theirs);
    if (kind == EXTENT)
        return (spelling){FORMAT("copy(%s, %s)", tiled, ours), theirs};
    return (spelling){
        FORMAT("copy_if(%s, elem_less(partition_S(%s, make_identity_tensor(%s)), %s), %s)", tiled,
               masking, shape.ours, bound.ours, ours),
        theirs};
}

/* --- Accesses --- */

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void put_sorted(tv_text *out, tv_strings accesses)
{
    if (accesses.count)
        qsort((void *)accesses.at, accesses.count, sizeof *accesses.at, compare_strings);
    for (size_t i = 0; i < accesses.count; i++)
        tv_printf(out, "%s; ", accesses.at[i]);
    tv_put(out, "\n");
}

/* A line for each thread. An access is "r16+8 w32+8", in bytes. */
static const char *accesses_of_plan(const tv_plan *plan)
{
    tv_text out = {.cx = tv_test_ctx()};
    int64_t bytes = plan->src.element_bits / 8, width = plan->src.width * bytes;
    for (int64_t thread = 0; thread < plan->threads; thread++) {
        tv_strings accesses = {0};
        for (int64_t step = 0; step < plan->src.steps; step++) {
            int64_t slot = tv_slot(&plan->src, thread, step);
            if (tv_is_offset(plan->src.offsets[slot]))
                TV_PUSH(out.cx, &accesses,
                        FORMAT("r%" PRId64 "+%" PRId64 " w%" PRId64 "+%" PRId64,
                               plan->src.offsets[slot] * bytes, width,
                               plan->dst.offsets[slot] * bytes, width));
        }
        put_sorted(&out, accesses);
    }
    return tv_string(&out);
}

/* C++ does not say which side of an assignment is evaluated first. */
static const char *accesses_of_trace(const char *trace)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_strings lines = tv_test_split(trace, '\n');
    for (size_t i = 0; i + 1 < lines.count; i++) {
        tv_strings words = tv_test_split(lines.at[i], ' '), accesses = {0};
        for (size_t k = 0; k + 1 < words.count; k += 2) {
            bool swap = *words.at[k] == 'w';
            TV_PUSH(out.cx, &accesses, FORMAT("%s %s", words.at[k + swap], words.at[k + !swap]));
        }
        put_sorted(&out, accesses);
    }
    return tv_string(&out);
}

/* --- The comparison --- */

typedef enum { COMPILES, MAY_COMPILE, DOES_NOT_COMPILE } prediction;

typedef struct {
    spelling call;
    prediction compiles;
    const char *accesses; /* NULL if tvcheck says that CuTe's may be others */
} claim;

/* CuTe refuses some copies that tvcheck fails for another reason, and tvcheck warns where CuTe may
 * not slice a swizzle as it is simulated. A misaligned run-time stride is rounded by a recast. */
static claim claim_for(spelling call)
{
    tv_ctx *cx = tv_test_ctx();
    size_t warnings = cx->warning_count;
    const tv_plan_spec *spec = tv_object_if(tv_test_value(call.ours), &tv_plan_spec_class);
    if (tv_recover(cx) && !spec) /* the tiled copy that makes its predicate is refused */
        return (claim){call, DOES_NOT_COMPILE};
    const tv_plan *plan = tv_lower(cx, spec);
    cr_assert(plan, "%s: %s", call.ours, tv_error(cx));
    const tv_result *result = tv_try_plan(cx, plan->spec);
    bool warned = cx->warning_count > warnings, refused = !plan->src.present;
    tv_keep_warnings(cx, warnings);
    for (size_t i = 0; i < result->findings.count; i++)
        refused |= result->findings.at[i]->rule->id == TV_RULE_RUNTIME_STRIDE &&
                   result->findings.at[i]->severity == TV_ERROR;
    if (refused)
        return (claim){call, DOES_NOT_COMPILE};
    bool scattered = tv_has_fired(result, TV_RULE_NOT_CONTIGUOUS);
    bool rounded = tv_has_fired(result, TV_RULE_MISALIGNED) &&
                   tv_vector_limit(tv_copy_of(plan->spec)->tiled->atom) &&
                   (tv_layout_holds(plan->src.layout, TV_RUNTIME_INT) ||
                    tv_layout_holds(plan->dst.layout, TV_RUNTIME_INT));
    bool doubtful = warned || scattered || tv_has_fired(result, TV_RULE_DUPLICATE_WRITE);
    return (claim){call, doubtful ? MAY_COMPILE : COMPILES,
                   warned || scattered || rounded ? NULL : accesses_of_plan(plan)};
}

static bool is_among(tv_strings all, const char *one)
{
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i] == one)
            return true;
    return false;
}

typedef struct {
    size_t same_accesses, refused_by_both, failed_and_refused, not_compared;
} tally;

static const char *digest_of(const char *accesses)
{
    return FORMAT("%016" PRIx64, tv_hash(TV_HASH_START, accesses, strlen(accesses)));
}

/* If TVCHECK_ANSWERS names a file, CuTe's answers are added to it as rows of cute-copies.tsv. */
static void record(const claim *c, const char *answer)
{
    const char *path = getenv("TVCHECK_ANSWERS");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file)
        cr_assert(fprintf(file, "%s\t%s\n", answer, c->call.ours) > 0 && !fclose(file));
}

static void compare_with_cute(const claim *claims, size_t count, tally *counts)
{
    tv_ctx *cx = tv_test_ctx();
    const char *prelude =
        FORMAT("#include \"%s\"\n", tv_test_source_path("tests/data/tiled/traced.hpp"));
    tv_strings doubted = {0};
    for (size_t i = 0; i < count; i++)
        if (claims[i].compiles != COMPILES)
            TV_PUSH(cx, &doubted, claims[i].call.theirs);
    tv_strings accepted = tv_test_cute_accepts(prelude, doubted);
    TV_LIST(const claim *) run = {0};
    tv_text source = {.cx = cx};
    tv_printf(&source, "%sint main() {\n", prelude);
    for (const claim *c = claims; c < claims + count; c++) {
        if (c->compiles != COMPILES && !is_among(accepted, c->call.theirs)) {
            ++*(c->compiles == MAY_COMPILE ? &counts->failed_and_refused
                                           : &counts->refused_by_both);
            record(c, "refused");
            continue;
        }
        cr_expect(c->compiles != DOES_NOT_COMPILE, "CuTe compiles %s", c->call.ours);
        counts->not_compared += !c->accesses;
        if (!c->accesses)
            continue;
        tv_printf(&source, "%s; printf(\"$\");\n", c->call.theirs);
        TV_PUSH(cx, &run, c);
    }
    tv_put(&source, "}\n");
    tv_strings traces = tv_test_split(tv_test_cute_output(tv_string(&source), "cat"), '$');
    cr_assert_eq(traces.count, run.count + 1);
    for (size_t i = 0; i < run.count; i++) {
        const char *theirs = accesses_of_trace(traces.at[i]);
        record(run.at[i], digest_of(theirs));
        bool same = tv_equal(theirs, run.at[i]->accesses);
        cr_expect(same, "%s makes\n%.300s\nin CuTe, but\n%.300s", run.at[i]->call.ours, theirs,
                  run.at[i]->accesses);
        counts->same_accesses += same;
    }
}

Test(cute, copies_and_refuses_as_plans_say)
{
    tally counts = {0};
    for (uint64_t seed = 0, end = tv_test_rounds(USUAL_CASES); seed < end;) {
        claim claims[MOST_IN_ONE_PROGRAM];
        size_t count = 0;
        while (count < TV_COUNT(claims) && seed < end)
            claims[count++] = claim_for(random_copy(seed++));
        compare_with_cute(claims, count, &counts);
    }
    cr_log_info("%zu made the same accesses, and %zu were refused by both; %zu that fail here do "
                "not compile, and %zu that fail or warn here were not compared",
                counts.same_accesses, counts.refused_by_both, counts.failed_and_refused,
                counts.not_compared);
    cr_assert(counts.same_accesses >= 3 && counts.refused_by_both >= 1);
}

/* The answers of a longer run of that test, which need no compiler. */
Test(recorded, copies_and_refusals_are_those_of_cute)
{
    tv_test_rows rows = tv_test_table(tv_test_source_path("tests/data/tiled/cute-copies.tsv"));
    size_t same_accesses = 0;
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        claim c = claim_for((spelling){row->at[1]});
        bool agrees = tv_equal(row->at[0], "refused")
                          ? c.compiles != COMPILES
                          : c.compiles != DOES_NOT_COMPILE &&
                                (!c.accesses || tv_equal(digest_of(c.accesses), row->at[0]));
        same_accesses += c.accesses && !tv_equal(row->at[0], "refused");
        cr_expect(agrees, "CuTe's answer for %s is %s", row->at[1], row->at[0]);
    }
    cr_assert_geq(same_accesses, 100);
}
