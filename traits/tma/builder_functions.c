/* The TMA builders in the expression language, under CuTe's names and under the DSL's. */
#include "algebra/notation/forward.h"
#include "traits/tiled/calls.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

/* --- The arguments of a builder --- */

static const tv_tensor *arg_global(tv_ctx *cx, const tv_call *call, size_t i)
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
 * in elements, so one that is legal only in elements is taken for such a print. In the DSL it is
 * usual to write the swizzle of bytes there. */
static tv_swizzle swizzle_of_bytes(tv_ctx *cx, tv_span at, tv_swizzle given, int64_t bits,
                                   bool in_dsl)
{
    tv_tma_swizzle mode;
    tv_swizzle scaled = given;
    scaled.base += __builtin_ctzll((unsigned long long)bits) - 3;
    if (bits == 8 || (in_dsl && tv_tma_swizzle_of(given, &mode)))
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

static const tv_tensor *arg_shared(tv_ctx *cx, const tv_call *call, size_t i,
                                   const tv_tensor *global, bool in_dsl)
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
        shared.swizzle =
            swizzle_of_bytes(cx, call->spans[i], outer->swizzle, shared.element.bits, in_dsl);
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

static const tv_tuple *arg_tiler(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, i);
    if (t && tv_tuple_holds(t, TV_UNKNOWN_INT))
        return tv_fail_at(cx, call->spans[i], "a tile and a cluster must be known, but this is %s",
                          tv_tuple_text(cx, t));
    return t ? tv_tuple_static(cx, t) : NULL;
}

static const tv_tuple *arg_cluster(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *t = arg_tiler(cx, call, i);
    return t ? tv_tiler_shape(cx, t) : NULL;
}

/* make_tma_copy<TYPE>(op, ...) has the type first, and its keyword has it last. */
static void move_type_last(const tv_call *call)
{
    const tv_value *first = call->values[0];
    tv_span at = call->spans[0];
    size_t last = call->count - 1;
    if (first->kind != TV_VALUE_TYPE || (!first->type.bits && !tv_is_type(first, "void")))
        return;
    for (size_t i = 0; i < last; i++) {
        call->values[i] = call->values[i + 1];
        call->spans[i] = call->spans[i + 1];
    }
    call->values[last] = first;
    call->spans[last] = at;
}

/* --- Builders --- */

/* The builder's tiled copy or atom. A refusal's message ends with its fix. */
static const tv_tiled_copy *build_or_fix(tv_ctx *cx, const tv_call *call, const tv_tma_request *r)
{
    const tv_tiled_copy *built = tv_tma_build(cx, r);
    const char *fix =
        built && built->compile_error ? tv_tma_fix(cx, call->scope, built->atom->tma) : NULL;
    if (!fix)
        return built;
    tv_tiled_copy copy = *built;
    tv_copy_atom atom = *copy.atom;
    atom.compile_error = tv_format(cx, "%s. It builds with %s", copy.compile_error, fix);
    copy.compile_error = atom.compile_error;
    copy.atom = tv_duplicate(cx, &atom, sizeof atom);
    return tv_duplicate(cx, &copy, sizeof copy);
}

/* Every builder has the parameters op, global, shared, tiler, [mma,] [cluster,] type. */
enum { OP, GLOBAL, SHARED, TILER, MMA };

static tv_tma_request read_request(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_builder *builder = call->function->data;
    size_t cluster = MMA + builder->takes_mma, type = call->count - 1;
    tv_tma_request r = {builder, tv_arg_tma_op(cx, call, OP), arg_global(cx, call, GLOBAL)};
    r.shared = arg_shared(cx, call, SHARED, r.global, builder->in_dsl);
    r.tiler = arg_tiler(cx, call, TILER);
    if (builder->takes_mma)
        r.mma = tv_arg_tiled_mma(cx, call, MMA);
    if (cluster < type && tv_is_given(call, cluster))
        r.cluster = arg_cluster(cx, call, cluster);
    if (tv_is_given(call, type) && !tv_is_type(call->values[type], "void"))
        r.internal = tv_arg_tensor_element(cx, call, type);
    return r;
}

/* With four arguments, make_tma_copy's last is the cluster's size. Its tile is the layout's. */
static void default_tile(tv_ctx *cx, const tv_call *call, tv_tma_request *r)
{
    const tv_tuple *tile = tv_product_each(cx, tv_shape(cx, r->shared->layout));
    if (r->tiler && !r->cluster &&
        tv_int_lt(tv_int_of(TV_TMA_MAX_CTAS), tv_product(cx, r->tiler))) {
        tv_warn(cx, call->spans[TILER],
                "CuTe takes a fourth and last argument for the cluster's size; this one is taken "
                "for the tile, which in C++ needs a fifth, _1{}");
    } else if (!r->tiler || !r->cluster) {
        r->cluster = r->tiler ? tv_tiler_shape(cx, r->tiler) : r->cluster;
        r->tiler = tile;
    }
}

static const tv_value *build(tv_ctx *cx, const tv_call *call)
{
    move_type_last(call);
    tv_tma_request r = read_request(cx, call);
    const tv_tma_builder *builder = r.builder;
    if (r.shared && builder->is_tiled && !builder->for_operand)
        default_tile(cx, call, &r);
    if (!r.shared || !r.tiler || (builder->takes_mma && !r.mma))
        return tv_fail(cx, "too few arguments for %s(%s)", builder->name,
                       call->function->parameters);
    const tv_tiled_copy *copy = build_or_fix(cx, call, &r);
    return builder->is_tiled ? tv_value_object(cx, &tv_tiled_copy_class, copy)
                             : tv_value_object(cx, &tv_copy_atom_class, copy ? copy->atom : NULL);
}

/* The DSL moves any type by its width. An internal type of 8 bits asks it to unpack narrower ones.
 */
static tv_tensor_element dsl_internal_type(const tv_tma_request *r)
{
    tv_tensor_element element = tv_tma_element(r->global);
    if (r->internal.bits == 8 && element.bits < 8)
        return element.bits == 4 ? (tv_tensor_element){"float_e2m1_unpacksmem_t", 4} : element;
    tv_tensor_element type = r->internal.bits ? r->internal : element;
    tv_tma_type format;
    return tv_tma_type_of(type, &format) ? r->internal : (tv_tensor_element){.bits = type.bits};
}

/* The DSL's builders take a layout with a mode of stages, and give (atom, coordinate tensor). */
static const tv_value *build_in_dsl(tv_ctx *cx, const tv_call *call)
{
    tv_tma_request r = read_request(cx, call);
    if (!r.global || !r.shared || tv_failed(cx))
        return NULL;
    size_t rank = r.mma ? 3 : tv_tuple_rank(r.tiler);
    if (rank && tv_rank(r.shared->layout) == rank + 1)
        r.shared = tv_make_tensor(cx, r.shared, tv_layout_list(cx, r.shared->layout->modes, rank));
    if (!r.mma && !r.op->multicast && r.cluster && !tv_int_is(tv_product(cx, r.cluster), 1))
        return tv_fail(cx, "num_multicast must be 1, because this op does not multicast");
    r.internal = dsl_internal_type(&r);
    const tv_tiled_copy *copy = build_or_fix(cx, call, &r);
    if (!tv_compiles(cx, copy))
        return NULL;
    const tv_value *pair[] = {
        tv_value_object(cx, &tv_copy_atom_class, copy->atom),
        tv_value_tensor(cx, tv_tma_tensor(cx, copy->atom->tma, tv_shape(cx, r.global->layout)))};
    return tv_value_list(cx, (tv_values){tv_duplicate(cx, pair, sizeof pair), TV_COUNT(pair)});
}

#define CUTE(name, parameters, ...)                                      \
    name, "op, gtensor, slayout, " parameters ", internal_type?", build, \
        .takes_unknowns = true, .data = &(const tv_tma_builder)          \
    {                                                                    \
        name, __VA_ARGS__                                                \
    }
#define DSL(name, parameters, ...)                                                      \
    name, "op, gmem_tensor, smem_layout, " parameters ", internal_type?", build_in_dsl, \
        .takes_unknowns = true, .data = &(const tv_tma_builder)                         \
    {                                                                                   \
        name, .in_dsl = true, __VA_ARGS__                                               \
    }
#define TILED .is_tiled = true
#define OF(which) .for_operand = true, .operand = TV_OPERAND_##which
#define BY_MMA .takes_mma = true

const tv_function tv_tma_builder_functions[] = {
    {CUTE("make_tma_copy", "cta_tiler?, cluster_size?", TILED),
     .help = "The tiled copy between a global tensor and a tile of shared memory. Its threads are "
             "CTAs. It also has the forms _A_sm90, _B_sm90, _C_sm90, and those for sm100.",
     .example = "layout_tv(make_tma_copy(" TV_TMA_EXAMPLE "))",
     .result = "(1,(((32,64),1))):(0,(((64,1),0)))"},
    {CUTE("make_tma_atom", "cta_tiler, cluster_size?", .is_tiled = false),
     .help = "The atom alone, for tma_partition. It also has the forms _A_sm100 and _B_sm100.",
     .example = "make_tma_atom(" TV_TMA_EXAMPLE ", (64,32))::NumValSrc", .result = "2048"},
    {CUTE("make_tma_copy_A_sm90", "cta_tiler, cluster_size", TILED, OF(A))},
    {CUTE("make_tma_copy_B_sm90", "cta_tiler, cluster_size", TILED, OF(B))},
    {CUTE("make_tma_copy_C_sm90", "cta_tiler", TILED, OF(C))},
    {CUTE("make_tma_copy_A_sm100", "cluster_tiler, mma", TILED, OF(A), BY_MMA)},
    {CUTE("make_tma_copy_B_sm100", "cluster_tiler, mma", TILED, OF(B), BY_MMA)},
    {CUTE("make_tma_copy_C_sm100", "cluster_tiler, mma", TILED, OF(C), BY_MMA)},
    {CUTE("make_tma_atom_A_sm100", "mma_tiler, mma, cluster_shape", OF(A), BY_MMA)},
    {CUTE("make_tma_atom_B_sm100", "mma_tiler, mma, cluster_shape", OF(B), BY_MMA)},
    {0},
};

const tv_function tv_dsl_tma_builder_functions[] = {
    {DSL("make_tiled_tma_atom", "cta_tiler, num_multicast?", .for_operand = false)},
    {DSL("make_tiled_tma_atom_A", "mma_tiler_mnk, tiled_mma, cluster_shape_vmnk?", OF(A), BY_MMA)},
    {DSL("make_tiled_tma_atom_B", "mma_tiler_mnk, tiled_mma, cluster_shape_vmnk?", OF(B), BY_MMA)},
    {DSL("make_tiled_tma_atom_C", "mma_tiler_mnk, tiled_mma", OF(C), BY_MMA)},
    {0},
};

const tv_tma_builder *tv_tma_builder_named(const char *name)
{
    const tv_scope scope = {.functions = tv_tma_builder_functions};
    return tv_find_function(&scope, name)->data;
}
