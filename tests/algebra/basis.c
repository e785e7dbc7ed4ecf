/* The laws on layouts with basis strides, by brute force and in both directions. */
#include "algebra/basis.h"
#include "tests/algebra/calls.h"

/* The parts of a coordinate along 1@0@0 (or 1@0), 1@1@0 and 1@1. */
typedef struct {
    int64_t at[3];
} point;

static void add_point(const tv_layout *a, int64_t i, point *sum)
{
    for (size_t k = 0; a->depth && k < a->count; i /= size_of(a->modes[k++]))
        add_point(a->modes[k], k + 1 < a->count ? i % size_of(a->modes[k]) : i, sum);
    if (a->depth || !a->leaf.stride.detail)
        return;
    tv_int scale = a->leaf.stride.detail->parts[0];
    size_t part = a->leaf.stride.detail->mode ? 2 : scale.detail ? scale.detail->mode : 0;
    sum->at[part] += i * tv_basis_value(scale).word;
}

static point point_at(const tv_layout *a, int64_t i)
{
    point sum = {{0}};
    add_point(a, i, &sum);
    return sum;
}

static bool same_point(point p, point q)
{
    return memcmp(&p, &q, sizeof p) == 0;
}

/* Whether r(i) == a(b(i)), where a NULL `b` is the identity. */
static bool composes(const tv_layout *a, const tv_layout *b, const tv_layout *r)
{
    for (int64_t i = 0; i < size_of(r); i++)
        if (!same_point(point_at(r, i), point_at(a, b ? value_at(b, i) : i)))
            return false;
    return size_of(r) == size_of(b ? b : a);
}

/* The value of a layout of rank 2 at a point. */
static int64_t value_at_point(const tv_layout *a, point p)
{
    return value_at(a->modes[0], p.at[0]) + (a->count > 1 ? value_at(a->modes[1], p.at[2]) : 0);
}

/* Whether indices of `a` with the same point have the same point in `label`, or the same index. */
static bool separates(const tv_layout *a, const tv_layout *label)
{
    for (int64_t i = 0; i < size_of(a); i++)
        for (int64_t j = 0; j < i; j++)
            if (same_point(point_at(a, i), point_at(a, j)) &&
                (!label || value_at(label, i) != value_at(label, j)))
                return false;
    return true;
}

static const tv_layout *random_coordinates(tv_ctx *cx, tv_random *r, int64_t most, bool flat)
{
    const tv_layout *a;
    do
        a = with_random_bases(cx, r, random_layout(cx, r, most), flat);
    while (!a->kinds);
    return a;
}

/* Runs one operation under as-cute. TV_UNDECIDED if it is refused, and else whether it obeys. */
typedef tv_verdict trial(tv_ctx *cx, tv_random *r);

static tv_verdict verdict_of(bool obeys)
{
    return obeys ? TV_HOLDS : TV_REFUTED;
}

static void check(trial *run, bool can_be_unsound)
{
    tv_ctx *cx = tv_ctx_new();
    tv_ctx_set_as_cute(cx, true);
    size_t sound = 0, unsound = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(600); seed++) {
        tv_ctx_reset(cx);
        tv_verdict verdict = run(cx, &(tv_random){seed});
        cr_assert_neq(tv_ctx_status(cx), TV_LIMIT);
        if (verdict == TV_UNDECIDED)
            continue;
        cr_assert_eq(verdict == TV_HOLDS, !cx->warning_count, "seed %d: %s", (int)seed,
                     cx->warning_count ? tv_warning(cx, 0) : "no warning");
        ++*(verdict == TV_HOLDS ? &sound : &unsound);
    }
    cr_assert(sound > 100 && (unsound || !can_be_unsound), "%zu sound, %zu not", sound, unsound);
    tv_ctx_free(cx);
}

static int64_t part_of(const tv_tuple *t, size_t mode)
{
    return t->kind == TV_TUPLE_LIST && mode < t->count ? t->items[mode]->value.word : 0;
}

static tv_verdict evaluation(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 48, true);
    const tv_tuple *coshape = tv_coshape(cx, a);
    int64_t least[2] = {0}, greatest[2] = {0};
    bool right = true;
    for (int64_t i = 0; i < size_of(a); i++) {
        const tv_tuple *value =
            tv_tuple_of(cx, tv_basis_as_coordinate(cx, tv_at(cx, a, tv_int_of(i))));
        for (size_t mode = 0; mode < 2; mode++) {
            int64_t part = point_at(a, i).at[2 * mode];
            right &= part_of(value, mode) == part;
            least[mode] = part < least[mode] ? part : least[mode];
            greatest[mode] = part > greatest[mode] ? part : greatest[mode];
        }
    }
    for (size_t mode = 0; mode < coshape->count; mode++)
        right &= part_of(coshape, mode) == greatest[mode] - least[mode] + 1;
    return verdict_of(right);
}

static tv_verdict coalescing(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 96, false), *flat = tv_coalesce(cx, a);
    return verdict_of(flat->depth <= 1 && composes(a, NULL, flat) &&
                      composes(tv_filter_zeros(cx, a), NULL, tv_filter(cx, a)));
}

static tv_verdict questions(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 24, false);
    const tv_layout *b =
        tv_random_one_in(r, 2) ? tv_coalesce(cx, a) : random_coordinates(cx, r, 24, false);
    return verdict_of(tv_is_injective(cx, a).verdict == verdict_of(separates(a, NULL)) &&
                      tv_same_function(cx, a, b).verdict == verdict_of(composes(a, NULL, b)));
}

static tv_verdict composition_on_the_left(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 96, false), *b = random_layout(cx, r, 24);
    const tv_layout *result = tv_composition(cx, a, b);
    return result ? verdict_of(composes(a, b, result)) : TV_UNDECIDED;
}

static tv_verdict composition_on_the_right(tv_ctx *cx, tv_random *r)
{
    const tv_layout *first = random_layout(cx, r, 24);
    const tv_layout *a = TV_LAYOUT(cx, first, random_layout(cx, r, 24));
    const tv_layout *b = random_coordinates(cx, r, 24, true), *result = tv_composition(cx, a, b);
    if (!result)
        return TV_UNDECIDED;
    bool right = size_of(result) == size_of(b);
    for (int64_t i = 0; i < size_of(b); i++)
        right &= value_at(result, i) == value_at_point(a, point_at(b, i));
    return verdict_of(right);
}

/* An identity layout tells all its indices apart, so each must be some tile's exactly once. */
static tv_verdict division(tv_ctx *cx, tv_random *r)
{
    int64_t sizes[] = {tv_random_in(r, 2, 12), tv_random_in(r, 2, 12)}, n = tv_random_in(r, 1, 8);
    const tv_layout *a = tv_make_identity_layout(cx, tv_tuple_of_words(cx, sizes, 2));
    const tv_layout *tiles = tv_logical_divide(cx, a, tv_tuple_int64(cx, n));
    if (!tiles)
        return TV_UNDECIDED;
    return verdict_of(size_of(tiles) >= size_of(a) &&
                      composes(a, tv_leaf64(cx, size_of(tiles), 1), tiles));
}

static tv_verdict product(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 8, false);
    const tv_layout *b = tv_leaf64(cx, tv_random_in(r, 1, 6), tv_random_in(r, 0, 2));
    const tv_layout *result = tv_logical_product(cx, a, tv_tiler(cx, b));
    size_t warnings = cx->warning_count;
    const tv_layout *offsets =
        tv_complement(cx, a, tv_tuple_int64(cx, size_of(a) * tv_cosize(cx, b).word));
    tv_keep_warnings(cx, warnings);
    if (!result || !offsets)
        return TV_UNDECIDED;
    return verdict_of(composes(a, NULL, result->modes[0]) &&
                      composes(offsets, b, result->modes[1]) &&
                      separates(result, TV_LAYOUT(cx, tv_leaf64(cx, size_of(a), 0), b)));
}

static bool goes_back(const tv_layout *a, const tv_layout *inverse, point p)
{
    int64_t index = value_at_point(inverse, p);
    return index >= 0 && index < size_of(a) && same_point(point_at(a, index), p);
}

static tv_verdict right_inverse(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 48, true), *inverse = tv_right_inverse(cx, a);
    int64_t rows = size_of(inverse->modes[0]);
    bool right = true;
    for (int64_t i = 0; i < size_of(inverse); i++)
        right &= goes_back(a, inverse, (point){{i % rows, 0, i / rows}});
    return verdict_of(right);
}

static tv_verdict left_inverse(tv_ctx *cx, tv_random *r)
{
    const tv_layout *a = random_coordinates(cx, r, 48, true), *inverse = tv_left_inverse(cx, a);
    bool right = true;
    for (int64_t i = 0; inverse && i < size_of(a); i++)
        right &= goes_back(a, inverse, point_at(a, i));
    return inverse ? verdict_of(right) : TV_UNDECIDED;
}

#define LAW(trial, can_be_unsound)    \
    Test(basis, trial)                \
    {                                 \
        check(trial, can_be_unsound); \
    }

LAW(evaluation, false)
LAW(coalescing, false)
LAW(questions, false)
LAW(composition_on_the_left, true)
LAW(composition_on_the_right, true)
LAW(division, true)
LAW(product, false)
LAW(right_inverse, false)
LAW(left_inverse, true)
