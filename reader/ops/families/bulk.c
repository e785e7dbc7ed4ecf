/* Bulk and TMA copies. Such an op declares no registers, and a TMA op has an overload of copy() for
 * each rank. Each overload is lowered along every path through its #ifs. Every path must be one
 * instruction, and those must be the same but for the rank and the multicast. */
#include "traits/families/bulk.h"

#include "reader/cxx/cxx.h"
#include "reader/ops/families/bulk_operands.h"
#include "traits/waiver.h"

enum { MOST_OVERLOADS = 32 };

/* --- One path --- */

static const char *missing_in_asm(const tv_asm *s)
{
    tv_instruction instruction = tv_instruction_parse(s->opcode);
    if (instruction.family != &tv_bulk_family)
        return NULL;
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    const char *completion = b.to == TV_SHARED ? ".mbarrier::complete_tx::bytes" : ".bulk_group";
    if (b.mode && !b.rank)
        return "its rank, such as .2d";
    if (!b.to)
        return strstr(s->opcode, ".L2.") || tv_ends_with(s->opcode, ".L2") ? NULL : ".L2";
    if (!strstr(s->opcode, completion))
        return completion;
    if (b.multicast || b.from == b.to)
        return strstr(s->opcode, ".shared::cluster") ? NULL : ".shared::cluster";
    return b.to == TV_SHARED && !strstr(s->opcode, ".shared::") ? "::cta or ::cluster" : NULL;
}

/* What is known of an op's overloads so far. It lies in the reader's context. */
struct tv_bulk_op {
    tv_overloads overloads;
    tv_instruction instruction; /* of the op, which has no rank if its overloads differ in that */
    size_t addresses;           /* that its first overload takes */
    bool uses_first_barrier;    /* as in tv_bulk_call, of its first overload */
    tv_span at;                 /* of the overload that is invalid, or else of the first */
    const char *invalid, *why, *unproven;
    bool has_bulk_copy;
    const tv_unit *root; /* from which it was read */
};

typedef struct tv_bulk_op bulk_op;

/* Its instruction is unknown, and the body says why, if the path is not one bulk copy. */
static tv_bulk_call call_on_path(tv_body *path, bulk_op *op)
{
    tv_ctx *cx = path->cx;
    const tv_step *step = tv_only_step(path);
    tv_asm s = step && step->kind == TV_STEP_ASM ? tv_asm_of(path, step) : (tv_asm){0};
    tv_instruction instruction = tv_instruction_parse(s.opcode ? s.opcode : "");
    for (size_t i = 0; i < path->steps.count; i++)
        op->has_bulk_copy |=
            path->steps.at[i].text && strstr(path->steps.at[i].text, ".async.bulk");
    if (instruction.family != &tv_bulk_family) {
        tv_no_model(path, s.opcode ? "there is no model of %s" : "%s is not one plain instruction",
                    s.opcode ? s.opcode : "copy()");
        return (tv_bulk_call){0};
    }
    if (!step || !tv_body_is(step->guard, 1))
        tv_not_followed(path, "has a condition that is not constant");
    const char *invalid = tv_copy_string(cx, tv_instruction_error(path->scratch, instruction));
    invalid = invalid ? invalid : tv_why_asm_is_incomplete(path);
    return invalid ? (tv_bulk_call){{instruction}, .invalid = invalid}
                   : tv_match_bulk_call(&s, instruction);
}

/* --- All overloads --- */

static tv_instruction in_any_rank(tv_instruction instruction)
{
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    b.rank = 0;
    return tv_instruction_of(&tv_bulk_family, &b, sizeof b);
}

static bool differ_in_form(tv_instruction first, tv_instruction second)
{
    tv_bulk a = TV_FIELDS(tv_bulk, first), b = TV_FIELDS(tv_bulk, second);
    a.rank = a.multicast = b.rank = b.multicast = 0;
    return memcmp(&a, &b, sizeof a) != 0;
}

/* Overloads that take other addresses are for other copies, as a load and a store are. */
static void compare_forms(tv_body *path, bulk_op *op, tv_bulk_call *call)
{
    tv_ctx *cx = path->cx;
    tv_instruction own = call->overload.instruction;
    if (!differ_in_form(op->instruction, own)) {
        if (!tv_instruction_equal(op->instruction, own))
            op->instruction = in_any_rank(op->instruction);
        return;
    }
    const char *actual = tv_instruction_text(cx, in_any_rank(own));
    const char *expected = tv_instruction_text(cx, in_any_rank(op->instruction));
    const char *message = tv_format(
        cx, "copy() is %s in one overload or #if branch, and %s in another", actual, expected);
    bool is_of_tensor = TV_FIELDS(tv_bulk, own).mode && TV_FIELDS(tv_bulk, op->instruction).mode;
    call->unconventional = call->addresses == op->addresses && is_of_tensor ? NULL : message;
    if (!call->unconventional && !call->wrong)
        call->wrong = TV_MAKE(cx, tv_wrong_operand, .message = message, .operand = "opcode",
                              .actual = actual, .expected = expected);
}

/* A paired load may signal either CTA's barrier, but its kernel waits at the same one in any rank.
 */
static void compare_barriers(tv_ctx *cx, const bulk_op *op, tv_bulk_call *call)
{
    static const char *const barriers[] = {"its own CTA's", "the first CTA's"};
    if (call->wrong || call->unconventional || op->why ||
        call->uses_first_barrier == op->uses_first_barrier)
        return;
    call->wrong = TV_MAKE(cx, tv_wrong_operand, .operand = "barrier",
                          .message = "copy() signals the barrier of the pair's first CTA in one "
                                     "overload or #if branch, and that of its own CTA in another",
                          .actual = barriers[call->uses_first_barrier],
                          .expected = barriers[op->uses_first_barrier]);
}

static void add_path(tv_body *path, bulk_op *op, tv_span at, bool is_first)
{
    tv_ctx *cx = path->cx;
    tv_bulk_call call = call_on_path(path, op);
    if (!tv_follows(path)) {
        op->why = op->why ? op->why : tv_copy_string(cx, path->why);
        return;
    }
    if (!op->instruction.family || (call.invalid && !op->invalid)) {
        op->instruction = call.overload.instruction;
        op->addresses = call.addresses;
        op->uses_first_barrier = call.uses_first_barrier;
        op->invalid = call.invalid;
        op->at = at;
    }
    if (op->invalid)
        return;
    compare_forms(path, op, &call);
    compare_barriers(cx, op, &call);
    if (call.unconventional && !op->why)
        op->why = tv_format(cx, "copy() is not called as CuTe's own bulk copies are: %s",
                            call.unconventional);
    if (call.wrong && !op->overloads.wrong) {
        call.wrong->at = at;
        op->overloads.wrong = call.wrong;
    }
    if (is_first)
        TV_PUSH(cx, &op->overloads.all, call.overload);
}

static void add_overload(tv_ctx *scratch, bulk_op *op, tv_entity function)
{
    tv_ctx *cx = function.decl->unit->reader->cx;
    tv_op own = {.kind = TV_COPY_TRAIT};
    tv_body start = {cx, scratch, &own, .guard = tv_body_constant(1)};
    tv_span at = tv_span_join(function.decl->whole, function.decl->body);
    tv_bodies paths = tv_lower_overload(&start, function);
    if (!tv_follows(&start)) {
        op->why = op->why ? op->why : tv_copy_string(cx, start.why);
        op->has_bulk_copy |= tv_span_has(at, ".async.bulk");
        return;
    }
    for (size_t i = 0; i < paths.count; i++)
        add_path(&paths.at[i], op, at, !i);
    op->unproven = op->unproven ? op->unproven : own.unproven;
}

static bool is_in_a_template(const tv_decl *decl)
{
    while (decl && !decl->templated && !decl->specialized)
        decl = decl->owner;
    return decl != NULL;
}

static const bulk_op *read_overloads(tv_ctx *cx, tv_entity copy)
{
    tv_decls defined = {0};
    size_t declared = 0;
    for (tv_decl *d = copy.decl; d && d->kind == TV_DECL_FUNCTION; d = d->earlier) {
        declared += !d->defined;
        if (d->defined)
            TV_PUSH(cx, &defined, d);
    }
    bulk_op op = {.root = copy.decl->unit->reader->root};
    if (declared > defined.count || defined.count > MOST_OVERLOADS)
        return tv_duplicate(cx, &op, sizeof op);
    tv_ctx *scratch = tv_ctx_new();
    if (!scratch)
        return tv_exceed(cx, "out of memory");
    tv_mark empty = tv_ctx_mark(scratch);
    for (size_t i = defined.count; i-- > 0 && !tv_failed(cx); tv_ctx_rewind(scratch, empty)) {
        add_overload(scratch, &op, (tv_entity){defined.at[i], copy.in});
        if (tv_failed(scratch))
            tv_exceed(cx, "%s", tv_error(scratch));
    }
    tv_ctx_free(scratch);
    tv_decl *class = copy.decl->owner;
    if (op.has_bulk_copy && !is_in_a_template(class)) {
        op.overloads.cxx_name = tv_qualified_name(cx, class);
        op.overloads.cxx_namespace = tv_namespace_prefix(cx, class);
        op.overloads.at = class->whole;
    }
    return tv_failed(cx) ? NULL : tv_duplicate(cx, &op, sizeof op);
}

/* The traits of an op, of its tags and of all their instances share one reading of it. */
static void read_op_members(tv_op *op, tv_instance *class)
{
    if (!op->cxx_name || op->instruction.family || op->src.count || op->dst.count ||
        tv_why_class_may_differ(class))
        return;
    tv_reader *reader = class->unit->reader;
    tv_entity copy = tv_find_member(class, "copy", NULL);
    if (!copy.decl || copy.decl->kind != TV_DECL_FUNCTION)
        return;
    const bulk_op *read = copy.decl->bulk_op;
    if (!read || read->root != reader->root)
        read = read_overloads(reader->cx, copy);
    copy.decl->bulk_op = is_in_a_template(copy.decl->owner) ? NULL : read;
    if (!read || !read->has_bulk_copy)
        return;
    op->why = read->invalid || read->overloads.wrong ? NULL : read->why;
    if (op->why)
        return;
    op->instruction = read->instruction;
    op->basis = TV_BASIS_BODY;
    op->body = read->at;
    op->overloads = &read->overloads;
    op->invalid = read->invalid;
    op->unproven = read->unproven;
}

static void check_unpack(tv_op *op, tv_instance *trait)
{
    const tv_decl *unpack = op->overloads ? tv_find_member(trait, "copy_unpack", NULL).decl : NULL;
    if (unpack && !op->unproven && tv_unpack_crosses_a_tuple(unpack))
        op->unproven = "its copy_unpack() passes the parts of a coordinate out of order";
}

/* --- An op with registers --- */

/* A store of a constant size needs nothing but the op's two operands. */
static bool match_asm(tv_asm *s, const char *opcode, tv_instruction *in)
{
    *in = tv_instruction_parse(opcode);
    tv_bulk b = TV_FIELDS(tv_bulk, *in);
    if (in->family != &tv_bulk_family || b.mode || b.to != TV_GLOBAL ||
        !tv_asm_match_address(s, TV_DESTINATION, TV_BODY_ADDRESS) || !tv_asm_accept(s, ',') ||
        !tv_asm_match_address(s, TV_SOURCE, TV_BODY_SHARED_ADDRESS) || !tv_asm_accept(s, ','))
        return false;
    tv_body_value size = tv_asm_next_operand(s).value;
    if (size.kind != TV_BODY_CONSTANT || size.number < 1 || size.number > TV_MAX_COPY_BITS)
        return false;
    b.bytes = (int)size.number;
    *in = tv_instruction_of(&tv_bulk_family, &b, sizeof b);
    return true;
}

const tv_op_reader tv_bulk_reader = {
    .asm_prefix = "cp.async.bulk",
    .match_asm = match_asm,
    .missing_in_asm = missing_in_asm,
    .asm_without_effect =
        (const char *const[]){"cp.async.bulk.commit_group;", "cp.async.bulk.wait_group 0;",
                              "cp.async.bulk.wait_group.read 0;", "fence.proxy.async;",
                              "fence.proxy.async.shared::cta;", NULL},
    .read_op_members = read_op_members,
    .read_trait_members = check_unpack,
    .unprobed_opcodes = (const char *const[]){"cp.async.bulk", "cp.reduce.async", NULL},
    .why_unprobed = "a TMA or bulk copy is probed only if it is called as CuTe's own are",
};
