/* The emulator, on PTX written for each test. None of this needs a toolkit. */
#include "sim/ptx/emulator.h"
#include "tests/support/support.h"

#define MAX_THREADS 128
#define FIRST_LINE "7" /* of a body */

/* A body finds its thread's number in %t, and 100 more than that in %x, and leaves its result in
 * %y. %in and %out point to its words in the buffers, and %s to its word of the shared array s. */
static const char opening[] =
    ".version 8.0\n.const .b8 table[4] = {5, 6}; .extern .shared .b8 open_ended[];\n"
    ".visible .entry k(.param .u64 a, .param .u64 b) {\n"
    ".reg .b32 %t, %x, %y, %s, %r<4>; .reg .b64 %in, %out, %w<2>; .reg .pred %p, %q; .reg .b16 "
    "%h<2>;"
    ".shared .align 16 .b32 s[128]; .local .b32 own[4];\n"
    "mov.u32 %t, %tid.x; ld.param.u64 %in, [a]; ld.param.u64 %out, [b]; mad.lo.u32 %s, %t, 4, s;\n"
    "mad.wide.u32 %in, %t, 4, %in; mad.wide.u32 %out, %t, 4, %out; ld.global.u32 %x, [%in];\n";
static const char closing[] = "\nst.global.u32 [%out], %y; ret; }";

typedef struct {
    tv_ptx_outcome outcome;
    uint32_t out[MAX_THREADS];
} run;

static run run_text(const char *text, size_t length, int threads)
{
    tv_ctx *cx = tv_test_ctx();
    uint32_t in[MAX_THREADS];
    run r = {0};
    for (uint32_t t = 0; t < MAX_THREADS; t++)
        in[t] = 100 + t;
    const tv_ptx_buffer buffers[] = {{"the input", (unsigned char *)in, 4 * (size_t)threads},
                                     {"the output", (unsigned char *)r.out, 4 * (size_t)threads}};
    r.outcome = tv_ptx_run(cx, tv_ptx_read(cx, text, length),
                           &(tv_ptx_launch){"k", 1, threads, buffers, 2});
    return r;
}

static const char *kernel_of(const char *body)
{
    return tv_format(tv_test_ctx(), "%s%s%s", opening, body, closing);
}

static run run_body(const char *body, int threads)
{
    const char *text = kernel_of(body);
    return run_text(text, strlen(text), threads);
}

static void expect_word(const char *body, int threads, int thread, uint32_t expected)
{
    run r = run_body(body, threads);
    cr_expect(!r.outcome.reason && r.out[thread] == expected, "%s\ngives 0x%x, not 0x%x: %s", body,
              r.out[thread], expected, r.outcome.reason ? r.outcome.reason : "");
}

typedef struct {
    const char *body, *words;
    tv_fault fault;
} stop;

static void expect_stops(const stop *all, size_t count, int threads)
{
    for (const stop *t = all; t < all + count; t++) {
        tv_ptx_outcome got = run_body(t->body, threads).outcome;
        cr_expect(got.reason && strstr(got.reason, t->words) && got.fault == t->fault &&
                      strstr(got.reason, "PTX line " FIRST_LINE ","),
                  "%s\ngives fault %d: %s", t->body, got.fault,
                  got.reason ? got.reason : "a result");
    }
}

Test(ptx, integer_instructions_follow_the_isa)
{
    static const struct {
        const char *body;
        uint32_t expected;
    } cases[] = {
        {"sub.s32 %y, 3, 5;", 0xFFFFFFFE},
        {"mul.hi.s32 %y, -2, 0x40000000;", 0xFFFFFFFF},
        {"mul.hi.u32 %y, -2, 0x40000000;", 0x3FFFFFFF},
        {"mul.hi.s64 %w0, -1, 5; cvt.u32.u64 %y, %w0;", 0xFFFFFFFF},
        {"mad.wide.s16 %y, 0xFFFF, 3, 10;", 7},
        {"div.s32 %y, -7, 2;", 0xFFFFFFFD},
        {"rem.u32 %y, 17, 5;", 2},
        {"min.s32 %y, -1, 1;", 0xFFFFFFFF},
        {"shl.b32 %y, 1, 32;", 0},
        {"shr.s32 %y, 0x80000000, 99;", 0xFFFFFFFF},
        {"shr.u32 %y, -1, 28;", 15},
        {"shf.l.wrap.b32 %y, 0x11223344, 0x55667788, 40;", 0x66778811},
        {"shf.r.clamp.b32 %y, 0x11223344, 0x55667788, 40;", 0x55667788},
        {"bfe.s32 %y, 0xF80, 4, 8;", 0xFFFFFFF8},
        {"bfe.s32 %y, -1, 4, 0;", 0},
        {"bfe.u32 %y, 0xF0000000, 28, 8;", 15},
        {"bfi.b32 %y, 0xAB, 0x11111111, 28, 8;", 0xB1111111},
        {"prmt.b32 %y, 0x33221180, 0x77665544, 0x8741;", 0xFF774411},
        {"prmt.b32.b4e %y, 0x33221100, 0x77665544, 1;", 0x66770011},
        {"lop3.b32 %y, 0xF0, 0xCC, 0xAA, (0xF0 & 0xCC | 0xAA) ^ 0xF0;", 0x1A},
        {"brev.b32 %y, 6;", 0x60000000},
        {"clz.b32 %y, 255;", 24},
        {"cvt.s32.s8 %y, 0x180;", 0xFFFFFF80},
        {"cvt.s8.u32 %y, 0x180;", 0xFFFFFF80},
        {"cvt.sat.u8.s32 %y, -5;", 0},
        {"cvt.sat.s8.s32 %y, 300;", 127},
        {"mov.b32 {%h0, %h1}, 0x12345678; mov.b32 %y, {%h1, %h0};", 0x56781234},
        {"mov.f32 %y, 0f3F800000;", 0x3F800000},
        {"setp.lt.s32 %p|%q, -1, 0; selp.b32 %y, 1, 2, %q;", 2},
        {"setp.lo.u32 %q, -1, 0; setp.eq.and.b32 %p, 4, 4, !%q; selp.b32 %y, 1, 2, %p;", 1},
        {"ld.const.u16 %y, [table + 1 * 2 - 2];", 0x605},
        {"st.local.u32 [own + 4], 0x8000; ld.local.s8 %y, [own + 5];", 0xFFFFFF80},
        {"cvta.shared.u64 %w0, s; isspacep.shared %p, %w0; selp.b32 %y, 1, 0, %p;", 1},
        {"membar.gl; fence.acq_rel.cta; prefetch.global.L2 [%in]; mov.u32 %y, 9;", 9},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        expect_word(cases[i].body, 32, 0, cases[i].expected);
}

#define ODD "and.b32 %r0, %t, 1; setp.eq.u32 %p, %r0, 1; "

Test(ptx, lanes_diverge_and_reconverge)
{
    const char *sums =
        "mov.u32 %y, 0; mov.u32 %r0, %t; L: add.u32 %y, %y, %r0; sub.s32 %r0, %r0, 1;"
        "setp.gt.s32 %p, %r0, 0; @%p bra L; shfl.sync.bfly.b32 %y, %y, 31, 31, -1;";
    const char *apart = ODD "@%p bra A; shfl.sync.bfly.b32 %y, %x, 1, 31, -1; bra B;"
                            "A: shfl.sync.bfly.b32 %y, %t, 1, 31, -1; B:";
    expect_word(sums, 32, 21, 55);
    expect_word(apart, 32, 4, 5);
    expect_word(apart, 32, 5, 104);
    expect_word("mov.u32 %y, 1; { bra L; mov.u32 %y, 2; L: } { bra L; mov.u32 %y, 3; L: }", 32, 0,
                1);
    expect_word("shfl.sync.up.b32 %y, %t, 2, 0x1800, -1;", 32, 9, 9);
    expect_word("shfl.sync.down.b32 %y, %t, 2, 0x181f, -1;", 32, 9, 11);
    expect_word("shfl.sync.idx.b32 %y, %t, 3, 0x181f, -1;", 32, 17, 19);
    expect_word(ODD "vote.sync.ballot.b32 %y, !%p, -1;", 32, 0, 0x55555555);
    expect_word("movmatrix.sync.aligned.m8n8.trans.b16 %y, %x;", 32, 1, 112U << 16 | 108);
}

#define SWAP(barrier, mask) \
    "st.shared.u32 [%s], %x; " barrier " xor.b32 %r1, %s, 4 * " mask "; ld.shared.u32 %y, [%r1];"
#define HALVES "and.b32 %r2, %t, 16; shl.b32 %r2, 0xFFFF, %r2; bar.warp.sync %r2;"
#define PAIRS "shr.u32 %r2, %t, 6; bar.sync %r2, 64;"

Test(ptx, barriers_order_only_the_threads_that_take_part)
{
    static const stop races[] = {
        {SWAP("", "1"), "thread 0 reads what thread 1 wrote, with no __syncwarp()"},
        {SWAP("shfl.sync.idx.b32 %r0, %t, 0, 31, -1;", "1"), "races"},
        {SWAP(HALVES, "16"), "races"},
        {SWAP("bar.warp.sync -1;", "32"), "with no __syncthreads()"},
        {SWAP(PAIRS, "64"), "races"},
        {SWAP("bar.sync 0;", "32") "setp.gt.u32 %p, %t, 31; @%p st.shared.u32 [%s], 0;",
         "thread 32 overwrites what thread 0 read"},
        {"st.shared.u32 [s], %t;", "thread 1 overwrites what thread 0 wrote"},
        {"bar.sync 1, 64;", "in other use"},
        {"bar.sync 1, 160;", "never come"},
        {ODD "@%p bar.sync 0; @!%p bar.sync 0;", "never come"},
        {ODD "@%p movmatrix.sync.aligned.m8n8.trans.b16 %y, %x;", "never come"},
        {"bar.warp.sync 1;", "member mask 0x00000001 leaves out"},
    };
    expect_stops(races, TV_COUNT(races), 128);
    expect_word(SWAP(HALVES, "15"), 128, 0, 115);
    expect_word(SWAP("bar.warp.sync -1;", "16"), 128, 0, 116);
    expect_word(SWAP(PAIRS, "32"), 128, 64, 196);
    expect_word(SWAP("bar.sync 0;", "96"), 128, 0, 196);
    expect_word("st.shared.u32 [s], 7; bar.sync 0; ld.shared.u32 %y, [s]; bar.sync 0;"
                "st.shared.u32 [%s], 0;",
                128, 127, 7);
    expect_word("mov.u32 %y, 0; setp.lt.u32 %p, %t, 32; @!%p st.shared.u32 [%s], %x;"
                "@!%p bar.arrive 3, 64; @%p bar.sync 3, 64; @%p ld.shared.u32 %y, [%s + 128];",
                64, 1, 133);
}

#define COPY "cp.async.ca.shared.global [%s], [%in], 4"
#define COMMIT "; cp.async.commit_group;"
#define READ "ld.shared.u32 %y, [%s];"

Test(ptx, an_asynchronous_copy_arrives_when_it_is_waited_for)
{
    static const stop early[] = {
        {COPY ";" READ, "before it is waited for"},
        {COPY "; cp.async.wait_group 0;" READ, "before it is waited for"},
        {COPY COMMIT "cp.async.wait_group 1;" READ, "before it is waited for"},
        {COPY "; st.shared.u32 [%s], 0;", "has not been waited for"},
        {COPY "; st.global.u32 [%in], 0; cp.async.wait_all;", "source has changed"},
        {COPY ", 5;", "larger than the copy"},
    };
    expect_stops(early, TV_COUNT(early), 32);
    expect_word(COPY COMMIT COMMIT "cp.async.wait_group 1;" READ, 32, 3, 103);
    expect_word(ODD COPY ", %p; cp.async.wait_all;" READ, 32, 3, 0);
    expect_word("st.global.u32 [%in], -1;" COPY ", 3; cp.async.wait_all;" READ, 32, 3, 0xFFFFFF);
}

Test(ptx, undefined_bits_matter_only_in_control_flow_addresses_and_results)
{
    static const stop undefined[] = {
        {"mov.u32 %y, %r0;", "reaches the output: PTX line 7, `mov.u32 %y, %r0`, reads a register"},
        {"ld.local.u32 %r0, [own];\nand.b32 %y, %r0, 1;", "memory that nothing has written"},
        {"xor.b32 %y, %r0, %r1;", "reads a register"},
        {"and.b32 %r0, %r0, 1; add.u32 %r0, %r0, 0xFF; shr.u32 %y, %r0, 8;", "reads a register"},
        {"and.b32 %r0, %r0, 1; shr.u32 %y, 0, %r0;", "reads a register"},
        {"@%p bra L; L:", "undefined predicate"},
        {"ld.shared.u32 %y, [%r0];", "undefined address"},
        {ODD "mov.u32 %y, 0; @%p shfl.sync.bfly.b32 %y, %x, 1, 31, 0xAAAAAAAA;", "takes no part"},
        {"bfi.b32 %y, 3, 0, 30, 32;", "depart from it"},
        {"bfe.s32 %y, -1, 32, 1;", "depart from it"},
        {"div.u32 %y, 1, %t;", "leaves undefined"},
        {ODD "@%p bra L; L: activemask.b32 %y;", "leaves undefined"},
        {"cvta.to.shared.u64 %w0, %in; ld.shared.u32 %y, [%w0];", "in another space"},
    };
    expect_stops(undefined, TV_COUNT(undefined), 32);
    expect_word("ld.shared.u32 %r0, [%s]; and.b32 %y, %r0, 0;", 32, 0, 0);
    expect_word("bfi.b32 %y, 1, %y, 0, 16; prmt.b32 %y, %y, %r0, 0x1010;", 32, 0, 0x10001);
    expect_word("setp.eq.u32 %p, 0, 0; selp.b32 %y, 9, %r0, %p;", 32, 0, 9);
    expect_word(
        "st.local.u8 [own], 3; ld.local.u32 %y, [own]; add.u32 %y, %y, 1; shl.b32 %y, %y, 24;", 32,
        0, 4 << 24);
}

Test(ptx, a_bad_access_is_a_fault)
{
    static const stop faults[] = {
        {"ld.shared.u32 %y, [%s + 388];", "offset 512 of s, which has 512, in thread 31",
         TV_FAULT_BOUNDS},
        {"st.local.u8 [own - 1], 0;", "writes 1 byte at offset -1 of own", TV_FAULT_BOUNDS},
        {"ld.global.u32 %y, [%in + 4];", "of the input", TV_FAULT_BOUNDS},
        {"ld.shared.u32 %y, [%s + (1 << 28)];", "in no variable", TV_FAULT_BOUNDS},
        {"ld.u32 %y, [0];", "in no variable", TV_FAULT_BOUNDS},
        {"ld.shared.v2.u32 {%y, _}, [%s];", "multiple of 8 bytes, but thread 1",
         TV_FAULT_ALIGNMENT},
        {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%y}, [%s];", "of 16", TV_FAULT_ALIGNMENT},
        {"cp.async.ca.shared.global [%s], [%in], 8;", "of 8", TV_FAULT_ALIGNMENT},
        {"ld.shared.u32 %y, [open_ended];", "does not give"},
        {"cvta.shared.u64 %w0, s; ld.global.u32 %y, [%w0];", "one of another space"},
    };
    expect_stops(faults, TV_COUNT(faults), 32);
}

Test(ptx, what_is_not_known_stops_only_a_thread_that_reaches_it)
{
    static const stop unknown[] = {
        {"tanh.approx.f32 %y, %x;", "`tanh.approx.f32 %y, %x`, is not an instruction"},
        {"add.sat.s32 %y, %x, 1;", "is not an instruction"},
        {"add.sat.f32 %y, %x, %x;", "is not an instruction"},
        {"add.u32 %y, %x;", "is not an instruction"},
        {"mov.u32 %tid.x, 1;", "is not an instruction"},
        {"ld.shared::cluster.u32 %y, [%s];", "is not an instruction"},
        {"mov.u32 %y, %smid;", "names %smid"},
        {"mov.u32 %y, %r4;", "names %r4"},
        {"call.uni helper;", "not inlined"},
        {"bra nowhere;", "label that is not there"},
        {"L: bra L;", "limit of 1000000 steps"},
    };
    expect_stops(unknown, TV_COUNT(unknown), 32);
    expect_word("bra L; tanh.approx.f32 %y, %x; L: mov.u32 %y, 1; /* trap; */ // trap;", 32, 0, 1);
}

/* Each text is in a block of its own size, so that ASan sees any read past its end. */
Test(ptx, any_text_gives_a_result_or_a_reason)
{
    static const char *const pieces[] = {
        "{",          "}",   ";",    ",",     "[",    "]",      "(",        "<",
        "\"",         "/*",  "//",   "@",     "!",    "|",      "-",        ":",
        ".",          "\n",  "\xff", "%r3",   "_",    "s",      "0",        "99999999999999999999",
        "4000000000", ".v4", ".b64", ".pred", ".reg", ".local", ".entry k", "=",
        "ret;"};
    tv_ctx *cx = tv_test_ctx();
    const char *whole = kernel_of(
        ODD COPY ", %p; cp.async.wait_all; bar.sync 0; @%p bra L; mov.b32 {%h0, %h1}, %x; L:"
                 "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%y, %r1}, [s]; shfl.sync.up.b32 %y|%q, "
                 "%y, 1, 0, -1;");
    size_t finished = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(1500); seed++) {
        tv_random r = {seed};
        tv_mark mark = tv_ctx_mark(cx);
        const char *text = whole;
        for (int64_t edits = tv_random_in(&r, 1, 3); edits > 0; edits--) {
            int64_t length = (int64_t)strlen(text), at = tv_random_in(&r, 0, length);
            int64_t end = tv_random_one_in(&r, 20) ? length : at + tv_random_in(&r, 0, 4);
            text = tv_format(cx, "%.*s%s%s", (int)at, text, TV_RANDOM_OF(&r, pieces),
                             text + (end < length ? end : length));
        }
        const char *reason =
            run_text(tv_duplicate(cx, text, strlen(text)), strlen(text), 32).outcome.reason;
        cr_assert(!tv_failed(cx) && (!reason || strstr(reason, "PTX") || strstr(reason, "kernel")),
                  "seed %" PRIu64 ": %s", seed, reason);
        finished += !reason;
        tv_ctx_rewind(cx, mark);
    }
    cr_expect_gt(finished, 0);
}

Test(ptx, deep_nesting_stops_with_a_reason)
{
    tv_text braces = {.cx = tv_test_ctx()}, brackets = braces;
    tv_put_repeat(&braces, '{', 100000);
    tv_put(&brackets, "mov.u32 %y, ");
    tv_put_repeat(&brackets, '(', 100000);
    tv_put(&brackets, ";");
    ASSERT_HAS(run_body(tv_string(&braces), 32).outcome.reason, "more than 64 braces");
    ASSERT_HAS(run_body(tv_string(&brackets), 32).outcome.reason, "((...`, is not an instruction");
}
