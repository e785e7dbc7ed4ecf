/* What a release offered still works, and what it stored still gives the same verdicts. */
#include "tests/support/support.h"

#include "algebra/notation/function.h"
#include "cli/command.h"
#include "verify/library.h"
#include "verify/rules.h"

#include <criterion/parameterized.h>

typedef struct {
    char version[16];
} release;

static release releases[] = {{"0.1.0"}};

#define TEST_EACH_RELEASE(name)                                            \
    ParameterizedTestParameters(compatibility, name)                       \
    {                                                                      \
        return cr_make_param_array(release, releases, TV_COUNT(releases)); \
    }                                                                      \
    ParameterizedTest(release *r, compatibility, name)

static const char *fixture(const release *r, const char *name)
{
    return tv_test_source_path(
        tv_format(tv_test_ctx(), "tests/data/releases/%s/%s", r->version, name));
}

static tv_strings lines_of(const release *r, const char *name)
{
    tv_strings lines = tv_test_split(tv_test_read(fixture(r, name)), '\n');
    cr_assert_gt(--lines.count, 0, "%s is empty", name);
    return lines;
}

static void expect_lines(tv_strings lines, tv_test_run run)
{
    ASSERT_EXIT(run, 0);
    const char *all = tv_format(tv_test_ctx(), "\n%s", run.out);
    for (size_t i = 0; i < lines.count; i++)
        ASSERT_HAS(all, tv_format(tv_test_ctx(), "\n%s\n", lines.at[i]));
}

TEST_EACH_RELEASE(the_library_exports_its_functions)
{
    expect_lines(lines_of(r, "exports.txt"),
                 tv_test_shell("nm -D --defined-only --format=just-symbols '%s'",
                               tv_test_build_path("libtvcheck.so")));
}

TEST_EACH_RELEASE(the_catalog_has_its_names)
{
    expect_lines(lines_of(r, "catalog.txt"), tv_test_shell("tvcheck list | cut -d ' ' -f 1"));
}

static const tv_option *find_option(const char *command, const char *name)
{
    for (const tv_command *const *c = tv_commands; *c; c++)
        for (const tv_option *o = (*c)->options; o && o->name; o++)
            if (tv_equal((*c)->name, command) && tv_equal(o->name, name))
                return o;
    return NULL;
}

TEST_EACH_RELEASE(commands_take_their_flags)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_rows rows = tv_test_table(fixture(r, "flags.tsv"));
    for (size_t i = 0; i < rows.count; i++) {
        const char **row = rows.at[i].at;
        const tv_option *option = find_option(row[0], row[1]);
        cr_assert_not_null(option, "%s lost --%s", row[0], row[1]);
        cr_assert(*row[2] == '-' || *row[2] == option->letter, "%s lost -%s", row[0], row[2]);
        cr_assert_eq(!option->argument, tv_equal(row[3], "-"), "%s --%s", row[0], row[1]);
        tv_strings choices = tv_test_split(row[3], '|');
        for (size_t j = 0; choices.count > 1 && j < choices.count; j++)
            ASSERT_HAS(tv_format(cx, "|%s|", option->argument),
                       tv_format(cx, "|%s|", choices.at[j]));
    }
}

/* A parameter may be passed by name or by position, and new ones must be optional. */
static void expect_parameters(const tv_function *function, const char *released)
{
    tv_strings then = tv_test_split(released, ','), now = tv_test_split(function->parameters, ',');
    for (size_t i = 0; i < then.count || i < now.count; i++) {
        const char *was = i < then.count ? then.at[i] : "", *is = i < now.count ? now.at[i] : "";
        cr_assert(tv_equal(was, is) || (tv_ends_with(is, "?") && !*was) ||
                      tv_equal(is, tv_format(tv_test_ctx(), "%s?", was)),
                  "%s took (%s), and takes (%s)", function->name, released, function->parameters);
    }
}

TEST_EACH_RELEASE(expressions_keep_their_functions_and_parameters)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_scope *scope = tv_library_open(cx, &(tv_library_options){0})->scope;
    tv_test_rows rows = tv_test_table(fixture(r, "functions.tsv"));
    for (size_t i = 0; i < rows.count; i++) {
        tv_strings names = tv_test_split(rows.at[i].at[0], ' ');
        const char *parameters = rows.at[i].at[1];
        for (size_t j = 0; j < names.count; j++) {
            const tv_function *function = tv_find_function(scope, names.at[j]);
            cr_assert_not_null(function, "%s is gone", names.at[j]);
            expect_parameters(function, tv_substring(cx, parameters + 1, strlen(parameters) - 2));
        }
    }
}

TEST_EACH_RELEASE(rules_keep_their_names_and_severities)
{
    tv_test_rows rows = tv_test_table(fixture(r, "rules.tsv"));
    for (size_t i = 0; i < rows.count; i++) {
        const char *hint;
        const tv_rule *rule = tv_find_rule(tv_test_ctx(), rows.at[i].at[0], &hint);
        cr_assert_not_null(rule, "%s is gone", rows.at[i].at[0]);
        ASSERT_TEXT(tv_severity_name(rule->severity), rows.at[i].at[1]);
    }
}

/* An object may have gained fields, and a result may have gained evidence. Where the fixture has
 * null, any value will do. */
static void expect_json(const char *path, json_t *then, const json_t *now)
{
    tv_ctx *cx = tv_test_ctx();
    cr_assert_not_null(now, "%s is gone", path);
    if (json_is_object(then)) {
        for (void *i = json_object_iter(then); i; i = json_object_iter_next(then, i))
            expect_json(tv_format(cx, "%s.%s", path, json_object_iter_key(i)),
                        json_object_iter_value(i), json_object_get(now, json_object_iter_key(i)));
    } else if (tv_ends_with(path, ".evidence")) {
        for (size_t i = 0, k = 0; i < json_array_size(then); i++, k++) {
            while (k < json_array_size(now) &&
                   !json_equal(json_array_get(then, i), json_array_get(now, k)))
                k++;
            cr_assert_lt(k, json_array_size(now), "%s[%zu] is gone", path, i);
        }
    } else if (json_is_array(then)) {
        cr_assert_eq(json_array_size(now), json_array_size(then), "%s has another length", path);
        for (size_t i = 0; i < json_array_size(then); i++)
            expect_json(tv_format(cx, "%s[%zu]", path, i), json_array_get(then, i),
                        json_array_get(now, i));
    } else {
        cr_assert(json_is_null(then) || json_equal(then, now), "%s has changed", path);
    }
}

static void add_to_count(json_t *summary, const char *verdict, int change)
{
    json_t *count = json_object_get(summary, verdict);
    json_integer_set(count, json_integer_value(count) + change);
}

static void make_error(json_t *result, size_t finding)
{
    json_t *findings = json_object_get(result, "findings");
    json_string_set(json_object_get(json_array_get(findings, finding), "severity"), "error");
}

/* Release 0.1.0 only warned of two faults: bits of memory that an op leaves unwritten, and a wide
 * op on a run-time stride, which CuTe does not compile. The text of that plan now also shows which
 * integers are static. */
static void correct_wrong_results(json_t *output)
{
    json_t *results = json_object_get(output, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const char *name = json_string_value(json_object_get(result, "name"));
        if (tv_equal(name, "unwritten"))
            make_error(result, 1);
        if (!tv_equal(name, "runtime_stride"))
            continue;
        make_error(result, 0);
        json_string_set(json_object_get(result, "verdict"), "fail");
        json_object_set_new(result, "plan", json_null());
        add_to_count(json_object_get(output, "summary"), "pass", -1);
        add_to_count(json_object_get(output, "summary"), "fail", 1);
    }
}

static void expect_runs(const release *r, bool with_cutlass)
{
    tv_strings lines = lines_of(r, "runs.jsonl");
    size_t compared = 0;
    for (size_t i = 0; i < lines.count; i++) {
        json_t *then = tv_test_json(lines.at[i]);
        const char *command = json_string_value(json_object_get(then, "command"));
        if ((strstr(command, "$CUTLASS_DIR") != NULL) != with_cutlass)
            continue;
        tv_test_run now = tv_test_shell("cd '%s' && %s", fixture(r, ""), command);
        ASSERT_EXIT(now, (int)json_integer_value(json_object_get(then, "exit")));
        correct_wrong_results(json_object_get(then, "output"));
        expect_json(tv_format(tv_test_ctx(), "%s: ", command), json_object_get(then, "output"),
                    tv_test_json(now.out));
        compared++;
    }
    cr_assert_gt(compared, 0);
}

TEST_EACH_RELEASE(stored_files_give_the_same_json)
{
    expect_runs(r, false);
}

TEST_EACH_RELEASE(a_recording_of_cutlass_is_still_fresh)
{
    const char *version = tv_test_read(tv_test_cutlass_path("cutlass/version.h"));
    if (!strstr(version, "MAJOR 4\n#define CUTLASS_MINOR 3\n#define CUTLASS_PATCH 5\n"))
        cr_skip_test("CUTLASS_DIR is not version 4.3.5");
    expect_runs(r, true);
}

/* A plan's fingerprint is a hash of its finding's message, so this also holds those messages. */
TEST_EACH_RELEASE(a_baseline_accepts_the_same_findings)
{
    tv_test_run run = tv_test_shell("cd '%s' && tvcheck verify --strict --format json --baseline "
                                    "baseline.json faults.tv ops.hpp xe_traits.hpp",
                                    fixture(r, ""));
    json_t *report = tv_test_json(run.out);
    json_t *fail = json_object_get(json_object_get(report, "summary"), "fail");
    cr_assert(json_is_integer(fail) && json_integer_value(fail) == 0, "%s", run.out);
    cr_assert_null(json_object_get(report, "warnings"), "an entry is stale:\n%s", run.out);
}

Test(compatibility, a_printed_layout_with_a_swizzle_of_no_bits_is_in_shared_memory)
{
    const char *file = tv_test_file(
        "unswizzled.tv", "Buffer = Sw<0,4,3> o smem_ptr[16b](unset) o (32,8):(8,1)\n"
                         "Atom = Copy_Atom<UniversalCopy<uint128_t>, half_t>\n"
                         "Store = copy(make_tiled_copy(Atom, (32,1), (1,8)), dst = Buffer)\n");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", file), 0), "dst, shared memory");
}
