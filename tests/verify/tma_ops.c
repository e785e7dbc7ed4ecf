/* Seeded TMA ops, written as CuTe writes them: an op for each rank, and one that forwards to those.
 * Each is sound, or has one slip. */
#include "tests/verify/expectations.h"

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)
#define LOAD "shared::cluster.global.mbarrier::complete_tx::bytes"
#define STORE "global.shared::cta.bulk_group"

typedef struct {
    const char *name, *qualifiers; /* before and after the rank */
    int least_rank;
    bool loads, stores, multicast, offsets, runs;
} form;

static const form forms[] = {
    {"cp.async.bulk.tensor", LOAD, 1, .loads = true, .runs = true},
    {"cp.async.bulk.tensor", LOAD ".multicast::cluster", 1, true, .multicast = true, .runs = true},
    {"cp.async.bulk.tensor", LOAD ".im2col", 3, true, .offsets = true, .runs = true},
    {"cp.async.bulk.tensor", LOAD ".im2col.multicast::cluster", 3, true, false, true, true, true},
    {"cp.async.bulk.tensor", STORE, 1, .stores = true, .runs = true},
    {"cp.async.bulk.tensor", STORE ".im2col_no_offs", 3, .stores = true, .runs = true},
    {"cp.reduce.async.bulk.tensor", STORE ".add", 1, .stores = true, .runs = true},
    {"cp.reduce.async.bulk.tensor", STORE ".and", 1, .stores = true, .runs = true},
    {"cp.async.bulk.tensor", LOAD ".cta_group::2", 1, .loads = true},
    {"cp.async.bulk.prefetch.tensor", "L2.global", 1},
    {"cp.async.bulk.prefetch.tensor", "L2.global.im2col", 3, .offsets = true},
};

typedef enum {
    SOUND,
    CROSSED_IN_ASM,
    CROSSED_IN_CALL,
    REPEATED,
    SHIFTED,
    CONSTANT,
    LAST_FOR_GPU = CONSTANT, /* those so far only move the box */
    LOWER_RANK,
    MISCOUNTED,
    CROSSED_ADDRESSES,
    GENERIC_ADDRESS,
    CONSTANT_MASK,
    OTHER_OPERATION,
    WARP,
    ODD_SIZE,
    SLIPS
} slip;

typedef struct {
    const form *form;
    slip slip;
    int rank;            /* of the overload that has the slip */
    const char *victim;  /* the coordinate or the offset that it concerns */
    const char *partner; /* another of the same kind */
} op;

/* The op that a seed stands for. A slip that its form cannot have is left out. */
static op op_of(uint64_t seed)
{
    tv_random r = {seed};
    op o = {&forms[seed % TV_COUNT(forms)], (slip)(seed / TV_COUNT(forms) % SLIPS)};
    const form *f = o.form;
    o.rank = (int)tv_random_in(&r, f->least_rank < 3 ? 3 : 4, 5);
    bool of_offset = f->offsets && tv_random_in(&r, 0, 1);
    int count = of_offset ? o.rank - 2 : o.rank - 1, first = (int)tv_random_in(&r, 0, count - 1);
    int second = (first + (int)tv_random_in(&r, 1, count - 1)) % count;
    o.victim = FORMAT("%c%d", of_offset ? 'o' : 'c', first + !of_offset);
    o.partner = FORMAT("%c%d", of_offset ? 'o' : 'c', second + !of_offset);
    bool has_buffer = f->loads || f->stores;
    if ((o.slip == CONSTANT_MASK && !f->multicast) || (o.slip == GENERIC_ADDRESS && !has_buffer) ||
        (o.slip == CROSSED_ADDRESSES && !has_buffer) ||
        (o.slip == OTHER_OPERATION && !strstr(f->name, "reduce")))
        o.slip = SOUND;
    return o;
}

/* What stands for a parameter under a slip. */
static const char *argument(const op *o, slip applied, const char *name)
{
    bool crosses = applied == CROSSED_IN_ASM || applied == CROSSED_IN_CALL;
    const char *other = o->form->loads ? "bar" : "desc";
    if (tv_equal(name, o->victim))
        return crosses || applied == REPEATED ? o->partner
               : applied == SHIFTED  ? FORMAT("%s(%s + 1)", *name == 'o' ? "uint16_t" : "int", name)
               : applied == CONSTANT ? FORMAT("%s(0)", *name == 'o' ? "uint16_t" : "int")
                                     : name;
    if (applied == CROSSED_ADDRESSES && (tv_equal(name, "smem") || tv_equal(name, other)))
        return tv_equal(name, other) ? "smem" : other;
    if (applied == CONSTANT_MASK && tv_equal(name, "mask"))
        return "uint16_t(1)";
    return crosses && tv_equal(name, o->partner) ? o->victim : name;
}

/* The parameters of one rank: with their types, or else as the arguments of a call. */
static const char *parameters(const op *o, int rank, bool typed, slip applied)
{
    const form *f = o->form;
    const char *const fixed[][2] = {{"uint64_t* ", f->loads ? "bar" : NULL},
                                    {"uint16_t ", f->multicast ? "mask" : NULL},
                                    {"void* ", f->loads || f->stores ? "smem" : NULL}};
    tv_text out = {.cx = tv_test_ctx()};
    tv_put(&out, typed ? "void const* desc" : "desc");
    for (size_t i = 0; i < TV_COUNT(fixed); i++)
        if (fixed[i][1])
            tv_printf(&out, ", %s%s", typed ? fixed[i][0] : "", fixed[i][1]);
    for (int i = 0; i < rank; i++)
        tv_printf(&out, ", %s%s", typed ? "int32_t const& " : "",
                  argument(o, applied, FORMAT("c%d", i)));
    for (int i = 0; f->offsets && i < rank - 2; i++)
        tv_printf(&out, ", %s%s", typed ? "uint16_t const& " : "",
                  argument(o, applied, FORMAT("o%d", i)));
    return tv_string(&out);
}

typedef struct {
    const op *op;
    slip applied;
    tv_text text, operands;
    int count;
} statement;

static void put_operand(statement *s, const char *before, char constraint, const char *name)
{
    const char *value = argument(s->op, s->applied, name);
    bool is_shared = constraint == 's' && !(s->applied == GENERIC_ADDRESS && *name == 's');
    tv_printf(&s->text, "%s%%%d", before, s->count);
    tv_printf(&s->operands, "%s\"%c\"(%s%s%s)", s->count++ ? ", " : "",
              constraint != 's' ? constraint
              : is_shared       ? 'r'
                                : 'l',
              is_shared ? "uint32_t(__cvta_generic_to_shared(" : "", value, is_shared ? "))" : "");
}

static const char *assembly(const op *o, int rank, slip applied)
{
    const form *f = o->form;
    statement s = {o, applied, {.cx = tv_test_ctx()}, {.cx = tv_test_ctx()}};
    if (f->loads)
        put_operand(&s, "[", 's', "smem");
    put_operand(&s, f->loads ? "], [" : "[", 'l', "desc");
    for (int i = 0; i < rank; i++)
        put_operand(&s, i ? ", " : ", {", 'r', FORMAT("c%d", i));
    if (f->loads || f->stores)
        put_operand(&s, "}], [", 's', f->loads ? "bar" : "smem");
    tv_put(&s.text, f->loads || f->stores ? "]" : "}]");
    for (int i = 0; f->offsets && i < rank - 2; i++)
        put_operand(&s, i ? ", " : ", {", 'h', FORMAT("o%d", i));
    tv_put(&s.text, f->offsets ? "}" : "");
    if (f->multicast)
        put_operand(&s, ", ", 'h', "mask");
    return FORMAT("asm volatile(\"%s.%dd.%s %s;\" :: %s : \"memory\");", f->name,
                  rank - (applied == MISCOUNTED),
                  applied == OTHER_OPERATION ? STORE ".max" : f->qualifiers, tv_string(&s.text),
                  tv_string(&s.operands));
}

static void put_op(tv_text *out, const op *o, uint64_t n)
{
    for (int rank = o->form->least_rank; rank <= 5; rank++)
        tv_printf(
            out, "struct Op%" PRIu64 "_%d { DEVICE static void copy(%s) { %s } };\n", n, rank,
            parameters(o, rank, true, SOUND),
            assembly(o, rank, rank == o->rank && o->slip != CROSSED_IN_CALL ? o->slip : SOUND));
    tv_printf(out, "struct Op%" PRIu64 " {\n", n);
    for (int rank = o->form->least_rank; rank <= 5; rank++) {
        slip own = rank == o->rank ? o->slip : SOUND;
        int called = rank - (own == LOWER_RANK);
        tv_printf(out, "  DEVICE static void copy(%s) { return Op%" PRIu64 "_%d::copy(%s); }\n",
                  parameters(o, rank, true, SOUND), n, called,
                  parameters(o, called, false, own == CROSSED_IN_CALL ? own : SOUND));
    }
    int threads = o->slip == WARP ? 32 : strstr(o->form->qualifiers, "cta_group::2") ? 2 : 1;
    tv_printf(out,
              "};\ntemplate <> struct Copy_Traits<Op%" PRIu64 "> { using ThrID = Layout<Int<%d>>;\n"
              "  using SrcLayout = Layout<Shape<Int<%d>, Int<%d>>>;\n"
              "  using DstLayout = SrcLayout; using RefLayout = SrcLayout; };\n",
              n, threads, threads, 128 * o->rank + (o->slip == ODD_SIZE ? 64 : 0));
}

typedef TV_LIST(op) ops;

static const json_t *verified(ops all, const char *how)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_printf(&out, "#include \"%s\"\nnamespace cute {\n", tv_test_source_path(DATA "prelude.hpp"));
    for (size_t i = 0; i < all.count; i++)
        put_op(&out, &all.at[i], i);
    tv_put(&out, "}\n");
    tv_test_run run =
        tvcheck("verify --format json", how, tv_test_file("ops.hpp", tv_string(&out)));
    const json_t *results = json_object_get(tv_test_json(OUTPUT_OF(run, 1)), "results");
    cr_assert_eq(json_array_size(results), all.count);
    return results;
}

static const char *field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const char *best_evidence(const json_t *result)
{
    const json_t *evidence = json_object_get(result, "evidence");
    return json_string_value(json_array_get(evidence, json_array_size(evidence) - 1));
}

Test(tma_ops, a_sound_one_passes_and_each_slip_fails_with_its_witness)
{
    ops all = {0};
    for (uint64_t seed = 0; seed < tv_test_rounds(2 * TV_COUNT(forms) * SLIPS); seed++)
        TV_PUSH(tv_test_ctx(), &all, op_of(seed));
    const json_t *results = verified(all, "");
    for (size_t i = 0; i < all.count; i++) {
        const op *o = &all.at[i];
        const json_t *result = json_array_get(results, i);
        const json_t *finding = json_array_get(json_object_get(result, "findings"), 0);
        const char *expected = field(json_object_get(finding, "witness"), "expected");
        cr_assert(tv_equal(field(result, "verdict"), o->slip ? "fail" : "pass") &&
                      tv_equal(best_evidence(result), "model"),
                  "seed %zu, slip %d: %s %s", i, o->slip, field(finding, "message"),
                  field(result, "caveat"));
        ASSERT_TEXT(field(finding, "rule"), !o->slip                ? ""
                                            : o->slip == MISCOUNTED ? "invalid-op"
                                                                    : "wrong-transfer");
        if (o->slip && o->slip <= LAST_FOR_GPU)
            cr_assert(tv_equal(expected, o->victim) ||
                          (o->slip <= CROSSED_IN_CALL && tv_equal(expected, o->partner)),
                      "seed %zu: %s", i, field(finding, "message"));
    }
}

/* The GPU sees for itself what the reader concludes from the text. */
Test(gpu, each_tma_overload_moves_its_own_box_unless_it_has_a_slip)
{
    tv_test_needs_gpu();
    ops all = {0};
    for (uint64_t seed = 0; seed < TV_COUNT(forms) * (LAST_FOR_GPU + 1); seed++)
        if (op_of(seed).form->runs)
            TV_PUSH(tv_test_ctx(), &all, op_of(seed));
    const json_t *results = verified(all, "--gpu");
    for (size_t i = 0; i < all.count; i++) {
        const json_t *result = json_array_get(results, i);
        if (strstr(field(result, "reason"), "or later, and this card is"))
            cr_skip_test("%s", field(result, "reason"));
        size_t findings = json_array_size(json_object_get(result, "findings"));
        cr_expect(tv_equal(best_evidence(result), "hardware") &&
                      findings == (all.at[i].slip ? 2 : 0),
                  "op %zu, slip %d: %zu findings; %s", i, all.at[i].slip, findings,
                  field(result, "reason"));
    }
}
