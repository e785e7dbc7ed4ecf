/* The op that a trait describes: its registers, and its instruction. */
#include "reader/ops/xe.h"
#include "reader/traits/sighting.h"

#include <inttypes.h>

int64_t tv_type_bits(const tv_value *type)
{
    return type && type->kind == TV_VALUE_TYPE ? type->type.bits : 0;
}

static tv_registers registers_of(tv_instance *op, const char *name)
{
    tv_place place = tv_place_of(op->decl, op);
    tv_ctx *cx = tv_place_ctx(&place);
    tv_entity entity = tv_find_member(op, name, NULL);
    const tv_value *value = entity.decl ? tv_entity_value(&place, entity, NULL) : NULL;
    tv_registers registers = {.at = entity.decl ? entity.decl->whole : TV_NOWHERE};
    if (value && value->kind == TV_VALUE_TYPE && tv_equal(value->type.name, "[]")) {
        const tv_value *const *parts = value->type.arguments.at;
        registers.count = tv_int_word(cx, tv_as_int(cx, parts[1]), "a count of registers");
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

/* CuTe's names for the instructions that have a model. The last five take their width from their
 * template arguments. */
static const char *const known_ops[][2] = {
    {"SM75_U32x1_LDSM_N", "ldmatrix.x1"},
    {"SM75_U32x2_LDSM_N", "ldmatrix.x2"},
    {"SM75_U32x4_LDSM_N", "ldmatrix.x4"},
    {"SM75_U16x2_LDSM_T", "ldmatrix.x1.trans"},
    {"SM75_U16x4_LDSM_T", "ldmatrix.x2.trans"},
    {"SM75_U16x8_LDSM_T", "ldmatrix.x4.trans"},
    {"SM75_U32x1_MOVM_T", "movmatrix.sync.aligned.m8n8.trans.b16"},
    {"SM90_U32x1_STSM_N", "stmatrix.x1"},
    {"SM90_U32x2_STSM_N", "stmatrix.x2"},
    {"SM90_U32x4_STSM_N", "stmatrix.x4"},
    {"SM90_U16x2_STSM_T", "stmatrix.x1.trans"},
    {"SM90_U16x4_STSM_T", "stmatrix.x2.trans"},
    {"SM90_U16x8_STSM_T", "stmatrix.x4.trans"},
    {"SM100_SU4_DU8x16_x1_LDSM_N", "ldmatrix.m8n16.x1.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x1_LDSM_N", "ldmatrix.m8n16.x1.b8x16.b6x16_p32"},
    {"SM100_SU4_DU8x16_x2_LDSM_N", "ldmatrix.m8n16.x2.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x2_LDSM_N", "ldmatrix.m8n16.x2.b8x16.b6x16_p32"},
    {"SM100_SU4_DU8x16_x4_LDSM_N", "ldmatrix.m8n16.x4.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x4_LDSM_N", "ldmatrix.m8n16.x4.b8x16.b6x16_p32"},
    {"SM100_U8x4_STSM_T", "stmatrix.m16n8.x1.trans.b8"},
    {"SM100_U8x8_STSM_T", "stmatrix.m16n8.x2.trans.b8"},
    {"SM100_U8x16_STSM_T", "stmatrix.m16n8.x4.trans.b8"},
    {"UniversalCopy", "copy"},
    {"SM80_CP_ASYNC_CACHEALWAYS", "cp.async.ca.shared.global"},
    {"SM80_CP_ASYNC_CACHEGLOBAL", "cp.async.cg.shared.global"},
    {"SM80_CP_ASYNC_CACHEALWAYS_ZFILL", "cp.async.ca.shared.global"},
    {"SM80_CP_ASYNC_CACHEGLOBAL_ZFILL", "cp.async.cg.shared.global"},
};

/* SM100_TMEM_LOAD_16dp256b2x_16b is tcgen05.ld.16x256b.x2.pack::16b. */
static tv_instruction tcgen05_named(tv_ctx *cx, const char *name)
{
    static const char *const shapes[][2] = {{"32dp32b", "32x32b"},
                                            {"16dp32b", "16x32bx2"},
                                            {"16dp64b", "16x64b"},
                                            {"16dp128b", "16x128b"},
                                            {"16dp256b", "16x256b"}};
    bool store = tv_starts_with(name, "SM100_TMEM_STORE_");
    for (size_t i = 0; tv_starts_with(name, "SM100_TMEM_") && i < TV_COUNT(shapes); i++) {
        const char *head =
            tv_format(cx, "SM100_TMEM_%s_%s", store ? "STORE" : "LOAD", shapes[i][0]);
        if (!tv_starts_with(name, head))
            continue;
        const char *count = name + strlen(head), *tail = count + strspn(count, "0123456789");
        const char *packing = tv_equal(tail, "x") ? "" : store ? ".unpack::16b" : ".pack::16b";
        if (!*packing || tv_equal(tail, "x_16b"))
            return tv_instruction_parse(tv_format(cx, "tcgen05.%s.%s.x%.*s%s", store ? "st" : "ld",
                                                  shapes[i][1], (int)(tail - count), count,
                                                  packing));
    }
    return (tv_instruction){0};
}

static void go_by_name(tv_ctx *cx, tv_op *op, const tv_type *type)
{
    const char *colon = strrchr(type->name, ':'), *name = colon ? colon + 1 : type->name;
    tv_values given = type->arguments;
    op->instruction = given.count ? (tv_instruction){0} : tcgen05_named(cx, name);
    for (size_t i = 0; i < TV_COUNT(known_ops); i++) {
        const char *opcode = known_ops[i][1];
        if (!tv_equal(known_ops[i][0], name) ||
            (given.count && !tv_value_equal(given.at[0], given.at[given.count - 1])))
            continue;
        if (given.count)
            opcode = tv_format(cx, "%s.b%" PRId64 "%s", opcode, tv_type_bits(given.at[0]),
                               tv_ends_with(name, "ZFILL") ? ".zfill" : "");
        op->instruction = tv_instruction_parse(opcode);
    }
    op->basis = op->instruction.family ? TV_BASIS_NAME : TV_BASIS_NONE;
}

/* Why a device compiler may see another copy() in this class than the one that was read, or NULL.
 */
static const char *contest(const tv_instance *class, unsigned depth)
{
    const tv_decl *decl = class->decl;
    const tv_rival *rival =
        decl->rival_copy ? decl->rival_copy : tv_rival_type(decl->unit, decl->name);
    const char *why = rival ? tv_rival_text(decl->unit, rival) : NULL;
    for (size_t i = 0; !why && i < class->bases.count && depth < TV_MAX_DEPTH &&
                       tv_spend(decl->unit->reader->cx, 1);
         i++)
        why = class->bases.at[i].instance ? contest(class->bases.at[i].instance, depth + 1) : NULL;
    return why;
}

/* copy() as it is defined, in its class or after it. */
static tv_entity find_copy(tv_op *op, tv_instance *class)
{
    tv_diagnostic gap = {0};
    tv_entity copy = tv_find_member(class, "copy", &gap);
    size_t defined = 0, declared = 0;
    for (tv_decl *d = copy.decl; d && d->kind == TV_DECL_FUNCTION; d = d->earlier) {
        copy.decl = d->defined ? d : copy.decl;
        defined += d->defined;
        declared += !d->defined;
    }
    if (defined > 1 || (defined && declared > 1))
        op->why = "the op has more than one copy()";
    else if (!copy.decl)
        op->why = gap.message ? tv_format(class->unit->reader->cx,
                                          "the op's copy() was not found: %s", gap.message)
                              : "the op has no copy()";
    else if (!defined)
        op->why = "the op's copy() is only declared";
    return defined ? copy : (tv_entity){0};
}

tv_op tv_op_of_type(tv_ctx *cx, const tv_value *type)
{
    tv_op op = {0};
    tv_instance *class = tv_instance_in(type);
    tv_entity copy = {0};
    const char *contested = NULL;
    if (class && class->primary && class->primary->kind == TV_DECL_CLASS &&
        tv_choose_definition(class)) {
        op.cxx_name = tv_value_text(cx, type);
        op.at = class->decl->whole;
        op.src = registers_of(class, "SRegisters");
        op.dst = registers_of(class, "DRegisters");
        copy = find_copy(&op, class);
        contested = contest(class, 0);
        op.why = contested ? contested : op.why;
    } else if (!tv_failed(cx)) {
        op.why = "the op is not defined in this file or its includes";
    }
    if (copy.decl && !op.why) {
        op.body = tv_span_join(copy.decl->whole, copy.decl->body);
        tv_read_body(&op, copy);
    }
    const tv_decl *primary = class ? class->primary : NULL;
    bool absent = !copy.decl && !contested && !(primary && primary->doubt);
    if (tv_can_recover(cx)) {
        const char *cause = tv_take_error(cx).message;
        op.why = tv_format(cx, "the op cannot be read: %s", cause);
        op.basis = TV_BASIS_NONE;
    }
    if (absent && type && type->kind == TV_VALUE_TYPE &&
        !(class && class->decl && class->decl->incomplete))
        go_by_name(cx, &op, &type->type);
    if (!op.basis)
        op.instruction = (tv_instruction){0};
    tv_read_xe_op(&op, class, copy);
    tv_recover(cx);
    return op;
}

/* Whether a namespace around `from` has an overload of copy_unpack() that names the op. */
static bool has_overload(const tv_unit *unit, const tv_decl *from, const char *op)
{
    for (const tv_decl *space = from->owner; space; space = space->owner)
        for (const tv_decl *d = tv_declared(unit, space, "copy_unpack"); d; d = d->earlier)
            if (d->kind == TV_DECL_FUNCTION && tv_run_has(d->type, op))
                return true;
    return false;
}

static bool unpacks_itself(tv_instance *trait, const tv_value *op)
{
    const tv_instance *class = tv_instance_in(op);
    if (tv_find_member(trait, "copy_unpack", NULL).decl)
        return true;
    return class && class->primary && trait->decl &&
           (has_overload(trait->decl->unit, trait->decl, class->primary->name) ||
            has_overload(trait->decl->unit, class->primary, class->primary->name));
}

/* Whether a specialization of CallCOPY, through which CuTe calls copy(), may be this op's. */
static bool is_called_otherwise(const tv_unit *unit, const tv_value *op)
{
    static const char caller[] = "CallCOPY";
    tv_ctx *cx = unit->reader->cx;
    const tv_specializations *family = tv_map_get(&unit->specializations, caller, strlen(caller));
    bool may = tv_rival_type(unit, caller) != NULL;
    for (size_t i = 0; family && i < family->all.count && !may; i++)
        may = tv_deduce(family->all.at[i], (tv_values){&op, 1}, false) || tv_failed(cx);
    return may;
}

/* Why the trait may not hand copy() its registers in order, or NULL. */
static const char *detour(tv_instance *trait, const tv_op *op, const tv_value *type)
{
    if ((op->src.count > 1 || op->dst.count > 1) && unpacks_itself(trait, type))
        return "the trait has its own copy_unpack(), which may pass the registers in any order";
    if (type && is_called_otherwise(trait->decl->unit, type))
        return "CallCOPY is specialized, and may pass the registers in any order";
    return NULL;
}

tv_op tv_op_of(tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    tv_values arguments = tv_pattern_values(trait);
    const tv_value *type = arguments.count ? arguments.at[0] : NULL;
    tv_op op = tv_op_of_type(cx, type);
    tv_complete_xe_op(&op, trait);
    const tv_token *name = tv_op_name(trait->decl->pattern);
    tv_unit *unit = trait->decl->unit;
    const char *why = detour(trait, &op, type);
    op.reordered = why != NULL;
    tv_recover(cx);
    const tv_rival *rival = name && op.basis && tv_addressing_in(op.instruction) != TV_BLOCK_ORIGIN
                                ? tv_rival_type(unit, tv_token_text(cx, name))
                                : NULL;
    if (why || rival) {
        op.why = rival ? tv_rival_text(unit, rival) : why;
        op.basis = TV_BASIS_NONE;
        op.instruction = (tv_instruction){0};
    }
    tv_recover(cx);
    return op;
}
