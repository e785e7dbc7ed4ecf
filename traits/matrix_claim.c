/* CuTe builds the descriptor from the first two modes of ValID, which it takes for the rows and the
 * bits of a row. So SrcLayout's values run over the rows of that first mode, then over the bits,
 * and then over the other rows. A value whose name an earlier one has is a further copy, which a
 * multicast writes to the destination's value of the same index.
 *
 * The destination's value v lies at ValID(v). If ValID has more places than there are values, the
 * value's name says which of them it takes. */
#include "traits/matrix_claim.h"

#include "algebra/evaluate.h"
#include "algebra/fit.h"

/* One thread's values. Every thread names the same ones. */
static tv_table values_of(tv_ctx *cx, const tv_layout *side)
{
    return tv_tabulate(cx, tv_with_outer(cx, side->modes[1], side->outer));
}

static int64_t rows_in_first_mode(tv_ctx *cx, const tv_layout *val_id, int rows)
{
    tv_int first = tv_mode_size(cx, tv_inner(cx, val_id), 0);
    return tv_int_fits(first) && first.word > 1 && rows % first.word == 0 ? first.word : rows;
}

/* The copies of an element are numbered by their addresses. */
static void add_copy(int64_t *first, size_t stride, size_t copies, int64_t address)
{
    for (int64_t *at = first; at < first + copies * stride && address >= 0; at += stride) {
        int64_t held = *at;
        if (held < 0 || address < held) {
            *at = address;
            address = held;
        }
    }
}

/* What is known of each name. Both are indices plus 1, or 0. */
typedef struct {
    int32_t dst_value, src_slot;
} name_use;

/* The address of each of one thread's slots. */
static int64_t *claimed_addresses(tv_ctx *cx, const tv_trait *trait, const tv_operand *matrix)
{
    tv_table src = values_of(cx, trait->copy.src.layout);
    tv_table dst = values_of(cx, trait->copy.dst.layout);
    tv_table places = tv_tabulate(cx, trait->copy.val_id.layout);
    name_use *names = TV_ARRAY(cx, name_use, places.count);
    int64_t *addresses = tv_alloc_raw(cx, src.count * sizeof *addresses);
    int64_t run = rows_in_first_mode(cx, trait->copy.val_id.layout, matrix->rows);
    if (tv_failed(cx))
        return NULL;
    for (size_t v = 0; v < dst.count; v++) {
        addresses[v] = TV_UNWRITTEN;
        if ((uint64_t)dst.at[v] < places.count)
            names[dst.at[v]].dst_value = (int32_t)v + 1;
    }
    int64_t row = 0, bit = 0, first_row = 0; /* of the next name that is new */
    for (size_t u = 0; u < src.count; u++) {
        name_use *name = (uint64_t)src.at[u] < places.count ? &names[src.at[u]] : &(name_use){0};
        int64_t v = name->src_slot ? (int64_t)u : name->dst_value - 1;
        if (!name->src_slot && first_row < matrix->rows) {
            name->src_slot = (int32_t)((first_row + row) * matrix->columns + bit) + 1;
            row = row + 1 < run ? row + 1 : 0;
            bit = row ? bit : bit + 1 < matrix->columns ? bit + 1 : 0;
            first_row += row || bit ? 0 : run;
        }
        uint64_t place = (uint64_t)(v < 0 || places.count == dst.count ? v : dst.at[v]);
        if (name->src_slot && place < places.count)
            add_copy(&addresses[name->src_slot - 1], (size_t)matrix->bits,
                     src.count / (size_t)matrix->bits, places.at[place]);
    }
    return addresses;
}

static bool keeps_units(const int64_t *addresses, int32_t count, int32_t unit)
{
    for (int32_t first = 0; first < count; first += unit)
        for (int32_t i = 1; i < unit; i++)
            if (addresses[first] < 0 || addresses[first + i] != addresses[first] + i)
                return false;
    return true;
}

void tv_claim_matrix(tv_ctx *cx, const tv_trait *trait, tv_placement *claim)
{
    tv_placed_operand *src = &claim->src;
    tv_operand matrix = tv_signature_of(trait->op.instruction).src;
    const int64_t *addresses = claimed_addresses(cx, trait, &matrix);
    src->unit = addresses && keeps_units(addresses, src->bits, src->unit) ? src->unit : 1;
    int32_t count = tv_src_slots(claim) / src->unit;
    src->locations = addresses ? TV_ARRAY(cx, int64_t, (size_t)count) : NULL;
    for (int32_t k = 0; src->locations && k < count; k++)
        src->locations[k] = addresses[k * src->unit % src->bits];
}

/* The layout of the addresses of `count` slots, `step` apart. */
static const tv_layout *fit_addresses(tv_ctx *cx, const tv_placement *p, int count, int step)
{
    int64_t *addresses = TV_ARRAY(cx, int64_t, (size_t)count);
    for (int i = 0; addresses && i < count; i++)
        addresses[i] = tv_location(&p->src, i * step);
    return addresses ? tv_fit(cx, addresses, (size_t)count) : NULL;
}

bool tv_fit_matrix(tv_ctx *cx, const tv_placement *p, tv_trait *trait)
{
    tv_operand matrix = tv_signature_of(trait->op.instruction).src;
    int copies = p->src.bits / matrix.bits;
    const tv_layout *rows = fit_addresses(cx, p, matrix.rows, matrix.columns);
    const tv_layout *bits = fit_addresses(cx, p, matrix.columns, 1);
    const tv_layout *repeats = fit_addresses(cx, p, copies, matrix.bits);
    if (!rows || !bits || !repeats)
        return false;
    const tv_layout *threads = tv_leaf64(cx, p->threads, 0), *once = tv_leaf64(cx, matrix.bits, 1);
    trait->thr_id.layout = tv_leaf64(cx, p->threads, p->threads > 1);
    trait->copy.val_id.layout =
        copies > 1 ? TV_LAYOUT(cx, rows, bits, repeats) : TV_LAYOUT(cx, rows, bits);
    trait->copy.src.layout =
        TV_LAYOUT(cx, threads, copies > 1 ? TV_LAYOUT(cx, once, tv_leaf64(cx, copies, 0)) : once);
    trait->copy.dst.layout = TV_LAYOUT(cx, threads, tv_leaf64(cx, p->dst.bits, 1));
    trait->copy.ref.layout = trait->copy.dst.layout;
    return true;
}
