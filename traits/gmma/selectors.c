/* CUTLASS's choices of a shared-memory atom and of a wgmma for a tile. Each takes the first of a
 * list of candidates that divides the tile. */
#include "algebra/notation/forward.h"
#include "traits/catalog/mma_names.h"
#include "traits/gmma/descriptor.h"
#include "traits/gmma/smem_atoms.h"
#include "traits/mma_claim.h"

#include <ctype.h>
#include <inttypes.h>

/* --- Layouts --- */

typedef enum { FOR_SS, FOR_RS, FOR_SM100 } selector;

/* The candidates from `first` to `last`. */
typedef struct {
    tv_smem_atom_id first, last;
} atom_range;

/* What is read into registers is transposed on the way, which only some swizzles keep free of bank
 * conflicts. tcgen05 has one layout for MN-major words. */
static atom_range candidates(selector which, tv_smem_atom atom, bool transposes_b)
{
    int64_t bits = atom.element.bits;
    if (atom.mn_major && which == FOR_SM100 && bits == 32)
        return (atom_range){TV_SW128_32B, TV_SW128_32B};
    if (atom.mn_major && which == FOR_RS && bits % 32 == 0)
        return (atom_range){TV_SW32, transposes_b ? TV_SW32 : TV_INTER};
    bool only_widest = atom.mn_major && which == FOR_RS && bits <= 8 && transposes_b;
    return (atom_range){TV_SW128, only_widest ? TV_SW128 : TV_INTER};
}

static void fail_to_divide(tv_ctx *cx, const char *axis, int64_t size, int64_t step,
                           const char *why)
{
    tv_fail(cx,
            "the tile's %s is %" PRId64 ", but must be a multiple of %" PRId64 "%s; the next that "
            "fits is %" PRId64,
            axis, size, step, why, (size / step + 1) * step);
}

static const tv_value *first_that_divides(tv_ctx *cx, tv_smem_atom atom, atom_range range,
                                          int64_t size)
{
    int64_t line = 1;
    for (atom.id = range.first; atom.id <= range.last; atom.id++) {
        const tv_layout *layout = tv_smem_atom_layout(cx, atom);
        line = layout ? tv_mode_count(cx, layout, !atom.mn_major) : 1;
        if (size % line == 0)
            return tv_value_layout(cx, layout);
    }
    atom.id = range.last;
    fail_to_divide(
        cx, atom.mn_major ? "M or N" : "K", size, line,
        tv_format(cx, " for the narrowest layout here, %s", tv_smem_atom_text(cx, atom)));
    return NULL;
}

static int64_t static_size(tv_ctx *cx, const tv_tuple *shape)
{
    tv_int size = tv_product(cx, shape);
    if (tv_tuple_holds(shape, TV_DYNAMIC_INT) || tv_int_sign(size) < 1 || tv_int_bits(size) > 31)
        tv_fail(cx, "a tile's sizes must be static, and from 1 to 2^31 - 1, but one is %s",
                tv_tuple_typed_text(cx, shape));
    return tv_failed(cx) ? 1 : size.word;
}

/* CUTLASS looks at the first mode of a nested size. */
static int64_t arg_tile_size(tv_ctx *cx, const tv_call *call, size_t i, const char *axis)
{
    int64_t size = static_size(cx, tv_tuple_at(cx, tv_arg_tuple(cx, call, i), 0));
    if (axis && size % 8)
        fail_to_divide(cx, axis, size, 8, "");
    return size;
}

static const tv_value *smem_selector(tv_ctx *cx, const tv_call *call)
{
    enum { MAJOR, TYPE, MN, K, TRANSPOSES };
    tv_smem_atom atom = {.mn_major = tv_arg_mn_major(cx, call, MAJOR),
                         .element = tv_arg_tensor_element(cx, call, TYPE)};
    int64_t mn = arg_tile_size(cx, call, MN, "M or N"), k = arg_tile_size(cx, call, K, "K");
    atom_range range = candidates(*(const selector *)call->function->data, atom,
                                  tv_arg_int64(cx, call, TRANSPOSES, 0, 1, 0));
    return first_that_divides(cx, atom, range, atom.mn_major ? mn : k);
}

static const tv_value *sm120_selector(tv_ctx *cx, const tv_call *call)
{
    tv_smem_atom atom = {.element = tv_arg_tensor_element(cx, call, 0)};
    if (atom.element.bits > 8)
        return tv_fail_at(cx, call->spans[0], "this selector takes elements of at most 8 bits");
    return first_that_divides(cx, atom, (atom_range){TV_SW128, TV_INTER},
                              arg_tile_size(cx, call, 1, NULL));
}

/* --- Ops --- */

enum { A_TYPE, B_TYPE, C_TYPE, TILE, A_MAJOR, B_MAJOR, A_SCALE, B_SCALE, EXTENDED };
enum { WGMMA_M = 64, WGMMA_K_BITS = 256, WIDEST_N = 256 };

typedef struct {
    bool in_registers, sparse;
} op_form;

/* CuTe declares the other widths only under CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED. */
static bool has_width(int64_t n, bool of_integers, bool extended)
{
    if (extended)
        return !of_integers || n <= 32 || n % 16 == 0;
    return n == 96 || n == 192 || !(n & (n - 1));
}

static int64_t widest_dividing(int64_t size, bool of_integers, bool extended)
{
    int64_t n = WIDEST_N;
    while (n > 8 && (size % n || !has_width(n, of_integers, extended)))
        n -= 8;
    return n;
}

/* "F32F16F16" */
static const char *types_text(tv_ctx *cx, const tv_element_type types[3])
{
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < 3; i++)
        for (const char *p = tv_element_name(types[(i + C_TYPE) % 3]); *p; p++)
            tv_printf(&out, "%c", toupper(*p));
    return tv_string(&out);
}

/* The op of this width, with the name by which the catalog knows it; NULL if there is none. */
static const tv_trait *wgmma_named(tv_ctx *cx, op_form form, const tv_element_type types[3],
                                   const bool mn_major[2], int64_t n)
{
    int bits = tv_element_bits(types[A_TYPE]);
    const char *name = tv_format(cx, "%s_64x%" PRId64 "x%d_%s_%cS%s", form.sparse ? "GMMA" : "SM90",
                                 n, (WGMMA_K_BITS << form.sparse) / bits, types_text(cx, types),
                                 form.in_registers ? 'R' : 'S', bits == 16 ? "" : "_TN");
    const char *words[] = {mn_major[0] ? "GMMA::Major::MN" : "GMMA::Major::K",
                           mn_major[1] ? "GMMA::Major::MN" : "GMMA::Major::K"};
    const tv_value *majors[] = {tv_value_type(cx, (tv_type){words[0]}),
                                tv_value_type(cx, (tv_type){words[1]})};
    if (tv_failed(cx))
        return NULL;
    tv_instruction instruction =
        tv_read_mma_name(name, (tv_values){majors, bits == 16 ? 2 : 0}).instruction;
    if (!instruction.family || tv_instruction_error(cx, instruction))
        return NULL;
    tv_trait *trait = tv_catalog_mma(cx, instruction);
    if (trait) {
        trait->name = bits == 16 ? tv_format(cx, "%s<%s,%s>", name, words[0], words[1]) : name;
        trait->prints_as_op = true;
    }
    return trait;
}

static void check_majors(tv_ctx *cx, op_form form, tv_element_type type, const bool mn_major[2])
{
    if (form.in_registers && mn_major[0])
        tv_fail(cx, "an A in registers is K-major; use Major::K, or ss_op_selector");
    if (tv_element_bits(type) != 16 && (mn_major[0] || mn_major[1]))
        tv_fail(cx, "wgmma transposes only 16-bit elements, so %s of %s must be Major::K",
                mn_major[0] ? "A" : "B", tv_element_info_of(type)->cute_name);
}

static void read_tile(tv_ctx *cx, const tv_call *call, int64_t sizes[TV_AXES])
{
    const tv_tuple *tile = tv_arg_tuple(cx, call, TILE);
    if (tile && tv_tuple_rank(tile) != TV_AXES)
        tv_fail_at(cx, call->spans[TILE], "the tile must be a shape (M,N,K)");
    for (size_t i = 0; i < TV_AXES; i++)
        sizes[i] = static_size(cx, tv_tuple_at(cx, tile, i));
}

static bool arg_extended(tv_ctx *cx, const tv_call *call)
{
    const tv_scope *scope = call->scope;
    bool in_header =
        scope->defines && scope->defines(scope, "CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED");
    return tv_arg_int64(cx, call, EXTENDED, 0, 1, in_header);
}

static const tv_value *no_such_types(tv_ctx *cx, const tv_call *call)
{
    return tv_fail(cx, "no wgmma multiplies %s by %s into %s (CuTe: \"No eligible GMMA operator\")",
                   tv_value_text(cx, call->values[A_TYPE]), tv_value_text(cx, call->values[B_TYPE]),
                   tv_value_text(cx, call->values[C_TYPE]));
}

static const tv_value *op_selector(tv_ctx *cx, const tv_call *call)
{
    op_form form = *(const op_form *)call->function->data;
    tv_element_type types[3];
    for (size_t i = 0; i < 3; i++)
        types[i] = tv_element_of(tv_arg(cx, call, i));
    bool mn_major[] = {tv_arg_mn_major(cx, call, A_MAJOR), tv_arg_mn_major(cx, call, B_MAJOR)};
    int64_t tile[TV_AXES];
    read_tile(cx, call, tile);
    if (tv_failed(cx) || !types[A_TYPE] || !types[B_TYPE] || !types[C_TYPE] ||
        tv_element_bits(types[A_TYPE]) < 8)
        return no_such_types(cx, call);
    check_majors(cx, form, types[A_TYPE], mn_major);
    bool of_integers = !tv_element_is_float(types[A_TYPE]);
    int64_t n = widest_dividing(tile[TV_AXIS_N], of_integers, arg_extended(cx, call));
    const tv_trait *op = wgmma_named(cx, form, types, mn_major, n);
    if (!op)
        return no_such_types(cx, call);
    int64_t steps[] = {WGMMA_M, n, tv_signature_of(op->op.instruction).shape.k};
    for (size_t i = 0; i < TV_AXES; i++)
        if (tile[i] % steps[i])
            fail_to_divide(cx, (const char *[]){"M", "N", "K"}[i], tile[i], steps[i], " for wgmma");
    return tv_value_object(cx, &tv_trait_class, op);
}

#define TILE_OF "major, type, mn, k"
#define OP_OF "a_type, b_type, c_type, tile, a_major?, b_major?, a_scale?, b_scale?, extended?"

const tv_function tv_selector_functions[] = {
    {"ss_smem_selector", TILE_OF, smem_selector,
     "The widest shared-memory atom of wgmma that divides a tile.",
     "ss_smem_selector<Major::K, half_t, _128, _96>()", "Sw<2,3,3> o 0 o (8,32):(32,1)",
     &(const selector){FOR_SS}},
    {"rs_smem_selector", TILE_OF ", transposed_b?", smem_selector,
     "The same, for a kernel that reads an operand into registers.",
     "rs_smem_selector<Major::MN, float, _128, _32>()", "Sw<1,2,3> o 0 o (8,8):(1,8)",
     &(const selector){FOR_RS}},
    {"sm100_smem_selector", TILE_OF, smem_selector, "The same, for tcgen05.",
     "sm100_smem_selector<Major::MN, float, _128, _32>()", "Sw<2,3,2> o 0 o (32,4):(1,32)",
     &(const selector){FOR_SM100}},
    {"sm120_rr_smem_selector", "type, k", sm120_selector, "The same, for sm_120's narrow types.",
     "sm120_rr_smem_selector<uint8_t, _64>()", "Sw<2,4,3> o 0 o (8,64):(64,1)"},
    {"ss_op_selector", OP_OF, op_selector,
     "The widest wgmma that divides a tile (M,N,K). With `extended`, N may be any that PTX has.",
     "ss_op_selector<int8_t, int8_t, int, (128,80,64)>()", "SM90_64x16x32_S32S8S8_SS_TN",
     &(const op_form){0}},
    {"rs_op_selector", OP_OF, op_selector, "The same, with A in registers.",
     "rs_op_selector(int8_t, int8_t, int, (128,80,64), extended=true)",
     "SM90_64x80x32_S32S8S8_RS_TN", &(const op_form){.in_registers = true}},
    {"ss_op_selector_sparse", OP_OF, op_selector, .data = &(const op_form){.sparse = true}},
    {"rs_op_selector_sparse", OP_OF, op_selector, .data = &(const op_form){true, true}},
    TV_UNSUPPORTED("ss_smem_selector_sparse sm100_sparse_smem_selector "
                   "sm120_rr_smem_selector_sparse",
                   "the layouts of sparse tensors"),
    {0},
};
