/* Reads the class of a trait's op: its registers, and its instruction. */
#include "reader/cxx/cxx.h"
#include "reader/ops/op_readers.h"
#include "reader/traits/trait_names.h"
#include "traits/catalog/mma_names.h"

int64_t tv_type_bits(const tv_value *type)
{
    return type && type->kind == TV_VALUE_TYPE ? type->type.bits : 0;
}

/* `*element` is set to the type of one register. */
static tv_registers registers_of(tv_instance *op, const char *name, const tv_value **element)
{
    tv_ctx *cx = op->unit->reader->cx;
    tv_registers registers = {0};
    const tv_value *value = tv_member_value(op, name, &registers.at);
    if (value && value->kind == TV_VALUE_TYPE && tv_equal(value->type.name, "[]")) {
        const tv_value *const *parts = value->type.arguments.at;
        registers.count = tv_int_word(cx, tv_as_int(cx, parts[1]), "a count of registers");
        *element = parts[0];
        registers.bits = tv_type_bits(parts[0]);
        registers.type = tv_value_text(cx, parts[0]);
        registers.known =
            registers.bits > 0 && registers.count >= 0 && registers.count <= INT32_MAX;
    } else if (value && value->kind == TV_VALUE_TYPE && tv_equal(value->type.name, "void")) {
        registers.known = true;
        registers.type = "void";
    }
    registers.known &= !tv_failed(cx);
    tv_recover(cx);
    return registers.known ? registers : (tv_registers){.at = registers.at};
}

static const char *why_class_may_differ(const tv_instance *class, unsigned depth)
{
    const tv_decl *decl = class->decl;
    const tv_inactive_definition *inactive =
        decl->inactive_copy ? decl->inactive_copy : tv_inactive_type(decl->unit, decl->name);
    const char *why = inactive ? tv_describe_inactive(decl->unit, inactive) : NULL;
    for (size_t i = 0; !why && i < class->bases.count && depth < TV_MAX_DEPTH &&
                       tv_spend(decl->unit->reader->cx, 1);
         i++)
        why = class->bases.at[i].instance
                  ? why_class_may_differ(class->bases.at[i].instance, depth + 1)
                  : NULL;
    return why;
}

const char *tv_why_class_may_differ(const tv_instance *class)
{
    return why_class_may_differ(class, 0);
}

static void read_registers(tv_op *op, tv_instance *class, const tv_value **elements)
{
    bool is_mma = op->kind == TV_MMA_TRAIT;
    for (unsigned i = 0; i < (is_mma ? TV_MAX_OPERANDS : 2); i++)
        op->registers[i] = registers_of(class,
                                        is_mma           ? tv_registers_name(i)
                                        : i == TV_SOURCE ? "SRegisters"
                                                         : "DRegisters",
                                        &elements[i]);
}

/* copy() or fma() as it is defined, in its class or after it. */
static tv_entity find_function(tv_op *op, tv_instance *class)
{
    tv_ctx *cx = class->unit->reader->cx;
    const char *name = op->kind == TV_MMA_TRAIT ? "fma" : "copy";
    tv_diagnostic cause = {0};
    tv_entity copy = tv_find_member(class, name, &cause);
    size_t defined = 0, declared = 0;
    for (tv_decl *d = copy.decl; d && d->kind == TV_DECL_FUNCTION; d = d->earlier) {
        copy.decl = d->defined ? d : copy.decl;
        defined += d->defined;
        declared += !d->defined;
    }
    if (defined > 1 || (defined && declared > 1))
        op->why = tv_format(cx, "the op has more than one %s()", name);
    else if (!copy.decl)
        op->why = cause.message
                      ? tv_format(cx, "the op's %s() was not found: %s", name, cause.message)
                      : tv_format(cx, "the op has no %s()", name);
    else if (!defined)
        op->why = tv_format(cx, "the op's %s() is only declared", name);
    return defined ? copy : (tv_entity){0};
}

/* A complex op is several instructions, and a shape that does not exist is no op of CuTe's. */
static tv_instruction mma_named(tv_ctx *cx, const tv_type *op)
{
    tv_mma_name named = tv_read_mma_name(tv_unqualified(op->name), op->arguments);
    bool is_one = !named.complex_parts && !tv_instruction_error(cx, named.instruction);
    return is_one ? named.instruction : (tv_instruction){0};
}

tv_op tv_op_of_type(tv_ctx *cx, const tv_value *type, tv_trait_kind kind)
{
    tv_op op = {.kind = kind};
    const tv_value *elements[TV_MAX_OPERANDS] = {0};
    tv_instance *class = tv_instance_in(type);
    tv_entity copy = {0};
    const char *may_differ = NULL;
    if (class && class->primary && class->primary->kind == TV_DECL_CLASS &&
        tv_choose_definition(class)) {
        op.cxx_name = tv_value_text(cx, type);
        op.cxx_namespace = tv_namespace_prefix(cx, class->primary);
        op.cxx_alias = tv_spell_class(cx, type);
        op.at = class->decl->whole;
        read_registers(&op, class, elements);
        copy = find_function(&op, class);
        may_differ = tv_why_class_may_differ(class);
        op.why = may_differ ? may_differ : op.why;
    } else if (!tv_failed(cx)) {
        op.why = "the op is not defined in this file or its includes";
    }
    if (copy.decl && !op.why) {
        op.body = tv_span_join(copy.decl->whole, copy.decl->body);
        tv_read_body(&op, copy, elements);
    }
    const tv_decl *primary = class ? class->primary : NULL;
    bool absent = !copy.decl && !may_differ && !(primary && primary->error);
    if (tv_can_recover(cx)) {
        const char *cause = tv_take_error(cx).message;
        op.why = tv_format(cx, "the op cannot be read: %s", cause);
        op.basis = TV_BASIS_NONE;
        op.lowered = NULL;
    }
    if (absent && type && type->kind == TV_VALUE_TYPE &&
        !(class && class->decl && class->decl->incomplete)) {
        op.instruction = kind == TV_COPY_TRAIT ? tv_instruction_named(cx, &type->type)
                                               : mma_named(cx, &type->type);
        op.basis = op.instruction.family ? TV_BASIS_NAME : TV_BASIS_NONE;
    }
    if (!op.basis)
        op.instruction =
            copy.decl && kind == TV_COPY_TRAIT ? tv_builtin_in(copy) : (tv_instruction){0};
    TV_EACH_OP_READER (row)
        if (row->read_op_members && row->kind == kind)
            row->read_op_members(&op, class);
    tv_recover(cx);
    return op;
}

/* Whether a namespace around `from` has an overload of `function` that names the op. */
static bool has_overload(const tv_unit *unit, const tv_decl *from, const char *function,
                         const char *op)
{
    for (const tv_decl *ns = from->owner; ns; ns = ns->owner)
        for (const tv_decl *d = tv_declared(unit, ns, function); d; d = d->earlier)
            if (d->kind == TV_DECL_FUNCTION && tv_run_has(d->type, op))
                return true;
    return false;
}

static bool has_own_unpack(tv_instance *trait, const char *function, const tv_value *op)
{
    const tv_instance *class = tv_instance_in(op);
    if (tv_find_member(trait, function, NULL).decl)
        return true;
    return class && class->primary && trait->decl &&
           (has_overload(trait->decl->unit, trait->decl, function, class->primary->name) ||
            has_overload(trait->decl->unit, class->primary, function, class->primary->name));
}

/* Whether a specialization of CallCOPY, through which CuTe calls copy(), may be this op's. */
static bool has_call_copy(const tv_unit *unit, const tv_value *op)
{
    static const char caller[] = "CallCOPY";
    tv_ctx *cx = unit->reader->cx;
    const tv_specializations *found = tv_map_get(&unit->specializations, caller, strlen(caller));
    bool may = tv_inactive_type(unit, caller) != NULL;
    for (size_t i = 0; found && i < found->all.count && !may; i++)
        may = tv_deduce(found->all.at[i], (tv_values){&op, 1}, false) || tv_failed(cx);
    return may;
}

/* Why the trait may not hand the op its registers in order, or NULL. */
static const char *why_reordered(tv_instance *trait, const tv_op *op, const tv_value *type)
{
    if (op->kind == TV_MMA_TRAIT)
        return (op->registers[TV_OPERAND_A].count > 1 || op->registers[TV_OPERAND_C].count > 1) &&
                       has_own_unpack(trait, "mma_unpack", type)
                   ? "the trait has its own mma_unpack(), which may pass the registers in any order"
                   : NULL;
    bool has_several = op->src.count > 1 || op->dst.count > 1;
    const tv_decl *member = has_several ? tv_find_member(trait, "copy_unpack", NULL).decl : NULL;
    if (member ? !tv_unpacks_in_order(member, op)
               : has_several && has_own_unpack(trait, "copy_unpack", type))
        return "the trait has its own copy_unpack(), which may pass the registers in any order";
    if (type && has_call_copy(trait->decl->unit, type))
        return "CallCOPY is specialized, and may pass the registers in any order";
    return NULL;
}

/* Values lose `const`, and the type of an `auto` argument, so an instance of a template is better
 * named by its trait's own tokens. Those need the trait's header, which must include the op's. */
static void spell_as_trait_does(tv_op *op, tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    tv_run pattern = trait->decl->pattern;
    if (!op->cxx_name || !strchr(op->cxx_name, '<') || trait->decl->unit->relies_on_includers)
        return;
    op->cxx_namespace = tv_namespace_prefix(cx, trait->decl->lexical);
    op->cxx_alias = tv_spell_in_specialization(
        trait, tv_run_text(cx, tv_run_part(pattern, 0, tv_run_find(pattern, ","))));
}

tv_op tv_op_of(tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    tv_values arguments = tv_pattern_values(trait);
    const tv_value *type = arguments.count ? arguments.at[0] : NULL;
    tv_op op = tv_op_of_type(cx, type, tv_trait_kind_of(trait->decl));
    spell_as_trait_does(&op, trait);
    TV_EACH_OP_READER (row)
        if (row->read_trait_members && row->kind == op.kind)
            row->read_trait_members(&op, trait);
    const tv_token *name = tv_op_name(trait->decl->pattern);
    tv_unit *unit = trait->decl->unit;
    const char *why = why_reordered(trait, &op, type);
    op.reordered = why != NULL;
    tv_recover(cx);
    const tv_inactive_definition *inactive =
        name && (op.basis || op.lowered) && tv_addressing_in(op.instruction) != TV_BLOCK_ORIGIN
            ? tv_inactive_type(unit, tv_token_text(cx, name))
            : NULL;
    if (why || inactive) {
        op.why = inactive ? tv_describe_inactive(unit, inactive) : why;
        op.basis = TV_BASIS_NONE;
        op.instruction = (tv_instruction){0};
        op.lowered = NULL;
        op.overloads = NULL;
    }
    tv_recover(cx);
    return op;
}
