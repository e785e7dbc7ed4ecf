/* The schemes against records of the upstream C++, which ran on a host one thread at a time. */
#include "tests/schemes/plans.h"

#include <stdlib.h>

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

static const char *json_text(const json_t *value)
{
    char *dump = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = TEXT("%s", dump);
    free(dump);
    return text;
}

static long long number(const json_t *record, const char *key)
{
    cr_assert(json_is_integer(json_object_get(record, key)), "no %s", key);
    return json_integer_value(json_object_get(record, key));
}

/* The array of this name, as a tuple. */
static const char *tuple(const json_t *record, const char *key)
{
    const char *array = json_text(json_object_get(record, key));
    return TEXT("(%.*s)", (int)strlen(array) - 2, array + 1);
}

static void assert_counts(const json_t *record, const char *prefix, const tv_simulated_side *side)
{
    ASSERT_TEXT(counts_of(side), TEXT("%lld %lld %lld", number(record, TEXT("%smissed", prefix)),
                                      number(record, TEXT("%sduplicated", prefix)),
                                      number(record, TEXT("%sout_of_bounds", prefix))));
}

static const tv_simulation *simulation_of(const char *function, json_t *record)
{
    tv_text keywords = {.cx = tv_test_ctx()};
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(record, "params"), key, value)
        tv_printf(&keywords, "%s%s=%s", keywords.length ? ", " : "", key, json_text(value));
    bool iterator = json_object_get(json_object_get(record, "params"), "iterations_d");
    return simulated("%s%s(%s)", function, iterator ? "_iterator" : "", tv_string(&keywords));
}

static void replay(const char *file, const char *function,
                   void (*compare)(const json_t *record, const tv_simulation *s))
{
    tv_strings lines = tv_test_split(tv_test_read(tv_test_oracle_path(file)), '\n');
    cr_assert_gt(lines.count, 30);
    for (size_t i = 0; i < lines.count && *lines.at[i]; i++) {
        json_t *record = tv_test_json(lines.at[i]);
        const tv_simulation *s = simulation_of(function, record);
        const char *condition = json_string_value(json_object_get(record, "refusal"));
        cr_assert_eq(s->plan->src.present || s->plan->dst.present, !condition, "%s",
                     s->plan->spec->text);
        if (condition)
            ASSERT_HAS(messages_of(s->plan), TEXT("atom-fit: refused (%s): ", condition));
        else
            compare(record, s);
    }
}

static void compare_tile(const json_t *record, const tv_simulation *s)
{
    const json_t *loads = json_object_get(record, "gmem"),
                 *stores = json_object_get(record, "smem");
    cr_assert_eq((size_t)s->plan->threads, json_array_size(stores));
    for (size_t t = 0; t < json_array_size(stores); t++) {
        json_t *all = tv_test_json("[]");
        for (size_t k = 0; k < json_array_size(loads); k++)
            json_array_extend(all, json_array_get(json_array_get(loads, k), t));
        ASSERT_TEXT(accesses_of(&s->plan->src, (int64_t)t), json_text(all));
        ASSERT_TEXT(accesses_of(&s->plan->dst, (int64_t)t), json_text(json_array_get(stores, t)));
    }
    assert_counts(record, "", &s->src);
    assert_counts(record, "smem_", &s->dst);
    cr_assert_eq(s->src.vectors.misaligned, number(record, "misaligned"));
    const char *words = messages_of(s->plan);
    ASSERT_HAS(words,
               TEXT("iterations %s, delta %s, a fragment of %lld\n", tuple(record, "iterations"),
                    tuple(record, "delta"), number(record, "fragment_elements")));
    if (number(record, "zero_filled"))
        ASSERT_HAS(words, TEXT("zeros: %lld element", number(record, "zero_filled")));
    else
        ASSERT_LACKS(words, "zeros");
}

static void compare_coop(const json_t *record, const tv_simulation *s)
{
    const json_t *waves = json_object_get(record, "offsets");
    size_t lanes = (size_t)s->plan->target->lanes;
    cr_assert_eq((size_t)s->plan->threads, json_array_size(waves) * lanes);
    for (size_t t = 0; t < (size_t)s->plan->threads; t++) {
        const json_t *lane = json_array_get(json_array_get(waves, t / lanes), t % lanes);
        ASSERT_TEXT(accesses_of(&s->plan->src, (int64_t)t), lane ? json_text(lane) : "[]");
    }
    assert_counts(record, "", &s->src);
    const char *words = messages_of(s->plan);
    ASSERT_HAS(words, TEXT("stride counts %s, a fragment of %lld\n", tuple(record, "stride_counts"),
                           number(record, "fragment_elements")));
    ASSERT_HAS(words, TEXT(" on %lld of ", number(record, "max_waves")));
    ASSERT_HAS(words, TEXT(": %lld each, walked as %s", number(record, "work_items_per_wave"),
                           tuple(record, "split_counts")));
    if (number(record, "fragment_overrun"))
        ASSERT_HAS(words, TEXT("overruns it by %lld\n", number(record, "fragment_overrun")));
    else
        ASSERT_LACKS(words, "overruns");
}

static void compare_fragment(const json_t *record, const tv_simulation *s)
{
    bool storage = json_object_get(record, "sizeof");
    const tv_simulated_side *side = storage ? &s->dst : &s->src;
    ASSERT_TEXT(accesses_of(side->side, 0), json_text(json_object_get(record, "offsets")));
    assert_counts(record, "", side);
    if (!storage)
        return;
    const char *words = messages_of(s->plan);
    ASSERT_HAS(words, TEXT("in %lld word", number(record, "storage_count")));
    ASSERT_HAS(words, TEXT("of %lld byte", number(record, "storage_word_bytes")));
    ASSERT_HAS(words, TEXT("sizeof %lld, alignof %lld\n", number(record, "sizeof"),
                           number(record, "alignof")));
}

Test(recorded, tile_loader)
{
    replay("tile-loader.jsonl", "tile_loader", compare_tile);
}

Test(recorded, coop_load)
{
    replay("coop-load.jsonl", "coop_load", compare_coop);
}

Test(recorded, fragments)
{
    replay("fragment.jsonl", "fragment", compare_fragment);
}
