#include "verify/probe/hardware.h"

#include "sim/models/model.h"
#include "tests/support/support.h"

typedef TV_LIST(tv_instruction) instructions;

static instructions every_instruction(tv_ctx *cx)
{
    tv_strings opcodes = tv_test_split(
        "movmatrix ldmatrix.x1 ldmatrix.x2 ldmatrix.x4 ldmatrix.x1.trans ldmatrix.x2.trans "
        "ldmatrix.x4.trans stmatrix.x1 stmatrix.x2 stmatrix.x4 stmatrix.x1.trans "
        "stmatrix.x2.trans stmatrix.x4.trans",
        ' ');
    tv_strings sized = tv_test_split("copy ld st ld.shared st.shared ld.global st.global "
                                     "cp.async.ca cp.async.cg cp.async.ca.zfill cp.async.cg.zfill",
                                     ' ');
    for (size_t i = 0; i < sized.count; i++)
        for (int bits = 8; bits <= 128; bits *= 2)
            TV_PUSH(cx, &opcodes, tv_format(cx, "%s.b%d", sized.at[i], bits));
    instructions all = {0};
    for (size_t i = 0; i < opcodes.count; i++)
        if (!tv_instruction_error(cx, tv_instruction_parse(opcodes.at[i])))
            TV_PUSH(cx, &all, tv_instruction_parse(opcodes.at[i]));
    cr_assert_eq(all.count, 56);
    return all;
}

Test(hardware, every_instruction_does_what_its_model_says)
{
    tv_ctx *cx = tv_test_ctx();
    instructions all = every_instruction(cx);
    const tv_trait **traits = TV_ARRAY(cx, const tv_trait *, all.count);
    tv_observation *seen = TV_ARRAY(cx, tv_observation, all.count);
    for (size_t i = 0; i < all.count; i++)
        traits[i] = TV_MAKE(cx, tv_trait, .op.instruction = all.at[i],
                            .thr_id.layout = tv_leaf64(cx, tv_signature_of(all.at[i]).lanes, 1));
    tv_probed_ops ops = tv_prepare_ops(cx, &(tv_probe_options){0}, traits, all.count);
    tv_gpu_report gpu = tv_observe_on_gpu(cx, ops, NULL, seen);
    if (gpu.unavailable)
        cr_skip_test("no GPU: %s", gpu.unavailable);
    for (size_t i = 0; i < all.count; i++) {
        if (seen[i].reason)
            ASSERT_HAS(seen[i].reason, "or later, and this card is");
        else
            cr_assert(tv_placement_equal(seen[i].placement, tv_model_placement(cx, all.at[i])),
                      "%s", tv_instruction_text(cx, all.at[i]));
    }
}

Test(hardware, an_instruction_that_the_card_lacks_is_not_run)
{
    tv_ctx *cx = tv_test_ctx();
    tv_probe probe;
    ASSERT_TEXT(tv_instruction_probe(cx, tv_instruction_parse("stmatrix.x4"), 86, &probe),
                "stmatrix.x4 needs sm_90 or later, and this card is sm_86");
    ASSERT_TEXT(tv_instruction_probe(cx, tv_instruction_parse("copy.b96"), 90, &probe),
                "there is no built-in kernel for copy.b96");
    tv_instruction bytes = tv_instruction_parse("stmatrix.m16n8.x1.trans.b8");
    ASSERT_HAS(tv_instruction_probe(cx, bytes, 90, &probe), "needs sm_100 or later");
    ASSERT_HAS(tv_instruction_probe(cx, bytes, 100, &probe), "no built-in kernel");
    cr_assert_null(tv_instruction_probe(cx, tv_instruction_parse("ldmatrix.x2.trans"), 75, &probe));
    ASSERT_TEXT(probe.kernel, "probe_ldmatrix_x2_trans");
}
