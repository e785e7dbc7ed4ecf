#include "verify/traits/infer.h"

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "traits/trait.h"
#include "verify/probe/recording.h"
#include "verify/traits/patch.h"

static void put_alias(tv_text *out, const char *name, const char *type)
{
    tv_printf(out, "  using %-9s = %s;\n", name, type);
}

static void put_copy_members(tv_text *out, const tv_trait *trait)
{
    static const tv_member_id written[] = {TV_THR_ID, TV_VAL_ID, TV_SRC, TV_DST};
    for (size_t i = 0; i < TV_COUNT(written); i++) {
        const tv_layout *layout = tv_get_layout(trait, written[i]);
        if (layout)
            put_alias(out, tv_member_name(written[i]), tv_layout_cxx(out->cx, layout));
    }
    put_alias(out, "RefLayout",
              tv_member_name(trait->copy.ref.layout == trait->copy.dst.layout ? TV_DST : TV_SRC));
}

/* `space` is CuTe's namespace for the instruction's helpers. */
static const char *fragment_cxx(tv_ctx *cx, const tv_frg_type *type, const char *space)
{
    if (type->kind == TV_FRAGMENT_DESCRIPTOR)
        return tv_format(cx, "%s::smem_desc<%s::Major::%s>", space, space,
                         type->mn_major ? "MN" : "K");
    return tv_format(cx, "%s::tmem_frg%s_%dsm<%s, uint%d_t%s>", space,
                     type->weight_stationary ? "_ws" : "", type->ctas, type->type.name,
                     type->storage_bits,
                     type->duplicated        ? ", UMMA::TmemAllocMode::Duplicated"
                     : type->non_interleaved ? ", UMMA::TmemAllocMode::NonInterleaved"
                                             : "");
}

static void put_mma_members(tv_text *out, const tv_trait *trait)
{
    static const tv_mma_operand typed[] = {TV_OPERAND_D, TV_OPERAND_A, TV_OPERAND_B,
                                           TV_OPERAND_C, TV_OPERAND_E, TV_OPERAND_SFA};
    tv_ctx *cx = out->cx;
    const tv_mma_members *mma = &trait->mma;
    bool in_tensor_memory = mma->fragments[TV_OPERAND_C] != NULL;
    for (size_t i = 0; i < TV_COUNT(typed); i++) {
        tv_val_type type = mma->types[typed[i]];
        if (type.bits && !type.name)
            type.name = tv_format(cx, "uint_bit_t<%d>", type.bits);
        if (type.name)
            put_alias(out, tv_val_type_name(typed[i]), tv_val_type_text(cx, type));
    }
    if (mma->sf_vec_size)
        tv_printf(out, "  static constexpr int SFVecSize = %d;\n", (int)mma->sf_vec_size);
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++)
        if (mma->fragments[i])
            put_alias(out, tv_frg_type_name(i),
                      fragment_cxx(cx, mma->fragments[i], in_tensor_memory ? "UMMA" : "GMMA"));
    tv_put(out, "\n");
    put_alias(out, "Shape_MNK", tv_shape_cxx(cx, mma->shape_mnk));
    for (tv_member_id id = 0; id < TV_MEMBERS; id++)
        if (tv_get_layout(trait, id))
            put_alias(out, tv_member_name(id), tv_layout_cxx(cx, tv_get_layout(trait, id)));
    if (in_tensor_memory)
        tv_put(out, "\n  // Add the instruction descriptor, and an mma_unpack() that passes it.\n");
    else if (mma->fragments[TV_OPERAND_B])
        tv_put(out, "\n  GMMA::ScaleOut accumulate_ = GMMA::ScaleOut::One;\n");
}

static void put_trait(tv_text *out, const tv_inference *found)
{
    bool is_mma = found->trait->kind == TV_MMA_TRAIT;
    tv_printf(out, "// Inferred by tvcheck from %s.\n", found->witness);
    tv_printf(out, "template <>\nstruct %s_Traits<%s>\n{\n", is_mma ? "MMA" : "Copy", found->name);
    (is_mma ? put_mma_members : put_copy_members)(out, found->trait);
    tv_put(out, "};\n");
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
    {"gpu", 0, NULL, "run the op's own copy() or fma() on the GPU, and use no model"},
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
    .details = "Prints a Copy_Traits or an MMA_Traits to paste. OP is an op of a header given\n"
               "by --from, which needs no trait yet, a name of the catalog, or an opcode.\n"
               "Without --emulate or --gpu, the op must be one instruction that has a model.\n"
               "Where no layout fits what a copy does, it prints where each bit comes from.\n\n"
               "Exit status: 0 a trait was printed, 1 the emulated op made a bad access, 2 bad\n"
               "input, 3 no layout fits, or nothing could tell what the op does.",
    .examples = "  tvcheck infer SM75_U32x1_MOVM_T\n"
                "  tvcheck infer ldmatrix.x4.trans\n"
                "  tvcheck infer mma.m16n8k16.f32.bf16.bf16.f32\n"
                "  tvcheck infer --emulate --from my_ops.hpp -I $CUTLASS_DIR/include MyLoad",
    .options = options,
    .writes_source = true,
    .run = run,
};
