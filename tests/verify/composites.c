/* An op holds four words of data, r0 to r3, and two of control, k and j. Control starts from the
 * thread's number and goes through arithmetic; data is only ever moved, as control directs. So the
 * transfer shows a wrong result of either kind: control ends by rotating each word.
 *
 * The steps are patterns:
 *
 *     `a,b,c`  one of these         @A @B  two different words of data    @T  the threads
 *     #n#      a number below n     @K     a constant, often a boundary   @Y  a barrier for all
 *     @S       a thread's own step  @M     mixes x into control
 *
 * Any change here makes tests/data/gpu/composites.rec stale: see docs/emulator.md. */
#include "tests/verify/composites.h"

#include "base/random.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define MAX_DEPTH 2

#define ASM(text, operands) "asm volatile(\"" text "\" : " operands ");"
#define R(x) "\"r\"(" x ")"
#define H(x) "\"h\"(uint16_t(" x "))"
#define L(x) "\"l\"(" x ")"
#define SET(x) "\"=r\"(" x ")"
#define KEEP(x) "\"+r\"(" x ")"
#define ANY "`k,j,k,j,@K`"
#define WIDE "`wide(k),wide(j),wide(k),uint64_t(int64_t(int32_t(@K)))`"
#define SMALL "`k % 70,j & 31,#34#,k >> 24`"
#define FIELD_32 R("`k >> 27,j & 31,#32#`") ", " R("`k % 32,j >> 27,#32#`")
#define FIELD_64 R("`k >> 26,j & 63,#64#`") ", " R("`k % 64,j >> 26,#64#`")
#define ON_16(text, inputs) "{ uint16_t h; " ASM(text, "\"=h\"(h) : " inputs) " x = h; } @M"
#define ON_32(text, inputs) ASM(text, SET("x") " : " inputs) " @M"
#define ON_64(text, inputs) \
    "{ uint64_t w; " ASM(text, "\"=l\"(w) : " inputs) " x = w ^ (w >> 32) * 5; } @M"
#define BINARY "`add,sub,mul.lo,mul.hi,min,max`"
#define RELATION "`eq,ne,lt,le,gt,ge`"
#define PAIR(text, inputs)                          \
    "{ uint64_t w = uint64_t(@A) << 32 | @B; " ASM( \
        text, "\"+l\"(w) : " inputs) " @A = w >> 32; @B = w; }"
#define SHARED(index) R("uint32_t(__cvta_generic_to_shared(s + " index "))")
#define MEMORY " : \"memory\""
#define ALL_SET SET("r0") ", " SET("r1") ", " SET("r2") ", " SET("r3")
#define ALL_READ R("r0") ", " R("r1") ", " R("r2") ", " R("r3")
#define ROW "4 * (t ^ #32#)"

static const char *const control[] = {
    ON_16(BINARY ".`u,s`16 %0, %1, %2;", H(ANY) ", " H(ANY)),
    ON_32(BINARY ".`u,s`32 %0, %1, %2;", R(ANY) ", " R(ANY)),
    ON_64(BINARY ".`u,s`64 %0, %1, %2;", L(WIDE) ", " L(WIDE)),
    ON_32("mad.`lo,hi`.`u,s`32 %0, %1, %2, %3;", R(ANY) ", " R(ANY) ", " R(ANY)),
    ON_64("mad.`lo,hi`.`u,s`64 %0, %1, %2, %3;", L(WIDE) ", " L(WIDE) ", " L(WIDE)),
    ON_32("mul.wide.`u,s`16 %0, %1, %2;", H(ANY) ", " H(ANY)),
    ON_64("mad.wide.`u,s`32 %0, %1, %2, %3;", R(ANY) ", " R(ANY) ", " L(WIDE)),
    ON_32("`div,rem`.`u,s`32 %0, %1, %2;", R("k") ", " R("(j >> #32# | 2) & ~1u")),
    ON_32("`neg.s,abs.s,not.b,cnot.b,popc.b,clz.b,brev.b`32 %0, %1;", R("`k,j >> (k & 31),@K`")),
    ON_32("`popc,clz`.b64 %0, %1;", L("wide(k) >> (j & 63)")),
    ON_32("`and,or,xor`.b32 %0, %1, %2;", R(ANY) ", " R(ANY)),
    ON_32("lop3.b32 %0, %1, %2, %3, #256#;", R("k") ", " R("j") ", " R("k * j")),
    ON_16("`shl.b,shr.u,shr.s`16 %0, %1, %2;", H(ANY) ", " R(SMALL)),
    ON_32("`shl.b,shr.u,shr.s,shr.b`32 %0, %1, %2;", R(ANY) ", " R(SMALL)),
    ON_64("`shl.b,shr.u,shr.s`64 %0, %1, %2;", L(WIDE) ", " R(SMALL)),
    ON_32("shf.`l,r`.`wrap,clamp`.b32 %0, %1, %2, %3;", R("k") ", " R("j") ", " R(SMALL)),
    ON_32("bfe.`u,s`32 %0, %1, %2, %3;", R(ANY) ", " FIELD_32),
    ON_64("bfe.`u,s`64 %0, %1, %2, %3;", L(WIDE) ", " FIELD_64),
    ON_32("bfi.b32 %0, %1, %2, %3, %4;", R("k") ", " R("j") ", " FIELD_32),
    ON_64("bfi.b64 %0, %1, %2, %3, %4;", L(WIDE) ", " L(WIDE) ", " FIELD_64),
    ON_32("prmt.b32`,,,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16` %0, %1, %2, %3;",
          R("k") ", " R("j") ", " R("k >> 9")),
    ON_32("cvt.`u,s``8,16,32`.`u,s``8,16,32` %0, %1;", R(ANY)),
    ON_32("cvt.sat.`u,s``8,16`.`u,s`32 %0, %1;", R("int32_t(k) >> (j & 31)")),
    ON_64("cvt.`u,s``16,32,64`.`u,s``8,32,64` %0, %1;", L(WIDE)),
    ON_32("{ .reg .pred p, q; setp." RELATION ".`u,s`32 p|q, %1, %2; selp.b32 %0, 5, 9, `p,q`; }",
          R("k & 0x80000003") ", " R("j & 0x80000003")),
    ON_32("{ .reg .pred p, q, c; setp.`lo,ls,hi,hs`.u32 c, %1, %2; setp." RELATION
          ".`and,or,xor`.s32 p|q, %2, 0, `,!`c; `and,or,xor`.pred p, p, `q,c`; not.pred q, p; "
          "selp.b32 %0, 3, 4, q; }",
          R("k") ", " R("j")),
    "x = table[k % 7]; @M",
    ON_32("mov.u32 %0, %%`laneid,lanemask_eq,lanemask_lt,lanemask_le,lanemask_gt,lanemask_ge,"
          "ntid.x,tid.y`;",
          ""),
};

static const char *const moves[] = {
    "x = @A; " ASM(
        "prmt.b32 %0, %2, %1, 0x`5410,6420,4051`;",
        SET("@A") " : " R("@B") ", " R("x")) " @B = __byte_perm(x, @B, 0x`7632,7531,2637`);",
    ASM("prmt.b32`,.f4e,.b4e` %0, %0, %0, %1;", KEEP("@A") " : " R("0x3210 ^ (k >> 30) * 0x1111")),
    ASM("prmt.b32`,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16` %0, %0, %1, %2;",
        KEEP("@A") " : " R("@B") ", " R("`k,#65536#`")),
    "x = @A; " ASM("lop3.b32 %0, %0, %1, %2, 0xD8;",
                   KEEP("@A") " : " R("@B") ", " R(
                       "k & 0xFF00FF00")) " @B = (@B & ~(k & 0xFF00FF00)) | (x & k & 0xFF00FF00);",
    "x = (@A ^ @B) & `0xFFFF,0xFF00,0xF0F0`; @A ^= x; @B ^= x;",
    ASM("shf.`l,r`.`wrap,clamp`.b32 %0, %0, %1, %2;", KEEP("@A") " : " R("`@A,@B`") ", " R(SMALL)),
    ASM("bfe.`u,s`32 %0, %1, %2, 8;", SET("x") " : " R("@A") ", " R("k % 25"))
        ASM("bfi.b32 %0, %1, %0, %2, #12#;", KEEP("@B") " : " R("x") ", " R("j & 31")),
    "@A = (@A << 8) + (@B >> 24);",
    "@A = (@A & 0xFFFF) * 65536 + (@A >> 16);",
    ASM("not.b32 %0, %0; sub.u32 %0, -1, %0;", KEEP("@A")),
    ASM("{ .reg .b16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {h, l}; }", KEEP("@A")),
    ASM("{ .reg .b8 a<4>; mov.b32 {a0, a1, a2, a3}, %0; mov.b32 %0, {a#4#, a0, a3, a1}; }",
        KEEP("@A")),
    ASM("cvt.`u,s`32.`u,s`16 %0, %0;", KEEP("@A")),
    PAIR("{ .reg .b64 u; shr.u64 u, %0, %1; shl.b64 %0, %0, %2; or.b64 %0, %0, u; }",
         R("k & 63") ", " R("64 - (k & 63)")),
    ASM("{ .reg .pred p; .reg .b32 u; setp.lt.s32 p, %2, 0; mov.b32 u, %0; @`,!`p mov.b32 %0, %1; "
        "selp.b32 %1, u, %1, p; }",
        KEEP("@A") ", " KEEP("@B") " : " R("k")),
    "{ uint32_t a[4] = {r0, r1, r2, r3}; x = a[k >> 30]; a[k >> 30] = a[j >> 30]; a[j >> 30] = x; "
    "r0 = a[0], r1 = a[1], r2 = a[2], r3 = a[3]; }",
    "{ uint32_t a[2] = {@A, @B}; uint8_t *b = (uint8_t *)a; b[k >> 29] = b[j >> 29]; @A = a[0]; @B "
    "= `a[1],a[1],((int8_t *)a)[k >> 29]`; }",
};

static const char *const branches[] = {
    "if (k >> #32# & 1) { @S } else { @S @S }",
    "if (t % `3,5,32` < 2) { @S }",
    "_Pragma(\"unroll 1\") for (uint32_t n = k >> 30; n; n--) { @S if (j >> 30 == 0) break; @S }",
    "switch (k >> 30) { case 0: @S case 1: @S break; case 3: @S }",
    ASM("{ .reg .pred p; .reg .b32 n; and.b32 n, %1, 3; AGAIN: setp.eq.u32 p, n, 0; @p bra DONE; "
        "shf.l.wrap.b32 %0, %0, %0, 8; sub.u32 n, n, 1; bra AGAIN; DONE: }",
        KEEP("@A") " : " R("j >> 9")),
};

static const char *const collectives[] = {
    ASM("shfl.sync.`up,down,bfly,idx`.b32 %0, %0, %1, %2, -1;",
        KEEP("@A") " : " R("`#32#,k >> 27,t + 1`") ", " R(
            "`31,0,0x181f,0x1000,0x1c03,#32# | #32# << 8`")),
    ASM("{ .reg .pred p; shfl.sync.`up,down,bfly`.b32 %0|p, %0, #20#, 0x`1f,101f,1800`, -1; "
        "selp.b32 %1, 1, 2, p; }",
        KEEP("@A") ", " SET("x")) " @M",
    "if (t & 16) { @A = __shfl_xor_sync(0xffff0000, @A, #16#); @S } else { @B = "
    "__shfl_sync(0xffff, @B, k >> 28); }",
    "if (t & 1) { @S " ASM("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;", KEEP("@A")) " } else { " ASM(
        "shfl.sync.bfly.b32 %0, %0, 3, 31, -1;", KEEP("@B")) " }",
    "x = `__ballot_sync,__any_sync,__all_sync,__uni_sync`(0xffffffff, k >> `31,27`); @M",
    ASM("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;", KEEP("@A")),
    "s[t] = @A; @Y @A = s[(t * `1,3,5,9` + #32#) % @T]; @Y",
    "((uint16_t *)s)[2 * t] = @A; ((uint16_t *)s)[2 * (t ^ #32#) + 1] = @B; @Y @A = s[k % @T]; @Y",
    "s[t] = @A; __syncwarp(0xffffu << (t & 16)); @A = s[t ^ #16#]; @Y",
    "s[t] = @A; " ASM("bar.sync %0, 32;", ": " R("1 + t / 32") MEMORY) " @A = s[t ^ #32#]; @Y",
    "((uint4 *)s)[t] = {r0, r1, r2, r3}; @Y " ASM(
        "ldmatrix.sync.aligned.m8n8.x4`,.trans`.shared.b16 {%0, %1, %2, %3}, [%4];",
        ALL_SET " : " SHARED(ROW) MEMORY) " @Y",
    "((uint4 *)s)[t] = {r0, r1, r2, r3}; @Y " ASM(
        "ldmatrix.sync.aligned.m8n8.x2`,.trans`.b16 {%0, %1}, [%2];",
        SET("@A") ", " SET("@B") " : " L("s + 4 * (k % @T)") MEMORY) " @Y",
    ASM("stmatrix.sync.aligned.m8n8.x4`,.trans`.shared.b16 [%4], {%0, %1, %2, %3};",
        ": " ALL_READ ", " SHARED(ROW)
            MEMORY) " @Y r0 = s[t], r1 = s[t + @T], r2 = s[t + 2 * @T], r3 = s[t + 3 * @T]; @Y",
    ASM("stmatrix.sync.aligned.m8n8.x1`,.trans`.shared.b16 [%1], {%0};",
        ": " R("@A") ", " SHARED("t / 32 * 32 + t % 8 * 4")
            MEMORY) " @Y " ASM("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];",
                               SET("@A") " : " SHARED("(t ^ #8#) % (@T / 4) * 4") MEMORY) " @Y",
};

typedef struct {
    const char *registers, *parameters, *code;
} end;

#define FROM_ROW \
    " @Y { uint4 v = ((uint4 *)s)[t ^ #32#]; r0 = v.x, r1 = v.y, r2 = v.z, r3 = v.w; } @Y"
#define FOUR "uint32_t[4]"
#define ONE "uint128_t[1]"

static const end sources[] = {
    {FOUR, "uint32_t const& a, uint32_t const& b, uint32_t const& c, uint32_t const& d",
     "r0 = a, r1 = b, r2 = c, r3 = d;"},
    {ONE, "uint128_t const& gmem_src",
     ASM("ld`,.global,.global.nc,.global.cg`.v4.b32 {%0, %1, %2, %3}, [%4];",
         ALL_SET " : " L("&gmem_src"))},
    {ONE, "uint128_t const& smem_src",
     ASM("ldmatrix.sync.aligned.m8n8.x4`,.trans`.b16 {%0, %1, %2, %3}, [%4];",
         ALL_SET " : " L("&smem_src") MEMORY)},
    {ONE, "uint128_t const& gmem_src",
     ASM("cp.async.`ca,cg`.shared.global [%0], [%1], 16, %2; cp.async.wait_all;",
         ": " SHARED("4 * t") ", " L("&gmem_src") ", " R("`16,16,k % 17`") MEMORY) FROM_ROW},
    {ONE, "uint128_t const& gmem_src",
     ASM("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0 + 8], [%1], 8; "
         "cp.async.commit_group; "
         "cp.async.ca.shared.global [%0], [%1 + 12], 4, p; cp.async.ca.shared.global [%0 + 4], [%1 "
         "+ 8], 4; "
         "cp.async.commit_group; cp.async.commit_group; cp.async.wait_group 1; }",
         ": " SHARED("4 * t") ", " L("&gmem_src") ", " R("k >> 29") MEMORY) FROM_ROW},
};

static const end destinations[] = {
    {FOUR, "uint32_t& e, uint32_t& f, uint32_t& g, uint32_t& h",
     "e = r0, f = r1, g = r2; if (`1,1,j & 256`) h = r3;"},
    {ONE, "uint128_t& gmem_dst",
     ASM("st`,.global,.global.cs`.v4.b32 [%4], {%0, %1, %2, %3};",
         ": " ALL_READ ", " L("&gmem_dst") MEMORY)},
    {ONE, "uint128_t& smem_dst",
     ASM("stmatrix.sync.aligned.m8n8.x4`,.trans`.b16 [%4], {%0, %1, %2, %3};",
         ": " ALL_READ ", " L("&smem_dst") MEMORY)},
};

static const char start[] =
    "__shared__ __align__(16) uint32_t s[4 * @T];\n"
    "    static const uint32_t table[7] = {@K, @K, @K, @K, @K, @K, @K};\n"
    "    auto wide = [](uint32_t v) { return v * 0x9E3779B97F4A7C15ull; };\n"
    "    uint32_t t = threadIdx.x, k = (t + #999#) * 0x85EBCA6Bu, j = ~t * 0xC2B2AE35u, x, r0, r1, "
    "r2, r3;";

static const char finish[] =
    "k = (k ^ k >> 15 ^ j) * 0x85EBCA6Bu; r0 = __funnelshift_l(r0, r0, k >> 27); "
    "r1 = __funnelshift_r(r1, r1, k >> 22);";

typedef struct {
    tv_text *out;
    tv_random random;
    int threads;
} writer;

static void put_step(writer *w, const char *pattern, int depth);

static const char *own_step(writer *w, int depth)
{
    int64_t kind = tv_random_in(&w->random, 0, depth < MAX_DEPTH ? 7 : 6);
    return kind < 4   ? TV_RANDOM_OF(&w->random, control)
           : kind < 7 ? TV_RANDOM_OF(&w->random, moves)
                      : TV_RANDOM_OF(&w->random, branches);
}

/* Replaces each choice by one of its alternatives. */
static const char *choose(writer *w, const char *pattern)
{
    tv_text out = {.cx = w->out->cx};
    for (const char *open; (open = strchr(pattern, '`')); pattern = strchr(open + 1, '`') + 1) {
        tv_put_bytes(&out, pattern, (size_t)(open - pattern));
        const char *chosen = open + 1;
        int64_t count = 1;
        for (const char *c = chosen; *c != '`'; c++)
            if (*c == ',' && tv_random_one_in(&w->random, ++count))
                chosen = c + 1;
        tv_put_bytes(&out, chosen, strcspn(chosen, ",`"));
    }
    tv_put(&out, pattern);
    return tv_string(&out);
}

static void put_constant(writer *w)
{
    static const uint32_t boundaries[] = {0,      1,         0x7F,       0x80,      0x8000,
                                          0xFFFF, INT32_MAX, 0x80000000, UINT32_MAX};
    uint32_t any = (uint32_t)tv_random_word(&w->random),
             boundary = TV_RANDOM_OF(&w->random, boundaries);
    tv_printf(w->out, "0x%" PRIx32 "u", tv_random_one_in(&w->random, 3) ? any : boundary);
}

static void put_step(writer *w, const char *pattern, int depth)
{
    int64_t a = tv_random_in(&w->random, 0, 3), b = (a + tv_random_in(&w->random, 1, 3)) % 4;
    for (const char *c = choose(w, pattern); *c; c++) {
        if (*c == '#') {
            char *after = NULL;
            tv_printf(w->out, "%" PRId64,
                      tv_random_in(&w->random, 0, strtol(c + 1, &after, 10) - 1));
            c = after;
            continue;
        }
        switch (*c == '@' && isupper((unsigned char)c[1]) ? *++c : 0) {
        case 'A':
        case 'B':
            tv_printf(w->out, "r%" PRId64, *c == 'A' ? a : b);
            break;
        case 'K':
            put_constant(w);
            break;
        case 'M':
            tv_put(w->out, "j += k >> 7; k = (k ^ x ^ x >> 16) * 0x9E3779B1u + j;");
            break;
        case 'S':
            put_step(w, own_step(w, depth + 1), depth + 1);
            break;
        case 'T':
            tv_printf(w->out, "%d", w->threads);
            break;
        case 'Y':
            tv_put(w->out, w->threads > 32 ? "__syncthreads();" : "__syncwarp();");
            break;
        default:
            tv_put_bytes(w->out, c, 1);
        }
    }
}

static void put_line(writer *w, const char *pattern)
{
    tv_put(w->out, "    ");
    put_step(w, pattern, 0);
    tv_put(w->out, "\n");
}

void tv_put_composite(tv_text *out, uint64_t seed)
{
    static const int threads[] = {32, 32, 32, 32, 32, 64, 64, 128};
    writer w = {out, {seed}};
    w.threads = TV_RANDOM_OF(&w.random, threads);
    end src = TV_RANDOM_OF(&w.random, sources), dst = TV_RANDOM_OF(&w.random, destinations);
    tv_printf(out,
              "namespace cute {\nstruct Composite%" PRIu64 " {\n"
              "  using SRegisters = %s;\n  using DRegisters = %s;\n"
              "  DEVICE static void copy(%s, %s) {\n",
              seed, src.registers, dst.registers, src.parameters, dst.parameters);
    put_line(&w, start);
    put_line(&w, src.code);
    for (int64_t steps = tv_random_in(&w.random, 4, 10); steps > 0; steps--) {
        int64_t kind = tv_random_in(&w.random, 0, 9);
        put_line(&w, kind < 3   ? TV_RANDOM_OF(&w.random, collectives)
                     : kind < 4 ? TV_RANDOM_OF(&w.random, branches)
                                : own_step(&w, 0));
    }
    put_line(&w, finish);
    put_line(&w, dst.code);
    tv_printf(out,
              "  }\n};\ntemplate <> struct Copy_Traits<Composite%" PRIu64 "> {\n"
              "  using ThrID = Layout<_%d>;\n  using SrcLayout = Layout<Shape<_%d, _128>>;\n"
              "  using DstLayout = SrcLayout;\n  using RefLayout = SrcLayout;\n};\n}\n",
              seed, w.threads, w.threads);
}
