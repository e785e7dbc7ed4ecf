/* The JSON fields that release 0.1.0 prints only with a GPU are all still there, with their types.
 * tests/compatibility covers the commands that need no driver. */
#include "tests/kernels/mock.h"

#include <stdlib.h>

/* `paths` is a list with spaces between its items, and a path has slashes between its keys. */
static void assert_fields(const json_t *root, const char *type, const char *paths)
{
    static const char *const type_names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "real",   [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null"};
    tv_strings list = tv_test_split(paths, ' ');
    for (size_t i = 0; i < list.count; i++) {
        tv_strings keys = tv_test_split(list.at[i], '/');
        const json_t *value = root;
        for (size_t k = 0; k < keys.count; k++)
            value = json_is_array(value) ? json_array_get(value, strtoul(keys.at[k], NULL, 10))
                                         : json_object_get(value, keys.at[k]);
        cr_assert_not_null(value, "%s is gone", list.at[i]);
        cr_assert_str_eq(type_names[json_typeof(value)], type, "%s is no %s", list.at[i], type);
    }
}

/* Checks the fields that every campaign has. */
static const json_t *campaign_json(const char *mode, int count, int code)
{
    const char *command = tv_format(tv_test_ctx(), "fuzz --format json --count %d", count);
    const json_t *root = tv_test_json(OUTPUT_OF(on_mock(mode, command), code));
    assert_fields(root, "integer", "schema seed shard shards copies distinct elements");
    assert_fields(root, "real", "seconds");
    assert_fields(root, "boolean", "interrupted");
    assert_fields(root, "string", "gpu");
    assert_fields(root, "object", "instructions");
    return root;
}

Test(json_fields, of_a_passing_campaign)
{
    const json_t *root = campaign_json("turing", 200, 0);
    assert_fields(root, "integer",
                  "instructions/ldmatrix.x4/copies instructions/ldmatrix.x4/elements");
    cr_assert_null(json_object_get(root, "failure"));
}

#define FAILURE_STRINGS "failure/verdict failure/drawn failure/shrunk failure/command"

Test(json_fields, of_a_failing_campaign)
{
    const json_t *root = campaign_json("no-zfill", 100, 1);
    assert_fields(root, "integer", "failure/number");
    assert_fields(root, "string", FAILURE_STRINGS);
}

Test(json_fields, of_an_undecided_campaign)
{
    const json_t *root = campaign_json("faulting", 3, 3);
    assert_fields(root, "integer", "failure/number");
    assert_fields(root, "string", FAILURE_STRINGS " failure/reason");
}

/* On the mock driver, the first op faults and the second passes. */
Test(json_fields, of_verify_on_a_gpu)
{
    const char *command = "verify --gpu --format json SM75_U32x1_LDSM_N 'UniversalCopy<uint32_t>'";
    const json_t *root = tv_test_json(OUTPUT_OF(on_mock("turing", command), 3));
    assert_fields(root, "integer", "schema summary/pass summary/fail summary/undecided");
    assert_fields(root, "string", "gpu results/0/reason results/1/evidence/2");
    for (size_t i = 0; i < 2; i++) {
        const json_t *result = json_array_get(json_object_get(root, "results"), i);
        assert_fields(result, "string", "name kind file verdict instruction basis");
        assert_fields(result, "string", "layouts/thr_id layouts/src layouts/dst layouts/ref");
        assert_fields(result, "integer", "line");
        assert_fields(result, "array", "evidence findings");
    }
}
