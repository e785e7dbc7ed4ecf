/* Lists of integers, for sweeps. */
#include "algebra/notation/evaluator.h"

enum { MAX_RANGE_LENGTH = 1 << 20 };

const tv_value *tv_range_list(tv_ctx *cx, tv_int first, tv_int last, tv_int step)
{
    if (tv_int_lt(last, first))
        return tv_fail(cx, "the range is empty: it ends before it starts");
    tv_int steps = tv_int_apply(cx, TV_INT_DIV, tv_int_sub(cx, last, first), step);
    if (!tv_int_lt(steps, tv_int_of(MAX_RANGE_LENGTH)))
        return tv_exceed(cx, "the range is longer than the limit of %d", MAX_RANGE_LENGTH);
    size_t count = (size_t)steps.word + 1;
    const tv_value **items = tv_spend(cx, count) ? TV_ARRAY(cx, const tv_value *, count) : NULL;
    for (size_t i = 0; items && i < count; i++, first = tv_int_add(cx, first, step))
        items[i] = tv_value_int(cx, first);
    return tv_value_list(cx, (tv_values){items, count});
}

static tv_int word_arg(tv_ctx *cx, const tv_call *call, size_t i, int64_t least)
{
    return tv_int_of(tv_arg_int64(cx, call, i, least, INT64_MAX, 1));
}

static const tv_value *range(tv_ctx *cx, const tv_call *call)
{
    tv_int start = word_arg(cx, call, 0, INT64_MIN), stop = word_arg(cx, call, 1, INT64_MIN);
    return tv_range_list(cx, start, tv_int_sub(cx, stop, tv_int_of(1)), word_arg(cx, call, 2, 1));
}

static const tv_value *powers_of_two(tv_ctx *cx, const tv_call *call)
{
    tv_int least = word_arg(cx, call, 0, 0), most = word_arg(cx, call, 1, 0);
    TV_LIST(const tv_value *) items = {0};
    for (uint64_t power = 1; power <= (uint64_t)most.word; power *= 2)
        if (power >= (uint64_t)least.word)
            TV_PUSH(cx, &items, tv_value_int(cx, tv_int_of((int64_t)power)));
    if (!items.count)
        return tv_fail(cx, "the range holds no power of two");
    return tv_value_list(cx, (tv_values){items.at, items.count});
}

static const tv_function functions[] = {
    {"range", "start, stop, step?", range,
     "A list that ends before `stop`, as in Python; first..last includes its end.",
     "range(16, 64, 16)", "[16,32,48]"},
    {"powers_of_two", "least, most", powers_of_two,
     "The list of those from `least` to `most`, both included.", "powers_of_two(3, 32)",
     "[4,8,16,32]"},
    {0},
};

const tv_scope tv_range_scope = {&tv_printed_scope, .functions = functions, .topic = "Ranges"};
