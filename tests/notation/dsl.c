/* The CuTe DSL's calls, against what the DSL itself printed for them: see data/pastes/record.py. */
#include "tests/notation/pasted.h"
#include "traits/tiled/tiled.h"

static const char *replaced(const char *text, const char *old, const char *new)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        tv_printf(&out, "%.*s%s", (int)(found - text), text, new);
    tv_put(&out, text);
    return tv_string(&out);
}

/* The DSL's text for a layout or a tuple, in our notation. This does not use our parser. */
static const char *in_our_notation(const char *printed)
{
    static const char *const pairs[][2] = {
        {"S<", "Sw<"}, {"True", "true"}, {"False", "false"}, {"None", "_"}};
    for (size_t i = 0; i < TV_COUNT(pairs); i++)
        printed = replaced(printed, pairs[i][0], pairs[i][1]);
    return printed;
}

static const char *tilers_as_tuples(const char *text)
{
    return *text == '<' ? replaced(replaced(text, "<", "("), ">", ")") : text;
}

static const char *mma_layouts(tv_ctx *cx, const char *mma)
{
    return pasted(tv_format(cx,
                            "%s\n(x.shape_mnk, x.thr_layout_vmnk, x.tv_layout_A_tiled, "
                            "x.tv_layout_B_tiled, x.tv_layout_C_tiled)",
                            mma));
}

/* What the DSL's text keeps of the value of `x`. It has no offset of a pointer, and no op of an
 * MMA; and it writes the tiler 16 as 16:1. */
static const char *summary(const char *script)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *value = pasted_value(script);
    const tv_tensor *t = tv_tensor_if(value);
    if (t && t->space != TV_COORDINATES)
        return tv_format(cx, "%s, %" PRId64 " bits, swizzle of %d: %s", tv_space_name(t->space),
                         tv_tensor_bits(t), t->swizzle.bits, tv_layout_text(cx, t->layout));
    if (tv_object_if(value, &tv_trait_class) || tv_object_if(value, &tv_tiled_mma_class))
        return mma_layouts(cx, script);
    tv_clear_error(cx);
    const char *text = pasted(script);
    if (value && value->kind == TV_VALUE_OBJECT)
        return replaced(replaced(replaced(text, ":1,", ","), ":1>", ")"), "<", "(");
    return replaced(text, "Sw<0,4,3> o 0 o ", "");
}

/* The op that the value of a script names, if it is an atom or is made of one. */
static const char *op_of(const char *script)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *value = pasted_value(script);
    const tv_tiled_copy *copy = tv_object_if(value, &tv_tiled_copy_class);
    const tv_tiled_mma *mma = tv_object_if(value, &tv_tiled_mma_class);
    const tv_copy_atom *atom = copy ? copy->atom : tv_object_if(value, &tv_copy_atom_class);
    const tv_trait *trait = atom  ? atom->trait
                            : mma ? mma->atom
                                  : tv_object_if(value, &tv_trait_class);
    tv_clear_error(cx);
    return trait ? tv_trait_text(cx, trait) : "";
}

static void expect(const char *what, const char *ours, const char *theirs)
{
    cr_expect(tv_equal(ours, theirs) && !tv_starts_with(ours, "error"), "%s\n  %s\n  %s", what,
              ours, theirs);
}

static void check_row(const char *definitions, tv_strings row)
{
    tv_ctx *cx = tv_test_ctx();
    const char *ours = tv_format(cx, "%sx = %s", definitions, row.at[0]);
    const char *printed = tv_format(cx, "x = %s", with_line_breaks(row.at[1]));
    expect(row.at[0], summary(ours), summary(printed));
    const tv_value *value = pasted_value(ours);
    tv_clear_error(cx);
    if (value && value->kind != TV_VALUE_OBJECT && value->kind != TV_VALUE_TENSOR &&
        !tv_starts_with(row.at[1], "S<0"))
        expect(row.at[0], tilers_as_tuples(tv_value_text(cx, value)), in_our_notation(row.at[1]));
    if (row.count < 3)
        return;
    const char *type = tv_format(cx, "x = %s", row.at[2]);
    expect(row.at[2], summary(type), summary(printed));
    expect(row.at[2], op_of(type), op_of(ours));
}

Test(dsl, calls_printed_values_and_types_all_agree)
{
    tv_test_rows rows = tv_test_table(tv_test_source_path("tests/data/pastes/dsl.tsv"));
    tv_text definitions = {.cx = tv_test_ctx()};
    tv_put(&definitions, "n = ?\nm = ?\n");
    cr_assert_gt(rows.count, 200);
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.at[i].count == 1)
            tv_printf(&definitions, "%s\n", rows.at[i].at[0]);
        else
            check_row(tv_string(&definitions), rows.at[i]);
    }
}

Test(dsl, ops_are_those_of_the_catalog)
{
    static const char *const rows[][2] = {
        {"cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), Float16)", "CopyUniversalOp"},
        {"cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), Float16, num_bits_per_copy=16)",
         "UniversalCopy<uint16_t>"},
        {"Copy Atom\n ThrID: 1:0\n TV Layout Src: (1,1):(0,0)\n TV Layout Dst: (1,1):(0,0)\n"
         " Value type: f16",
         "CopyUniversalOp"},
        {"Copy Atom\n ThrID: 1:0\n TV Layout Src: (1,1):(0,1)\n TV Layout Dst: (1,1):(0,1)\n"
         " Value type: f16",
         "UniversalCopy<uint16_t>"},
        {"Copy Atom\n ThrID: 32:1\n TV Layout Src: ((2,2,4,2),16):((16,128,32,256),1)\n"
         " TV Layout Dst: ((4,8),(1,2,2,4)):((32,1),(1,16,8,128))\n Value type: i8",
         "SM100_U8x16_LDSM_T"},
        {"cute.make_copy_atom(cpasync.CopyG2SOp(LoadCacheMode.GLOBAL), Int8, "
         "num_bits_per_copy=128)",
         "SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>"},
        {"warp.LdMatrix8x16x8bOp(False, 2, unpack_bits=4)", "SM100_SU4_DU8x16_x2_LDSM_N"},
        {"warp.MmaF16BF16Op(Float16, Float16, (16,8,8))", "SM80_16x8x8_F16F16F16F16_TN"},
        {"!cute_nvgpu.sm90.mma<64x8x16, ab_major = (mn, k), elem_type = (f16, f16, f32), "
         "frag_kind = ss>",
         "SM90_64x8x16_F32F16F16_SS<Major::MN,Major::K"},
        {"!cute_nvgpu.sm100.mma<256x64x8, num_cta = 2, ab_major = (k, mn), elem_type = (tf32, "
         "tf32, "
         "f32), frag_kind = ts, c_scale_exp = 0>",
         "SM100_MMA_TF32_2x1SM_TS<tfloat32_t,tfloat32_t,float,256,64,Major::K,Major::MN"},
        {"tcgen05.MmaI8Op(Int8, (128,64,32), tcgen05.CtaGroup.ONE, tcgen05.OperandSource.SMEM, "
         "OperandMajorMode.K, OperandMajorMode.K)",
         "SM100_MMA_S8_SS<int8_t,int8_t,int,128,64,"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_HAS(op_of(rows[i][0]), rows[i][1]);
}

#define KERNEL                                                                                    \
    "tidx, _, _ = cute.arch.thread_idx()\n"                                                       \
    "mA = make_fake_compact_tensor(Float16, (256, 128), stride_order=(1, 0), assumed_align=16)\n" \
    "smem = cutlass.utils.SmemAllocator()\n"                                                      \
    "a = warpgroup.make_smem_layout_atom(warpgroup.SmemLayoutAtomKind.K_SW128, Float16)\n"        \
    "sA = smem.allocate_tensor(Float16, a.outer, 1024, swizzle=a.inner)\n"

Test(dsl, a_kernel_makes_its_tensors)
{
    ASSERT_TEXT(pasted(KERNEL "mA"), "global memory, 16 bits, align 16, at 0: (256,128):(128,1)");
    ASSERT_TEXT(pasted(KERNEL "sA"),
                "shared memory, 16 bits, align 256, Sw<3,4,3>, at 0: (8,64):(64,1)");
    ASSERT_TEXT(pasted(KERNEL "cute.make_tensor(cute.recast_ptr(mA.iterator + 6, dtype=Int32), 4)"),
                "global memory, 32 bits, align 16, at 3: 4:1");
    ASSERT_TEXT(pasted(KERNEL "mA[tidx, None]"),
                "global memory, 16 bits, align 16, at ?{div=128}: (128):(1)");
    ASSERT_HAS(pasted(KERNEL "cute.autovec_copy(mA[0, None], cute.make_rmem_tensor(128, Float16))"),
               "CopyUniversalOp");
}
