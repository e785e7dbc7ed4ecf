/* Finds the types that an op computes in. One slot of A holds x, and every slot of B holds y. If
 * the types are right, one row of D then holds x * y, and the rest holds 0. Each of x and y takes,
 * in turn, the values that tell its type from the others: its sign or its top bit, and its last
 * bit. */
#include "verify/probe/mma/prober.h"

#include <math.h>

typedef struct {
    tv_element_type type;
    int bits;
    enum { FACTOR = 1, ACCUMULATOR = 2, EITHER = 3 } use;
    bool xors;
} candidate;

/* The wider come first, because some can pass for a narrower type and a zero: f32 for bf16. */
static const candidate candidates[] = {
    {TV_F64, 192, ACCUMULATOR}, {TV_F64, 128, EITHER},    {TV_F64, 64, EITHER},
    {TV_F32, 64, EITHER},       {TV_F32, 32, EITHER},     {TV_TF32, 32, FACTOR},
    {TV_S32, 32, EITHER},       {TV_F16, 32, EITHER},     {TV_F16, 16, EITHER},
    {TV_BF16, 16, EITHER},      {TV_S16, 16, EITHER},     {TV_U16, 16, FACTOR},
    {TV_E4M3, 8, FACTOR},       {TV_E5M2, 8, FACTOR},     {TV_S8, 8, EITHER},
    {TV_U8, 8, FACTOR},         {TV_S4, 4, FACTOR},       {TV_U4, 4, FACTOR},
    {TV_B1, 1, FACTOR},         {TV_B1, 1, FACTOR, true},
};

enum { CANDIDATES = TV_COUNT(candidates) };

typedef struct {
    tv_complex x, y;
} factors;

enum { TESTS = 6 };

static candidate hinted(const tv_mma_prober *p, tv_mma_operand operand)
{
    const tv_operand *o = &p->hint->operands[operand];
    bool usable = o->type && (operand != TV_OPERAND_D || o->element_bits >= 8);
    return (candidate){o->type, o->element_bits, usable ? EITHER : 0};
}

/* An op is complex in all its operands or in none. Pairs of real numbers could pass for either. */
static bool set_format_like_a(tv_mma_prober *p, tv_mma_operand operand, candidate c)
{
    return tv_set_format(p, operand, c.type, c.bits) &&
           (p->formats[operand].parts > 1) == (p->formats[TV_OPERAND_A].parts > 1);
}

/* -1, or else the largest value. */
static tv_complex extreme_of(const tv_number_format *format)
{
    tv_complex negative = {-1};
    return tv_is_exact(format, negative) ? negative : (tv_complex){ldexp(1, format->bits) - 1};
}

/* A value that needs the type's last bit, and one of its first. */
static tv_complex finest_of(const tv_number_format *format)
{
    double step = 1;
    while (1 + step / 2 > 1 && tv_is_exact(format, (tv_complex){1 + step / 2}))
        step /= 2;
    return (tv_complex){step < 1           ? 1 + step
                        : format->bits > 1 ? 1 + ldexp(1, format->bits - 2)
                                           : 1};
}

static tv_complex imaginary_unit(const tv_number_format *format)
{
    return format->parts > 1 ? (tv_complex){0, 1} : (tv_complex){1};
}

static bool holds_product(const tv_rounds *r, int round, factors f)
{
    const tv_number_format *d = &r->prober->formats[TV_OPERAND_D];
    int sign = r->prober->sign;
    tv_complex product = {sign * (f.x.re * f.y.re - f.x.im * f.y.im),
                          sign * (f.x.re * f.y.im + f.x.im * f.y.re)};
    if (!tv_is_exact(d, product))
        return true;
    bool any = false;
    for (int32_t slot = 0; slot < d->slots; slot++) {
        tv_complex value = tv_result_in(r, round, slot);
        if (value.re == product.re && value.im == product.im)
            any = true;
        else if (value.re != 0 || value.im != 0)
            return false;
    }
    return any;
}

/* An op may negate a factor, as wgmma can. */
static bool find_result_type(const tv_rounds *r, const factors tests[TESTS])
{
    tv_mma_prober *p = r->prober;
    for (size_t i = 0; i <= CANDIDATES; i++) {
        candidate c = i ? candidates[i - 1] : hinted(p, TV_OPERAND_D);
        if (!(c.use & ACCUMULATOR) || !set_format_like_a(p, TV_OPERAND_D, c))
            continue;
        for (p->sign = 1; p->sign >= -1; p->sign -= 2) {
            int held = 0;
            while (held < TESTS && holds_product(r, held, tests[held]))
                held++;
            if (held == TESTS)
                return true;
        }
    }
    return false;
}

static bool multiplies(tv_mma_prober *p, candidate a, candidate b)
{
    if (!(a.use & b.use & FACTOR) || !tv_set_format(p, TV_OPERAND_A, a.type, a.bits) ||
        !set_format_like_a(p, TV_OPERAND_B, b))
        return false;
    p->xors = a.xors;
    const tv_number_format *x = &p->formats[TV_OPERAND_A], *y = &p->formats[TV_OPERAND_B];
    const tv_complex one = {1};
    const factors tests[TESTS] = {
        {one, one},          {extreme_of(x), one}, {one, extreme_of(y)},
        {finest_of(x), one}, {one, finest_of(y)},  {imaginary_unit(x), imaginary_unit(y)},
    };
    tv_mark mark = tv_ctx_mark(p->cx);
    tv_rounds r;
    if (!tv_rounds_new(p, TESTS, &r))
        return false;
    for (int i = 0; i < TESTS; i++) {
        tv_set_slot(&r, i, TV_OPERAND_A, 0, tests[i].x);
        tv_fill_slots(&r, i, TV_OPERAND_B, tests[i].y);
    }
    bool found = tv_run_rounds(&r) && find_result_type(&r, tests);
    if (!p->stopped.reason)
        tv_ctx_rewind(p->cx, mark);
    return found;
}

/* After the hint come the pairs of one type, and then the mixed ones. */
bool tv_find_next_types(tv_mma_prober *p, size_t *next)
{
    while (*next <= (size_t)CANDIDATES * CANDIDATES && !p->stopped.reason && !tv_failed(p->cx)) {
        size_t i = (*next)++ - 1;
        candidate a = candidates[i % CANDIDATES];
        candidate b = candidates[(i + i / CANDIDATES) % CANDIDATES];
        if (*next == 1 ? multiplies(p, hinted(p, TV_OPERAND_A), hinted(p, TV_OPERAND_B))
                       : a.xors == b.xors && multiplies(p, a, b))
            return true;
    }
    return false;
}

/* D's own type comes first, and is the only one if the op accumulates in place. */
bool tv_try_addend_type(tv_mma_prober *p, size_t *next)
{
    const tv_number_format *d = &p->formats[TV_OPERAND_D];
    size_t end = tv_accumulates_in_place(p->probe->mma) ? 1 : 1 + CANDIDATES;
    while (*next < end) {
        candidate c = *next ? candidates[*next - 1] : (candidate){d->type, d->bits, ACCUMULATOR};
        ++*next;
        if (c.use & ACCUMULATOR && set_format_like_a(p, TV_OPERAND_C, c))
            return true;
    }
    return false;
}
