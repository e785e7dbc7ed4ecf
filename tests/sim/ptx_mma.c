/* MMAs and floats in the emulator, on PTX written for each test. */
#include "sim/models/model.h"
#include "sim/ptx/emulator.h"
#include "tests/support/support.h"

/* Each thread has 8 slots of 64 bits for each operand, in one buffer. */
enum { SLOTS = 8, THREAD_SLOTS = TV_MAX_OPERANDS * SLOTS };

typedef struct {
    tv_signature s;
    const tv_placement *p;
    double *matrices[TV_MAX_OPERANDS]; /* the same for every product, but for a factor on A */
    int *k_of;                         /* for each stored element of A */
    uint64_t slots[TV_WARP][TV_MAX_OPERANDS][SLOTS];
} problem;

static const char *run_kernel(const char *body, void *bytes, size_t length, bool only_moves)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = tv_format(
        cx,
        ".entry k(.param .u64 a) { .reg .b16 h<4>; .reg .b32 t, r<64>; .reg .b64 p, w<64>;"
        "ld.param.u64 p, [a]; mov.u32 t, %%tid.x; mad.wide.u32 p, t, %zu, p;\n%s ret; }",
        length / TV_WARP, body);
    tv_ptx_buffer buffer = {"the buffer", bytes, length};
    return tv_ptx_run(cx, tv_ptx_read(cx, text, strlen(text)),
                      &(tv_ptx_launch){"k", 1, TV_WARP, &buffer, 1, .only_moves = only_moves})
        .reason;
}

static int width_of(const tv_operand *o)
{
    return o->element_bits == 64 ? 64 : 32;
}

static void put_accesses(tv_text *out, const problem *q, tv_mma_operand which)
{
    int width = width_of(&q->s.operands[which]);
    for (int i = 0; i < q->s.operands[which].bits / width; i++) {
        int slot = SLOTS * (int)which + i;
        const char *name = tv_format(out->cx, "%c%d", width == 64 ? 'w' : 'r', slot);
        if (which == TV_OPERAND_D)
            tv_printf(out, "st.global.b%d [p+%d], %s;", width, 8 * slot, name);
        else
            tv_printf(out, "ld.global.b%d %s, [p+%d];", width, name, 8 * slot);
    }
}

static const char *run_problem(problem *q, const char *opcode, const char *last_operands)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (tv_mma_operand which = 0; which <= TV_OPERAND_SFB; which++)
        if (which != TV_OPERAND_D)
            put_accesses(&out, q, which);
    tv_put(&out, opcode);
    for (int nth = 0; nth < 4; nth++) {
        int which = (nth + TV_OPERAND_D) % 4, width = width_of(&q->s.operands[which]);
        for (int i = 0; i < q->s.operands[which].bits / width; i++)
            tv_printf(&out, "%s%c%d",
                      i     ? ","
                      : nth ? "},{"
                            : " {",
                      width == 64 ? 'w' : 'r', SLOTS * which + i);
    }
    tv_printf(&out, "}%s;", last_operands);
    put_accesses(&out, q, TV_OPERAND_D);
    return run_kernel(tv_string(&out), q->slots, sizeof q->slots, false);
}

/* A small whole number that is normal in the type. */
static double random_element(tv_random *r, tv_element_type type)
{
    const tv_element_info *e = tv_element_info_of(type);
    if (type == TV_UE8M0 || type == TV_UE4M3)
        return (double)(1 << tv_random_in(r, 0, 2));
    return (double)tv_random_in(r, e->is_signed ? -3 : 0, type == TV_B1 ? 1 : 3);
}

/* Chooses which quarters of each chunk are kept, and writes both E and where that puts A. */
static void choose_metadata(problem *q, tv_random *r)
{
    const tv_operand *e = &q->s.operands[TV_OPERAND_E];
    int chunk = q->s.shape.k / e->columns, kept = chunk / 2;
    for (int at = 0; at < e->rows * e->columns; at++) {
        int first = chunk == 2 ? 2 * (int)tv_random_in(r, 0, 1) : (int)tv_random_in(r, 0, 2);
        int second = chunk == 2 ? first + 1 : (int)tv_random_in(r, first + 1, 3);
        int row = at % e->rows, column = at / e->rows * kept;
        q->matrices[TV_OPERAND_E][at] = first + 4 * second;
        for (int k = 0; k < chunk; k++)
            if (k * 4 / chunk == first || k * 4 / chunk == second)
                q->k_of[row + e->rows * column++] = at / e->rows * chunk + k;
    }
}

/* Products other than the first have zeros for A, so that a mix-up of their lanes shows. */
static bool is_in_first_product(const problem *q, int lane)
{
    return lane / q->s.products.stride % q->s.products.count == 0;
}

static int64_t index_at(const problem *q, tv_mma_operand which, int lane, int bit)
{
    const tv_placed_operand *o = &q->p->operands[which];
    int64_t location = tv_location(o, lane % q->s.lanes * o->bits + bit);
    return location < 0 ? location : location / o->unit;
}

/* Values that the instruction ignores are all ones, which is no number in most types. */
static void fill_registers(problem *q, tv_mma_operand which)
{
    const tv_operand *o = &q->s.operands[which];
    for (int at = 0; at < TV_WARP * o->bits; at += o->element_bits) {
        int lane = at / o->bits, bit = at % o->bits;
        int64_t index = index_at(q, which, lane, bit);
        uint64_t bits = index < 0 ? (1U << o->element_bits) - 1 : 0;
        if (index >= 0 && (which != TV_OPERAND_A || is_in_first_product(q, lane)))
            cr_assert(
                tv_element_encode(o->type ? o->type : TV_U4, q->matrices[which][index], &bits));
        bits <<= o->type == TV_E2M1 && o->element_bits == 8 ? 2 : 0;
        q->slots[lane][which][bit / width_of(o)] |= bits << bit % width_of(o);
    }
}

static problem *random_problem(const char *opcode, tv_random *r)
{
    tv_ctx *cx = tv_test_ctx();
    tv_instruction in = tv_instruction_parse(opcode);
    problem *q = TV_MAKE(cx, problem, tv_signature_of(in), tv_model_placement(cx, in));
    cr_assert_not_null(q->p, "%s", opcode);
    for (tv_mma_operand which = 0; which <= TV_OPERAND_SFB; which++) {
        const tv_operand *o = &q->s.operands[which];
        q->matrices[which] = TV_ARRAY(cx, double, (size_t)o->rows *(size_t)o->columns);
        for (int i = 0; i < o->rows * o->columns; i++)
            q->matrices[which][i] = random_element(r, o->type);
    }
    q->k_of = TV_ARRAY(cx, int, (size_t)q->s.shape.m *(size_t)q->s.shape.k);
    for (int i = 0; i < q->s.shape.m * q->s.shape.k; i++)
        q->k_of[i] = i / q->s.shape.m;
    if (q->s.operands[TV_OPERAND_E].bits)
        choose_metadata(q, r);
    for (tv_mma_operand which = 0; which <= TV_OPERAND_SFB; which++)
        if (which != TV_OPERAND_D)
            fill_registers(q, which);
    return q;
}

static double product_at(const problem *q, int row, int n, bool is_xor)
{
    int rows = q->s.shape.m, blocks = q->s.operands[TV_OPERAND_SFA].columns;
    double sum = 0;
    for (int j = 0; j < q->s.operands[TV_OPERAND_A].columns; j++) {
        int k = q->k_of[row + rows * j], block = k * blocks / q->s.shape.k;
        double a = q->matrices[TV_OPERAND_A][row + rows * j];
        double b = q->matrices[TV_OPERAND_B][n + q->s.shape.n * k];
        if (blocks)
            a *= q->matrices[TV_OPERAND_SFA][row + rows * block] *
                 q->matrices[TV_OPERAND_SFB][n + q->s.shape.n * block];
        sum += is_xor ? a != b : a * b;
    }
    return sum;
}

#define MMA(form) "mma.sync.aligned.row.col." form

Test(ptx_mma, gives_the_product_of_random_matrices)
{
    static const struct {
        const char *opcode, *suffix, *last_operands;
    } cases[] = {
        {"mma.sync.aligned.m8n8k4.col.row.f32.f16.f16.f16", "", ""},
        {MMA("m16n8k16.f16.f16.f16.f16"), "", ""},
        {MMA("m16n8k8.f32.tf32.tf32.f32"), "", ""},
        {MMA("m16n8k16.f64.f64.f64.f64"), "", ""},
        {MMA("m16n8k32.kind::f8f6f4.f32.e2m1.e3m2.f32"), "", ""},
        {MMA("m8n8k32.s32.s4.u4.s32.satfinite"), "", ""},
        {MMA("m16n8k128.s32.b1.b1.s32.xor.popc"), "", ""},
        {MMA("m8n8k128.s32.b1.b1.s32.and.popc"), "", ""},
        {MMA("sp.m16n8k16.f32.bf16.bf16.f32"), ".sel3", ", r32, 3"},
        {MMA("sp::ordered_metadata.m16n8k16.f32.tf32.tf32.f32"), ".sel1", ", r32, 1"},
        {MMA("sp.m16n8k128.s32.s4.s4.s32"), "", ", r32, 0"},
        {MMA("m16n8k32.kind::mxf8f6f4.block_scale.f32.e4m3.e2m3.f32.ue8m0"),
         ".bid_a3.tid_a1.bid_b1.tid_b2", ", r40, {3, 1}, r48, {1, 2}"},
        {MMA("sp::ordered_metadata.m16n8k128.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1."
             "e2m1.f32.ue4m3"),
         "", ", r32, 0, r40, {0, 0}, r48, {0, 0}"},
        {"dp4a.s32.u32", "", ""},
        {"dp2a.hi.u32.s32", "", ""},
    };
    for (uint64_t seed = 0; seed < tv_test_rounds(TV_COUNT(cases)); seed++) {
        const char *opcode = cases[seed % TV_COUNT(cases)].opcode;
        problem *q = random_problem(
            tv_format(tv_test_ctx(), "%s%s", opcode, cases[seed % TV_COUNT(cases)].suffix),
            &(tv_random){seed});
        const char *reason = run_problem(q, opcode, cases[seed % TV_COUNT(cases)].last_operands);
        cr_assert_null(reason, "%s: %s", opcode, reason);
        const tv_operand *d = &q->s.operands[TV_OPERAND_D];
        for (int at = 0; at < TV_WARP * d->bits; at += d->element_bits) {
            int lane = at / d->bits, bit = at % d->bits;
            int index = (int)index_at(q, TV_OPERAND_D, lane, bit);
            double expected = q->matrices[TV_OPERAND_C][index];
            if (is_in_first_product(q, lane))
                expected += product_at(q, index % d->rows, index / d->rows, strstr(opcode, "xor"));
            uint64_t word = q->slots[lane][TV_OPERAND_D][bit / width_of(d)];
            if (tv_element_value(d->type, word >> bit % width_of(d)) != expected)
                cr_assert_fail("%s, seed %" PRIu64 ", lane %d", opcode, seed, lane);
        }
    }
}

/* The body leaves its result in r0. */
static const char *outcome_of(const char *body, bool only_moves)
{
    uint32_t words[TV_WARP] = {0};
    const char *reason = run_kernel(tv_format(tv_test_ctx(), "%s st.global.b32 [p], r0;", body),
                                    words, sizeof words, only_moves);
    return reason ? reason : tv_format(tv_test_ctx(), "%#x", words[0]);
}

/* Every element of an operand has one value. */
#define F16_MMA(a, b, c) \
    MMA("m16n8k8.f16.f16.f16.f16") " {r0, r1}, {" a "," a "}, {" b "}, {" c "," c "};"
#define S8_MMA(form) \
    MMA("m8n8k16.s32.s8.s8.s32") form " {r0, r1}, {0x01010101}, {0x01010101}, {0x7FFFFFFF, 0};"
#define SPARSE(form, e) \
    MMA(form ".m16n8k32.s32.s8.s8.s32") " {r0, r1, r2, r3}, {0, 0}, {0, 0}, {7, 7, 7, 7}, " e ";"
#define ONES "0x3C003C00"

Test(ptx_mma, gives_only_what_every_gpu_must)
{
    static const char *const cases[][2] = {
        {F16_MMA(ONES, ONES, ONES), "0x48804880"},
        {F16_MMA(ONES, ONES, "0x68006800"),
         "would round"}, /* 2048 + 1 is no f16, but 2048 + 8 is */
        {F16_MMA("0x00010001", ONES, "0"), "subnormal"},
        {F16_MMA("0x7C007C00", "0", "0"), "infinite"},
        {F16_MMA("0x80008000", ONES, "0x80008000"), "leaves undefined"},
        {F16_MMA("r9", "0", "0"), "nothing has written"},
        {MMA("m16n8k4.f32.tf32.tf32.f32") " {r0,r1,r2,r3}, {0x3F800001, 0}, {0}, {0,0,0,0};",
         "would round"},
        {S8_MMA(""), "0x8000000f"},
        {S8_MMA(".satfinite"), "0x7fffffff"},
        {SPARSE("sp", "0x11111111, 0"), "0x7"},
        {SPARSE("sp", "0x55555555, 0"), "leaves undefined"},
        {SPARSE("sp::ordered_metadata", "0x11111111, 0"), "leaves undefined"},
        {SPARSE("sp", "0x44444444, 2"), "must be 0 or 1"},
        {MMA("m16n8k8.f16.f16.f16.f16") " {r0, r1}, {0}, {0}, {0, 0};", "not an instruction"},
        {".reg .pred q; setp.eq.u32 q, t, 5; @q exit; " F16_MMA("0", "0", "0"),
         "waiting for threads"},
        {"dp4a.s32.u32 r0, 0xFF01, 0xFF02, 1;", "0xffffff04"},
        {"dp2a.s32.s32 r0, 1, 1, 1;", "not an instruction"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(outcome_of(cases[i][0], false), cases[i][1]);
}

Test(ptx_mma, floats_are_exact_or_undefined)
{
    static const char *const cases[][2] = {
        {"neg.f32 r0, 0f00000000;", "0x80000000"},
        {"sub.f32 r0, 0f3F800000, 0f40400000;", "0xc0000000"},
        {"fma.rn.ftz.f32 r0, 0f40000000, 0f40400000, 0f3F800000;", "0x40e00000"},
        {"mul.rn.f64 w0, 0d4008000000000000, 0dC000000000000000; cvt.rn.f32.f64 r0, w0;",
         "0xc0c00000"},
        {"add.f16x2 r0, 0x40003C00, 0x3C003C00;", "0x42004000"},
        {"cvt.rn.bf16x2.f32 r0, 0f3F800000, 0f40000000;", "0x3f804000"},
        {"mov.b16 h0, 0x4038; cvt.rn.f16x2.e4m3x2 r0, h0;", "0x40003c00"},
        {"cvt.rn.f32.s32 r0, -2;", "0xc0000000"},
        {"cvt.rzi.s8.f32 r0, 0fC0000000;", "0xfffffffe"},
        {"add.f32 r0, 0f4B800000, 0f3F800000;", "would round"},
        {"add.f64 w0, 0d4340000000000000, 0d3FF0000000000000; cvt.u32.u64 r0, w0;", "would round"},
        {"mul.f64 w0, 0d0100000000000000, 0d0100000000000000; cvt.u32.u64 r0, w0;", "would round"},
        {"mul.f32 r0, 0f7F000000, 0f40000000;", "would round"},
        {"cvt.rna.tf32.f32 r0, 0f3F800001;", "would round"},
        {"cvt.rni.f32.f32 r0, 0f3FC00000;", "would round"},
        {"neg.f32 r0, 0f7FC00000;", "NaN"},
        {"add.f32 r0, r9, 0f3F800000;", "nothing has written"},
        {"add.rm.f32 r0, 0f3F800000, 0fBF800000;", "not an instruction"},
        {"add.f32 r0, 0d3FF0000000000000, 0f3F800000;", "not an instruction"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(outcome_of(cases[i][0], false), cases[i][1]);
}

Test(ptx_mma, a_copy_may_not_compute)
{
    ASSERT_HAS(outcome_of("add.f32 r0, 0f3F800000, 0f00000000;", true), "not be a pure move");
    ASSERT_HAS(outcome_of(F16_MMA("0", "0", "0"), true), "not be a pure move");
}
