/* The descriptors of a matrix or of an MMA's operand, and a layout that would do where they are
 * refused. Each candidate is an atom tiled to the tensor's shape, and is offered only if the same
 * builder accepts it. */
#include "algebra/tensors/operations.h"
#include "traits/gmma/descriptor.h"
#include "traits/gmma/smem_atoms.h"
#include "traits/mma_claim.h"
#include "traits/tiled/share.h"

#include <inttypes.h>

/* How descriptors are made of a tensor. */
typedef struct {
    tv_descriptor_kind kind;
    const tv_tuple *tile;    /* they describe its first tile of this shape */
    const tv_tiled_mma *mma; /* or they describe a thread's share; or else it is a share already */
    tv_mma_operand operand;
    int64_t thread;
} request;

static tv_descriptors build(tv_ctx *cx, const request *r, const tv_tensor *t)
{
    const char *remark = NULL;
    t = tv_with_swizzled_pointer(cx, t, &remark);
    if (t && r->mma)
        t = tv_mma_share(cx, r->mma, r->operand, t, r->thread);
    if (t && r->tile)
        t = tv_tensor_with_layout(cx, t, TV_LAYOUT(cx, tv_composition_by(cx, t->layout, r->tile)));
    tv_descriptors all = tv_make_descriptors(cx, r->kind, t);
    all.remark = remark;
    return all;
}

static const char *candidate(tv_ctx *cx, const request *r, tv_smem_atom atom, const tv_tuple *shape)
{
    bool is_share = !r->mma && !r->tile;
    const tv_layout *block = tv_smem_atom_layout(cx, atom);
    const tv_layout *layout = is_share ? tv_tile_to_mma_shape(cx, block, shape, NULL)
                                       : tv_tile_to_shape(cx, block, shape, NULL);
    tv_tensor pointer = {.space = TV_SHARED, .align = TV_DEFAULT_ALIGN, .element = atom.element};
    if (!build(cx, r, tv_make_tensor(cx, &pointer, layout)).layout)
        return NULL;
    return tv_format(cx, "tile_to_%sshape(%s, %s)", is_share ? "mma_" : "",
                     tv_smem_atom_text(cx, atom), tv_tuple_text(cx, shape));
}

/* The sizes of a tensor's modes; for a share, those of its first mode's too. */
static const tv_tuple *plain_shape(tv_ctx *cx, const request *r, const tv_layout *a)
{
    const tv_tuple *sizes = tv_product_each(cx, tv_shape(cx, a));
    if (r->mma || r->tile || !sizes || sizes->kind != TV_TUPLE_LIST)
        return sizes;
    const tv_tuple **items = tv_duplicate(cx, sizes->items, sizes->count * sizeof *items);
    if (items)
        items[0] = tv_product_each(cx, tv_shape(cx, a->modes[0]));
    return tv_tuple_list(cx, items, sizes->count);
}

static const char *layout_fix(tv_ctx *cx, const request *r, const tv_tensor *like)
{
    size_t warnings = cx->warning_count;
    int swizzle_bits = like->layout->outer ? like->layout->outer->swizzle.bits : like->swizzle.bits;
    bool needs_wide_units = r->kind.umma && r->kind.mn_major && like->element.bits == 32;
    const char *fix = NULL;
    for (tv_smem_atom_id id = 0; id < TV_SMEM_ATOMS && !tv_failed(cx); id++) {
        bool is_nearer = !fix || (swizzle_bits && tv_smem_atom_swizzle(id).bits == swizzle_bits);
        if (!is_nearer || needs_wide_units != (id == TV_SW128_32B))
            continue;
        const char *accepted = candidate(cx, r, (tv_smem_atom){id, r->kind.mn_major, like->element},
                                         plain_shape(cx, r, like->layout));
        fix = accepted ? accepted : fix;
        tv_recover(cx);
    }
    tv_keep_warnings(cx, warnings);
    return fix;
}

/* The fix is a layout for `whole`, of which `of_whole` makes the descriptors. */
static tv_descriptors build_or_fix(tv_ctx *cx, const request *r, const tv_tensor *t,
                                   const request *of_whole, const tv_tensor *whole)
{
    if (tv_failed(cx))
        return (tv_descriptors){0};
    tv_descriptors all = build(cx, r, t);
    const char *error = tv_take_compile_error(cx);
    if (!error)
        return all;
    size_t warnings = cx->warning_count;
    request other = *r;
    other.kind.mn_major = !r->kind.mn_major;
    bool has_other_major = build(cx, &other, t).layout && cx->warning_count == warnings;
    tv_recover(cx);
    tv_keep_warnings(cx, warnings);
    tv_tensor like = *whole;
    like.element = t->element;
    bool in_place = (t->space == TV_SHARED || !t->space) && t->align >= TV_DESCRIPTOR_UNIT;
    const char *fix = in_place ? layout_fix(cx, of_whole, &like) : NULL;
    tv_fail(cx, "%s%s%s%s", error,
            has_other_major
                ? tv_format(cx, "; it suits Major::%s", other.kind.mn_major ? "MN" : "K")
                : "",
            fix ? "; a layout that fits is " : "", fix ? fix : "");
    return (tv_descriptors){0};
}

tv_descriptors tv_matrix_descriptors(tv_ctx *cx, tv_descriptor_kind kind, const tv_tensor *matrix)
{
    if (!tv_check_argument(cx, matrix))
        return (tv_descriptors){0};
    tv_tensor one = *matrix;
    one.element.bits = tv_tensor_bits(matrix);
    one.element.name = matrix->element.bits ? matrix->element.name : "float";
    one.layout =
        tv_with_outer(cx, TV_LAYOUT(cx, tv_inner(cx, matrix->layout)), matrix->layout->outer);
    request of_whole = {kind, tv_product_each(cx, tv_shape(cx, matrix->layout))};
    return build_or_fix(cx, &(request){kind}, &one, &of_whole,
                        matrix->whole ? matrix->whole : matrix);
}

/* --- Operands --- */

bool tv_takes_descriptors(const tv_tiled_mma *mma, tv_mma_operand operand)
{
    const tv_frg_type *type = mma ? mma->atom->mma.fragments[operand] : NULL;
    return type && type->kind == TV_FRAGMENT_DESCRIPTOR;
}

static request request_for(const tv_tiled_mma *mma, tv_mma_operand operand, int64_t thread)
{
    const tv_frg_type *const *types = mma->atom->mma.fragments, *c = types[TV_OPERAND_C];
    return (request){{c && c->kind == TV_FRAGMENT_TENSOR_MEMORY, types[operand]->mn_major},
                     .mma = mma,
                     .operand = operand,
                     .thread = thread};
}

/* Bytes may stand for any type of 8 bits or fewer, and tcgen05 reads a float as a tf32. */
static bool suits(const request *r, tv_tensor_element given, tv_val_type wanted)
{
    tv_element_type type = given.name ? tv_element_in_cxx(given.name) : TV_UNTYPED;
    if (given.bits == 8 || given.bits == 4)
        return wanted.bits <= given.bits;
    return given.bits == wanted.bits &&
           (!type || !wanted.element || type == wanted.element ||
            (r->kind.umma && type == TV_F32 && wanted.element == TV_TF32));
}

/* A tensor with no type takes the operand's. */
static const tv_tensor *as_operand(tv_ctx *cx, const request *r, const tv_tensor *t)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    const tv_trait *atom = r->mma->atom;
    tv_val_type type = atom->mma.types[r->operand];
    const char *name = tv_operand_name(r->operand);
    if (type.sparsity > 1 || !type.bits)
        return tv_fail(cx, "descriptors for an operand %s of %s are not supported", name,
                       type.bits ? tv_val_type_text(cx, type) : "an unknown type");
    int stored = tv_signature_of(atom->op.instruction).operands[r->operand].element_bits;
    bool is_padded = type.bits == 6 || (type.bits == 4 && stored == 8);
    tv_tensor typed = *t;
    if (!t->element.bits)
        typed.element = is_padded ? (tv_tensor_element){"uint8_t", 8}
                                  : (tv_tensor_element){type.name, type.bits};
    else if (!suits(r, t->element, type))
        return tv_fail(
            cx, "%s of %s is of %s, but this tensor is of %s (CuTe: \"Expecting ValType%s type\")",
            name, tv_trait_text(cx, atom), tv_val_type_text(cx, type),
            t->element.name ? t->element.name
                            : tv_format(cx, "%" PRId64 "-bit elements", t->element.bits),
            name);
    if (!typed.element.name && typed.element.bits == type.bits)
        typed.element.name = type.name;
    return tv_duplicate(cx, &typed, sizeof typed);
}

tv_descriptors tv_share_descriptors(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                    const tv_tensor *share)
{
    request r = request_for(mma, operand, 0);
    const tv_tensor *t = as_operand(cx, &r, share);
    if (!t || !tv_is_mma_share(cx, mma->atom, operand, t->layout))
        return (tv_descriptors){0};
    request of_share = {r.kind};
    bool was_partitioned = t->whole && t->threads;
    return build_or_fix(cx, &of_share, t, was_partitioned ? &r : &of_share,
                        was_partitioned ? t->whole : t);
}

tv_descriptors tv_operand_descriptors(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                      const tv_tensor *whole, int64_t thread)
{
    request r = request_for(mma, operand, thread);
    const tv_tensor *t = as_operand(cx, &r, whole);
    return build_or_fix(cx, &r, t, &r, t);
}

const tv_tensor *tv_descriptor_tensor(tv_ctx *cx, tv_descriptors all)
{
    if (all.layout && all.remark)
        tv_warn(cx, TV_NOWHERE, "%s", all.remark);
    tv_tensor iterator = {.space = TV_REGISTERS,
                          .align = TV_DEFAULT_ALIGN,
                          .element = {"uint64_t", 64},
                          .offset = tv_int_of(all.first.start / TV_DESCRIPTOR_UNIT)};
    return tv_make_tensor(cx, &iterator, all.layout);
}
