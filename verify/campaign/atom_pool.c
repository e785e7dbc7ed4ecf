/* The atoms that a campaign chooses from: each op of the catalog and of --from whose instruction
 * the card has, with each type that it can move. */
#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "base/map.h"
#include "kernels/probe.h"
#include "kernels/run_jobs.h"
#include "traits/tiled/copy.h"
#include "verify/campaign/simt.h"
#include "verify/discover.h"

static const struct {
    const char *name;
    int bits;
} types[] = {{"half_t", 16}, {"float", 32}, {"uint8_t", 8}, {"double", 64}, {"uint4_t", 4}};

/* The base 2 logarithm of a power of two up to 256; otherwise -1. */
static int small_log2(int64_t n)
{
    return tv_is_power_of_two(n) && n <= 256 ? __builtin_ctzll((uint64_t)n) : -1;
}

/* A trait may number its bits as it likes, so each bit of the vector is looked up in the trait's
 * reference layout. If it is not found the trait is wrong; the lowest free bit is then used, and
 * the simulator reports the error. */
static void find_vector(tv_ctx *cx, const tv_layout *memory, tv_pool_atom *entry)
{
    int64_t lanes = (int64_t)1 << entry->lane_bits, start = tv_at(cx, memory, tv_int_of(0)).word;
    unsigned taken = 0;
    for (int i = 0; i < entry->vector_bits; i++) {
        int64_t element = tv_at(cx, memory, tv_int_of(lanes << i)).word - start;
        int bit = entry->lane_bits + entry->value_bits - 1;
        while (bit >= 0 && !tv_int_is(tv_at(cx, entry->atom->ref, tv_int_of(1 << bit)), element))
            bit--;
        if (bit < 0 || taken >> bit & 1)
            bit = __builtin_ctz(~taken);
        taken |= 1U << bit;
        entry->vector[i] = bit;
    }
}

static bool describe_atom(tv_ctx *cx, const tv_copy_atom *atom, tv_pool_atom *entry)
{
    if (!atom || atom->compile_error)
        return false;
    tv_instruction instruction = atom->trait->op.instruction;
    const tv_layout *memory = tv_is_store(instruction) ? atom->dst : atom->src;
    *entry = (tv_pool_atom){atom, small_log2(tv_mode_count(cx, atom->ref, 0)),
                            small_log2(tv_mode_count(cx, atom->ref, 1)),
                            small_log2(tv_mode_count(cx, memory, 1))};
    if (entry->lane_bits < 0 || entry->value_bits < 0 || entry->vector_bits < 0 ||
        entry->vector_bits > entry->lane_bits + entry->value_bits)
        return false;
    find_vector(cx, memory, entry);
    return true;
}

/* An instruction that transposes moves elements of its own width, and would split wider ones. */
static int widest_element(tv_instruction instruction)
{
    tv_signature s = tv_signature_of(instruction);
    return s.transposes ? s.element_bits : s.lanes > 1 ? 32 : (int)tv_min(s.src.bits, s.dst.bits);
}

static tv_pool_op atoms_of(tv_ctx *cx, const tv_trait *trait)
{
    tv_pool_op op = {0};
    for (size_t i = 0; i < TV_COUNT(types); i++) {
        tv_pool_atom entry;
        if (types[i].bits <= widest_element(trait->op.instruction) &&
            describe_atom(cx, tv_make_copy_atom(cx, trait, types[i].name, types[i].bits), &entry))
            TV_PUSH(cx, &op, entry);
    }
    /* A correct trait of such an instruction gives at least one atom. Keep an invalid atom for a
     * trait that gives none, so that a copy with it fails and says why. */
    int bits = tv_signature_of(trait->op.instruction).element_bits;
    if (!op.count && small_log2(bits) >= 0) {
        tv_pool_atom invalid = {tv_make_copy_atom(cx, trait, "uint8_t", 8)};
        TV_PUSH(cx, &op, invalid);
    }
    return op;
}

/* Why a campaign cannot run the trait's op, or NULL. */
static const char *unsupported_reason(tv_ctx *cx, const tv_trait *trait, int arch)
{
    if (!trait || trait->state != TV_TRAIT_READ)
        return trait ? trait->reason : "its name does not evaluate to a trait";
    if (!tv_signature_of(trait->op.instruction).arch)
        return "its op is not one known instruction of NVIDIA's";
    const char *why = tv_instruction_unsupported(cx, trait->op.instruction, arch);
    if (!why && tv_job_operation(trait->op.instruction) == TV_NO_KERNEL)
        return "there is no built-in kernel for its instruction";
    return why;
}

/* The trait that a command would get by naming this one: --from hides the catalog's. */
static const tv_trait *by_name(tv_ctx *cx, const tv_scope *scope, const tv_trait *found)
{
    const char *name = found->instance && found->op.cxx_name ? found->op.cxx_name : found->name;
    if (!name || tv_failed(cx))
        return NULL;
    const tv_value *value = tv_evaluate_text(cx, scope, "<op>", name);
    if (tv_failed(cx))
        tv_take_error(cx);
    return tv_object_if(value, &tv_trait_class);
}

typedef struct {
    const tv_library *library;
    int arch;
    tv_atom_pool ops;
    tv_map names;
} pool_builder;

static void add_ops_from(tv_ctx *cx, pool_builder *pool, tv_strings paths)
{
    const tv_report *report = tv_discover(cx, pool->library, paths, NULL);
    for (size_t i = 0; report && i < report->results.count && !tv_failed(cx); i++) {
        const tv_trait *found = tv_result_trait(report->results.at[i]);
        if (!found || found->kind != TV_COPY_TRAIT || found->state == TV_TRAIT_SKIPPED)
            continue;
        const tv_trait *trait = by_name(cx, pool->library->scope, found);
        const char *name = trait ? tv_trait_text(cx, trait) : tv_trait_text(cx, found);
        if (tv_map_get(&pool->names, name, strlen(name)))
            continue;
        tv_map_put(cx, &pool->names, name, strlen(name), pool);
        const char *why = unsupported_reason(cx, trait, pool->arch);
        tv_pool_op op = why ? (tv_pool_op){0} : atoms_of(cx, trait);
        if (op.count)
            TV_PUSH(cx, &pool->ops, op);
        else if (paths.count)
            tv_warn(cx, found->at, "%s is left out: %s", name,
                    why ? why : "its width is not a power of two");
    }
}

const void *tv_make_atom_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch)
{
    pool_builder pool = {library, arch};
    if (from.count)
        add_ops_from(cx, &pool, from);
    if (from.count && !pool.ops.count)
        return tv_fail(
            cx, "--from has no op to generate copies with; 'tvcheck verify --gpu' runs any op");
    add_ops_from(cx, &pool, (tv_strings){0});
    return pool.ops.count ? tv_duplicate(cx, &pool.ops, sizeof pool.ops) : NULL;
}
