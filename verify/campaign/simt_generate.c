/* Draws a tiled copy that is valid by construction.
 *
 * Threads, values and the tile are all products of a few factors, and a layout is a way to group
 * and to order them. The factors of an operand's vector come first along one mode of the tile,
 * where each tensor has the stride 1; all the others fall anywhere. */
#include "verify/campaign/simt.h"

enum {
    MOST_FACTORS = TV_MAX_ATOM_BITS + 4,
    MOST_THREADS = 512,
    USUAL_ELEMENTS = 1280,
    MOST_ELEMENTS = 8192,
    LEAST_ROOM = 4, /* or the largest atoms would have few copies to be in */
    MOST_BYTES = 12288,
    MOST_PADDED_BYTES = 22528 /* so that two tensors fit the shared memory of any card */
};

typedef struct {
    int64_t size;
    int mode;
} factor;

/* In the order of a layout's leaves. */
typedef struct {
    factor at[MOST_FACTORS];
    int count;
    int order[MOST_FACTORS]; /* of their strides */
} factors;

typedef struct {
    tv_ctx *cx;
    tv_choices *choices;
    const tv_pool_atom *stocked;
    tv_signature instruction;
    int64_t room;   /* by what the copy's size may still be multiplied */
    int64_t vector; /* in elements */
    int along;      /* the mode of the tile in which vectors lie */
    bool even;      /* powers of two only, which CuTe needs under a swizzle */
    int64_t tile[2], tiles[2], stages;
    int64_t extent[2]; /* 0 unless it is ragged */
    bool trimmed;      /* the tensors end at the extent, and the last tiles hang over */
} drawing;

/* A size up to `most`, which is taken from the room. */
static int64_t draw_size(drawing *d, int64_t most, bool even)
{
    most = most < d->room ? most : d->room;
    int64_t size = even ? (int64_t)1
                              << tv_choose(d->choices, 0, 63 - __builtin_clzll((uint64_t)most))
                        : tv_choose(d->choices, 1, most);
    d->room /= size;
    return size;
}

static int64_t add_factor(drawing *d, factors *f, int64_t most, int mode)
{
    int64_t size = draw_size(d, most, d->even || tv_choose(d->choices, 0, 1) == 0);
    if (size > 1)
        f->at[f->count++] = (factor){size, mode};
    return size;
}

static int draw_mode(drawing *d)
{
    return (int)tv_choose(d->choices, 0, 1);
}

/* Orders the factors: first those that `first` lists, then the others at random. */
static void shuffle(drawing *d, factors *f, const int *first, int fixed)
{
    unsigned placed = 0;
    int count = 0;
    for (; count < fixed; count++)
        placed |= 1U << (f->order[count] = first[count]);
    for (int i = 0; i < f->count; i++)
        if (!(placed >> i & 1))
            f->order[count++] = i;
    int64_t digits = tv_choose(d->choices, 0, INT32_MAX); /* one roll, however many there are */
    for (int i = fixed; i + 1 < f->count; digits /= f->count - i++) {
        int other = i + (int)(digits % (f->count - i)), kept = f->order[i];
        f->order[i] = f->order[other];
        f->order[other] = kept;
    }
}

/* The compact layout of two modes whose strides rise in the factors' order. */
static const tv_layout *layout_of(tv_ctx *cx, const factors *f)
{
    int64_t strides[MOST_FACTORS], next = 1;
    for (int i = 0; i < f->count; next *= f->at[f->order[i++]].size)
        strides[f->order[i]] = next;
    const tv_layout *modes[2];
    for (int mode = 0; mode < 2; mode++) {
        tv_mode leaves[MOST_FACTORS];
        size_t count = 0;
        for (int i = 0; i < f->count; i++)
            if (f->at[i].mode == mode)
                leaves[count++] = (tv_mode){tv_int_of(f->at[i].size), tv_int_of(strides[i])};
        modes[mode] = tv_layout_of(cx, leaves, tv_merge_modes(cx, leaves, count));
    }
    return tv_layout_list(cx, modes, 2);
}

/* --- Tilings --- */

/* make_tiled_copy(atom, threads, values), for an atom of one thread. */
static tv_tiling draw_grids(drawing *d)
{
    factors threads = {0}, values = {{{d->vector, d->along}}, 1};
    int64_t left = MOST_THREADS;
    for (int i = 0; i < 3; i++)
        left /= add_factor(d, &threads, left < 32 ? left : 32, i < 2 ? i : draw_mode(d));
    for (int i = 0; i < 2; i++)
        add_factor(d, &values, 4, draw_mode(d));
    shuffle(d, &threads, NULL, 0);
    shuffle(d, &values, (int[]){0}, 1);
    d->tile[0] = d->tile[1] = 1;
    for (int i = 0; i < threads.count; i++)
        d->tile[threads.at[i].mode] *= threads.at[i].size;
    for (int i = 0; i < values.count; i++)
        d->tile[values.at[i].mode] *= values.at[i].size;
    return (tv_tiling){layout_of(d->cx, &threads), layout_of(d->cx, &values)};
}

/* Turns the order round, so that it starts at `start`. */
static void rotate(factors *f, int start)
{
    factors before = *f;
    for (int i = 0; i < f->count; i++)
        f->order[i] = before.order[(start + i) % f->count];
}

/* make_tiled_copy_impl(atom, layout_tv, tiler), as an MMA gives them. */
static tv_tiling draw_layout_tv(drawing *d)
{
    enum { THREAD, VALUE };
    const tv_pool_atom *s = d->stocked;
    factors f = {0};
    for (; f.count < s->lane_bits + s->value_bits; f.count++)
        f.at[f.count] = (factor){2, f.count < s->lane_bits ? THREAD : VALUE};
    int64_t left = MOST_THREADS >> s->lane_bits, most = s->lane_bits ? 4 : 32;
    for (int i = 0; i < 2; i++) {
        left /= add_factor(d, &f, left < most ? left : most, THREAD);
        add_factor(d, &f, 4, VALUE);
    }
    shuffle(d, &f, s->vector, s->vector_bits);
    int split = (int)tv_choose(d->choices, s->vector_bits, f.count);
    d->tile[0] = d->tile[1] = 1;
    for (int i = 0; i < f.count; i++)
        d->tile[i < split ? d->along : !d->along] *= f.at[f.order[i]].size;
    if (d->along == 1)
        rotate(&f, split);
    return (tv_tiling){.layout_tv = layout_of(d->cx, &f),
                       .tiler = tv_tuple_of_words(d->cx, d->tile, 2)};
}

/* --- Tensors --- */

/* A guard tests a vector's first element, and all lanes of an atom must pass it alike. */
static void draw_extent(drawing *d)
{
    d->trimmed = !d->instruction.zero_fill && !d->even && tv_choose_one_in(d->choices, 3);
    for (int mode = 0; mode < 2; mode++) {
        int64_t grain = d->stocked->lane_bits ? d->tile[mode] : mode == d->along ? d->vector : 1;
        int64_t grains = d->tile[mode] * d->tiles[mode] / grain;
        d->extent[mode] = grain * (grains - tv_choose(d->choices, 0, grains / 2));
        d->trimmed &= d->extent[mode] > 1;
    }
}

static const tv_layout *swizzled(drawing *d, const tv_layout *a)
{
    tv_swizzle s = {.bits = (int)tv_choose(d->choices, 1, 3)};
    s.base = d->stocked->vector_bits + (int)tv_choose(d->choices, 0, 1);
    s.shift = s.bits + (int)tv_choose(d->choices, 0, 2);
    return tv_with_outer(d->cx, a, TV_MAKE(d->cx, tv_outer, s, tv_int_of(0)));
}

/* In elements, after each line of this length. */
static int64_t draw_padding(drawing *d, int64_t line)
{
    int64_t elements = d->tile[0] * d->tiles[0] * d->tile[1] * d->tiles[1] * d->stages;
    int64_t longest = line * MOST_PADDED_BYTES * 8 / (elements * d->stocked->atom->bits);
    int64_t vectors = (longest - line) / d->vector;
    return tv_choose(d->choices, 0, 3)
               ? d->vector * tv_choose(d->choices, 0, vectors < 9 ? vectors : 9)
               : 0;
}

/* Lines of a matrix, with padding after each; or the same for each tile, one tile after another. */
static const tv_layout *draw_layout(drawing *d, bool swizzle)
{
    tv_ctx *cx = d->cx;
    int fast = d->vector == 1 ? draw_mode(d) : d->along, slow = !fast;
    bool blocked = !d->trimmed && tv_choose_one_in(d->choices, 4);
    int64_t size[2];
    for (int mode = 0; mode < 2; mode++)
        size[mode] = d->trimmed ? d->extent[mode] : d->tile[mode] * (blocked ? 1 : d->tiles[mode]);
    int64_t pitch = size[fast] + (swizzle ? 0 : draw_padding(d, size[fast]));
    int64_t span = pitch * size[slow];
    const tv_layout *modes[3];
    modes[fast] = tv_leaf64(cx, size[fast], 1);
    modes[slow] = tv_leaf64(cx, size[slow], pitch);
    for (int i = 0, mode = fast; blocked && i < 2; i++, span *= d->tiles[mode], mode = slow)
        if (d->tiles[mode] > 1)
            modes[mode] = TV_LAYOUT(cx, modes[mode], tv_leaf64(cx, d->tiles[mode], span));
    modes[2] = tv_leaf64(cx, d->stages, span);
    const tv_layout *a = tv_layout_list(cx, modes, d->stages > 1 ? 3 : 2);
    return swizzle ? swizzled(d, a) : a;
}

static tv_tensor draw_tensor(drawing *d, tv_space space)
{
    if (space == TV_REGISTERS)
        return (tv_tensor){0};
    bool swizzle = d->even && space == TV_SHARED && tv_choose(d->choices, 0, 3);
    static const int64_t alignments[] = {TV_DEFAULT_ALIGN, 16, 32, 64};
    const tv_layout *layout = draw_layout(d, swizzle);
    return (tv_tensor){layout, space, TV_CHOOSE_FROM(d->choices, alignments)};
}

static int64_t draw_room(drawing *d)
{
    const tv_pool_atom *s = d->stocked;
    int64_t wished = tv_choose_one_in(d->choices, 16) ? MOST_ELEMENTS : USUAL_ELEMENTS;
    int64_t fitting = MOST_BYTES * 8 / s->atom->bits;
    int64_t room = (wished < fitting ? wished : fitting) >> (s->lane_bits + s->value_bits);
    return room > LEAST_ROOM ? room : LEAST_ROOM;
}

static void draw_spaces(drawing *d, tv_space *from, tv_space *to)
{
    static const tv_space spaces[] = {TV_REGISTERS, TV_GLOBAL, TV_SHARED};
    *from = d->instruction.src.space, *to = d->instruction.dst.space;
    if (*from == TV_ANY_SPACE)
        *from = spaces[tv_choose(d->choices, *to == TV_REGISTERS, 2)];
    if (*to == TV_ANY_SPACE)
        *to = spaces[tv_choose(d->choices, *from == TV_REGISTERS, 2)];
}

const tv_plan_spec *tv_generate_tiled_copy(tv_ctx *cx, const void *stock, tv_choices *choices)
{
    const tv_atom_pool *ops = stock;
    const tv_pool_op *op = &ops->at[tv_choose(choices, 0, (int64_t)ops->count - 1)];
    const tv_pool_atom *s = &op->at[tv_choose(choices, 0, (int64_t)op->count - 1)];
    drawing d = {cx, choices, s, tv_signature_of(s->atom->trait->op.instruction),
                 .vector = (int64_t)1 << s->vector_bits};
    d.room = draw_room(&d);
    d.along = !draw_mode(&d);
    d.even = tv_choose(choices, 0, 2) == 0;
    tv_space from, to;
    draw_spaces(&d, &from, &to);
    bool grids = !s->lane_bits && !tv_choose_one_in(choices, 4);
    tv_copy copy = {tv_make_tiled_copy(cx, s->atom, grids ? draw_grids(&d) : draw_layout_tv(&d))};

    for (int mode = 0; mode < 2; mode++)
        d.tiles[mode] = draw_size(&d, 6, d.even);
    d.stages = draw_size(&d, 3, false);
    if (tv_choose_one_in(choices, d.instruction.zero_fill ? 2 : 3))
        draw_extent(&d);
    copy.src = draw_tensor(&d, from);
    copy.dst = draw_tensor(&d, to);
    bool at_dst =
        !copy.src.layout || (copy.dst.layout && !d.instruction.zero_fill && draw_mode(&d));
    if (d.extent[0])
        (at_dst ? &copy.dst : &copy.src)->extent = tv_tuple_of_words(cx, d.extent, 2);
    if (!copy.dst.layout)
        copy.dst.extent = NULL;
    return tv_copy_spec(cx, &copy);
}
