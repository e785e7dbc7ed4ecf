/* tcgen05.mma. Its opcode has only a kind. The shape and the types are in an instruction descriptor
 * that the trait builds with make_instr_desc<...>(), and CuTe's ops repeat them as their template
 * arguments. The descriptor is what the hardware gets, so it decides where there is one. */
#include "reader/ops/families/mma_operands.h"
#include "reader/traits/trait_names.h"
#include "traits/catalog/mma_names.h"
#include "traits/waiver.h"

#define DESCRIPTOR "make_instr_desc"

/* With four bits, .scale_vec::4X and ::2X are the older names of .block16 and .block32. */
static uint8_t scale_vec_of(tv_mma m)
{
    return m.scale_vec == TV_MMA_4X   ? TV_MMA_BLOCK16
           : m.scale_vec == TV_MMA_2X ? TV_MMA_BLOCK32
                                      : m.scale_vec;
}

/* The next operand, if it is a parameter after the op's registers that no operand has `taken`. */
static bool match_argument(tv_asm *s, bool is_address, uint64_t *taken)
{
    if (!tv_asm_accept(s, ',') || (is_address && !tv_asm_accept(s, '[')))
        return false;
    tv_body_value value = tv_asm_next_operand(s).value;
    if (!tv_is_further_parameter(s->body, value) || value.number >= 64 ||
        *taken >> value.number & 1)
        return false;
    *taken |= UINT64_C(1) << value.number;

    /* CuTe has the instruction descriptor in the upper half of 64 bits. */
    bool is_wide = s->body->objects.at[value.number].type->bytes == sizeof(uint64_t);
    return is_address ? !value.offset && tv_asm_accept(s, ']') : value.offset == (is_wide ? 4 : 0);
}

/* Each bit that is set keeps a lane of the result from being written. */
static bool match_lane_mask(tv_asm *s, tv_mma m)
{
    if (!tv_starts_with(s->at, ",{"))
        return true;
    s->at += strlen(",{");
    int words = 0;
    while (tv_body_is(tv_asm_next_operand(s).value, 0) && ++words && tv_asm_accept(s, ','))
        continue;
    return words == 4 * m.cta_group && tv_asm_accept(s, '}');
}

/* After B come any `[metadata]`, the instruction descriptor, any `[scale-A], [scale-B]` or mask of
 * lanes, and the predicate. Returns what is not as CuTe passes it, or NULL. */
static const char *unmatched_operand(tv_mma_match *match, tv_mma m)
{
    tv_asm *s = match->statement;
    uint64_t taken = 0, scale_a = 0;
    if (m.sparse && !match_argument(s, true, &taken))
        return "the address of its metadata";
    if (!match_argument(s, false, &taken))
        return "its instruction descriptor";
    for (int k = 0; m.block_scale && k < 2; k++) {
        uint64_t before = taken;
        if (!match_argument(s, true, &taken) || taken - before < scale_a)
            return "the addresses of its scale factors, in order";
        scale_a = taken - before;
    }
    if (!match_lane_mask(s, m))
        return "a mask that disables no lane";
    return tv_match_mma_accumulate(match, (size_t)__builtin_popcountll(taken))
               ? NULL
               : "its flag that accumulates";
}

static bool match_asm(tv_asm *statement, const char *opcode, tv_instruction *in)
{
    *in = tv_mma_in_ptx(opcode);
    if (!in->family)
        return false;
    tv_mma m = tv_mma_of(*in);
    tv_mma_match match = {statement};
    bool matched = *statement->at == '[' && tv_match_mma_register(&match, TV_OPERAND_C, '[');
    m.a_direct = tv_starts_with(statement->at, ",[");
    matched = matched && tv_match_mma_register(&match, TV_OPERAND_A, '[') &&
              tv_match_mma_register(&match, TV_OPERAND_B, 0) && !match.passing.swaps;
    const char *unmatched = matched ? unmatched_operand(&match, m) : NULL;
    if (unmatched)
        tv_leave_unproven(statement->body, "fma() does not give tcgen05.mma %s", unmatched);
    tv_skip_operands(statement);
    m.scale_vec = scale_vec_of(m);
    *in = tv_mma_instruction(in->family, m);
    return matched;
}

/* --- The descriptor --- */

/* `arguments` are those of make_instr_desc: the types of A, B, D and any scale factors, M, N, and
 * the majors of A and B. */
static void describe(tv_op *op, tv_values arguments, bool has_wide_k, const char *source)
{
    tv_mma m = tv_mma_of(op->instruction);
    has_wide_k |= op->cxx_name && strstr(op->cxx_name, "_ULTRA_");
    size_t sizes = m.block_scale ? 4 : 3;
    bool known = arguments.count >= sizes + 4;
    for (size_t i = 0; known && i < sizes + 4; i++)
        known = !tv_has_deferred_error(arguments.at[i]);
    if (known) {
        const tv_value *const *at = arguments.at;
        m.a = (uint8_t)tv_multiplicand_type(at[0]);
        m.b = (uint8_t)tv_multiplicand_type(at[1]);
        m.d = (uint8_t)tv_element_of(at[2]);
        m.scale = (uint8_t)(m.block_scale ? tv_element_of(at[3]) : TV_UNTYPED);
        m.m = (uint16_t)tv_count_in(at[sizes], UINT16_MAX);
        m.n = (uint16_t)tv_count_in(at[sizes + 1], UINT16_MAX);
        m.k = (uint16_t)(tv_tcgen05_mma_k(m) * (has_wide_k ? 3 : 2) / 2);
        m.trans_a = tv_is_mn_major(at[sizes + 2]);
        m.trans_b = tv_is_mn_major(at[sizes + 3]);
        known = m.a && m.b && m.d && m.m && m.n && (m.scale || !m.block_scale);
    }
    op->basis = !known ? TV_BASIS_NONE : op->body.source ? TV_BASIS_BODY : TV_BASIS_NAME;
    op->why = known ? NULL : source;
    if (known)
        op->instruction = tv_mma_instruction(op->instruction.family, m);
}

/* The op's types, its first two numbers and its majors, each in order. */
static void read_op_members(tv_op *op, tv_instance *class)
{
    if (op->instruction.family != &tv_tcgen05_mma_family || op->basis != TV_BASIS_BODY)
        return;
    tv_ctx *cx = class->unit->reader->cx;
    if (tv_tcgen05_mma_opcode_error(cx, tv_mma_of(op->instruction)))
        return;
    tv_parameters parameters = tv_parameters_of(class->decl);
    TV_LIST(const tv_value *) arguments = {0};
    size_t numbers = 0;
    for (size_t i = 0; i < parameters.count; i++) {
        tv_run type = parameters.at[i].type;
        bool is_size = tv_run_has(type, "int uint32_t") && numbers++ < 2;
        if (class->bound[i] && (!type.count || is_size || tv_run_has(type, "Major")))
            TV_PUSH(cx, &arguments, class->bound[i]);
    }
    describe(op, (tv_values){arguments.at, arguments.count}, false,
             "the shape and the types in its instruction descriptor are not known");
}

/* False if neither the trait nor a base of it builds a descriptor. */
static bool read_descriptor(tv_op *op, tv_instance *trait, unsigned depth)
{
    tv_reader *reader = trait->unit->reader;
    tv_ctx *cx = reader->cx;
    tv_run all = tv_span_has(trait->decl->whole, DESCRIPTOR)
                     ? tv_run_lex_span(cx, trait->decl->whole, &reader->scratch)
                     : (tv_run){0};
    for (size_t i = 0; i < all.count; i++) {
        if (!tv_run_among(all, i, DESCRIPTOR " " DESCRIPTOR "_block_scaled") ||
            !tv_run_is(all, i + 1, "<"))
            continue;
        bool has_wide_k = tv_span_has(trait->decl->whole, "k_size_");
        tv_nodes nodes = tv_argument_nodes(cx, tv_run_keep(cx, tv_run_inside(all, i + 1)));
        if (tv_run_has(tv_run_inside(all, i + 1), "Neg") && !op->unproven)
            op->unproven = "its " DESCRIPTOR " negates an operand, whatever its arguments are";
        tv_cxx_scope scope = tv_cxx_scope_of(trait->decl, trait);
        scope.order = TV_LATEST;
        describe(op, tv_template_arguments(&scope, nodes, false), has_wide_k,
                 "the arguments of its " DESCRIPTOR " are not known");
        return true;
    }
    for (size_t i = 0; i < trait->bases.count && depth < TV_MAX_DEPTH && tv_spend(cx, 1); i++)
        if (trait->bases.at[i].instance && trait->bases.at[i].instance->decl &&
            read_descriptor(op, trait->bases.at[i].instance, depth + 1))
            return true;
    return false;
}

static void read_trait_members(tv_op *op, tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    if (op->instruction.family != &tv_tcgen05_mma_family ||
        (op->basis && !tv_mma_of(op->instruction).m))
        return;
    read_descriptor(op, trait, 0);
    const tv_decl *unpack = tv_find_member(trait, "mma_unpack", NULL).decl;
    if (unpack && !op->unproven && !tv_unpacks_descriptors_in_order(unpack))
        op->unproven =
            "its mma_unpack() may not pass A, B and the accumulator to fma() in that order";
    const tv_value *type = tv_member_value(trait, "ValTypeA", NULL);
    if (type && type->kind == TV_VALUE_TYPE &&
        tv_equal(tv_unqualified(type->type.name), "complex")) {
        op->basis = TV_BASIS_NONE;
        op->why = "it interleaves complex numbers in a real instruction";
    }
    tv_recover(cx);
}

/* --- Samples --- */

/* A descriptor takes few of the types and sizes that its static_asserts let pass. The op's name
 * hints at its kind. */
static const char *likely_arguments(tv_decl *specialization, const tv_parameter *p)
{
    static const char *const hints[][3] = {
        {"TF32", "tfloat32_t", "float"},
        {"F8", "float_e4m3_t float_e5m2_t", "float half_t"},
        {"F4", "float_e2m1_t", "float"},
        {"S8", "int8_t uint8_t", "int"},
        {"F16", "half_t bfloat16_t", "float half_t"},
    };
    tv_ctx *cx = specialization->unit->reader->cx;
    const tv_token *op = tv_op_name(specialization->pattern);
    if (!op || !tv_span_has(specialization->whole, DESCRIPTOR))
        return NULL;
    if (p->type.count)
        return tv_equal(p->name, "M") ? "128 256 64" : tv_equal(p->name, "N") ? "64 128 256" : NULL;
    if (tv_equal(p->name, "sf_type"))
        return "float_ue8m0_t float_ue4m3_t";
    bool is_factor = tv_is_among(p->name, strlen(p->name), "a_type b_type ab_vtype");
    for (size_t i = 0; i < TV_COUNT(hints); i++)
        if (strstr(tv_token_text(cx, op), hints[i][0]))
            return is_factor ? hints[i][1] : tv_equal(p->name, "c_type") ? hints[i][2] : NULL;
    return NULL;
}

const tv_op_reader tv_tcgen05_mma_reader = {
    TV_MMA_TRAIT,
    .asm_prefix = "tcgen05.mma.",
    .match_asm = match_asm,
    .read_op_members = read_op_members,
    .read_trait_members = read_trait_members,
    .likely_arguments = likely_arguments,
};
