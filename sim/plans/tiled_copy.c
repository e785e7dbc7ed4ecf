/* Reads the arguments of copy(...), and chooses its lowering. That is done here because the
 * accesses of an instruction that moves a whole block come from its model. */
#include "sim/plans/tiled_copy.h"

#include "algebra/swizzle.h"
#include "algebra/tensors/operations.h"
#include "base/arithmetic.h"
#include "sim/plans/tma_tile.h"
#include "sim/plans/tmem_copy.h"
#include "sim/plans/xe_copy.h"
#include "traits/tiled/calls.h"
#include "traits/tiled/share.h"

#include <inttypes.h>

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    tv_copy inner = *(const tv_copy *)parameters;
    if (tv_uses_tensor_memory(&inner))
        return tv_lower_tmem_copy(cx, &inner);
    tv_partition p = tv_partition_copy(cx, &inner);
    tv_plan *plan =
        tv_moves_blocks(&inner) ? tv_lower_xe_blocks(cx, &p) : tv_lower_partition(cx, &p);
    inner.on_inner_tile = true;
    if (plan && p.of.has_inner_case)
        plan->other_case = tv_copy_spec(cx, &inner);
    return plan;
}

const tv_plan_spec *tv_copy_spec(tv_ctx *cx, const tv_copy *copy)
{
    if (!tv_check_argument(cx, copy->tiled))
        return NULL;
    const tv_copy *kept = tv_duplicate(cx, copy, sizeof *copy);
    return TV_MAKE(cx, tv_plan_spec, .lower = lower, .parameters = kept,
                   .text = tv_copy_text(cx, copy));
}

const tv_copy *tv_copy_of(const tv_plan_spec *spec)
{
    return spec && spec->lower == lower ? spec->parameters : NULL;
}

/* --- Arguments --- */

/* The arguments by their meaning. In copy(src, dst) each comes one place early. */
typedef struct {
    const tv_call *call;
    size_t tiled, predicate, tensors[2], threads; /* positions; past the last where left out */
} arguments;

static bool is_tensor(const tv_value *value)
{
    return value && (value->kind == TV_VALUE_TENSOR || value->kind == TV_VALUE_LAYOUT);
}

/* The descriptors that a kernel passes to tcgen05.cp stand for the share that they describe. */
static const tv_tensor *described_share(tv_ctx *cx, const tv_tensor *t)
{
    if (!t || t->space != TV_REGISTERS || !t->partitioned || t->partitioned->space == TV_REGISTERS)
        return t;
    const tv_tensor *share = tv_copy_share(cx, t->tiled_copy, TV_SOURCE, t->partitioned, t->thread);
    return t->slice ? tv_tensor_slice(cx, share, t->slice) : share;
}

/* A layout that waits for a shared-memory pointer is a tensor there. */
static const tv_tensor *arg_tensor(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    const tv_tensor *t = described_share(cx, tv_tensor_or_shared_layout(cx, value));
    if (t && t->space == TV_COORDINATES)
        tv_fail(cx, "a copy from a coordinate tensor is not supported; for an Xe atom give the "
                    "tensor in memory, and for TMA the copy that make_tma_copy builds");
    else if (value && (!t || t->space == TV_ANY_SPACE))
        tv_type_error(cx, value, "a tensor, gmem(...) or smem(...)");
    else if (t && tv_layout_holds(t->layout, TV_BASIS_INT))
        tv_fail(cx, "a tensor in memory cannot have basis strides");
    if (value)
        tv_locate(cx, call->spans[i], cx->warning_count);
    return tv_failed(cx) ? NULL : t;
}

static int64_t offset_of(tv_ctx *cx, const tv_tensor *t)
{
    return (tv_int_is_known(t->offset) ? t->offset : tv_int_divisor(cx, t->offset)).word;
}

/* A layout's swizzle does not see the pointer's offset. One that would change it is kept only as
 * the alignment that it leaves, and is returned. */
static int64_t drop_offset_after_swizzle(tv_ctx *cx, tv_tensor *t)
{
    const tv_outer *outer = t->layout->outer;
    if (!outer || tv_int_divides(cx, tv_int_of(tv_swizzle_period(outer->swizzle)), t->offset))
        return 0;
    int64_t offset = offset_of(cx, t);
    tv_int bits = tv_int_mul(cx, tv_int_divisor(cx, t->offset), tv_int_of(t->element.bits));
    t->align = tv_max(tv_int_gcd(cx, bits, tv_int_of(t->align * 8)).word / 8, 1);
    t->offset = tv_int_of(0);
    return offset;
}

/* A pointer's swizzle acts on bytes, and the atom may be all that gives the width of an element. */
static void set_end(tv_ctx *cx, tv_copy *copy, tv_end end, const tv_tensor *given)
{
    if (!given)
        return;
    tv_tensor t = *given;
    int bits = copy->tiled->atom->bits;
    if (t.element.bits && t.element.bits != bits)
        tv_fail(cx, "this tensor has %" PRId64 "-bit elements, but the atom has %d-bit ones",
                t.element.bits, bits);
    copy->types[end] = t.element.name;
    if (t.space == TV_REGISTERS) {
        copy->fragments[end] = t.layout;
        copy->offsets[end] = offset_of(cx, &t);
        return;
    }
    copy->is_part[end] = t.whole;
    t.element.bits = bits;
    copy->offsets[end] = drop_offset_after_swizzle(cx, &t);
    copy->tensors[end] =
        (tv_tensor){tv_tensor_addresses(cx, &t), t.space, t.align, t.extent, .whole = t.whole,
                    .coordinates = t.coordinates};
}

/* A tile's place matters if it may pass an edge, if the copy is guarded or clipped there, or if it
 * has a mode of tiles that the other tensor lacks. */
static void forget_idle_wholes(tv_ctx *cx, tv_copy *copy)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !tv_failed(cx); end++) {
        tv_tensor *t = &copy->tensors[end];
        const tv_layout *other = copy->tensors[!end].layout;
        bool counts_tiles = other && tv_rank(t->layout) > tv_rank(other);
        bool is_tested = t->space == TV_GLOBAL && (copy->predicate || counts_tiles);
        if (t->whole && !t->whole->extent && !is_tested && !tv_moves_blocks(copy) &&
            tv_lies_in_whole(cx, t))
            t->whole = t->coordinates = NULL;
    }
}

static const tv_copy_atom *atom_for_tensors(tv_ctx *cx, const tv_call *call, const char *op,
                                            const tv_tensor *const given[2])
{
    tv_copy_atom like = {.type = "float", .bits = 32};
    bool typed = false;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_tensor_element *element = given[end] ? &given[end]->element : NULL;
        if (!element || !element->bits)
            continue;
        if (typed && element->bits != like.bits)
            return tv_fail_at(cx, call->at,
                              "src has %d-bit elements and dst %" PRId64
                              "-bit ones; a copy that converts is not supported",
                              like.bits, element->bits);
        typed = true;
        like.bits = (int)element->bits;
        like.type = element->name ? element->name : tv_format(cx, "uint_bit_t<%d>", like.bits);
    }
    const tv_copy_atom *atom = tv_atom_named(cx, call->scope, op, &like);
    return atom ? atom : tv_fail_at(cx, call->at, "%s cannot copy %s", op, like.type);
}

static int assumed_alignment(const tv_call *call, const tv_tensor *const given[2])
{
    tv_copy copy = {0};
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++)
        copy.tensors[end].layout = given[end] ? given[end]->layout : NULL;
    return tv_row_flag(call) ? 128 : tv_assumed_alignment(&copy);
}

/* The tiled copy that made the shares, if each tensor in memory is one that can be traced back. */
static const tv_tiled_copy *tiled_copy_of_shares(const tv_tensor *const given[2])
{
    const tv_tiled_copy *found = NULL;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        if (!given[end] || given[end]->space == TV_REGISTERS)
            continue;
        if (!tv_is_traceable_share(given[end]))
            return NULL;
        found = found ? found : given[end]->tiled_copy;
    }
    return found;
}

/* Sets the copy's form, and its tiled copy. A bare atom on a tiled copy's shares is that tiled
 * copy with this atom, since every thread makes the same call. */
static void read_form(tv_ctx *cx, const arguments *a, const tv_tensor *const given[2],
                      tv_copy *copy)
{
    const tv_call *call = a->call;
    const tv_value *first = tv_arg(cx, call, a->tiled);
    const tv_trait *op = tv_object_if(first, &tv_trait_class);
    const tv_copy_atom *atom = tv_object_if(first, &tv_copy_atom_class);
    if (!first)
        atom = atom_for_tensors(cx, call,
                                tv_format(cx, "AutoVectorizingCopyWithAssumedAlignment<%d>",
                                          assumed_alignment(call, given)),
                                given);
    else if (op && tv_vector_limit(&(tv_copy_atom){op}))
        atom = atom_for_tensors(cx, call, tv_trait_text(cx, op), given);
    const tv_tiled_copy *shared_by = first && atom ? tiled_copy_of_shares(given) : NULL;
    if (shared_by) {
        copy->tiled = tv_make_tiled_copy(cx, atom, shared_by->given);
        return;
    }
    if (atom && !tv_int_is(tv_size(cx, atom->thr_id), 1))
        tv_fail_at(cx, call->spans[a->tiled],
                   "this atom is issued by several threads, so it needs a tiled copy");
    copy->form = !first ? TV_COPY_AUTOMATIC : atom ? TV_COPY_BY_ATOM : TV_COPY_TILED;
    copy->tiled = copy->form == TV_COPY_TILED ? tv_arg_tiled_copy(cx, call, a->tiled)
                                              : tv_one_thread_copy(cx, atom);
}

static void read_threads(tv_ctx *cx, const arguments *a, tv_copy *copy)
{
    const tv_value *threads = tv_arg(cx, a->call, a->threads);
    if (threads && threads->kind == TV_VALUE_TUPLE &&
        tv_tuple_holds(threads->tuple, TV_UNKNOWN_INT))
        tv_fail_at(cx, a->call->spans[a->threads], "the number of threads cannot be unknown");
    if (threads && copy->form != TV_COPY_TILED)
        tv_fail_at(cx, a->call->spans[a->threads], "a copy with no tiled copy is one thread's");
    copy->threads = tv_arg_int64(cx, a->call, a->threads, 1, TV_MAX_PLAN_SLOTS, 0);
}

/* A share of a thread past the tiled copy's last shows that so many threads make the call. */
static void include_thread(tv_ctx *cx, tv_copy *copy, const tv_tensor *share)
{
    if (copy->threads || copy->form != TV_COPY_TILED || copy->tiled->compile_error || !share ||
        !share->partitioned || share->thread < tv_mode_count(cx, copy->tiled->layout_tv, 0))
        return;
    copy->threads = tv_round_up(share->thread + 1, tv_size(cx, copy->tiled->atom->thr_id).word);
}

static void read_predicate(tv_ctx *cx, const arguments *a, tv_copy *copy)
{
    copy->predicate = tv_arg_object(cx, a->call, a->predicate, &tv_predicate_class);
    if (!copy->predicate || tv_failed(cx))
        return;
    tv_span at = a->call->spans[a->predicate];
    if (copy->form == TV_COPY_TILED && !copy->predicate->coordinates->threads)
        tv_fail_at(cx, at,
                   "each thread compares its own coordinates, so partition them first, as in "
                   "elem_less(partition_S(COPY, make_identity_tensor(SHAPE)), BOUND)");
    if (tv_moves_blocks(copy))
        tv_fail_at(cx, at,
                   "copy_if with an Xe atom is not supported; its block stops at the "
                   "edge of the surface with no predicate");
}

static const tv_value *read_copy(tv_ctx *cx, const arguments *a)
{
    const tv_call *call = a->call;
    const tv_tensor *given[] = {arg_tensor(cx, call, a->tensors[TV_SOURCE]),
                                arg_tensor(cx, call, a->tensors[TV_DESTINATION])};
    tv_copy copy = {0};
    read_form(cx, a, given, &copy);
    if (!tv_check_argument(cx, copy.tiled))
        return NULL;
    if (copy.tiled->atom->tma)
        tv_fail_at(cx, call->at, "a TMA copy takes no predicate: it stops at its tensor's edge");
    read_threads(cx, a, &copy);
    read_predicate(cx, a, &copy);
    tv_check_same_thread(cx, given[TV_SOURCE], given[TV_DESTINATION], "thread");
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !tv_failed(cx); end++) {
        if (!given[end])
            continue;
        include_thread(cx, &copy, given[end]);
        set_end(cx, &copy, end,
                copy.form == TV_COPY_TILED ? tv_unpartitioned(cx, copy.tiled, end, given[end])
                                           : given[end]);
        tv_locate(cx, call->spans[a->tensors[end]], cx->warning_count);
    }
    if (copy.form != TV_COPY_TILED && !tv_memory_layout(&copy))
        tv_fail_at(cx, call->at, "a copy with no tiled copy needs a tensor in memory");
    forget_idle_wholes(cx, &copy);
    tv_plan_spec *spec =
        tv_failed(cx) ? NULL : tv_duplicate(cx, tv_copy_spec(cx, &copy), sizeof *spec);
    if (spec)
        spec->at = call->at;
    return tv_value_object(cx, &tv_plan_spec_class, spec);
}

/* Takes each position one place earlier, up to the first argument that was left out. */
static arguments without_tiled_copy(arguments a)
{
    size_t *const positions[] = {&a.predicate, &a.tensors[TV_SOURCE], &a.tensors[TV_DESTINATION]};
    size_t next = a.tiled;
    a.tiled = SIZE_MAX;
    for (size_t i = 0; i < TV_COUNT(positions) && tv_has_arg(a.call, next); i++)
        if (*positions[i] != SIZE_MAX)
            *positions[i] = next++;
    return a;
}

static const tv_value *copy(tv_ctx *cx, const tv_call *call)
{
    const tv_value *by_tma = tv_read_tma_copy(cx, call);
    if (by_tma || tv_failed(cx))
        return by_tma;
    arguments a = {call, 0, SIZE_MAX, {1, 2}, 3};
    if (tv_has_arg(call, 0) && is_tensor(call->values[0])) {
        if (tv_has_arg(call, 1) && tv_has_arg(call, 2))
            tv_arg_tiled_copy(cx, call, 0);
        a = without_tiled_copy(a);
    }
    return read_copy(cx, &a);
}

static const tv_value *copy_aligned(tv_ctx *cx, const tv_call *call)
{
    return read_copy(cx, &(arguments){call, SIZE_MAX, SIZE_MAX, {0, 1}, SIZE_MAX});
}

static const tv_value *copy_if(tv_ctx *cx, const tv_call *call)
{
    arguments a = {call, 0, 1, {2, 3}, 4};
    if (tv_has_arg(call, 0) && tv_object_if(call->values[0], &tv_predicate_class))
        a = without_tiled_copy(a);
    if (!tv_has_arg(call, a.predicate))
        return tv_fail_at(cx, call->at, "copy_if needs a predicate");
    return read_copy(cx, &a);
}

/* --- Tensors as tv_copy_text prints them --- */

static const tv_value *printed_tile(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *tile = arg_tensor(cx, call, 0), *whole = arg_tensor(cx, call, 1);
    const tv_tuple *origin = tv_arg_tuple(cx, call, 2);
    const tv_layout *coordinates = tv_arg_layout(cx, call, 3);
    if (tv_failed(cx))
        return NULL;
    tv_tensor t = *tile;
    t.whole = whole;
    t.coordinates = NULL;
    if (!origin || !coordinates)
        return tv_value_tensor(cx, tv_duplicate(cx, &t, sizeof t));
    bool fits = origin->kind == TV_TUPLE_LIST && origin->count == tv_rank(whole->layout) &&
                origin->depth == 1 && !coordinates->outer &&
                tv_tuple_equal(tv_product_each(cx, tv_shape(cx, coordinates)),
                               tv_product_each(cx, tv_shape(cx, t.layout)));
    if (!fits)
        return tv_fail_at(cx, call->at, "these are not coordinates of this tile in its whole");
    t.coordinates =
        TV_MAKE(cx, tv_tensor, coordinates, TV_COORDINATES, .offset = tv_tuple_number(cx, origin));
    return tv_value_tensor(cx, tv_duplicate(cx, &t, sizeof t));
}

static const tv_value *printed_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *origin = tv_arg_tuple(cx, call, 0);
    tv_tensor t = {tv_arg_layout(cx, call, 1), TV_COORDINATES,
                   .threads = tv_arg_layout(cx, call, 2),
                   .thread = tv_arg_int64(cx, call, 3, 0, INT32_MAX, 0)};
    if (!tv_failed(cx) && (t.layout->outer || (t.threads && t.threads->outer)))
        tv_fail_at(cx, call->at, "coordinates have no swizzle");
    if (tv_failed(cx))
        return NULL;
    t.offset = tv_tuple_number(cx, origin);
    return tv_value_tensor(cx, tv_duplicate(cx, &t, sizeof t));
}

static const tv_value *printed_fragment(tv_ctx *cx, const tv_call *call)
{
    tv_tensor pointer = {.space = TV_REGISTERS,
                         .align = TV_DEFAULT_ALIGN,
                         .offset = tv_int_of(tv_arg_int64(cx, call, 1, INT32_MIN, INT32_MAX, 0))};
    return tv_value_tensor(cx, tv_make_tensor(cx, &pointer, tv_arg_layout(cx, call, 0)));
}

#define COPY "make_tiled_copy(Copy_Atom<UniversalCopy<uint64_t>,float>, (4,2):(2,1), (1,2):(0,1))"
#define MASK                                                               \
    "printed_partition(origin=(0,0), values=((2,1),2,1):((1@1,0),4@0,0), " \
    "threads=(2,4):(2@1,1@0))"

const tv_function tv_copy_functions[] = {
    {"copy", "tiled_copy?, src?, dst?, threads?, at?, origin?, stage?", copy,
     "The plan of a whole copy, for `tvcheck sim`. A side left out is registers; `threads` is how "
     "many are launched. copy(SRC, DST) is one thread's. A TMA copy takes its buffer, the tile "
     "`at` a "
     "coordinate of tiles or from an `origin` in elements, and one `stage`.",
     "copy(" COPY ", smem((8,4):(4,1)))", "copy(" COPY ", src=smem((8,4):(4,1)))",
     .takes_unknowns = true},
    {"copy_if", "tiled_copy?, predicate?, src?, dst?, threads?", copy_if,
     "A copy whose accesses are made where the predicate is true. That is a comparison, such as "
     "elem_less, of a partitioned identity tensor with a bound.",
     "copy_if(" COPY ", elem_less(partition_S(" COPY ", make_identity_tensor((8,4))), (7,4)), "
     "smem((7,4):(4,1)))",
     "copy_if(" COPY ", elem_less(" MASK ", (7,4)), src=smem((7,4):(4,1)))",
     .takes_unknowns = true},
    {"copy_aligned", "src, dst", copy_aligned,
     "copy(SRC, DST), but it takes run-time strides too to be aligned to 16 bytes.",
     "copy_aligned(gmem(8:1), smem(8:1))",
     "copy(src=gmem(8:1, type=float), dst=smem(8:1, type=float))", TV_ROW_FLAG,
     .takes_unknowns = true},
    {"printed_tile", "tile, whole, origin?, coordinates?", printed_tile, .takes_unknowns = true},
    {"printed_partition", "origin, values, threads?, thread?", printed_partition,
     .takes_unknowns = true},
    {"printed_fragment", "layout, offset?", printed_fragment, .takes_unknowns = true},
    {0},
};
