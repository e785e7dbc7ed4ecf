#include "sim/ptx/formulas.h"

#include "sim/ptx/machine.h"

/* Of the form `f`, the destination `nth`, and one lane's inputs `a` to `d`. */
#define FORMULA(name, result)                                                         \
    static void name(tv_ptx_form f, int nth, const uint64_t *const in[TV_PTX_INPUTS], \
                     uint64_t *restrict out)                                          \
    {                                                                                 \
        const uint64_t *as = in[0], *bs = in[1], *cs = in[2], *ds = in[3];            \
        for (int lane = 0; lane < TV_WARP; lane++) {                                  \
            uint64_t a = as[lane], b = bs[lane], c = cs[lane], d = ds[lane];          \
            (void)f, (void)nth, (void)a, (void)b, (void)c, (void)d;                   \
            out[lane] = (uint64_t)(result);                                           \
        }                                                                             \
    }

#define TYPED(x) tv_ptx_extend(f, x)
#define WIDTH ((uint64_t)f.bits)
#define U32(x) ((x)&UINT32_MAX)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool less(tv_ptx_form f, uint64_t a, uint64_t b)
{
    uint64_t sign = f.is_signed ? UINT64_C(1) << 63 : 0;
    return (TYPED(a) ^ sign) < (TYPED(b) ^ sign);
}

/* --- Arithmetic --- */

static uint64_t high_half(tv_ptx_form f, uint64_t a, uint64_t b)
{
    if (f.bits < 64)
        return TYPED(a) * TYPED(b) >> f.bits;
    uint64_t high = (uint64_t)((__uint128_t)a * b >> 64);
    return high - (less(f, a, 0) ? b : 0) - (less(f, b, 0) ? a : 0);
}

static uint64_t magnitude(tv_ptx_form f, uint64_t a)
{
    return less(f, a, 0) ? -TYPED(a) : TYPED(a);
}

static uint64_t quotient(tv_ptx_form f, uint64_t a, uint64_t b)
{
    uint64_t divisor = magnitude(f, b), whole = divisor ? magnitude(f, a) / divisor : 0;
    return less(f, a, 0) != less(f, b, 0) ? -whole : whole;
}

static bool divides_by_zero(tv_ptx_form f, const uint64_t in[TV_PTX_INPUTS])
{
    return !TYPED(in[1]);
}

FORMULA(add, a + b)
FORMULA(sub, a - b)
FORMULA(neg, -a)
FORMULA(absolute, magnitude(f, a))
FORMULA(minimum, less(f, a, b) ? a : b)
FORMULA(maximum, less(f, a, b) ? b : a)
FORMULA(mad_low, a *b + c) /* an input that is not given is 0, so these are mul too */
FORMULA(mad_high, high_half(f, a, b) + c)
FORMULA(mad_wide, TYPED(a) * TYPED(b) + c)
FORMULA(divide, quotient(f, a, b))
FORMULA(modulo, a - quotient(f, a, b) * b)

/* --- Logic and shifts --- */

static uint64_t look_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table)
{
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |=
            -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t shifted_right(tv_ptx_form f, uint64_t a, uint64_t by)
{
    uint64_t fill = less(f, a, 0) ? UINT64_MAX : 0;
    return by > 63 ? fill : ((TYPED(a) ^ fill) >> by) ^ fill;
}

static uint64_t funnel(tv_ptx_form f, uint64_t a, uint64_t b, uint64_t c)
{
    enum { LEFT = 1, CLAMP = 1 };
    uint64_t both = b << 32 | U32(a), by = f.option == CLAMP ? least(U32(c), 32) : c & 31;
    return f.mode == LEFT ? both << by >> 32 : both >> by;
}

FORMULA(and_bits, a &b)
FORMULA(or_bits, a | b)
FORMULA(xor_bits, a ^ b)
FORMULA(not_bits, ~a)
FORMULA(cnot, !TYPED(a))
FORMULA(lop3, look_up(a, b, c, d))
FORMULA(shl, U32(b) > 63 ? 0 : a << (b & 63))
FORMULA(shr, shifted_right(f, a, U32(b)))
FORMULA(shf, funnel(f, a, b, c))

/* --- Fields and bytes --- */

static uint64_t field_of(tv_ptx_form f, uint64_t a, uint64_t start, uint64_t length)
{
    f.is_signed &= length > 0;
    uint64_t field = shifted_right(f, a, start);
    f.bits = (int)least(length, 64);
    return TYPED(field);
}

static uint64_t with_field(uint64_t a, uint64_t b, uint64_t start, uint64_t length)
{
    return start > 63 ? b : b ^ ((b ^ a << start) & tv_low_bits(length) << start);
}

/* The ISA defines a field that starts past its register, or is as long as it, but ptxas 13.0 gives
 * other bits for some, such as `bfi.b32 d, a, b, 30, 32` and `bfe.s32 d, a, 32, 1`. */
static bool extracts_too_far(tv_ptx_form f, const uint64_t in[TV_PTX_INPUTS])
{
    return U32(in[1]) >= WIDTH || U32(in[2]) >= WIDTH + !U32(in[1]);
}

static bool inserts_too_far(tv_ptx_form f, const uint64_t in[TV_PTX_INPUTS])
{
    return U32(in[2]) >= WIDTH || U32(in[3]) >= WIDTH;
}

static uint64_t reversed(uint64_t a)
{
    static const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F};
    for (unsigned i = 0; i < TV_COUNT(masks); i++)
        a = (a & masks[i]) << (1U << i) | (a >> (1U << i) & masks[i]);
    return __builtin_bswap64(a);
}

/* Each mode is four selectors of the plain form, chosen by the low two bits. */
static uint64_t permuted(int mode, uint64_t a, uint64_t b, uint64_t c)
{
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123}, /* f4e, b4e */
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333}, /* rc8, ecl */
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}, /* ecr, rc16 */
    };
    uint64_t both = b << 32 | U32(a), selector = mode ? selectors[mode - 1][c & 3] : c, result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = both >> 8 * (selector & 7) & 0xFF;
        result |= (selector & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

static uint64_t joined(uint64_t width, uint64_t low, uint64_t high)
{
    return (low & tv_low_bits(width)) | high << width;
}

FORMULA(bfe, field_of(f, a, b & 0xFF, c & 0xFF))
FORMULA(bfi, with_field(a, b, c & 0xFF, d & 0xFF))
FORMULA(brev, reversed(a) >> (64 - WIDTH))
FORMULA(popc, __builtin_popcountll(TYPED(a)))
FORMULA(clz, TYPED(a) ? __builtin_clzll(TYPED(a)) - (64 - f.bits) : f.bits)
FORMULA(prmt, permuted(f.mode, a, b, c))
FORMULA(mov, a)
FORMULA(pack2, joined(WIDTH / 2, a, b))
FORMULA(pack4, joined(WIDTH / 2, joined(WIDTH / 4, a, b), joined(WIDTH / 4, c, d)))
FORMULA(unpack2, a >> (uint64_t)nth * WIDTH / 2)
FORMULA(unpack4, a >> (uint64_t)nth * WIDTH / 4)

/* --- Comparing and converting --- */

#define RELATIONS "eq ne lt le gt ge lo ls hi hs"

static bool compared(tv_ptx_form f, int nth, uint64_t a, uint64_t b, uint64_t c)
{
    enum { BELOW = 1, SAME = 2, ABOVE = 4, AND = 1, OR, XOR };
    static const unsigned char holds[] = {
        0,     SAME,         BELOW | ABOVE, BELOW,       BELOW | SAME, ABOVE, ABOVE | SAME,
        BELOW, BELOW | SAME, ABOVE,         ABOVE | SAME};
    bool t = (holds[f.mode] >> (!less(f, a, b) + less(f, b, a)) & 1) != nth, other = c & 1;
    return f.option == AND   ? t && other
           : f.option == OR  ? t || other
           : f.option == XOR ? t != other
                             : t;
}

bool tv_ptx_tests_sign(tv_ptx_form f, uint64_t b)
{
    enum { LT = 3, LE, GT, GE };
    return f.is_signed && (f.mode == LT || f.mode == GE   ? !TYPED(b)
                           : f.mode == LE || f.mode == GT ? !~TYPED(b)
                                                          : false);
}

#define CONVERTED "u8 s8 u16 s16 u32 s32 u64 s64"

/* The form has the source's type, and `mode` is the place of the destination's in CONVERTED. */
static uint64_t converted(tv_ptx_form f, uint64_t a)
{
    tv_ptx_form to = {8 << (f.mode - 1) / 2, f.mode % 2 == 0};
    uint64_t most = tv_low_bits((uint64_t)to.bits - to.is_signed), value = TYPED(a);
    if (f.option && less(f, a, 0))
        value = !to.is_signed ? 0 : value < ~most ? ~most : value;
    else if (f.option)
        value = least(value, most);
    return tv_ptx_extend(to, value);
}

FORMULA(setp, compared(f, nth, a, b, c))
FORMULA(selp, c & 1 ? a : b)
FORMULA(cvt, converted(f, a))

#define SIGNED "s16 s32 s64"
#define INTEGERS "u16 u32 u64 " SIGNED
#define WORDS "b16 b32 b64"
#define ANY INTEGERS " " WORDS " f32 f64"

const tv_ptx_formula tv_ptx_formulas[] = {
    {"mov", ANY " pred", "dv", mov, "b"},
    {"mov", WORDS, "dV", pack2, "bb"},
    {"mov", WORDS, "dV", pack4, "bbbb"},
    {"mov", WORDS, "2v", unpack2, "b"},
    {"mov", WORDS, "4v", unpack4, "b"},
    {"add", INTEGERS, "dvv", add, "cc"},
    {"sub", INTEGERS, "dvv", sub, "cc"},
    {"neg", SIGNED, "dv", neg, "c"},
    {"abs", SIGNED, "dv", absolute, "*"},
    {"min", INTEGERS, "dvv", minimum, "**", .compares = true},
    {"max", INTEGERS, "dvv", maximum, "**", .compares = true},
    {"mul", INTEGERS, "dvv", mad_low, "cc", "lo"},
    {"mul", INTEGERS, "dvv", mad_high, "**", "hi"},
    {"mul", "u16 u32 s16 s32", "dvv", mad_wide, "cc", "wide"},
    {"mad", INTEGERS, "dvvv", mad_low, "ccc", "lo"},
    {"mad", INTEGERS, "dvvv", mad_high, "**c", "hi"},
    {"mad", "u16 u32 s16 s32", "dvvv", mad_wide, "ccc", "wide"},
    {"div", INTEGERS, "dvv", divide, "**", .is_undefined = divides_by_zero},
    {"rem", INTEGERS, "dvv", modulo, "**", .is_undefined = divides_by_zero},
    {"and", WORDS " pred", "dnn", and_bits, "bb"},
    {"or", WORDS " pred", "dnn", or_bits, "bb"},
    {"xor", WORDS " pred", "dnn", xor_bits, "bb"},
    {"not", WORDS " pred", "dn", not_bits, "b"},
    {"cnot", WORDS, "dv", cnot, "*"},
    {"lop3", "b32", "dvvvc", lop3, "bbb*"},
    {"shl", WORDS, "dvv", shl, "b*"},
    {"shr", INTEGERS " " WORDS, "dvv", shr, "b*"},
    {"shf", "b32", "dvvv", shf, "bb*", "l r", "clamp wrap"},
    {"bfe", "u32 u64 s32 s64", "dvvv", bfe, "b**", .is_undefined = extracts_too_far},
    {"bfi", "b32 b64", "dvvvv", bfi, "bb**", .is_undefined = inserts_too_far},
    {"brev", "b32 b64", "dv", brev, "b"},
    {"popc", "b32 b64", "dv", popc, "*"},
    {"clz", "b32 b64", "dv", clz, "*"},
    {"prmt", "b32", "dvvv", prmt, "bb*"},
    {"prmt", "b32", "dvvv", prmt, "bb*", "f4e b4e rc8 ecl ecr rc16"},
    {"setp", INTEGERS " " WORDS, "pvv", setp, "**", RELATIONS, .compares = true},
    {"setp", INTEGERS " " WORDS, "pvvn", setp, "**b", RELATIONS, "and or xor", .compares = true},
    {"selp", ANY, "dvvn", selp, "bbb"},
    {"cvt", CONVERTED, "dv", cvt, "b", CONVERTED},
    {"cvt", CONVERTED, "dv", cvt, "*", CONVERTED, "sat"},
    {0},
};
