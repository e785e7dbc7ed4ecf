#include "tests/algebra/calls.h"

#include "algebra/swizzle.h"

static const tv_layout *nest(tv_ctx *cx, tv_random *r, const tv_mode *modes, size_t count)
{
    if (count == 1 && !tv_random_one_in(r, 8))
        return tv_leaf(cx, modes->shape, modes->stride);
    const tv_layout *parts[8];
    size_t rank = 0;
    for (size_t i = 0, take; i < count; i += take) {
        take = count > 2 && i + 1 < count && tv_random_one_in(r, 4) ? 2 : 1;
        parts[rank++] = tv_layout_of(cx, modes + i, take);
    }
    return tv_layout_list(cx, parts, rank);
}

static const tv_layout *generate_layout(tv_ctx *cx, tv_random *r, int64_t most, bool binary)
{
    static const int64_t any[] = {1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12}, twos[] = {1, 2, 2, 4, 4, 8};
    tv_mode modes[4];
    size_t count = (size_t)tv_random_in(r, 1, 4), order[4] = {0, 1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        int64_t size = binary ? TV_RANDOM_OF(r, twos) : TV_RANDOM_OF(r, any);
        size = size <= most ? size : most > 1 ? 2 : 1;
        most /= size;
        modes[i].shape = tv_int_of(size);
        size_t other = (size_t)tv_random_in(r, 0, (int64_t)i);
        order[i] = order[other];
        order[other] = i;
    }
    int64_t odds = binary ? 16 : tv_random_one_in(r, 3) ? 3 : 12, next = 1;
    for (size_t i = 0; i < count; i++) {
        tv_mode *mode = &modes[order[i]];
        int64_t stride = tv_random_one_in(r, odds)   ? tv_random_in(r, 0, 9)
                         : tv_random_one_in(r, odds) ? next + tv_random_in(r, 1, 3)
                         : tv_random_one_in(r, odds) ? next * 2
                                                     : next;
        next = stride ? stride * mode->shape.word : next;
        mode->stride = tv_int_of(tv_random_one_in(r, 3 * odds) ? -stride : stride);
    }
    return nest(cx, r, modes, count);
}

const tv_layout *random_layout(tv_ctx *cx, tv_random *r, int64_t most)
{
    return generate_layout(cx, r, most, tv_random_one_in(r, 3));
}

const tv_layout *random_swizzled(tv_ctx *cx, tv_random *r, int64_t most, bool with_offset)
{
    int bits = (int)tv_random_in(r, 0, 2), base = (int)tv_random_in(r, 0, 2);
    int shift = bits + (int)tv_random_in(r, 0, 1);
    shift *= tv_random_one_in(r, 4) ? -1 : 1;
    const tv_tuple *offset = tv_tuple_int64(cx, with_offset ? tv_random_in(r, -4, 9) : 0);
    return tv_swizzled(cx, bits, base, shift, offset, generate_layout(cx, r, most, true));
}

int64_t size_of(const tv_layout *a)
{
    int64_t size = a->depth ? 1 : a->leaf.shape.word;
    for (size_t i = 0; a->depth && i < a->count; i++)
        size *= size_of(a->modes[i]);
    return size;
}

int64_t value_at(const tv_layout *a, int64_t i)
{
    int64_t value = a->depth ? 0 : i * a->leaf.stride.word;
    for (size_t k = 0; a->depth && k < a->count; k++) {
        int64_t size = size_of(a->modes[k]);
        value += value_at(a->modes[k], k + 1 < a->count ? i % size : i);
        i /= size;
    }
    if (!a->outer)
        return value;
    tv_swizzle s = a->outer->swizzle;
    value += a->outer->offset.word;
    for (int k = s.base; k < s.base + s.bits; k++)
        value ^=
            s.shift > 0 ? (value >> (k + s.shift) & 1) << k : (value >> k & 1) << (k - s.shift);
    return value;
}

static const tv_layout *recast(tv_ctx *cx, const call *c)
{
    return tv_recast_layout(cx, c->t, c->u, c->a);
}

static const tv_layout *tile_to_shape(tv_ctx *cx, const call *c)
{
    return tv_tile_to_shape(cx, c->a, c->t, c->u);
}

static const tv_layout *ordered(tv_ctx *cx, const call *c)
{
    return tv_make_ordered_layout(cx, c->t, c->u);
}

static const tv_layout *common_vector(tv_ctx *cx, const call *c)
{
    return tv_make_layout(cx, tv_max_common_vector(cx, c->a, c->b), NULL);
}

const operation operations[] = {
    {"coalesce", "A", .unary = tv_coalesce},
    {"filter", "a", .unary = tv_filter},
    {"flatten", "A", .unary = tv_flatten},
    {"nullspace", "A", .unary = tv_nullspace},
    {"right_inverse", "A", .unary = tv_right_inverse},
    {"left_inverse", "A", .unary = tv_left_inverse},
    {"composition", "aB", .binary = tv_composition},
    {"composition", "AT", .tiled = tv_composition_by},
    {"with_shape", "AS", .tiled = tv_with_shape},
    {"complement", "aM", .tiled = tv_complement},
    {"logical_divide", "aL", .tiled = tv_logical_divide},
    {"logical_divide", "AT", .tiled = tv_logical_divide},
    {"zipped_divide", "AT", .tiled = tv_zipped_divide},
    {"tiled_divide", "aT", .tiled = tv_tiled_divide},
    {"flat_divide", "aT", .tiled = tv_flat_divide},
    {"logical_product", "aB", .tiled = tv_logical_product},
    {"zipped_product", "AT", .tiled = tv_zipped_product},
    {"tiled_product", "aL", .tiled = tv_tiled_product},
    {"flat_product", "aT", .tiled = tv_flat_product},
    {"blocked_product", "Ab", .binary = tv_blocked_product},
    {"raked_product", "ab", .binary = tv_raked_product},
    {"tile_to_shape", "AP", .other = tile_to_shape},
    {"make_ordered_layout", "O", .other = ordered},
    {"max_common_layout", "ab", .binary = tv_max_common_layout},
    {"max_common_vector", "ab", .other = common_vector},
    {"upcast", "nA", .scaled = tv_upcast},
    {"downcast", "nA", .scaled = tv_downcast},
    {"recast_layout", "nma", .other = recast},
    {"slice", "cA", .scaled = tv_slice},
};

const size_t operation_count = TV_COUNT(operations);

const operation *operation_named(const char *name, const char *arguments)
{
    for (size_t i = 0; i < operation_count; i++)
        if (tv_equal(operations[i].name, name) && tv_equal(operations[i].arguments, arguments))
            return &operations[i];
    cr_assert_fail("no operation %s(%s)", name, arguments);
    return NULL;
}

/* One item for each mode of `a`, of the kind that this argument letter stands for. */
static const tv_tuple *per_mode(tv_ctx *cx, tv_random *r, const tv_layout *a, char letter)
{
    const tv_tuple *items[4];
    size_t rank = letter == 'T' ? (size_t)tv_random_in(r, 1, (int64_t)tv_rank(a)) : tv_rank(a);
    for (size_t i = 0; i < rank; i++) {
        int64_t size = size_of(a->depth ? a->modes[i] : a), n = tv_random_in(r, 1, 4);
        if (letter == 'T' && tv_random_one_in(r, 2))
            items[i] = tv_tiler(cx, random_layout(cx, r, 6));
        else if ((letter == 'T' && tv_random_one_in(r, 8)) || (letter == 'c' && n < 3))
            items[i] = tv_tuple_underscore(cx);
        else
            items[i] = tv_tuple_int64(cx, letter == 'P'   ? size * n
                                          : letter == 'c' ? tv_random_in(r, 0, size - 1)
                                                          : n);
    }
    return tv_tuple_list(cx, items, rank);
}

call random_call(tv_ctx *cx, const operation *op, uint64_t seed)
{
    static const int64_t factors[] = {1, 2, 2, 3, 4, 4, 6, 8};
    tv_random r = {seed * operation_count + (uint64_t)(op - operations)};
    const char *wanted = op->arguments;
    call c = {op};
    c.a = strchr(wanted, 'A') && tv_random_one_in(&r, 3) ? random_swizzled(cx, &r, 128, false)
                                                         : random_layout(cx, &r, 96);
    c.b = strchr(wanted, 'B') && tv_random_one_in(&r, 5) ? random_swizzled(cx, &r, 32, false)
                                                         : random_layout(cx, &r, 24);
    c.t = tv_tiler(cx, c.b);
    for (const char *letter = wanted; *letter; letter++) {
        if (*letter == 'T' || *letter == 'P' || *letter == 'c')
            c.t = per_mode(cx, &r, c.a, *letter);
        if (*letter == 'S' || *letter == 'O' || *letter == 'M')
            c.t = tv_shape(cx, c.b);
        if (*letter == 'M' && tv_random_one_in(&r, 2))
            c.t = tv_tuple_int64(cx, tv_random_in(&r, 1, 200));
        if (*letter == 'P' || *letter == 'O')
            c.u = per_mode(cx, &r, *letter == 'P' ? c.a : c.b, 'n');
        if (*letter == 'n' || *letter == 'm')
            *(*letter == 'n' ? &c.t : &c.u) = tv_tuple_int64(cx, TV_RANDOM_OF(&r, factors));
    }
    return c;
}

typedef struct {
    number_change *change;
    void *data;
} changer;

static const tv_layout *changed_leaf(tv_ctx *cx, const tv_layout *a, void *data)
{
    const changer *c = data;
    tv_int size = c->change(cx, a->leaf.shape, true, c->data);
    return tv_leaf(cx, size, c->change(cx, a->leaf.stride, false, c->data));
}

static const tv_tuple *changed_tuple(tv_ctx *cx, const tv_tuple *t, changer *c)
{
    if (t->kind == TV_TUPLE_INT)
        return tv_tuple_of(cx, c->change(cx, t->value, true, c->data));
    if (t->kind != TV_TUPLE_LIST)
        return t->kind == TV_TUPLE_LAYOUT
                   ? tv_tiler(cx, tv_map_leaves(cx, t->layout, changed_leaf, c))
                   : t;
    const tv_tuple *items[8];
    for (size_t i = 0; i < t->count; i++)
        items[i] = changed_tuple(cx, t->items[i], c);
    return tv_tuple_list(cx, items, t->count);
}

call changed_call(tv_ctx *cx, call c, number_change *change, void *data)
{
    changer by = {change, data};
    const char *wanted = c.op->arguments;
    if (strpbrk(wanted, "aA"))
        c.a = tv_map_leaves(cx, c.a, changed_leaf, &by);
    if (strpbrk(wanted, "bBL")) {
        c.b = tv_map_leaves(cx, c.b, changed_leaf, &by);
        c.t = tv_tiler(cx, c.b);
    }
    if (strpbrk(wanted, "TSMOP"))
        c.t = changed_tuple(cx, c.t, &by);
    return c;
}

static tv_int sometimes_at_runtime(tv_ctx *cx, tv_int number, bool is_size, void *r)
{
    (void)is_size;
    return tv_random_one_in(r, 3) ? tv_int_at_runtime(cx, number) : number;
}

call runtime_call(tv_ctx *cx, const operation *op, uint64_t seed)
{
    return changed_call(cx, random_call(cx, op, seed), sometimes_at_runtime, &(tv_random){~seed});
}

const tv_layout *with_random_bases(tv_ctx *cx, tv_random *r, const tv_layout *a, bool flat)
{
    tv_modes m = tv_leaves(cx, a);
    size_t path = 0;
    for (size_t i = 0; i < m.count; i++) {
        tv_int *stride = &m.at[i].stride;
        if (!i || tv_random_one_in(r, 2)) /* neighbours often share a basis, so that some merge */
            path = (size_t)tv_random_in(r, 0, 2);
        if (stride->word && path < 2 && !flat)
            *stride = tv_int_basis(cx, *stride, path);
        if (stride->word)
            *stride = tv_int_basis(cx, *stride, path / 2);
    }
    return tv_with_leaves(cx, a, m);
}

const tv_layout *run_call(tv_ctx *cx, const call *c)
{
    const operation *op = c->op;
    return op->unary    ? op->unary(cx, c->a)
           : op->binary ? op->binary(cx, c->a, c->b)
           : op->tiled  ? op->tiled(cx, c->a, c->t)
           : op->scaled ? op->scaled(cx, c->t, c->a)
                        : op->other(cx, c);
}

static void put_tuple(tv_text *out, const tv_tuple *t)
{
    tv_put(out,
           (tv_tuple_holds(t, TV_RUNTIME_INT) ? tv_tuple_typed_text : tv_tuple_text)(out->cx, t));
}

static void put_layout(tv_text *out, const tv_layout *a)
{
    put_tuple(out, tv_tiler(out->cx, a));
}

const char *call_text(tv_ctx *cx, const call *c)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s(", c->op->name);
    for (const char *letter = c->op->arguments; *letter; letter++) {
        if (strchr("aAbB", *letter))
            put_layout(&out, strchr("aA", *letter) ? c->a : c->b);
        else
            put_tuple(&out, *letter == 'm' ? c->u : c->t);
        if (strchr("OP", *letter))
            tv_printf(&out, ",%s", tv_tuple_text(cx, c->u));
        tv_put(&out, letter[1] ? "," : ")");
    }
    return tv_string(&out);
}
