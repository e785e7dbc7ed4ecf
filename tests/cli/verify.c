/* tvcheck verify, list, explain and diff, as a user runs them. */
#include "tests/support/support.h"

#include <sys/stat.h>
#include <unistd.h>

#define GOOD "Good = copy_trait((32,32):(32,1), (32,32):(32,1))\n"
#define BAD "Bad = copy_trait((32,32):(64,1), (32,32):(64,1))\n"
#define WARNED "Warned = copy_trait((1,4):(0,2), (1,4):(0,2), val_id = 8:1)\n"
#define UNDECIDED "Open = UniversalCopy<uint4_t>\n"

/* The value at a path such as "results.0.name", as text; "" if there is none. */
static const char *at(const json_t *value, const char *path)
{
    tv_strings steps = tv_test_split(path, '.');
    for (size_t i = 0; i < steps.count; i++)
        value = json_is_array(value) ? json_array_get(value, strtoul(steps.at[i], NULL, 10))
                                     : json_object_get(value, steps.at[i]);
    if (json_is_integer(value))
        return tv_format(tv_test_ctx(), "%lld", (long long)json_integer_value(value));
    return json_is_string(value) ? json_string_value(value) : "";
}

static const char *ops(void)
{
    return tv_test_source_path("tests/data/verify/ops.hpp");
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *found = strstr(text, old);
    cr_assert_not_null(found, "no %s", old);
    return tv_format(tv_test_ctx(), "%.*s%s%s", (int)(found - text), text, new,
                     found + strlen(old));
}

Test(verify, the_catalog_passes_on_models)
{
    tv_test_run run = TVCHECK("verify");
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.err, "");
    ASSERT_HAS(run.out, "on model evidence");
    ASSERT_HAS(TVCHECK("verify", "SM75_U32x1_MOVM_T", "UniversalCopy<half_t>").out, "2 passed");
    ASSERT_HAS(TVCHECK("verify", "SM80_CP_ASYNC_CACHEALWAYS").out, "3 passed");
    ASSERT_HAS(TVCHECK("verify", "SM75_U32x1_MOVM").err, "SM75_U32x1_MOVM_T");
    ASSERT_HAS(TVCHECK("list").out, "ldmatrix.x4.trans");
}

Test(verify, exit_codes)
{
    const char *warned = tv_test_file("warned.tv", WARNED);
    ASSERT_EXIT(TVCHECK("verify", tv_test_file("good.tv", GOOD)), 0);
    ASSERT_EXIT(TVCHECK("verify", warned), 0);
    ASSERT_EXIT(TVCHECK("verify", "--strict", warned), 1);
    ASSERT_EXIT(TVCHECK("verify", tv_test_file("bad.tv", GOOD BAD UNDECIDED)), 1);
    ASSERT_EXIT(TVCHECK("verify", "--only", "G*", tv_test_scratch("bad.tv")), 0);
    ASSERT_EXIT(TVCHECK("verify", "--only", "None*", tv_test_scratch("bad.tv")), 2);
    ASSERT_EXIT(TVCHECK("verify", tv_test_file("open.tv", GOOD UNDECIDED)), 3);
    ASSERT_EXIT(TVCHECK("verify", tv_test_file("empty.hpp", "int x;\n")), 2);
    ASSERT_EXIT(TVCHECK("verify", tv_test_scratch("absent.hpp")), 2);
    ASSERT_EXIT(TVCHECK("verify", "4:1"), 2);
    ASSERT_EXIT(TVCHECK("verify", "--format", "xml"), 2);
    ASSERT_EXIT(TVCHECK("verify", "-o", tv_test_scratch("no/such/folder")), 2);
}

Test(verify, no_gpu_is_undecided_and_says_why)
{
    tv_test_run run = tv_test_shell("CUDA_VISIBLE_DEVICES= tvcheck verify --gpu");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.err, "no usable GPU: ");
    ASSERT_LACKS(run.out, "hardware");
}

Test(verify, a_fix_can_be_pasted)
{
    tv_test_run run = TVCHECK("verify", "--format", "json", ops());
    ASSERT_EXIT(run, 1);
    const json_t *json = tv_test_json(run.out);
    ASSERT_TEXT(at(json, "summary.pass"), "1");
    ASSERT_TEXT(at(json, "results.1.name"), "Transpose");
    ASSERT_TEXT(at(json, "results.1.line"), "30");
    ASSERT_TEXT(at(json, "results.1.evidence.1"), "model");
    ASSERT_TEXT(at(json, "results.1.findings.0.line"), "33");
    ASSERT_TEXT(at(json, "results.1.findings.0.witness.wrong_bits"), "896");
    ASSERT_TEXT(at(json, "results.1.findings.0.fix.dst"), "((4,8),(16,2)):((256,16),(1,128))");
    ASSERT_TEXT(at(json, "results.1.findings.0.fix.ref"), "");

    tv_strings lines = tv_test_split(tv_test_read(ops()), '\n');
    lines.at[32] = at(json, "results.1.findings.0.fix_code");
    tv_text fixed = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < lines.count; i++)
        tv_printf(&fixed, "%s\n", lines.at[i]);
    ASSERT_EXIT(TVCHECK("verify", tv_test_file("fixed.hpp", tv_string(&fixed))), 0);
}

static const char *with_transpose_trait(const char *definition)
{
    const char *text = tv_test_read(ops());
    int kept = (int)(strstr(text, "template <>\nstruct Copy_Traits<Transpose>") - text);
    return tv_test_file("more.hpp", tv_format(tv_test_ctx(), "%.*s%s}\n", kept, text, definition));
}

Test(verify, a_fix_allows_for_aliases_and_bases)
{
    tv_test_run run =
        TVCHECK("verify", with_transpose_trait(
                              "struct Plain { using ThrID = Layout<_32>;\n"
                              "  using SrcLayout = Layout<Shape<_32,_32>, Stride<_32,_1>>;\n"
                              "  using DstLayout = SrcLayout; using RefLayout = DstLayout; };\n"
                              "template <> struct Copy_Traits<Transpose> : Plain {};\n"));
    ASSERT_HAS(run.out, "more.hpp:32:13: error: Transpose: movmatrix.trans puts");
    ASSERT_HAS(run.out, "more.hpp:31\n");
    ASSERT_HAS(run.out, "using RefLayout = Layout<Shape<Shape<_4,_8>");

    /* An alias follows the fix, however it is spelled. */
    run = TVCHECK(
        "verify",
        with_transpose_trait(
            "struct Store { using SRegisters = uint32_t[1]; using DRegisters = uint32_t[1]; };\n"
            "template <> struct Copy_Traits<Store> { using ThrID = Layout<_32>;\n"
            "  using SrcLayout = Layout<Shape<_32,_32>, Stride<_64,_1>>;\n"
            "  typedef Layout<Shape<_32,_32>, Stride<_32,_1>> DstLayout;\n"
            "  typedef SrcLayout RefLayout; };\n"));
    ASSERT_HAS(run.out, "fix:  using SrcLayout = Layout<Shape<_32,_32>,Stride<_32,_1>>;\n");
    ASSERT_LACKS(run.out, "using RefLayout");
}

Test(verify, from_comes_before_the_catalog)
{
    ASSERT_EXIT(TVCHECK("verify", "--from", ops(), "Load_x1"), 0);
    ASSERT_EXIT(TVCHECK("verify", "--from", ops(), "Transpose"), 1);
    const char *mine = tv_test_file("mine.tv", replaced(BAD, "Bad", "SM75_U32x4_LDSM_N"));
    ASSERT_EXIT(TVCHECK("verify", "--from", mine, "SM75_U32x4_LDSM_N"), 1);
    ASSERT_EXIT(TVCHECK("verify", "--from", tv_test_scratch("absent.tv")), 2);
    ASSERT_HAS(TVCHECK("eval", "--from", ops(), "Load_x1.DstLayout").out, "(32,32):(32,1)");
}

Test(verify, a_folder_is_read_in_order_despite_link_loops_and_bad_files)
{
    tv_test_file("tree/b/second.tv", BAD);
    tv_test_file("tree/a.tv", "Broken = copy_trait(,)\n" GOOD);
    tv_test_file("tree/.git/hidden.tv", BAD);
    tv_test_file("tree/notes.txt", BAD);
    cr_assert(symlink("..", tv_test_scratch("tree/b/up")) == 0);
    cr_assert(symlink("self", tv_test_scratch("tree/self")) == 0);
    cr_assert(symlink("nowhere", tv_test_scratch("tree/b/dangling.h")) == 0);
    cr_assert(mkfifo(tv_test_scratch("tree/pipe.h"), 0600) == 0);
    tv_test_run run = TVCHECK("verify", "--format", "json", tv_test_scratch("tree"),
                              tv_test_scratch("tree/a.tv"));
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "dangling.h");
    ASSERT_HAS(run.err, "a.tv:1:");
    const json_t *json = tv_test_json(run.out);
    ASSERT_TEXT(at(json, "results.0.name"), "Good");
    ASSERT_TEXT(at(json, "results.1.name"), "Bad");
    ASSERT_TEXT(at(json, "results.2.name"), "");
    ASSERT_TEXT(at(json, "errors.2.message"), "");
}

Test(verify, output_stays_short_when_hundreds_pass)
{
    tv_text script = {.cx = tv_test_ctx()};
    for (int i = 0; i < 300; i++)
        tv_printf(&script, "T%d" GOOD, i);
    const char *path = tv_test_file("many.tv", tv_string(&script));
    tv_test_run run = TVCHECK("verify", path);
    ASSERT_HAS(run.out, "300 passed (300 on algebra alone)");
    cr_assert_lt(tv_test_split(run.out, '\n').count, 5);
    ASSERT_HAS(TVCHECK("verify", "-v", path).out, "T299Good");
}

Test(verify, a_template_with_no_instance_and_an_unused_glob_are_reported)
{
    static const char sparse[] = "# tvcheck: allow(hole) padding\n"
                                 "Sparse<N> = copy_trait((1,N):(0,2), (1,N):(0,2))\n" GOOD;
    tv_test_run run = TVCHECK("verify", tv_test_file("idle.tv", sparse));
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.out, "Sparse: this template has no instance");
    const char *used = tv_test_file("used.tv", tv_format(tv_test_ctx(), "%sSparse<4>\n", sparse));
    ASSERT_HAS(TVCHECK("verify", used).out, "2 passed (2 on algebra alone), 2 findings suppressed");
    ASSERT_HAS(TVCHECK("verify", "--only", "Good", "--only", "Spares*", used).err,
               "'Spares*' matches nothing");
}

Test(verify, a_shared_finding_is_printed_once)
{
    const char *out = TVCHECK("verify", tv_test_file("a.tv", BAD "Alias = Bad\n")).out;
    ASSERT_HAS(out, "the same goes for\n              Alias (line 2)\n");
    ASSERT_LACKS(out, "error: Alias");
    ASSERT_HAS(out, "2 failed");
}

Test(verify, output_that_is_lost_is_never_a_pass)
{
    static const char *const commands[] = {"verify >/dev/full",
                                           "verify >&-",
                                           "verify -o /dev/full",
                                           "verify --write-baseline /dev/full",
                                           "list >/dev/full",
                                           "explain >/dev/full",
                                           "diff UniversalCopy UniversalCopy >/dev/full"};
    for (size_t i = 0; i < TV_COUNT(commands); i++) {
        tv_test_run run = tv_test_shell("tvcheck %s", commands[i]);
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, "cannot write");
    }
}

Test(waivers, cover_one_rule_of_one_trait)
{
    const char *waived = tv_test_file("a.tv", "# tvcheck: allow(hole) padding\n" BAD);
    tv_test_run run = TVCHECK("verify", "--strict", "--format", "json", waived);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(at(tv_test_json(run.out), "results.0.findings.0.suppressed"), "padding");

    run = TVCHECK("verify", tv_test_file("b.tv", "# tvcheck: allow(hole) padding\n" GOOD BAD));
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.err, "does nothing");
    run = TVCHECK("verify", tv_test_file("c.tv", "# tvcheck: allow(holes) padding\n" BAD));
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.err, "did you mean 'hole'");

    const char *header = replaced(tv_test_read(ops()), "template <>\nstruct Copy_Traits<Transpose>",
                                  "// tvcheck: allow(wrong-transfer) applied twice\n"
                                  "template <>\nstruct Copy_Traits<Transpose>");
    run = TVCHECK("verify", tv_test_file("d.hpp", header));
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "1 finding suppressed");
}

Test(baselines, survive_moves_but_not_changes)
{
    const char *path = tv_test_file("t.tv", GOOD BAD), *baseline = tv_test_scratch("base.json");
    ASSERT_EXIT(TVCHECK("verify", "--write-baseline", baseline, path), 0);
    tv_test_run run =
        TVCHECK("verify", "--baseline", baseline, tv_test_file("t.tv", "\n\n" BAD GOOD));
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.err, "");
    ASSERT_TEXT(TVCHECK("verify", "--baseline", baseline, "--only", "Good", path).err, "");

    tv_test_file("t.tv", "Bad = copy_trait((32,32):(128,1), (32,32):(128,1))\n");
    run = TVCHECK("verify", "--baseline", baseline, path);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.err, "stale baseline entry: hole of Bad");
    run = TVCHECK("verify", "--baseline", baseline, tv_test_file("t.tv", GOOD));
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.err, "which is gone");

    const char *before = tv_test_read(baseline);
    ASSERT_EXIT(TVCHECK("verify", "--write-baseline", baseline, tv_test_scratch("absent.tv")), 2);
    ASSERT_TEXT(tv_test_read(baseline), before);
}

Test(baselines, match_an_unnamed_statement_by_its_text)
{
    const char *bare = strchr(BAD, '=') + 1, *baseline = tv_test_scratch("base.json");
    ASSERT_EXIT(TVCHECK("verify", "--write-baseline", baseline, tv_test_file("t.tv", bare)), 0);
    const char *moved = tv_test_file("t.tv", tv_format(tv_test_ctx(), GOOD "%s", bare));
    tv_test_run run = TVCHECK("verify", "--baseline", baseline, moved);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.err, "");
}

Test(baselines, format_1_is_read_and_nothing_else)
{
    const char *fixture = tv_test_source_path("tests/data/verify/baseline-1.json");
    ASSERT_EXIT(TVCHECK("verify", "--baseline", fixture, ops()), 0);
    static const char *const others[] = {"", "[]", "{\"tvcheck_baseline\": 2, \"entries\": []}",
                                         "{\"tvcheck_baseline\": 1, \"entries\": [{}]}", "{\"a\":"};
    for (size_t i = 0; i < TV_COUNT(others); i++) {
        tv_test_run run = TVCHECK("verify", "--baseline", tv_test_file("b.json", others[i]), ops());
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, "b.json");
    }
}

Test(formats, escape_special_characters)
{
    const char *path = tv_test_file("a&b<c>,\"d\":%\n\001\xff.tv", BAD UNDECIDED WARNED);
    const char *junit = TVCHECK("verify", "--format", "junit", path).out;
    ASSERT_HAS(junit, "a&amp;b&lt;c&gt;,&quot;d&quot;:%&#10;\uFFFD\uFFFD.tv");
    ASSERT_HAS(junit, "tests=\"3\" failures=\"1\" errors=\"1\"");
    ASSERT_HAS(junit, "<failure type=\"hole\"");

    const char *github = TVCHECK("verify", "--format", "github", path).out;
    ASSERT_HAS(github, "a&b<c>%2C\"d\"%3A%25%0A\uFFFD\uFFFD.tv,line=1,col=18,title=hole::Bad: ");
    ASSERT_HAS(github, "title=undecided::Open: ");

    const json_t *sarif = tv_test_json(TVCHECK("verify", "--format", "sarif", path).out);
    ASSERT_TEXT(at(sarif, "version"), "2.1.0");
    ASSERT_TEXT(at(sarif, "runs.0.results.0.ruleId"), "hole");
    ASSERT_HAS(at(sarif, "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri"),
               "a%26b%3Cc%3E%2C%22d%22%3A%25%0A%01%FF.tv");
    ASSERT_HAS(at(tv_test_json(TVCHECK("verify", "--format", "json", path).out), "results.0.file"),
               "\uFFFD.tv");
}

Test(formats, sarif_has_no_stray_placeholder_or_link)
{
    const json_t *sarif =
        tv_test_json(TVCHECK("verify", "--format", "sarif", "a{0}[b](c).hpp").out);
    ASSERT_HAS(at(sarif, "runs.0.invocations.0.toolExecutionNotifications.0.message.text"),
               "a{{0}}\\[b\\](c).hpp");
}

Test(formats, a_plan_has_sides)
{
    const char *path =
        tv_test_file("plan.tv", "stage = copy(make_tiled_copy(Copy_Atom<UniversalCopy<uint32_t>, "
                                "float>, (32,1):(1,0), (1,1):(0,0)),\n"
                                "             src=gmem((32,2):(2,1)), dst=smem((32,2):(1,32)))\n");
    ASSERT_HAS(TVCHECK("verify", path).out, "16 sectors (ideal 8)");
    const json_t *json = tv_test_json(TVCHECK("verify", "--format", "json", path).out);
    ASSERT_TEXT(at(json, "results.0.kind"), "plan");
    ASSERT_TEXT(at(json, "results.0.sides.src.sectors"), "16");
    ASSERT_TEXT(at(json, "results.0.sides.dst.wavefronts"), "2");
    ASSERT_HAS(TVCHECK("verify", "--format", "github", path).out, "title=uncoalesced::stage: ");
    ASSERT_HAS(TVCHECK("verify", "--strict", "--format", "junit", path).out,
               "<failure type=\"uncoalesced\"");
}

Test(explain, docs_rules_md_matches_the_rule_table)
{
    ASSERT_TEXT(tv_test_read(tv_test_source_path("docs/rules.md")),
                TVCHECK("explain", "--format", "markdown").out);
    ASSERT_HAS(TVCHECK("explain", "overlap").out, "Wrong:");
    tv_test_run run = TVCHECK("explain", "overlaps");
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "did you mean 'overlap'");
}

Test(diff, tells_respelling_from_change)
{
    const char *old = tv_test_source_path("tests/data/verify/traits-1.tv");
    const char *new = tv_test_source_path("tests/data/verify/traits-next.tv");
    tv_test_run run = TVCHECK("diff", "--format", "json", old, new);
    ASSERT_EXIT(run, 1);
    static const char *const expected[] = {"respelled", "renumbered", "unchanged", "changed"};
    for (size_t i = 0; i < TV_COUNT(expected); i++)
        ASSERT_TEXT(at(tv_test_json(run.out), tv_format(tv_test_ctx(), "changes.%zu.change", i)),
                    expected[i]);
    ASSERT_EXIT(TVCHECK("diff", "--only", "[LV]*", old, new), 0);
    const char *one = tv_test_file("one.tv", GOOD), *two = tv_test_file("two.tv", GOOD BAD);
    ASSERT_EXIT(TVCHECK("diff", one, two), 0);
    ASSERT_HAS(TVCHECK("diff", two, one).out, "removed: Bad");
    ASSERT_EXIT(TVCHECK("diff", one, tv_test_scratch("absent.tv")), 2);
}

Test(cutlass, only_the_known_defects_fail)
{
    const char *folder = tv_test_cutlass_path("cute/atom");
    const char *version = tv_test_read(tv_test_cutlass_path("cutlass/version.h"));
    if (!strstr(version, "MAJOR 4") || !strstr(version, "MINOR 3"))
        cr_skip_test("the known defects are those of CUTLASS 4.3");
    tv_test_run run = TVCHECK("verify", "--format", "json", folder);
    ASSERT_EXIT(run, 1);
    const json_t *json = tv_test_json(run.out), *results = json_object_get(json, "results");
    ASSERT_TEXT(at(json, "summary.fail"), "15");
    ASSERT_TEXT(at(json, "summary.undecided"), "0");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!tv_equal(at(result, "verdict"), "fail"))
            continue;
        if (tv_equal(at(result, "kind"), "copy-trait")) {
            ASSERT_TEXT(at(result, "name"), "SM75_U32x1_MOVM_T");
            ASSERT_TEXT(at(result, "findings.0.fix.dst"), "((4,8),(16,2)):((256,16),(1,128))");
        } else if (tv_equal(at(result, "findings.0.rule"), "malformed-layout")) {
            ASSERT_HAS(at(result, "name"), "SM80_16x8x128_S32U1U1S32_TN_");
        } else if (tv_equal(at(result, "findings.0.rule"), "invalid-op")) {
            ASSERT_TEXT(at(result, "name"), "SM61_DP2A");
        } else if (tv_equal(at(result, "findings.0.rule"), "wrong-type")) {
            ASSERT_HAS(at(result, "name"), "_TN_VS<");
            ASSERT_TEXT(at(result, "findings.0.witness.member"), "SFVecSize");
        } else {
            ASSERT_HAS(at(result, "name"), "SM80_16x8x32_S32");
            ASSERT_HAS(at(result, "findings.1.message"), "160 of the 256");
        }
    }
}
