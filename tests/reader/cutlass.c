/* CUTLASS's own traits, against what g++ printed for them. */
#include "tests/reader/reading.h"

enum { FILE_NAME, LINE, OP, KIND, INSTANCE, THR_ID, SRC, DST, REF, SRC_BITS, DST_BITS };

/* The row's op, with the arguments of its instance in place of the parameters. */
static const char *instance_of(tv_strings row)
{
    tv_strings pairs = tv_test_split(row.at[INSTANCE], ';');
    tv_text out = {.cx = tv_test_ctx()};
    for (const char *p = row.at[OP]; *p;) {
        size_t length = strcspn(p, "<>,");
        const char *word = tv_substring(out.cx, p, length ? length : 1);
        p += strlen(word);
        for (size_t i = 0; i < pairs.count; i++)
            if (tv_starts_with(pairs.at[i], FORMAT("%s=", word)))
                word = strchr(pairs.at[i], '=') + 1;
        if (tv_ends_with(word, "..."))
            out.data[--out.length] = '\0'; /* an empty pack, and its comma */
        else
            tv_put(&out, word);
    }
    return tv_string(&out);
}

static void assert_registers(tv_registers registers, const char *bits)
{
    if (*bits)
        ASSERT_TEXT(FORMAT("%" PRId64, registers.count * registers.bits), bits);
}

Test(cutlass, every_copy_trait_is_as_the_compiler_has_it)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("cutlass-4.3.5-traits.tsv"));
    tv_reader_options options = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (*rows.at[i].at[INSTANCE])
            TV_PUSH(cx, &options.instances, instance_of(rows.at[i]));
    tv_reader *reader = tv_reader_new(cx, &options);
    tv_traits traits = {0};
    for (size_t i = 0, next = 0; i < rows.count; i++) {
        const char **row = rows.at[i].at;
        if (!i || !tv_equal(row[FILE_NAME], rows.at[i - 1].at[FILE_NAME])) {
            cr_assert_eq(next, traits.count);
            traits = tv_read_traits(reader, tv_test_cutlass_path(row[FILE_NAME]));
            next = 0;
        }
        cr_assert_lt(next, traits.count, "%s", row[OP]);
        const tv_trait *t = traits.at[next++];
        ASSERT_TEXT(FORMAT("%zu %s", tv_span_line(t->at),
                           t->reason     ? t->reason
                           : t->instance ? t->instance
                                         : ""),
                    FORMAT("%s %s", row[LINE], row[INSTANCE]));
        for (tv_member_id id = TV_THR_ID; id <= TV_REF; id++)
            ASSERT_TEXT(tv_layout_text(cx, tv_get_member(t, id).layout), row[THR_ID + id]);
        assert_registers(t->op.src, row[SRC_BITS]);
        assert_registers(t->op.dst, row[DST_BITS]);
    }
    cr_assert(rows.count == 250 && tv_check_instances_matched(reader), "%s", tv_error(cx));
}

Test(cutlass, nothing_is_undecided)
{
    tv_test_run run = TVCHECK("verify", tv_test_cutlass_path("cute/atom"));
    ASSERT_EXIT(run, 1);
    ASSERT_LACKS(run.out, "undecided");
    ASSERT_HAS(run.out, "SM75_U32x1_MOVM_T: movmatrix.trans puts 896 of 1024 bits");
    ASSERT_TEXT(run.err, "");
}
