#include "verify/traits/infer.h"

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "traits/trait.h"
#include "verify/probe/recording.h"

static void put_trait(tv_text *out, const tv_inference *found)
{
    const tv_trait *trait = found->trait;
    tv_printf(out, "// Inferred by tvcheck from %s.\n", found->witness);
    tv_printf(out, "template <>\nstruct Copy_Traits<%s>\n{\n", found->name);
    static const tv_member_id written[] = {TV_THR_ID, TV_VAL_ID, TV_SRC, TV_DST};
    for (size_t i = 0; i < TV_COUNT(written); i++) {
        const tv_layout *layout = tv_get_layout(trait, written[i]);
        if (layout)
            tv_printf(out, "  using %-9s = %s;\n", tv_member_name(written[i]),
                      tv_layout_cxx(out->cx, layout));
    }
    tv_printf(out, "  using RefLayout = %s;\n};\n",
              tv_member_name(trait->copy.ref.layout == trait->copy.dst.layout ? TV_DST : TV_SRC));
}

static void put_table(tv_text *out, const tv_inference *found)
{
    const tv_placement *t = found->transfer;
    tv_printf(out, "No layout fits %s: %s.\n", found->name, found->reason);
    tv_printf(out, "By %s, each thread's %d destination bits come from (Tthread[bits]):\n",
              found->witness, t->dst.bits);
    tv_put_transfer_rows(out, t);
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    if (arguments->operands.count != 1) {
        tv_fail(cx, "infer takes one op; see 'tvcheck infer --help'");
        return TV_EXIT_BAD_INPUT;
    }
    tv_verify_options common = tv_verify_options_of(cx, arguments);
    int64_t threads = tv_option_number(cx, arguments, "threads", 1, TV_MAX_BLOCK, 0);
    tv_infer_options options = {common.library, common.spaces,  threads,
                                common.gpu,     common.emulate, common.arch};
    if (options.gpu && options.emulate)
        tv_fail(cx, "--gpu cannot go together with --emulate or --arch");
    tv_inference found = tv_infer(cx, arguments->operands.at[0], &options);
    if (tv_print_problems(cx))
        return TV_EXIT_BAD_INPUT;

    tv_text out = {.cx = cx};
    if (!found.transfer && !found.trait) {
        tv_put_diagnostic(&out, tv_wants_colour(stderr), TV_NOWHERE,
                          found.fault ? TV_RED : TV_YELLOW, found.fault ? "error" : "undecided",
                          tv_format(cx, "%s: %s", found.name, found.reason));
        fputs(tv_string(&out), stderr);
        return found.fault ? TV_EXIT_REFUTED : TV_EXIT_UNDECIDED;
    }
    (found.trait ? put_trait : put_table)(&out, &found);
    tv_emit(&out, tv_output_path(arguments));
    return found.trait ? TV_EXIT_HOLDS : TV_EXIT_UNDECIDED;
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    {"gpu", 0, NULL, "run the op's own copy() on the GPU, and use no model"},
    TV_EMULATOR_OPTIONS,
    TV_SPACE_OPTION,
    {"threads", 0, "N", "run the op on N threads, if it needs more than a warp"},
    {"output", 'o', "FILE", "write the trait to this file"},
    {0},
};

const tv_command tv_infer_command = {
    .name = "infer",
    .operands = "OP",
    .summary = "print the trait that an op really implements",
    .details = "Prints a Copy_Traits to paste. OP is an op of a header given by --from, which\n"
               "needs no trait yet, a name of the catalog, or an opcode. Without --emulate or\n"
               "--gpu, the op must be one instruction that has a model. Where no layout fits\n"
               "what the op does, it prints where each bit comes from.\n\n"
               "Exit status: 0 a trait was printed, 1 the emulated op made a bad access, 2 bad\n"
               "input, 3 no layout fits, or nothing could tell what the op does.",
    .examples = "  tvcheck infer SM75_U32x1_MOVM_T\n"
                "  tvcheck infer ldmatrix.x4.trans\n"
                "  tvcheck infer --emulate --from my_ops.hpp -I $CUTLASS_DIR/include MyLoad",
    .options = options,
    .writes_source = true,
    .run = run,
};
