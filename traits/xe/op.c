/* XE_2D_[Packed_]<type>x<rows>x<columns>_<LD|ST>_<N|V|T>. The columns are those of all the blocks,
 * in the named type. Neither their split into blocks nor the instruction's own element is in the
 * name, so both follow the conventions of sycl-tla. */
#include "traits/xe/op.h"

typedef struct {
    bool packed, tf32;
    int bits, rows, columns;
} named_shape;

/* The named shape as blocks that are `width` elements of `bits` wide. If they do not divide a row,
 * the instruction has no shape. */
static tv_instruction as_blocks(tv_xe_kind kind, named_shape n, int bits, int width)
{
    int row_bits = n.columns * n.bits;
    if (!width || row_bits % (bits * width))
        return tv_xe_block(kind, 0, 0, 0, 0);
    return tv_xe_block(kind, bits, width, n.rows, row_bits / (bits * width));
}

static tv_instruction one_block(tv_xe_kind kind, named_shape n, int bits)
{
    return as_blocks(kind, n, bits, n.columns * n.bits / bits);
}

static tv_instruction plain_load(named_shape n, bool renamed)
{
    if (n.bits != 8 && (n.packed || n.bits == 4))
        return one_block(TV_XE_LOAD, n, n.packed ? 32 : 8);
    if (n.bits == 8 && n.columns >= 32 && (n.packed || !renamed))
        return as_blocks(TV_XE_LOAD, n, 8, 32);
    return as_blocks(n.bits == 8 && n.rows == 32 && n.columns == 32 ? TV_XE_TRANSFORM : TV_XE_LOAD,
                     n, n.bits, n.tf32 ? 8 : 16);
}

static tv_instruction transpose(named_shape n)
{
    if (n.bits == 4 && n.rows == 32) /* the one name that gives the columns first */
        n = (named_shape){.bits = n.bits, .rows = n.columns, .columns = n.rows};
    bool own_element = n.bits == 64 || (n.bits == 8 && n.rows == 32);
    return one_block(TV_XE_TRANSPOSE, n, own_element ? n.bits : 32);
}

static tv_instruction store(named_shape n)
{
    if (n.packed)
        return one_block(TV_XE_STORE, n, n.bits);
    return as_blocks(TV_XE_STORE, n, n.bits == 8 && n.rows == 2 && n.columns == 32 ? 16 : n.bits,
                     16);
}

/* Returns what follows the columns, or NULL. */
static const char *read_shape(const char *name, named_shape *n)
{
    int numbers[3] = {0};
    const char *type = tv_xe_match(name, "XE_2D_", NULL);
    const char *packed = tv_xe_match(type, "Packed_", NULL);
    type = packed ? packed : type;
    const char *tf32 = tv_xe_match(type, "TF#x#x#", numbers);
    const char *rest = tf32 ? tf32 : tv_xe_match(type, "U#x#x#", numbers);
    *n = (named_shape){packed != NULL, tf32 != NULL, numbers[0], numbers[1], numbers[2]};
    return n->bits <= 64 ? rest : NULL;
}

tv_op tv_xe_op_named(tv_ctx *cx, const char *name, bool renamed)
{
    bool prefetch = tv_ends_with(name, "::PREFETCH");
    named_shape n;
    const char *suffix = read_shape(
        prefetch ? tv_substring(cx, name, strlen(name) - strlen("::PREFETCH")) : name, &n);
    tv_instruction i = !suffix                     ? (tv_instruction){0}
                       : tv_equal(suffix, "_LD_N") ? plain_load(n, renamed)
                       : tv_equal(suffix, "_LD_V") ? as_blocks(TV_XE_TRANSFORM, n, n.bits, 16)
                       : tv_equal(suffix, "_LD_T") ? transpose(n)
                       : tv_equal(suffix, "_ST_N") ? store(n)
                                                   : (tv_instruction){0};
    tv_op op = {.instruction = i};
    if (!tv_xe_of(i).count) {
        op.why = "its body is not available, and its name gives no shape";
        return op;
    }
    op.block = TV_MAKE(cx, tv_block_members, .load = prefetch ? i : (tv_instruction){0},
                       .shape = tv_block_shape(cx, i, n.bits));
    if (prefetch)
        op.instruction = tv_xe_family.prefetch_of(i);
    if (tv_xe_of(op.instruction).kind == TV_XE_LOAD && n.bits == 4 && !n.packed)
        op.why = "going by its name, a shuffle follows its load";
    else
        op.basis = TV_BASIS_NAME;
    return op;
}

const tv_trait *tv_arg_xe_op(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = call->values[i];
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    if (value->kind == TV_VALUE_WORD || value->kind == TV_VALUE_STRING) {
        tv_op op = {.instruction = tv_xe_family.parse(value->string), .basis = TV_BASIS_DECLARED};
        if (!op.instruction.family)
            op = tv_xe_op_named(cx, value->string, false);
        if (op.instruction.family)
            trait = TV_MAKE(cx, tv_trait, .name = value->string, .op = op);
    }
    if (trait && tv_is_xe(trait->op.instruction))
        return trait;
    if (tv_arg(cx, call, i))
        tv_fail_at(cx, call->spans[i],
                   "expected an Xe 2D block op, such as XE_2D_U16x8x16_LD_N or "
                   "\"xe.load.b16.8r16x1c\"");
    return NULL;
}
