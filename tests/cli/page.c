/* Pictures in the programs that read them: Chromium and TeX. */
#include "tests/support/support.h"

#define MMA                                                                          \
    "mma_trait((16,16,16), a=((4,8),(2,2,2)):((32,1),(16,8,128)), b=(32,8):(1,32), " \
    "c=(32,8):(1,32))"
#define LOAD                                                                                  \
    "copy(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>, make_tiled_mma(" MMA ")), " \
    "src=smem((64,16):(16,1)))"

/* A comment is part of the expression, and so of the title. */
#define HOSTILE \
    " /* </script></title><img src=x> ]]> & \" \\input{x} $ ^ _ % # ~ { \xc3\xa9 \x01 */"

static void require(const char *program)
{
    if (tv_test_shell("command -v %s", program).code)
        cr_skip_test("%s is not installed", program);
}

/* The document after its scripts have run. */
static const char *rendered(const char *path)
{
    tv_test_run run =
        tv_test_shell("timeout 120 chromium --headless --no-sandbox --disable-gpu "
                      "--disable-background-networking "
                      "--window-size=1600,1400 --user-data-dir='%s' --dump-dom 'file://%s'",
                      tv_test_scratch("profile"), path);
    ASSERT_EXIT(run, 0);
    return run.out;
}

Test(page, responds_to_the_pointer_and_the_keys)
{
    require("chromium");
    tv_test_run run = TVCHECK("show", LOAD HOSTILE, "--format", "html");
    ASSERT_EXIT(run, 0);
    const char *test = tv_test_read(tv_test_source_path("tests/cli/page.js"));
    const char *page = tv_format(tv_test_ctx(), "%s<script>%s</script>", run.out, test);
    const char *document = rendered(tv_test_file("page.html", page));
    ASSERT_HAS(strstr(document, "<body>"), "<body>every check holds</body>");
}

Test(page, follows_an_element_through_a_chain)
{
    require("chromium");
    tv_test_run run = TVCHECK("show", "--from", tv_test_source_path("docs/gallery/examples.tv"),
                              "Unswizzled", "--format", "html");
    const char *test = tv_test_read(tv_test_source_path("tests/cli/chain_page.js"));
    const char *page = tv_format(tv_test_ctx(), "%s<script>%s</script>", OUTPUT_OF(run, 0), test);
    const char *document = rendered(tv_test_file("page.html", page));
    ASSERT_HAS(strstr(document, "<body>"), "<body>every check holds</body>");
}

Test(page, marks_a_share_on_its_tensor)
{
    require("chromium");
    const char *share = "local_partition(make_identity_tensor((3,4)), (2,2):(1,2), 3)";
    const char *page = OUTPUT_OF(TVCHECK("show", share, "--element", "3,1", "--format", "html"), 0);
    ASSERT_HAS(rendered(tv_test_file("page.html", page)),
               "(3,1) is T3V1, the coordinate (3,1), out-of-bounds");
}

Test(page, names_the_cta_and_the_box_of_an_element)
{
    require("chromium");
    const char *copy = "copy(make_tma_copy(SM90_TMA_LOAD_MULTICAST, "
                       "gmem((256,256):(256,1), type=half_t), "
                       "tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>, (16,128)), 2))";
    const char *page = OUTPUT_OF(TVCHECK("show", copy, "--element", "8,64", "--format", "html"), 0);
    ASSERT_HAS(rendered(tv_test_file("page.html", page)), "C1V512, box 1");
}

Test(page, refers_to_nothing_outside_itself)
{
    const char *page = TVCHECK("show", LOAD, "--format", "html").out;
    ASSERT_HAS(page, "default-src 'none'");
    const char *const references[] = {"://", "href=", " src=\"", "url(", "@import"};
    for (size_t i = 0; i < TV_COUNT(references); i++)
        ASSERT_LACKS(page, references[i]);
}

Test(page, keeps_a_title_as_text_in_each_format)
{
    const char *expression = "SM75_U32x1_LDSM_N" HOSTILE;
    const char *svg = TVCHECK("show", expression, "--format", "svg").out;
    ASSERT_HAS(svg, "&lt;img src=x&gt; ]]&gt; &amp;");
    ASSERT_LACKS(svg, "<img");
    ASSERT_LACKS(svg, "\x01");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", expression, "--format", "html"), 0), "<img");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", expression, "--format", "latex"), 0), "\\input");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", expression, "--format", "csv"), 0), "img");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", expression), 0), "\x01");
    json_t *json = tv_test_json(TVCHECK("show", expression, "--format", "json").out);
    ASSERT_TEXT(json_string_value(json_object_get(json, "title")), expression);
}

Test(page, latex_compiles_to_one_page)
{
    require("pdflatex");
    if (tv_test_shell("kpsewhich tikz.sty").code)
        cr_skip_test("TikZ is not installed");
    const char *path = tv_test_scratch("map.tex");
    const char *expression = "SM75_U32x1_LDSM_N" HOSTILE;
    ASSERT_EXIT(TVCHECK("show", expression, "--thread", "3", "-o", path), 0);
    tv_test_run run = tv_test_shell("cd '%s' && pdflatex -halt-on-error -interaction=nonstopmode "
                                    "-no-shell-escape map.tex",
                                    tv_test_scratch("."));
    ASSERT_HAS(run.out, "(1 page");
    ASSERT_LACKS(run.out, "Overfull");
}

Test(page, the_gallery_is_current)
{
    tv_test_run run = tv_test_shell("docs/gallery/draw.sh '%s' && cd docs/gallery && "
                                    "for f in *.svg; do cmp $f '%s'/$f || exit; done",
                                    tv_test_scratch("."), tv_test_scratch("."));
    cr_assert_eq(run.code, 0, "run docs/gallery/draw.sh: %s%s", run.out, run.err);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    while ((text = strstr(text, part)))
        count++, text++;
    return count;
}

Test(page, the_report_draws_each_failure_and_runs_no_script)
{
    const char *path = tv_test_file(
        "<b>&.tv",
        "Good = SM75_U32x1_LDSM_N\n"
        "Wrong = copy_trait((32,32):(32,1), (32,32):(32,1), instruction=\"movmatrix.trans\")\n"
        "Slow = " LOAD "\n"
        "Refused = tile_loader(tile_rows=8, tile_cols=32, threads=3)\n");
    tv_test_run run = TVCHECK("verify", path, "--format", "html");
    ASSERT_EXIT(run, 1);
    cr_expect_eq(count_of(run.out, "<article"), 3);
    cr_expect_eq(count_of(run.out, "<svg"), 2);
    cr_expect_eq(count_of(run.out, "<tr>"), 1 + 4);
    ASSERT_HAS(run.out, "Actual destination");
    ASSERT_HAS(run.out, "bank conflict within its phase");
    ASSERT_HAS(run.out, "No picture: there is nothing to draw");
    ASSERT_HAS(run.out, "dst = ((4,8),(16,2)):((256,16),(1,128))");
    ASSERT_HAS(run.out, "&lt;b&gt;&amp;.tv:2");
    ASSERT_LACKS(run.out, "<b>");
    ASSERT_LACKS(run.out, "<script");
}
