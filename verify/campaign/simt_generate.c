/* Generates a tiled copy that is valid by construction.
 *
 * Threads, values and the tile are all products of a few factors, and a layout is a way to group
 * and to order them. The factors of an operand's vector come first along one mode of the
 * tile, where each tensor has the stride 1; the other factors go anywhere. */
#include "base/arithmetic.h"
#include "verify/campaign/simt.h"

enum {
    MAX_FACTORS = TV_MAX_ATOM_BITS + 4,
    MAX_THREADS = 512,
    DEFAULT_ELEMENTS = 1280,
    MAX_ELEMENTS = 8192,
    MIN_BUDGET = 4, /* so that even the largest atoms get varied copies */
    MAX_BYTES = 12288,
    MAX_PADDED_BYTES = 22528 /* so that two tensors fit the shared memory of any card */
};

typedef struct {
    int64_t size;
    int mode;
} factor;

/* In the order of a layout's leaves. */
typedef struct {
    factor at[MAX_FACTORS];
    int count;
    int order[MAX_FACTORS]; /* of their strides */
} factors;

typedef struct {
    tv_ctx *cx;
    tv_choices *choices;
    const tv_pool_atom *entry;
    tv_signature instruction;
    int64_t budget;     /* the factor by which the copy's size may still grow */
    int64_t vector;     /* in elements */
    int vector_mode;    /* the mode of the tile in which vectors lie */
    bool powers_of_two; /* all sizes are powers of two, as CuTe needs under a swizzle */
    int64_t tile[2], tiles[2], stages;
    int64_t extent[2]; /* 0 unless it is ragged */
    bool trimmed;      /* the tensors end at the extent, and the last tiles extend past it */
} copy_state;

/* Chooses a size up to `most`, and divides the budget by it. */
static int64_t choose_size(copy_state *g, int64_t most, bool powers_of_two)
{
    most = tv_min(most, g->budget);
    int64_t size =
        powers_of_two ? (int64_t)1 << tv_choose(g->choices, 0, 63 - __builtin_clzll((uint64_t)most))
                      : tv_choose(g->choices, 1, most);
    g->budget /= size;
    return size;
}

static int64_t add_factor(copy_state *g, factors *f, int64_t most, int mode)
{
    int64_t size = choose_size(g, most, g->powers_of_two || tv_choose(g->choices, 0, 1) == 0);
    if (size > 1)
        f->at[f->count++] = (factor){size, mode};
    return size;
}

static int choose_mode(copy_state *g)
{
    return (int)tv_choose(g->choices, 0, 1);
}

/* Orders the factors: first those that `first` lists, then the others at random. */
static void shuffle(copy_state *g, factors *f, const int *first, int fixed)
{
    unsigned placed = 0;
    int count = 0;
    for (; count < fixed; count++)
        placed |= 1U << (f->order[count] = first[count]);
    for (int i = 0; i < f->count; i++)
        if (!(placed >> i & 1))
            f->order[count++] = i;
    int64_t digits = tv_choose(g->choices, 0, INT32_MAX); /* one choice for the whole permutation */
    for (int i = fixed; i + 1 < f->count; digits /= f->count - i++) {
        int other = i + (int)(digits % (f->count - i)), swapped = f->order[i];
        f->order[i] = f->order[other];
        f->order[other] = swapped;
    }
}

/* The compact layout of two modes whose strides rise in the factors' order. */
static const tv_layout *layout_of(tv_ctx *cx, const factors *f)
{
    int64_t strides[MAX_FACTORS], next = 1;
    for (int i = 0; i < f->count; next *= f->at[f->order[i++]].size)
        strides[f->order[i]] = next;
    const tv_layout *modes[2];
    for (int mode = 0; mode < 2; mode++) {
        tv_mode leaves[MAX_FACTORS];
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
static tv_tiling choose_thread_value_layouts(copy_state *g)
{
    factors threads = {0}, values = {{{g->vector, g->vector_mode}}, 1};
    int64_t left = MAX_THREADS;
    for (int i = 0; i < 3; i++)
        left /= add_factor(g, &threads, tv_min(left, 32), i < 2 ? i : choose_mode(g));
    for (int i = 0; i < 2; i++)
        add_factor(g, &values, 4, choose_mode(g));
    shuffle(g, &threads, NULL, 0);
    shuffle(g, &values, (int[]){0}, 1);
    g->tile[0] = g->tile[1] = 1;
    for (int i = 0; i < threads.count; i++)
        g->tile[threads.at[i].mode] *= threads.at[i].size;
    for (int i = 0; i < values.count; i++)
        g->tile[values.at[i].mode] *= values.at[i].size;
    return (tv_tiling){layout_of(g->cx, &threads), layout_of(g->cx, &values)};
}

/* Rotates the order, so that it starts at `start`. */
static void rotate(factors *f, int start)
{
    factors before = *f;
    for (int i = 0; i < f->count; i++)
        f->order[i] = before.order[(start + i) % f->count];
}

/* make_tiled_copy_impl(atom, layout_tv, tiler), as an MMA gives them. */
static tv_tiling choose_layout_tv(copy_state *g)
{
    enum { THREAD, VALUE };
    const tv_pool_atom *s = g->entry;
    factors f = {0};
    for (; f.count < s->lane_bits + s->value_bits; f.count++)
        f.at[f.count] = (factor){2, f.count < s->lane_bits ? THREAD : VALUE};
    int64_t left = MAX_THREADS >> s->lane_bits, most = s->lane_bits ? 4 : 32;
    for (int i = 0; i < 2; i++) {
        left /= add_factor(g, &f, tv_min(left, most), THREAD);
        add_factor(g, &f, 4, VALUE);
    }
    shuffle(g, &f, s->vector, s->vector_bits);
    int split = (int)tv_choose(g->choices, s->vector_bits, f.count);
    g->tile[0] = g->tile[1] = 1;
    for (int i = 0; i < f.count; i++)
        g->tile[i < split ? g->vector_mode : !g->vector_mode] *= f.at[f.order[i]].size;
    if (g->vector_mode == 1)
        rotate(&f, split);
    return (tv_tiling){.layout_tv = layout_of(g->cx, &f),
                       .tiler = tv_tuple_of_words(g->cx, g->tile, 2)};
}

/* --- Tensors --- */

/* A predicate tests only a vector's first element, and must be the same for all lanes of an atom.
 * So the extent is a multiple of the vector, or of the tile for a warp-wide atom. */
static void choose_extent(copy_state *g)
{
    g->trimmed = !g->instruction.zero_fill && !g->powers_of_two && tv_choose_one_in(g->choices, 3);
    for (int mode = 0; mode < 2; mode++) {
        int64_t unit = g->entry->lane_bits ? g->tile[mode] : mode == g->vector_mode ? g->vector : 1;
        int64_t units = g->tile[mode] * g->tiles[mode] / unit;
        g->extent[mode] = unit * (units - tv_choose(g->choices, 0, units / 2));
        g->trimmed &= g->extent[mode] > 1;
    }
}

static const tv_layout *swizzled(copy_state *g, const tv_layout *a)
{
    tv_swizzle s = {.bits = (int)tv_choose(g->choices, 1, 3)};
    s.base = g->entry->vector_bits + (int)tv_choose(g->choices, 0, 1);
    s.shift = s.bits + (int)tv_choose(g->choices, 0, 2);
    return tv_with_outer(g->cx, a, TV_MAKE(g->cx, tv_outer, s, tv_int_of(0)));
}

/* The number of padding elements after each line of `line` elements. */
static int64_t choose_padding(copy_state *g, int64_t line)
{
    int64_t elements = g->tile[0] * g->tiles[0] * g->tile[1] * g->tiles[1] * g->stages;
    int64_t longest = line * MAX_PADDED_BYTES * 8 / (elements * g->entry->atom->bits);
    int64_t vectors = (longest - line) / g->vector;
    return tv_choose(g->choices, 0, 3) ? g->vector * tv_choose(g->choices, 0, tv_min(vectors, 9))
                                       : 0;
}

/* Lines of a matrix, with padding after each; or the same for each tile, one tile after another. */
static const tv_layout *choose_layout(copy_state *g, bool swizzle)
{
    tv_ctx *cx = g->cx;
    int fast = g->vector == 1 ? choose_mode(g) : g->vector_mode, slow = !fast;
    bool blocked = !g->trimmed && tv_choose_one_in(g->choices, 4);
    int64_t size[2];
    for (int mode = 0; mode < 2; mode++)
        size[mode] = g->trimmed ? g->extent[mode] : g->tile[mode] * (blocked ? 1 : g->tiles[mode]);
    int64_t pitch = size[fast] + (swizzle ? 0 : choose_padding(g, size[fast]));
    int64_t span = pitch * size[slow];
    const tv_layout *modes[3];
    modes[fast] = tv_leaf64(cx, size[fast], 1);
    modes[slow] = tv_leaf64(cx, size[slow], pitch);
    for (int i = 0, mode = fast; blocked && i < 2; i++, span *= g->tiles[mode], mode = slow)
        if (g->tiles[mode] > 1)
            modes[mode] = TV_LAYOUT(cx, modes[mode], tv_leaf64(cx, g->tiles[mode], span));
    modes[2] = tv_leaf64(cx, g->stages, span);
    const tv_layout *a = tv_layout_list(cx, modes, g->stages > 1 ? 3 : 2);
    return swizzle ? swizzled(g, a) : a;
}

static tv_tensor choose_tensor(copy_state *g, tv_space space)
{
    if (space == TV_REGISTERS)
        return (tv_tensor){0};
    bool swizzle = g->powers_of_two && space == TV_SHARED && tv_choose(g->choices, 0, 3);
    static const int64_t alignments[] = {TV_DEFAULT_ALIGN, 16, 32, 64};
    const tv_layout *layout = choose_layout(g, swizzle);
    return (tv_tensor){layout, space, TV_CHOOSE_FROM(g->choices, alignments)};
}

static int64_t choose_budget(copy_state *g)
{
    const tv_pool_atom *s = g->entry;
    int64_t wanted = tv_choose_one_in(g->choices, 16) ? MAX_ELEMENTS : DEFAULT_ELEMENTS;
    int64_t fitting = MAX_BYTES * 8 / s->atom->bits;
    return tv_max(tv_min(wanted, fitting) >> (s->lane_bits + s->value_bits), MIN_BUDGET);
}

static void choose_spaces(copy_state *g, tv_space *from, tv_space *to)
{
    static const tv_space spaces[] = {TV_REGISTERS, TV_GLOBAL, TV_SHARED};
    *from = g->instruction.src.space, *to = g->instruction.dst.space;
    if (*from == TV_ANY_SPACE)
        *from = spaces[tv_choose(g->choices, *to == TV_REGISTERS, 2)];
    if (*to == TV_ANY_SPACE)
        *to = spaces[tv_choose(g->choices, *from == TV_REGISTERS, 2)];
}

const tv_plan_spec *tv_generate_tiled_copy(tv_ctx *cx, const void *pool, tv_choices *choices)
{
    const tv_atom_pool *ops = pool;
    const tv_pool_op *op = &ops->at[tv_choose(choices, 0, (int64_t)ops->count - 1)];
    const tv_pool_atom *s = &op->at[tv_choose(choices, 0, (int64_t)op->count - 1)];
    copy_state g = {cx, choices, s, tv_signature_of(s->atom->trait->op.instruction),
                    .vector = (int64_t)1 << s->vector_bits};
    g.budget = choose_budget(&g);
    g.vector_mode = !choose_mode(&g);
    g.powers_of_two = tv_choose(choices, 0, 2) == 0;
    tv_space from, to;
    choose_spaces(&g, &from, &to);
    bool by_thread_layout = !s->lane_bits && !tv_choose_one_in(choices, 4);
    tv_copy copy = {tv_make_tiled_copy(
        cx, s->atom, by_thread_layout ? choose_thread_value_layouts(&g) : choose_layout_tv(&g))};

    for (int mode = 0; mode < 2; mode++)
        g.tiles[mode] = choose_size(&g, 6, g.powers_of_two);
    g.stages = choose_size(&g, 3, false);
    if (tv_choose_one_in(choices, g.instruction.zero_fill ? 2 : 3))
        choose_extent(&g);
    copy.src = choose_tensor(&g, from);
    copy.dst = choose_tensor(&g, to);
    bool at_dst =
        !copy.src.layout || (copy.dst.layout && !g.instruction.zero_fill && choose_mode(&g));
    if (g.extent[0])
        (at_dst ? &copy.dst : &copy.src)->extent = tv_tuple_of_words(cx, g.extent, 2);
    if (!copy.dst.layout)
        copy.dst.extent = NULL;
    return tv_copy_spec(cx, &copy);
}
