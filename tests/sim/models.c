#include "sim/models/model.h"
#include "tests/support/support.h"

static const tv_placement *model(const char *opcode)
{
    const tv_placement *t = tv_model_placement(tv_test_ctx(), tv_instruction_parse(opcode));
    cr_assert_not_null(t, "%s", opcode);
    return t;
}

static const tv_placement *matrix_model(const char *family, int count, bool transposed)
{
    return model(tv_format(tv_test_ctx(), "%s.x%d%s", family, count, transposed ? ".trans" : ""));
}

/* The source of each 16-bit unit, as the recorded table writes it. */
static const char *halfwords(const tv_placement *t)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot += 16) {
        int64_t from = t->dst.locations[slot];
        for (int32_t bit = 0; bit < 16; bit++)
            cr_assert_eq(t->dst.locations[slot + bit],
                         from < 0 ? TV_UNWRITTEN : from / 16 * 16 + bit);
        tv_put(&out, slot ? "," : "");
        tv_put(&out, from < 0 ? "-" : tv_format(out.cx, "%d", (int)from / 16));
    }
    return tv_string(&out);
}

Test(models, equal_what_an_h100_did)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("h100-transfers.tsv"));
    int compared = 0;
    for (size_t r = 0; r < rows.count; r++) {
        const char **row = rows.at[r].at, *name = row[0];
        if (strstr(name, "Shuffle"))
            continue;
        int count = (strchr(name, 'x')[1] - '0') / (strstr(name, "U16") ? 2 : 1);
        const tv_placement *t = strstr(name, "MOVM")
                                    ? model("movmatrix")
                                    : matrix_model(strstr(name, "LDSM") ? "ldmatrix" : "stmatrix",
                                                   count, tv_ends_with(name, "_T"));
        ASSERT_TEXT(tv_format(tv_test_ctx(), "%d", t->src.bits), row[1]);
        ASSERT_TEXT(tv_format(tv_test_ctx(), "%d", t->dst.bits), row[2]);
        ASSERT_TEXT(halfwords(t), row[3]);
        compared++;
    }
    cr_assert_eq(compared, 13);
}

Test(models, stmatrix_undoes_ldmatrix_and_leaves_other_rows_alone)
{
    for (int form = 0; form < 6; form++) {
        int count = 1 << form / 2;
        const tv_placement *load = matrix_model("ldmatrix", count, form % 2);
        const tv_placement *store = matrix_model("stmatrix", count, form % 2);
        for (int32_t slot = 0; slot < tv_dst_slots(store); slot++) {
            int64_t held = store->dst.locations[slot];
            cr_assert(slot < 1024 * count ? held >= 0 && load->dst.locations[held] == slot
                                          : held == TV_UNWRITTEN);
        }
    }
}

Test(models, trans_is_movmatrix_on_each_register)
{
    const tv_placement *mov = model("movmatrix");
    for (int count = 1; count <= 4; count *= 2) {
        const tv_placement *plain = matrix_model("ldmatrix", count, false);
        const tv_placement *trans = matrix_model("ldmatrix", count, true);
        for (int32_t slot = 0; slot < tv_dst_slots(trans); slot++) {
            int32_t lane = slot / (32 * count), reg = slot / 32 % count;
            int64_t from = mov->dst.locations[32 * lane + slot % 32];
            cr_assert_eq(trans->dst.locations[slot],
                         plain->dst.locations[(from / 32 * count + reg) * 32 + from % 32]);
        }
    }
}

Test(models, the_first_lanes_are_as_the_manual_draws_them)
{
    cr_assert(tv_starts_with(halfwords(model("ldmatrix.x2")), "0,1,64,65,2,3,66,67,"));
    cr_assert(tv_starts_with(halfwords(model("movmatrix")), "0,8,16,24,32,40,48,56,1,9,"));
}

Test(models, a_copy_by_one_thread_keeps_the_order)
{
    ASSERT_TEXT(halfwords(model("cp.async.ca.b64")), "0,1,2,3");
    ASSERT_TEXT(halfwords(model("st.shared.b32")), "0,1");
}

Test(models, none_for_what_is_unknown_or_does_not_exist)
{
    tv_ctx *cx = tv_test_ctx();
    cr_assert_null(tv_model_placement(cx, tv_instruction_parse("atom.cas.b32")));
    cr_assert_null(tv_model_placement(cx, tv_instruction_parse("cp.async.cg.b64")));
    ASSERT_OK(cx);
}
