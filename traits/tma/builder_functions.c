/* The TMA builders in the expression language, under CuTe's names. */
#include "algebra/notation/evaluator.h"
#include "traits/tiled/calls.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

/* --- The arguments of a builder --- */

const tv_tensor *tv_arg_tma_global(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, i);
    if (!t)
        return NULL;
    if ((t->space && t->space != TV_GLOBAL) || t->layout->outer || t->swizzle.bits)
        return tv_fail_at(cx, call->spans[i],
                          "expected a tensor in global memory with no swizzle, as in "
                          "gmem(LAYOUT, type=half_t)");
    if (t->hides_type && !t->element.bits)
        return tv_fail_at(cx, call->spans[i],
                          "a descriptor needs the tensor's element type, as in "
                          "make_gmem_ptr<half_t>(p)");
    if (t->element.name && tv_starts_with(t->element.name, "sparse_elem"))
        return tv_fail_at(cx, call->spans[i], "TMA copies of sparse_elem are not supported");
    tv_tensor global = *t;
    global.space = TV_GLOBAL;
    return tv_duplicate(cx, &global, sizeof global);
}

/* CuTe reads any swizzle in front of the layout as one of bytes. A layout atom prints its swizzle
 * in elements, so one that is legal only in elements is taken for such a print. */
static tv_swizzle swizzle_of_bytes(tv_ctx *cx, tv_span at, tv_swizzle given, int64_t bits)
{
    tv_tma_swizzle mode;
    tv_swizzle scaled = given;
    scaled.base += __builtin_ctzll((unsigned long long)bits) - 3;
    if (bits == 8)
        return given;
    if (tv_tma_swizzle_of(given, &mode)) {
        tv_warn(cx, at,
                "TMA applies Sw<%d,%d,%d> to bytes, but a tensor with this layout applies it to "
                "%" PRId64 "-bit elements; put the swizzle on the pointer",
                given.bits, given.base, given.shift, bits);
        return given;
    }
    if (tv_tma_swizzle_of(scaled, &mode))
        tv_warn(cx, at,
                "CuTe refuses Sw<%d,%d,%d> in front of the layout, and wants the swizzle on the "
                "pointer, where a GMMA::Layout_*_Atom has it; it is taken here as Sw<%d,%d,%d> of "
                "bytes",
                given.bits, given.base, given.shift, scaled.bits, scaled.base, scaled.shift);
    return scaled;
}

const tv_tensor *tv_arg_tma_shared(tv_ctx *cx, const tv_call *call, size_t i,
                                   const tv_tensor *global, bool swizzles_bytes)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, i);
    if (!t || !global)
        return NULL;
    const tv_outer *outer = t->layout->outer;
    if ((t->space && t->space != TV_SHARED) || tv_layout_holds(t->layout, TV_SYMBOLIC_INT) ||
        (outer && t->swizzle.bits))
        return tv_fail_at(cx, call->spans[i],
                          "expected a layout of shared memory, of known integers and with at most "
                          "one swizzle");
    tv_tensor shared = {tv_layout_static(cx, tv_inner(cx, t->layout)), TV_SHARED, TV_DEFAULT_ALIGN,
                        .element = tv_tma_element(global), .swizzle = t->swizzle};
    if (outer)
        shared.swizzle = swizzles_bytes ? outer->swizzle
                                        : swizzle_of_bytes(cx, call->spans[i], outer->swizzle,
                                                           shared.element.bits);
    if (t->element.bits && t->element.bits != shared.element.bits) {
        if (!global->element.bits)
            tv_warn(cx, call->spans[i],
                    "this layout is for %" PRId64 "-bit elements, but the global tensor holds "
                    "floats, because it has no 'type'",
                    t->element.bits);
        shared.element = t->element;
    }
    return tv_duplicate(cx, &shared, sizeof shared);
}

const tv_tuple *tv_arg_tma_tiler(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, i);
    if (t && tv_tuple_holds(t, TV_UNKNOWN_INT))
        return tv_fail_at(cx, call->spans[i], "a tile and a cluster must be known, but this is %s",
                          tv_tuple_text(cx, t));
    return t ? tv_tuple_static(cx, t) : NULL;
}

const tv_tuple *tv_arg_tma_cluster(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *t = tv_arg_tma_tiler(cx, call, i);
    return t ? tv_tiler_shape(cx, t) : NULL;
}

/* make_tma_copy<TYPE>(op, ...) has the type first, and its keyword has it last. */
static tv_call with_type_last(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = call->values[0];
    size_t last = call->count - 1;
    tv_call r = *call;
    if (first->kind != TV_VALUE_TYPE || (!first->type.bits && !tv_is_type(first, "void")))
        return r;
    r.values = TV_ARRAY(cx, const tv_value *, call->count);
    r.spans = TV_ARRAY(cx, tv_span, call->count);
    for (size_t i = 0; r.values && r.spans && i < call->count; i++) {
        r.values[i] = call->values[i < last ? i + 1 : 0];
        r.spans[i] = call->spans[i < last ? i + 1 : 0];
    }
    return tv_failed(cx) ? *call : r;
}

/* --- Builders --- */

const tv_value *tv_tma_built(tv_ctx *cx, const tv_scope *scope, const tv_tma_request *request)
{
    const tv_tiled_copy *built = tv_tma_build(cx, request);
    if (!built)
        return NULL;
    tv_tiled_copy copy = *built;
    const char *fix = copy.compile_error ? tv_tma_fix(cx, scope, copy.atom->tma) : NULL;
    if (fix) {
        tv_copy_atom atom = *copy.atom;
        atom.compile_error = tv_format(cx, "%s. It builds with %s", copy.compile_error, fix);
        copy.compile_error = atom.compile_error;
        copy.atom = tv_duplicate(cx, &atom, sizeof atom);
    }
    return request->builder->is_tiled
               ? tv_value_object(cx, &tv_tiled_copy_class, tv_duplicate(cx, &copy, sizeof copy))
               : tv_value_object(cx, &tv_copy_atom_class, copy.atom);
}

/* With four arguments, make_tma_copy's last is the cluster's size. Its tile is the layout's. */
static void read_tile_and_cluster(tv_ctx *cx, const tv_call *call, tv_tma_request *r)
{
    enum { TILER = 3 };
    size_t cluster = TILER + 1 + r->builder->takes_mma;
    bool has_cluster = cluster + 1 < call->count;
    r->tiler = tv_arg_tma_tiler(cx, call, TILER);
    r->cluster = has_cluster ? tv_arg_tma_cluster(cx, call, cluster) : NULL;
    if (!r->shared || !r->builder->is_tiled || r->builder->for_operand)
        return;
    const tv_tuple *tile = tv_product_each(cx, tv_shape(cx, r->shared->layout));
    if (r->tiler && !r->cluster && !tv_tuple_equal(r->tiler, tile)) {
        r->cluster = tv_tiler_shape(cx, r->tiler);
        r->tiler = NULL;
    } else if (r->tiler && !r->cluster) {
        tv_warn(cx, call->spans[TILER],
                "CuTe takes a fourth and last argument for the cluster's size; this one is taken "
                "for the tile, which in C++ needs a fifth, _1{}");
    }
    r->tiler = r->tiler ? r->tiler : tile;
}

static const tv_value *build(tv_ctx *cx, const tv_call *given)
{
    enum { OP, GLOBAL, SHARED, MMA = 4 };
    tv_call call = with_type_last(cx, given);
    size_t type = call.count - 1;
    tv_tma_request r = {call.function->data, tv_arg_tma_op(cx, &call, OP),
                        tv_arg_tma_global(cx, &call, GLOBAL)};
    r.shared = tv_arg_tma_shared(cx, &call, SHARED, r.global, false);
    read_tile_and_cluster(cx, &call, &r);
    if (r.builder->takes_mma)
        r.mma = tv_arg_tiled_mma(cx, &call, MMA);
    if (tv_has_arg(&call, type) && !tv_is_type(call.values[type], "void"))
        r.internal = tv_arg_tensor_element(cx, &call, type);
    bool needs_cluster =
        r.builder->for_operand &&
        (r.builder->takes_mma ? !r.builder->is_tiled : r.builder->operand != TV_OPERAND_C);
    if (!r.shared || !r.tiler || (r.builder->takes_mma && !r.mma) || (needs_cluster && !r.cluster))
        return tv_fail(cx, "too few arguments for %s(%s)", r.builder->name,
                       call.function->parameters);
    return tv_tma_built(cx, call.scope, &r);
}

/* --- What a kernel does with the result --- */

static const tv_copy_atom *arg_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = tv_arg_copy_atom(cx, call, 0);
    if (atom && atom->compile_error)
        return tv_fail_at(cx, call->spans[0], "%s", atom->compile_error);
    return atom;
}

static const tv_tma_atom *arg_tma(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = arg_atom(cx, call);
    if (atom && !atom->tma)
        return tv_fail_at(cx, call->spans[0],
                          "expected the result of make_tma_copy or make_tma_atom, but this atom "
                          "has no descriptor");
    return atom ? atom->tma : NULL;
}

static const tv_value *get_tma_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_atom *tma = arg_tma(cx, call);
    if (!tma)
        return NULL;
    if (!tv_has_arg(call, 1) && !tma->global)
        return tv_fail(cx, "a type does not hold the global tensor, so this needs its shape");
    const tv_tuple *shape = tv_has_arg(call, 1) ? tv_written_tuple(cx, tv_arg_tuple(cx, call, 1))
                                                : tv_shape(cx, tma->global->layout);
    return tv_value_tensor(cx, tv_tma_tensor(cx, tma, shape));
}

static void put_descriptor(tv_text *out, const void *object)
{
    const tv_tma_atom *tma = object;
    tv_printf(out, "bits=%d,sizes=%s,strides=%s,box=%s,swizzle=%s", tv_tma_bits(tma->type),
              tv_tuple_text(out->cx, tma->sizes), tv_tuple_text(out->cx, tma->strides),
              tv_tuple_text(out->cx, tma->box), tv_tma_swizzle_words[tma->swizzle]);
}

static const tv_value *descriptor_member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tma_atom *tma = object;
    const struct {
        const char *name;
        const tv_tuple *value;
    } fields[] = {{"bits", tv_tuple_int64(cx, tv_tma_bits(tma->type))},
                  {"sizes", tma->sizes},
                  {"strides", tma->strides},
                  {"box", tma->box},
                  {"swizzle", tv_tuple_int64(cx, tv_tma_swizzle_span(tma->swizzle))}};
    for (size_t i = 0; i < TV_COUNT(fields); i++)
        if (tv_equal(name, fields[i].name))
            return tv_value_tuple(cx, fields[i].value);
    return NULL;
}

static const tv_class descriptor_class = {"a TMA descriptor", put_descriptor, descriptor_member};

static const tv_value *get_tma_descriptor(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_atom *tma = arg_tma(cx, call);
    if (tma && !tma->box)
        return tv_fail(cx, "a type holds neither the global tensor nor the CTAs of the multicast, "
                           "so it gives no descriptor; give the call of make_tma_copy");
    const char *error = tma ? tv_tma_driver_error(cx, tma) : NULL;
    if (error)
        tv_warn(cx, TV_NOWHERE, "cuTensorMapEncodeTiled rejects this descriptor: %s", error);
    return tv_value_object(cx, &descriptor_class, tma);
}

/* The global tensors come first in the result, and the shared one last. */
static const tv_value *tma_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = arg_atom(cx, call);
    bool has_ctas = call->count > 1 && call->values[1]->kind == TV_VALUE_TUPLE;
    size_t first = has_ctas ? 3 : 1;
    if (call->count < first + 2)
        return tv_fail(cx, "tma_partition takes an atom, then perhaps a CTA's coordinate and the "
                           "layout of the CTAs, then a shared and a global tensor");
    const tv_layout *ctas = has_ctas ? tv_arg_any_layout(cx, call, 2) : tv_leaf64(cx, 1, 0);
    const tv_tuple *coordinate = has_ctas ? tv_arg_tuple(cx, call, 1) : tv_tuple_int64(cx, 0);
    tv_int cta = tv_int_at_runtime(cx, tv_tuple_number(cx, tv_crd2idx(cx, coordinate, ctas)));
    int64_t count =
        tv_int_word(cx, tv_product(cx, tv_layout_cosize(cx, ctas)), "the number of CTAs");
    if (atom && atom->tma && atom->tma->request && atom->tma->multicast != count)
        tv_warn(cx, TV_NOWHERE,
                "the atom's box was divided among %" PRId64 " CTAs, but this partition is among "
                "%" PRId64,
                atom->tma->multicast, count);
    const tv_tensor *shared = tv_arg_tensor(cx, call, first);
    TV_LIST(const tv_value *) parts = {0};
    for (size_t i = first + 1; i <= call->count && !tv_failed(cx); i++) {
        const tv_tensor *t = i < call->count ? tv_arg_tensor(cx, call, i) : shared;
        TV_PUSH(cx, &parts, tv_value_tensor(cx, tv_tma_partition(cx, atom, cta, count, shared, t)));
    }
    return tv_value_list(cx, (tv_values){parts.at, parts.count});
}

static const tv_value *multicast_mask(tv_ctx *cx, const tv_call *call)
{
    if (call->count < 2)
        return tv_fail(cx, "create_tma_multicast_mask takes a layout of CTAs and a coordinate");
    const tv_layout *ctas = tv_arg_any_layout(cx, call, call->count - 2);
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, call->count - 1);
    size_t rank = tv_tuple_rank(coordinate);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; items && i < rank; i++)
        items[i] = tv_tuple_at(cx, coordinate, i);
    for (size_t i = 0; items && i + 2 < call->count && !tv_failed(cx); i++)
        items[tv_arg_int64(cx, call, i, 0, (int64_t)rank - 1, 0)] = tv_tuple_underscore(cx);
    if (coordinate && call->count > 2)
        coordinate = coordinate->kind == TV_TUPLE_LIST ? tv_tuple_list(cx, items, rank)
                                                       : tv_tuple_underscore(cx);
    return tv_value_int(cx, tv_int_of(tv_tma_multicast_mask(cx, ctas, coordinate)));
}

#define BUILDER(name, parameters, help, example, result, ...)                               \
    {                                                                                       \
        name, "op, gtensor, slayout, " parameters ", internal_type?", build, help, example, \
            result, &(const tv_tma_builder){name, __VA_ARGS__}, .takes_unknowns = true      \
    }
#define SM90(name, parameters, operand) \
    BUILDER(name, parameters, NULL, NULL, NULL, true, true, false, operand)
#define SM100_COPY(name, operand) \
    BUILDER(name, "cluster_tiler, mma", NULL, NULL, NULL, true, true, true, operand)
#define SM100_ATOM(name, operand) \
    BUILDER(name, "mma_tiler, mma, cluster_shape", NULL, NULL, NULL, false, true, true, operand)

#define TENSORS "gmem((256,128):(128,1), type=half_t), (64,32):(32,1)"
#define COPY "make_tma_copy(SM90_TMA_LOAD{}, " TENSORS ")"
#define ATOM "make_tma_atom(SM90_TMA_LOAD{}, " TENSORS ", (64,32))"

const tv_function tv_tma_builder_functions[] = {
    BUILDER("make_tma_copy", "cta_tiler?, cluster_size?",
            "The tiled copy between a global tensor and a tile of shared memory. Its threads are "
            "CTAs. It also has the forms _A_sm90, _B_sm90, _C_sm90, and those for sm100.",
            "layout_tv(" COPY ")", "(1,(((32,64),1))):(0,(((64,1),0)))", true),
    BUILDER("make_tma_atom", "cta_tiler, cluster_size?",
            "The atom alone, for tma_partition. It also has the forms _A_sm100 and _B_sm100.",
            ATOM "::NumValSrc", "2048", false),
    SM90("make_tma_copy_A_sm90", "cta_tiler, cluster_size", TV_OPERAND_A),
    SM90("make_tma_copy_B_sm90", "cta_tiler, cluster_size", TV_OPERAND_B),
    SM90("make_tma_copy_C_sm90", "cta_tiler", TV_OPERAND_C),
    SM100_COPY("make_tma_copy_A_sm100", TV_OPERAND_A),
    SM100_COPY("make_tma_copy_B_sm100", TV_OPERAND_B),
    SM100_COPY("make_tma_copy_C_sm100", TV_OPERAND_C),
    SM100_ATOM("make_tma_atom_A_sm100", TV_OPERAND_A),
    SM100_ATOM("make_tma_atom_B_sm100", TV_OPERAND_B),
    {"get_tma_descriptor", "tma", get_tma_descriptor,
     "The arguments that CuTe gives cuTensorMapEncodeTiled. The strides count bytes.",
     "get_tma_descriptor(" COPY ")", "bits=16,sizes=(128,256),strides=(256),box=(32,64),swizzle=0"},
    {"get_tma_tensor", "tma, shape?", get_tma_tensor,
     "The tensor whose values are the descriptor's coordinates of each element.",
     "get_tma_tensor(" COPY ", (256,128))", "ArithTuple(0,0) o (256,128):(1@1,1@0)",
     .takes_unknowns = true},
    {"tma_partition", "arguments...", tma_partition,
     "tma_partition(atom, [CTA, layout of CTAs,] shared, global) gives the global and the shared "
     "tensor, with mode 0 of each as (value of the box, box).",
     "layout(get<1>(tma_partition(" ATOM ", ((64,32)):((32,1)), ((64,32)):((1@1,1@0)))))",
     "((2048,1)):((1,0))", .takes_unknowns = true},
    {"create_tma_multicast_mask", "arguments...", multicast_mask,
     "create_tma_multicast_mask<MODE...>(layout of CTAs, coordinate) has a bit for each CTA that "
     "differs from this one only in those modes.",
     "create_tma_multicast_mask<1>((2,4):(1,2), (1,3))", "170"},
    {0},
};

const tv_tma_builder *tv_tma_builder_named(const char *name)
{
    const tv_scope scope = {.functions = tv_tma_builder_functions};
    return tv_find_function(&scope, name)->data;
}
