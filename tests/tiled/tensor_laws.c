/* The laws of tensors, against index arithmetic that shares no code with them. */
#include "algebra/tensors/operations.h"
#include "tests/tiled/values.h"
#include "traits/tiled/share.h"

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

/* A matrix in memory, as plain numbers. */
typedef struct {
    int64_t size[2], stride[2], offset;
    int bits, base, shift; /* of a swizzle of elements; no bits for none */
    bool on_pointer;
    const tv_tensor *tensor;
} matrix;

static int64_t swizzled(const matrix *m, int64_t x)
{
    return x ^ (x >> m->shift & (((int64_t)1 << m->bits) - 1) << m->base);
}

static int64_t address(const matrix *m, int64_t row, int64_t column)
{
    int64_t within = row * m->stride[0] + column * m->stride[1];
    return m->on_pointer ? swizzled(m, m->offset + within) : m->offset + swizzled(m, within);
}

/* Of 16-bit elements. A swizzled one has sizes that are powers of two. */
static matrix random_matrix(tv_random *r, bool with_swizzle)
{
    matrix m = {.offset = 8 * tv_random_in(r, 0, 5)};
    for (int i = 0; i < 2; i++)
        m.size[i] = with_swizzle ? 4 << tv_random_in(r, 0, 3) : tv_random_in(r, 1, 20);
    int inner = (int)tv_random_in(r, 0, 1);
    m.stride[inner] = 1;
    m.stride[!inner] = m.size[inner] + (with_swizzle ? 0 : tv_random_in(r, 0, 2));
    const char *layout = TEXT("(%" PRId64 ",%" PRId64 "):(%" PRId64 ",%" PRId64 ")", m.size[0],
                              m.size[1], m.stride[0], m.stride[1]);
    if (with_swizzle) {
        m.bits = (int)tv_random_in(r, 1, 2);
        m.base = (int)tv_random_in(r, 0, 2);
        m.shift = m.bits + (int)tv_random_in(r, 0, 1);
        m.on_pointer = tv_random_one_in(r, 3);
        layout = m.on_pointer
                     ? TEXT("%s, swizzle=Sw<%d,%d,%d>", layout, m.bits, m.base + 1, m.shift)
                     : TEXT("Sw<%d,%d,%d> o %s", m.bits, m.base, m.shift, layout);
    }
    m.tensor = tv_parse_tensor(tv_test_ctx(),
                               TEXT("smem(%s, type=half_t, offset=%" PRId64 ")", layout, m.offset));
    ASSERT_OK(tv_test_ctx());
    return m;
}

static int64_t word_of(const tv_tuple *t)
{
    int64_t value = 0;
    ASSERT_OK(tv_test_ctx());
    cr_assert(tv_tuple_get_int64(t, &value));
    return value;
}

static const tv_tuple *value_at(const tv_tensor *t, int64_t i)
{
    return tv_tensor_at(tv_test_ctx(), t, tv_tuple_int64(tv_test_ctx(), i));
}

static int64_t at(const tv_tensor *t, int64_t i)
{
    return word_of(value_at(t, i));
}

static int64_t coordinate_at(const tv_tensor *t, int64_t i, size_t mode)
{
    return word_of(tv_tuple_at(tv_test_ctx(), value_at(t->coordinates, i), mode));
}

static int64_t size_of(const tv_tensor *t)
{
    return word_of(tv_layout_size(tv_test_ctx(), tv_tensor_layout(tv_test_ctx(), t)));
}

static const tv_tuple *pair(int64_t a, int64_t b)
{
    return tv_tuple_of_words(tv_test_ctx(), (int64_t[]){a, b}, 2);
}

static const char *name_of(const tv_tensor *t)
{
    return tv_tensor_text(tv_test_ctx(), t);
}

Test(tensor_laws, a_tile_has_its_elements_and_knows_where_it_overhangs)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(150); seed++) {
        tv_random r = {seed};
        matrix m = random_matrix(&r, seed % 3 == 0);
        int64_t tile[2], first[2];
        for (int i = 0; i < 2; i++) {
            tile[i] = m.bits ? 1 << tv_random_in(&r, 0, 2) : tv_random_in(&r, 1, 7);
            first[i] = tile[i] * tv_random_in(&r, 0, (m.size[i] - 1) / tile[i]);
        }
        const tv_tensor *t = tv_local_tile(cx, m.tensor, pair(tile[0], tile[1]),
                                           pair(first[0] / tile[0], first[1] / tile[1]), NULL);
        cr_assert_eq(size_of(t), tile[0] * tile[1]);
        for (int64_t i = 0; i < tile[0] * tile[1]; i++) {
            int64_t row = first[0] + i % tile[0], column = first[1] + i / tile[0];
            cr_assert(at(t, i) == address(&m, row, column) && coordinate_at(t, i, 0) == row &&
                          coordinate_at(t, i, 1) == column,
                      "seed %" PRIu64 ": element %" PRId64 " of %s", seed, i, name_of(t));
        }
        cr_assert_eq(tv_lies_in_whole(cx, t),
                     first[0] + tile[0] <= m.size[0] && first[1] + tile[1] <= m.size[1]);
    }
}

/* Under a swizzle, a run-time thread turns it into strides whose signs depend on the thread. */
Test(tensor_laws, each_thread_has_its_place_in_every_tile)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(60); seed++) {
        tv_random r = {seed};
        matrix m = random_matrix(&r, true);
        int64_t rows = 1 << tv_random_in(&r, 0, 2), columns = 1 << tv_random_in(&r, 0, 2);
        bool by_rows = tv_random_one_in(&r, 2);
        const tv_layout *threads =
            tv_make_layout(cx, pair(rows, columns), by_rows ? pair(columns, 1) : pair(1, rows));
        int64_t thread = tv_random_in(&r, 0, rows * columns - 1), down = m.size[0] / rows;
        int64_t row = by_rows ? thread / columns : thread % rows;
        int64_t column = by_rows ? thread % columns : thread / rows;
        const tv_tensor *t = tv_local_partition(cx, m.tensor, threads, thread, NULL);
        cr_assert_eq(size_of(t), m.size[0] * m.size[1] / rows / columns);
        for (int64_t i = 0; i < size_of(t); i++)
            cr_assert_eq(at(t, i), address(&m, row + i % down * rows, column + i / down * columns),
                         "seed %" PRIu64 ": element %" PRId64 " of %s", seed, i, name_of(t));
        if (m.on_pointer)
            cr_assert_eq(word_of(tv_crd2idx(cx, tv_tuple_int64(cx, thread), t->threads)),
                         row * m.stride[0] + column * m.stride[1]);
    }
}

static const char *random_cut(tv_random *r, const char *t)
{
    static const char *const cuts[][2] = {
        {"coalesce(", ")"},
        {"flatten(", ")"},
        {"group_modes<0,2>(", ")"},
        {"select<1,0>(", ")"},
        {"zipped_divide(", ", (2,4))"},
        {"logical_divide(", ", 4)"},
        {"composition(", ", (4,2))"},
        {"local_tile(", ", (4,4), (1,_))"},
        {"local_tile(", ", make_tile(8), 1)"},
        {"local_partition(", ", (2,2):(2,1), 1)"},
        {"domain_offset((1,2), ", ")"},
        {"", "(_,1)"},
    };
    const char *const *cut = TV_RANDOM_OF(r, cuts);
    return TEXT("%s%s%s", cut[0], t, cut[1]);
}

/* An element whose coordinates are in bounds is the element of `whole` that they name. */
Test(tensor_laws, coordinates_follow_any_chain_of_cuts)
{
    tv_ctx *cx = tv_test_ctx();
    uint64_t rounds = tv_test_rounds(300), compared = 0;
    for (uint64_t seed = 0; seed < rounds; seed++) {
        tv_random r = {seed};
        const char *text = name_of(random_matrix(&r, seed % 4 == 0).tensor);
        for (int64_t cuts = tv_random_in(&r, 1, 3); cuts; cuts--)
            text = random_cut(&r, text);
        const tv_tensor *t = tv_parse_tensor(cx, text);
        cr_assert(tv_recover(cx), "%s: %s", text, tv_error(cx));
        if (!t || !t->coordinates)
            continue;
        compared++;
        bool all_inside = true;
        for (int64_t i = 0, size = size_of(t); i < size; i++) {
            int64_t index = 0;
            bool inside = true;
            for (size_t mode = tv_rank(t->whole->layout); mode--;) {
                int64_t limit = tv_mode_count(cx, t->whole->layout, mode);
                inside &= coordinate_at(t, i, mode) < limit;
                index = index * limit + coordinate_at(t, i, mode);
            }
            all_inside &= inside;
            cr_assert(!inside || at(t, i) == at(t->whole, index), "element %" PRId64 " of %s", i,
                      text);
        }
        cr_assert_eq(tv_lies_in_whole(cx, t), all_inside, "%s", text);
    }
    cr_assert_gt(compared, rounds / 2);
}

Test(tensor_laws, a_recast_keeps_each_address)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(40); seed++) {
        tv_random r = {seed};
        matrix m = random_matrix(&r, true);
        int64_t bits = 8 << tv_random_in(&r, 0, m.base + 1), rows = m.size[0];
        const tv_tensor *t = tv_tensor_recast(cx, m.tensor, bits);
        cr_assert_eq(size_of(t) * bits, m.size[0] * m.size[1] * 16);
        rows = m.stride[0] == 1 ? rows * 16 / bits : rows;
        for (int64_t i = 0; i < size_of(t); i++) {
            int64_t place[2] = {i % rows, i / rows}, *along = &place[m.stride[0] != 1];
            int64_t within = *along * bits % 16;
            *along = *along * bits / 16;
            cr_assert_eq(at(t, i) * bits, address(&m, place[0], place[1]) * 16 + within,
                         "seed %" PRIu64 ": element %" PRId64 " of %s", seed, i, name_of(t));
        }
    }
}

static void assert_same_values(const tv_tensor *a, const tv_tensor *b)
{
    cr_assert_eq(size_of(a), size_of(b));
    for (int64_t i = 0, size = size_of(a); i < size; i++)
        cr_assert_eq(at(a, i), at(b, i), "%s and %s at %" PRId64, name_of(a), name_of(b), i);
}

/* Where an offset cannot pass a swizzle, each of these must refuse, or print it apart. */
Test(tensor_laws, other_forms_of_a_tensor_have_its_values)
{
    tv_ctx *cx = tv_test_ctx();
    uint64_t refused = 0, rounds = tv_test_rounds(40);
    for (uint64_t seed = 0; seed < rounds; seed++) {
        matrix m = random_matrix(&(tv_random){seed}, true);
        tv_tensor unnamed = *m.tensor;
        unnamed.element.name = NULL;
        assert_same_values(m.tensor, tv_parse_tensor(cx, name_of(&unnamed)));
        cr_assert(tv_tensor_equal(m.tensor, tv_parse_tensor(cx, name_of(m.tensor))));
        const tv_tensor *other =
            m.on_pointer ? tv_position_independent_tensor(cx, m.tensor)
                         : tv_tensor_in(cx, TV_SHARED, tv_tensor_addresses(cx, m.tensor));
        refused += !other;
        cr_assert(tv_recover(cx));
        if (other)
            assert_same_values(m.tensor, other);
    }
    cr_assert(refused > 0 && refused < rounds);
}

Test(tensor_laws, a_partition_of_a_swizzled_layout_lies_in_that_layout)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_tensor *t =
        tv_tensor_if(tv_test_value("partition_S(" ROWS(VECTOR) ", Sw<3,3,3> o (32,64):(64,1), 9)"));
    cr_assert(tv_lies_in_whole(cx, t));
    for (int64_t i = 0; i < size_of(t); i++)
        cr_assert_eq(at(t, i), at(t->whole, coordinate_at(t, i, 0) + 32 * coordinate_at(t, i, 1)));
}

/* Each thread's share of a swizzled tile has the elements that its share of the coordinates names,
 * and its fragment has one register for each. */
Test(tensor_laws, an_mmas_shares_agree_with_their_coordinates)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_tiled_mma *mma = tv_object_if(
        tv_test_value("make_tiled_mma(" MMA ", (2,2):(2,1), (32,32,16))"), &tv_tiled_mma_class);
    matrix m = {{64, 64}, {64, 1}, 0, 3, 3, 3};
    const tv_tensor *tile = tv_parse_tensor(cx, "smem(Sw<3,3,3> o (64,64):(64,1))");
    const tv_tensor *identity = tv_parse_tensor(cx, "make_identity_tensor((64,64))");
    for (uint64_t seed = 0; seed < tv_test_rounds(24); seed++) {
        tv_mma_operand operand = (tv_mma_operand)(seed % 3);
        int64_t thread = tv_random_in(&(tv_random){seed}, 0, 127);
        const tv_tensor *share = tv_mma_share(cx, mma, operand, tile, thread);
        const tv_tensor *places = tv_mma_share(cx, mma, operand, identity, thread);
        for (int64_t i = 0; i < size_of(share); i++) {
            const tv_tuple *place = value_at(places, i);
            cr_assert_eq(at(share, i),
                         address(&m, word_of(place->items[0]), word_of(place->items[1])));
        }
        const tv_tuple *start = tv_crd2idx(cx, tv_tuple_int64(cx, thread), places->threads);
        ASSERT_TEXT(tv_tuple_text(cx, start), tv_tuple_text(cx, value_at(places, 0)));
        const tv_layout *fragment = tv_mma_fragment(cx, mma, operand, share->layout)->layout;
        cr_assert(tv_tuple_equal(tv_shape(cx, fragment), tv_shape(cx, share->layout)));
        cr_assert_eq(tv_is_bijective(cx, fragment).verdict, TV_HOLDS);
    }
}
