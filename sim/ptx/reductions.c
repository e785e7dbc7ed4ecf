/* red and atom; and multimem, on a group of one GPU.
 *
 * A reduction is a load and a store. So it races as they do, even with another reduction: an
 * element that gets the values of two threads is no copy of either. */
#include "sim/ptx/decode.h"
#include "sim/ptx/exact.h"
#include "sim/ptx/memory.h"

#define OPERATIONS "add min max and or xor exch"
#define INTEGERS "b32 u32 s32 b64 u64 s64"
#define FLOATS "f16 f16x2 bf16 bf16x2 f32 f64"

enum { ADD = 1, MIN, MAX, AND, OR, XOR, EXCHANGE };

/* The step's form has the operation as its mode, and the place in FLOATS as its option. */
static const struct {
    tv_element_type type;
    int bits; /* of a register */
} floats[] = {{0},           {TV_F16, 16}, {TV_F16, 32}, {TV_BF16, 16},
              {TV_BF16, 32}, {TV_F32, 32}, {TV_F64, 64}};

static tv_ptx_value on_integers(tv_ptx_form form, tv_ptx_value a, tv_ptx_value b)
{
    uint64_t x = tv_ptx_extend(form, a.bits), y = tv_ptx_extend(form, b.bits);
    bool less = form.is_signed ? (int64_t)x < (int64_t)y : x < y;
    const uint64_t results[] = {[ADD] = x + y, [MIN] = less ? x : y, [MAX] = less ? y : x,
                                [AND] = x & y, [OR] = x | y,         [XOR] = x ^ y};
    bool undefined = (a.undefined | b.undefined) & tv_low_bits((uint64_t)form.bits);
    return (tv_ptx_value){results[form.mode], undefined ? UINT64_MAX : 0,
                          a.undefined ? a.origin : b.origin};
}

static tv_ptx_value on_floats(const tv_ptx_machine *m, tv_ptx_form form, tv_ptx_value a,
                              tv_ptx_value b)
{
    tv_element_type type = floats[form.option].type;
    int bits = tv_element_bits(type);
    tv_ptx_value result = {0};
    for (int first = 0; first < form.bits; first += bits) {
        tv_ptx_number x = tv_ptx_number_in(m, a, first, bits, type);
        tv_ptx_number y = tv_ptx_number_in(m, b, first, bits, type);
        bool takes_y = y.is_undefined || (x.value < y.value) == (form.mode == MAX);
        tv_ptx_sum sum = tv_ptx_sum_of(form.mode != ADD && !x.is_undefined && takes_y ? y : x);
        if (form.mode == ADD)
            tv_ptx_add_term(&sum, y);
        tv_ptx_insert(&result, tv_ptx_exact_result(m, sum, TV_F64, type), first, bits);
    }
    return result;
}

/* The operands are what it returns, if anything; the address; and what it is given, if anything. */
static void reduce(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    int at = s->operands[0].kind != TV_PTX_ADDRESS;
    const tv_ptx_operand *old = at ? s->operands : NULL;
    const tv_ptx_operand *given = at + 1 < s->operand_count ? &s->operands[at + 1] : NULL;
    int count = (given ? given : s->operands)->count;
    size_t width = (size_t)s->form.bits / 8, size = width * (size_t)count;
    tv_ptx_access access = {&s->operands[at], s->form.space, size, size, given != NULL};
    tv_ptx_access_bytes before = {0}, after = {0};
    TV_PTX_EACH_LANE (lane, lanes) {
        tv_ptx_place place = tv_ptx_locate(m, w, lane, &access);
        tv_ptx_load(m, w, place, tv_ptx_bytes_of(&before));
        for (int i = 0; i < count; i++) {
            size_t offset = (size_t)i * width;
            tv_ptx_value a =
                tv_ptx_unpack(tv_ptx_bytes_from(tv_ptx_bytes_of(&before), offset), width);
            tv_ptx_value b = given ? tv_ptx_get(m, &w->registers[given->at[i]], lane) : a;
            if (given && s->form.mode != EXCHANGE)
                b = s->form.option ? on_floats(m, s->form, a, b) : on_integers(s->form, a, b);
            tv_ptx_pack(tv_ptx_bytes_from(tv_ptx_bytes_of(&after), offset), width, b);
            if (old)
                tv_ptx_set(&w->registers[old->at[i]], lane, a);
        }
        if (given)
            tv_ptx_store(m, w, place, tv_ptx_bytes_of(&after));
    }
}

/* The letters of the operands, or NULL if the instruction is none of this file's. */
static const char *take_mnemonic(tv_ptx_decoder *d)
{
    static const char *const of_multimem[] = {NULL, "aV", "aV", "Da"};
    int multimem = tv_ptx_among(d->name, "multimem") ? tv_ptx_qualifier(d, "st red ld_reduce") : 0;
    if (!multimem && !tv_ptx_among(d->name, "red atom"))
        return NULL;
    d->step->form.mode = multimem == 1 ? EXCHANGE : tv_ptx_qualifier(d, OPERATIONS);
    bool has_policy = tv_ptx_qualifier(d, "L2::cache_hint");
    return multimem                       ? of_multimem[multimem]
           : tv_ptx_among(d->name, "red") ? (has_policy ? "aVv" : "aV")
                                          : (has_policy ? "DaVv" : "DaV");
}

bool tv_ptx_decode_reduction(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    const char *letters = take_mnemonic(d);
    if (!letters)
        return false;
    int vector = 1 << tv_ptx_qualifier(d, "v2 v4 v8");
    while (tv_ptx_qualifier(d, "weak relaxed acquire release acq_rel cta cluster gpu sys noftz "
                               "acc::f32"))
        continue;
    tv_ptx_state_space(d);
    s->run = reduce;
    s->form.option = tv_ptx_qualifier(d, FLOATS);
    s->form.bits = floats[s->form.option].bits;
    bool is_known =
        s->form.option ? s->form.mode < AND || s->form.mode == EXCHANGE : tv_ptx_type(d, INTEGERS);
    is_known &= s->form.mode && s->form.space <= TV_PTX_SHARED && tv_ptx_operands_are(d, letters);
    for (int i = 0; is_known && letters[i]; i++)
        is_known = !strchr("DV", letters[i]) || s->operands[i].count == vector;
    return is_known && vector * s->form.bits <= 128;
}
