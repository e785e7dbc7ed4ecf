/* Reads an op's copy() or fma(). It is lowered along every path through its #ifs. Paths that only
 * trap are ignored. If the others are all the same instruction, that is the op's. Otherwise a
 * copy() is kept as PTX, for the emulator to say what it does. */
#include "reader/ops/lower/if_paths.h"
#include "reader/ops/op_readers.h"

#define MAX_WORK 400000 /* tokens and operators, over all paths */
#define MAX_REGISTERS 1024

/* --- Giving up --- */

const char *tv_body_name(const tv_body *body)
{
    return body->op->kind == TV_MMA_TRAIT ? "fma()" : "copy()";
}

tv_instruction tv_no_model(tv_body *body, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (tv_follows(body))
        body->why = tv_vformat(body->scratch, format, args);
    va_end(args);
    return (tv_instruction){0};
}

void tv_leave_unproven(const tv_body *body, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!body->op->unproven)
        body->op->unproven = tv_vformat(body->cx, format, args);
    va_end(args);
}

tv_c_expression tv_not_followed(tv_body *body, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (tv_follows(body))
        tv_no_model(body, "%s %s", tv_body_name(body), tv_vformat(body->scratch, format, args));
    va_end(args);
    return tv_integer(&tv_c_int, 0);
}

tv_c_expression tv_unexpected(tv_body *body, tv_run tokens)
{
    if (!tokens.count)
        return tv_not_followed(body, "has a statement that ends too soon");
    return tv_not_followed(body, "has C++ that is not followed: `%s%s`",
                           tv_run_text(body->scratch, tv_run_part(tokens, 0, 12)),
                           tokens.count > 12 ? " ..." : "");
}

bool tv_body_enter(tv_body *body)
{
    if (++body->work > MAX_WORK || body->depth == TV_MAX_DEPTH)
        tv_not_followed(body, "is longer, or nests deeper, than the limit for following it");
    body->depth += tv_follows(body);
    return tv_follows(body);
}

tv_body_value tv_body_value_of(tv_body *body, tv_run expression)
{
    if (!tv_follows(body))
        return (tv_body_value){0};
    tv_body_value value = tv_rvalue(body, tv_whole_expression(body, expression)).value;
    if (body->why)
        value = (tv_body_value){0};
    body->why = NULL;
    return value;
}

/* --- Parameters --- */

/* The operands of the op, in the order in which CuTe passes their registers. */
static size_t operand_order(const tv_op *op, const size_t **order)
{
    static const size_t copy[] = {TV_SOURCE, TV_DESTINATION};
    static const size_t mma[] = {TV_OPERAND_D, TV_OPERAND_A,   TV_OPERAND_B,  TV_OPERAND_C,
                                 TV_OPERAND_E, TV_OPERAND_SFA, TV_OPERAND_SFB};
    *order = op->kind == TV_MMA_TRAIT ? mma : copy;
    return op->kind == TV_MMA_TRAIT ? TV_COUNT(mma) : TV_COUNT(copy);
}

/* The type of each register, in the order of the parameters. It is NULL for the metadata and the
 * scale factors, which some MMAs take in other places. */
static const tv_c_type **register_types(tv_body *body, const tv_value *const *elements)
{
    const size_t *order;
    TV_LIST(const tv_c_type *) types = {0};
    for (size_t i = 0, count = operand_order(body->op, &order); i < count; i++) {
        tv_registers registers = body->op->registers[order[i]];
        bool optional = order[i] >= TV_OPERAND_E;
        body->first_parameter[order[i]] = types.count;
        if (!registers.known && !optional)
            tv_no_model(body, body->op->kind == TV_MMA_TRAIT
                                  ? "the op's registers are not known"
                                  : "the op's SRegisters and DRegisters are not known");
        if (registers.count > MAX_REGISTERS)
            tv_no_model(body, "the op has more than the limit of %d registers in an operand",
                        MAX_REGISTERS);
        const tv_c_type *type =
            optional || !registers.count ? NULL : tv_c_type_of(body, elements[order[i]]);
        for (int64_t k = 0; k < registers.count && tv_follows(body); k++)
            TV_PUSH(body->scratch, &types, type);
    }
    body->register_count = types.count;
    return types.at;
}

static tv_c_expression add_parameter(tv_body *body, tv_c_declarator d, const tv_c_type **types)
{
    size_t index = body->objects.count;
    const tv_c_type *given = types && index < body->register_count ? types[index] : NULL;
    bool is_source = body->op->kind == TV_COPY_TRAIT && index < body->register_count &&
                     (int64_t)index < body->op->src.count;
    if (given && index + 1 == body->pointer_parameter && d.type->kind == TV_C_POINTER) {
        tv_c_object operand = {given, .by_reference = true, .is_const = is_source};
        return (tv_c_expression){d.type, tv_new_object(body, operand).value};
    }
    const tv_c_type *type = given ? tv_deduce_type(body, d, given) : d.type;
    bool alike = !given || tv_c_same_type(type, given) ||
                 (tv_c_is_integer(type) && tv_c_is_integer(given) && type->bytes == given->bytes);
    if (!alike)
        tv_no_model(body, "parameter %zu of %s is not of its register's type", index + 1,
                    tv_body_name(body));
    return tv_new_object(body,
                         (tv_c_object){type, .by_reference = d.is_reference,
                                       .is_const = d.is_reference && (d.is_const || is_source)});
}

static void add_parameters(tv_body *body, tv_runs parameters, const tv_c_type **types)
{
    tv_run last_specifiers = {0}; /* which the next parameter usually repeats */
    tv_c_declarator specifiers = {0};
    for (size_t i = 0; i < parameters.count && tv_follows(body); i++) {
        tv_run tokens = parameters.at[i];
        if (last_specifiers.count && tv_run_among(tokens, last_specifiers.count, "&") &&
            tv_run_equal(last_specifiers, tv_run_part(tokens, 0, last_specifiers.count))) {
            tokens = tv_run_from(tokens, last_specifiers.count);
        } else {
            specifiers = tv_take_specifiers(body, &tokens);
            last_specifiers =
                tv_run_part(parameters.at[i], 0, parameters.at[i].count - tokens.count);
        }
        tv_c_declarator d = tv_take_declarator(body, specifiers, &tokens);
        tv_variable v = {d.name, d.is_pack ? TV_NAMES_PACK : TV_NAMES_EXPRESSION};
        if (tokens.count && !tv_run_is(tokens, 0, "="))
            tv_unexpected(body, tokens);
        if (!d.is_pack)
            v.expression = add_parameter(body, d, types);
        while (d.is_pack && body->objects.count < body->register_count && tv_follows(body)) {
            tv_c_expression item = add_parameter(body, d, types);
            TV_PUSH(body->scratch, &v.pack, item);
        }
        tv_add_variable(body, v);
    }
    size_t count = body->parameter_count = body->objects.count, registers = body->register_count;
    if (body->op->kind == TV_MMA_TRAIT ? count < body->first_parameter[TV_OPERAND_E]
                                       : registers && (count < registers || count > registers + 1))
        tv_no_model(body, "%s has %zu parameters for %zu registers", tv_body_name(body), count,
                    registers);
    body->register_count = registers < count ? registers : count;
}

/* An op may declare the registers of only one operand, and take a pointer to the other first. That
 * one then counts as a register of the same size in all, in the usual place among the parameters.
 */
static void declare_operand_at_pointer(tv_body *body, tv_runs parameters, const tv_value **elements)
{
    tv_op *op = body->op;
    tv_end end = op->src.known ? TV_DESTINATION : TV_SOURCE;
    int64_t bits = op->registers[!end].count * op->registers[!end].bits;
    if (op->kind != TV_COPY_TRAIT || op->registers[end].at.source || !bits ||
        op->registers[!end].count > MAX_REGISTERS || !parameters.count ||
        !tv_run_has(parameters.at[0], "*"))
        return;
    op->registers[end] = (tv_registers){true, 1, bits, "bytes"};
    elements[end] = tv_value_type(body->cx, (tv_type){"bytes", .bits = bits});
    size_t place = end == TV_SOURCE ? 0 : parameters.count - 1;
    tv_run pointer = parameters.at[0];
    memmove(parameters.at, parameters.at + 1, place * sizeof pointer);
    parameters.at[place] = pointer;
    body->pointer_parameter = place + 1;
}

/* --- Paths --- */

static bool has_step(const tv_body *body, tv_step_kind least)
{
    for (size_t i = 0; i < body->steps.count; i++)
        if (body->steps.at[i].kind >= least)
            return true;
    return false;
}

static bool has_effect(const tv_body *body)
{
    for (size_t i = 0; i < body->register_count; i++)
        if (body->objects.at[i].writes)
            return true;
    return has_step(body, TV_STEP_ACCESS);
}

/* An #if with no #else often leaves out the instruction for a host compiler. */
static bool is_for_the_host(const tv_body *body)
{
    return body->paths->takes_missing_else && !body->why &&
           (!has_effect(body) || (body->read_unset && !has_step(body, TV_STEP_ASM)));
}

/* Lowers the body from `start`, whose lists it leaves as they are. */
static tv_body lowered_along_path(const tv_body *start, const tv_decl *function)
{
    tv_body body = *start;
    body.variables.capacity = body.variables.count;
    body.objects.capacity = body.objects.count;
    body.objects.at =
        tv_duplicate(body.scratch, body.objects.at, body.objects.count * sizeof *body.objects.at);
    tv_lower_function(&body, function);
    return body;
}

/* Fills `all` with the paths that count. On any that cannot be followed, `start` says why. */
static void lower_paths(tv_body *start, const tv_decl *function, tv_bodies *all)
{
    const char *macro = NULL; /* that nothing defines, and that each path so far needs */
    tv_if_paths paths = {0};
    size_t tried = 0;
    bool possible = false;
    start->paths = &paths;
    do {
        tv_body body = lowered_along_path(start, function);
        start->work = body.work;
        if (++tried > TV_MAX_IF_PATHS)
            tv_not_followed(start, "has too many #if branches");
        if (paths.unreachable || body.trapped || is_for_the_host(&body))
            continue;
        if (paths.inactive || body.why)
            tv_no_model(start, "%s", paths.inactive ? paths.inactive : body.why);
        else if (!has_effect(&body))
            tv_not_followed(start, "does nothing%s", paths.count ? " in one #if branch" : "");
        macro = possible || !tv_follows(start) ? NULL : tv_undefined_macro_on(&paths);
        possible = !macro;
        int arch = tv_newest_arch_on(&paths);
        start->newest_arch = arch > start->newest_arch ? arch : start->newest_arch;
        TV_PUSH(start->scratch, all, body);
    } while (tv_follows(start) && tv_next_if_path(&paths));
    start->paths = NULL;
    if (!all->count)
        tv_not_followed(start, "only traps");
    else if (macro)
        tv_leave_unproven(start, "its instruction stands behind %s, which nothing defines", macro);
    else if (tv_follows(start) && !start->newest_arch)
        tv_leave_unproven(start, "its instruction stands behind an #if that no architecture takes");
}

tv_bodies tv_lower_overload(tv_body *start, tv_entity function)
{
    tv_c_signature signature = tv_signature_in(start, function.decl);
    tv_bodies all = {0};
    start->is_overload = true;
    tv_enter_function(start, function, signature, (tv_values){0});
    add_parameters(start, signature.parameters, NULL);
    if (tv_follows(start))
        lower_paths(start, function.decl, &all);
    return all;
}

/* The instruction that all paths are. If there is none, `*why` is set. */
static tv_instruction agreed_instruction(tv_op *op, tv_bodies all, const char **why)
{
    const tv_mma_passing *passing = NULL;
    tv_instruction agreed = {0};
    for (size_t i = 0; i < all.count && !*why; i++) {
        tv_body body = all.at[i];
        op->passing = NULL;
        tv_instruction in = tv_one_instruction(&body);
        if (i && (!tv_instruction_equal(agreed, in) || !tv_passing_equal(op, passing, op->passing)))
            tv_no_model(&body, "the #if branches of %s disagree: %s and %s", tv_body_name(&body),
                        tv_instruction_text(body.scratch, agreed),
                        tv_instruction_text(body.scratch, in));
        *why = body.why;
        agreed = in;
        passing = op->passing;
    }
    return agreed;
}

/* --- Copies that are more than one instruction --- */

static bool can_write_destination(const tv_body *body)
{
    const tv_c_object *first = &body->objects.at[body->first_parameter[TV_DESTINATION]];
    return body->op->dst.count != 1 || !body->register_count ||
           (first->by_reference && !first->is_const);
}

static const tv_lowered *ptx_of_paths(tv_body *start, tv_bodies all)
{
    const tv_op *op = start->op;
    const tv_lowered *first = NULL;
    if (op->src.count == 1 && op->dst.count == 1 && op->src.bits != op->dst.bits &&
        !has_step(all.at, TV_STEP_ACCESS))
        tv_not_followed(start, "converts %s to %s", op->src.type, op->dst.type);
    for (size_t i = all.count; i-- > 0 && tv_follows(start);) {
        tv_lowered *lowered = tv_ptx_of(&all.at[i]);
        start->why = all.at[i].why;
        if (!lowered)
            return NULL;
        lowered->next = first;
        first = lowered;
    }
    return first;
}

static void read_function(tv_body *body, tv_entity function, const tv_value **elements)
{
    tv_op *op = body->op;
    tv_c_signature signature = tv_signature_in(body, function.decl);
    tv_enter_function(body, function, signature, (tv_values){0});
    bool is_builtin = op->kind == TV_COPY_TRAIT
                          ? tv_builtin_in(function).family != NULL
                          : !op->registers[TV_OPERAND_B].known && tv_takes_vectors(function.decl);
    if (!is_builtin)
        declare_operand_at_pointer(body, signature.parameters, elements);
    add_parameters(body, signature.parameters, is_builtin ? NULL : register_types(body, elements));
    tv_bodies all = {0};
    if (tv_follows(body))
        lower_paths(body, function.decl, &all);
    if (!tv_follows(body))
        return;
    const char *why = NULL;
    op->instruction = agreed_instruction(op, all, &why);
    int needed = why ? 0 : tv_signature_of(op->instruction).arch;
    if (needed > body->newest_arch)
        tv_leave_unproven(body,
                          "its instruction needs sm_%d, and stands behind an #if that only older "
                          "architectures take",
                          needed);
    bool is_copy = op->kind == TV_COPY_TRAIT;
    for (size_t i = 0; is_copy && i < all.count && !op->invalid; i++)
        op->invalid = tv_why_asm_is_incomplete(&all.at[i]);
    if (why && is_copy && body->register_count && op->src.count && op->dst.count)
        op->lowered = ptx_of_paths(body, all);
    bool stores_block =
        op->lowered ? op->lowered->block_count && tv_is_store(op->lowered->blocks->instruction)
                    : tv_signature_of(op->instruction).dst.addressing == TV_BLOCK_ADDRESS;
    if (is_copy && !stores_block && !can_write_destination(body)) {
        if (op->instruction.family || !has_step(all.at, TV_STEP_ASM))
            tv_not_followed(body, "cannot write to its destination, which may be an address");
        op->lowered = NULL;
    }
    if (why)
        tv_no_model(body, "%s", why);
}

void tv_read_body(tv_op *op, tv_entity function, const tv_value **elements)
{
    tv_ctx *cx = function.decl->unit->reader->cx;
    tv_body body = {cx, tv_ctx_new(), op, .guard = tv_body_constant(1)};
    if (!body.scratch) {
        tv_exceed(cx, "out of memory");
        return;
    }
    tv_registers src = op->src, dst = op->dst; /* as they are declared */
    read_function(&body, function, elements);
    op->src = src;
    op->dst = dst;
    if (tv_failed(body.scratch))
        tv_exceed(cx, "%s", tv_error(body.scratch));
    op->why = tv_copy_string(cx, body.why);
    op->basis = body.why || tv_failed(cx) ? TV_BASIS_NONE : TV_BASIS_BODY;
    tv_ctx_free(body.scratch);
}
