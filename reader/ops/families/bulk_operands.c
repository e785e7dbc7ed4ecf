/* Whether each operand of a bulk copy gets the parameter that is meant for it.
 *
 * What a parameter is meant for follows from its type and its place, since CuTe calls these ops as
 *
 *     copy(descriptor, [barrier, [mask,] [cache hint,]] [buffer,] coordinates..., offsets...)
 *     copy(source, [barrier,] [destination,] size)
 *
 * A trait's own copy_unpack() may pass them in another order, and it is not followed. So where a
 * parameter's name shows that it is meant for the operand that gets it, nothing is concluded. */
#include "reader/ops/families/bulk_operands.h"

#include "traits/families/bulk.h"

#include <inttypes.h>

/* Bit 24 of an address in a cluster's shared memory tells the two CTAs of a pair apart. */
#define FIRST_CTA_OF_PAIR 0xFEFFFFFF

static const struct {
    const char *noun;
    int bits;             /* of its register; 0 for an address, which has 32 or 64 */
    const char *hints[3]; /* a parameter whose name has one of these may be meant for it */
} roles[] = {
    [TV_ROLE_TENSOR_MAP] = {"descriptor", 0, {"desc", "map"}},
    [TV_ROLE_SOURCE] = {"source", 0, {"src"}},
    [TV_ROLE_DESTINATION] = {"destination", 0, {"dst"}},
    [TV_ROLE_BARRIER] = {"barrier", 0, {"bar"}},
    [TV_ROLE_SIZE] = {"size", 32, {"byte", "size"}},
    [TV_ROLE_COORDINATE] = {"coordinate", 32},
    [TV_ROLE_OFFSET] = {"im2col offset", 16, {"off"}},
    [TV_ROLE_CTA_MASK] = {"multicast mask", 16, {"mask"}},
    [TV_ROLE_CACHE_POLICY] = {"cache hint", 64, {"hint", "cache", "policy"}},
};

typedef struct {
    tv_body *body;
    tv_bulk bulk;
    const char *opcode; /* for messages */
    tv_bulk_call call;
    const char **names; /* of the parameters */
    bool *used;
} matcher;

static bool is_settled(const matcher *m)
{
    return m->call.invalid || m->call.unconventional || m->call.wrong || !tv_follows(m->body);
}

static bool suggests(const char *name, tv_role role)
{
    for (size_t i = 0; i < TV_COUNT(roles[role].hints) && roles[role].hints[i]; i++)
        if (strstr(name, roles[role].hints[i]))
            return true;
    return false;
}

/* --- Parameters --- */

static bool is_address(const tv_c_object *p)
{
    return p->type->kind == TV_C_POINTER ||
           (p->by_reference && (!p->is_const || p->type->kind == TV_C_OPAQUE));
}

static tv_role role_of_address(const matcher *m, size_t place)
{
    bool stores = m->bulk.to == TV_GLOBAL;
    if (!place)
        return m->bulk.mode ? TV_ROLE_TENSOR_MAP : TV_ROLE_SOURCE;
    if (place + 1 < m->call.addresses)
        return TV_ROLE_BARRIER;
    return m->bulk.mode && stores ? TV_ROLE_SOURCE : TV_ROLE_DESTINATION;
}

/* `counts` are of the roles of the parameters before it. */
static tv_role role_of_integer(const matcher *m, int64_t bytes, const char *name, const int *counts)
{
    if (bytes == 2)
        return counts[TV_ROLE_COORDINATE] && !suggests(name, TV_ROLE_CTA_MASK) ? TV_ROLE_OFFSET
                                                                               : TV_ROLE_CTA_MASK;
    if (suggests(name, TV_ROLE_CACHE_POLICY))
        return TV_ROLE_CACHE_POLICY;
    if (!m->bulk.mode && !counts[TV_ROLE_SIZE])
        return TV_ROLE_SIZE;
    return bytes == 4 && m->bulk.mode ? TV_ROLE_COORDINATE : TV_ROLE_CACHE_POLICY;
}

static void name_parameters(matcher *m)
{
    const tv_body *body = m->body;
    for (size_t i = 0; i < body->parameter_count; i++) {
        m->names[i] = "a parameter with no name";
        m->call.addresses += is_address(&body->objects.at[i]);
    }
    for (size_t i = 0; i < body->frame.first_local; i++) {
        const tv_variable *v = &body->variables.at[i];
        if (v->kind == TV_NAMES_EXPRESSION && v->expression.is_lvalue && v->name.length)
            m->names[v->expression.value.number] = tv_token_text(body->scratch, &v->name);
    }
}

static void give_roles(matcher *m)
{
    tv_body *body = m->body;
    int counts[TV_ROLES] = {0};
    size_t addresses = 0, needed = m->bulk.to == TV_SHARED ? 3 : m->bulk.to ? 2 : 1;
    if (m->call.addresses != needed)
        m->call.unconventional = tv_format(body->cx, "it takes %zu addresses, and %s has %zu",
                                           m->call.addresses, m->opcode, needed);
    for (size_t i = 0; i < body->parameter_count && !is_settled(m); i++) {
        const tv_c_object *p = &body->objects.at[i];
        bool is_number = tv_c_is_integer(p->type) && p->type->bytes > 1;
        tv_role role = is_address(p) ? role_of_address(m, addresses++)
                                     : role_of_integer(m, p->type->bytes, m->names[i], counts);
        bool repeats = counts[role] && role != TV_ROLE_COORDINATE && role != TV_ROLE_OFFSET;
        if (repeats || !(is_address(p) || is_number))
            m->call.unconventional =
                tv_format(body->cx, "CuTe passes nothing for `%s`", m->names[i]);
        TV_PUSH(body->cx, &m->call.overload.parameters,
                (tv_role_parameter){role, counts[role]++, is_address(p) && !p->type->element});
    }
}

/* The parameter with this role, or SIZE_MAX. */
static size_t parameter_for(const matcher *m, tv_role role, int index)
{
    const tv_overload *o = &m->call.overload;
    for (size_t i = 0; i < o->parameters.count; i++)
        if (o->parameters.at[i].role == role && o->parameters.at[i].index == index)
            return i;
    return SIZE_MAX;
}

/* --- Operands --- */

/* What an operand's value is made from. */
typedef struct {
    enum { CONSTANT, ONE_PARAMETER, ANYTHING_ELSE } kind;
    size_t parameter;
    bool is_shared;   /* it was converted to an address in shared memory */
    bool in_pair;     /* it was then moved to the first CTA of the pair */
    bool is_computed; /* it was changed in any other way */
} origin;

static const tv_step *step_giving(const tv_body *body, tv_body_value value)
{
    TV_EACH (const tv_step, s, body->steps)
        if (s->kind <= TV_STEP_SUM && s->operands[0].out.number == value.number)
            return s;
    return NULL;
}

/* Follows a value back through steps that have one input which is no constant. */
static origin origin_of(const tv_body *body, tv_body_value value, int bits)
{
    origin o = {ANYTHING_ELSE, .is_computed = value.offset != 0};
    while (value.kind == TV_BODY_OTHER) {
        const tv_step *step = step_giving(body, value);
        if (!step || step->operand_count < 2 || step->operand_count > 3)
            return o;
        tv_body_value a = step->operands[1].in, b = step->operands[step->operand_count - 1].in;
        bool converts = tv_starts_with(step->text, "cvta.to.shared") && !o.is_shared;
        bool pairs = tv_starts_with(step->text, "and.b32") && !o.is_shared &&
                     (tv_body_is(a, FIRST_CTA_OF_PAIR) || tv_body_is(b, FIRST_CTA_OF_PAIR));
        if (step->operand_count == 3 && a.kind != TV_BODY_CONSTANT && b.kind != TV_BODY_CONSTANT)
            return o;
        o.is_shared |= converts;
        o.in_pair |= pairs;
        o.is_computed |= !converts && !pairs;
        value = a.kind == TV_BODY_CONSTANT ? b : a;
    }
    o.is_shared |= value.kind == TV_BODY_SHARED_ADDRESS;
    o.is_computed |= value.offset || (value.kind == TV_BODY_PART && 8 * value.bytes < bits);
    o.parameter = (size_t)value.number;
    if (value.kind == TV_BODY_CONSTANT)
        o.kind = CONSTANT;
    else if (value.kind >= TV_BODY_PARAMETER && value.kind <= TV_BODY_SHARED_ADDRESS &&
             o.parameter < body->parameter_count)
        o.kind = ONE_PARAMETER;
    if (o.kind == ONE_PARAMETER) /* a reference's value, or a number's address, is something else */
        o.is_computed |=
            (value.kind >= TV_BODY_ADDRESS) != (is_address(&body->objects.at[o.parameter]) &&
                                                !body->objects.at[o.parameter].type->element);
    return o;
}

static tv_space space_of(const matcher *m, tv_role role)
{
    return role == TV_ROLE_BARRIER       ? TV_SHARED
           : role == TV_ROLE_SOURCE      ? m->bulk.from
           : role == TV_ROLE_DESTINATION ? m->bulk.to
                                         : TV_ANY_SPACE;
}

static const char *operand_text(const matcher *m, tv_role role, int index)
{
    return role == TV_ROLE_COORDINATE || role == TV_ROLE_OFFSET
               ? tv_format(m->body->cx, "%s %d", roles[role].noun, index)
               : roles[role].noun;
}

static void set_wrong(matcher *m, const char *operand, const char *actual, const char *expected)
{
    tv_ctx *cx = m->body->cx;
    actual = tv_copy_string(cx, actual);
    expected = tv_copy_string(cx, expected);
    const char *message =
        !actual    ? tv_format(cx, "copy() takes `%s` for %s, which %s lacks", expected, operand,
                               m->opcode)
        : expected ? tv_format(cx, "%s gets %s as its %s, and not `%s`", m->opcode, actual, operand,
                               expected)
                   : tv_format(cx, "%s gets %s as its %s, for which copy() takes nothing",
                               m->opcode, actual, operand);
    m->call.wrong = TV_MAKE(cx, tv_wrong_operand, .message = message, .operand = operand,
                            .actual = actual, .expected = expected);
}

static bool is_meant_for(const matcher *m, const char *name, tv_role role)
{
    tv_space space = space_of(m, role);
    if (role != TV_ROLE_BARRIER && suggests(name, TV_ROLE_BARRIER))
        return false;
    return suggests(name, role) ||
           (role != TV_ROLE_BARRIER && space && strstr(name, space == TV_SHARED ? "smem" : "gmem"));
}

/* How a parameter's value is changed on its way to its own operand, in words; or NULL. */
static const char *change_of(const matcher *m, origin o, tv_role role)
{
    if (o.is_computed)
        return "a value computed from";
    if (o.is_shared != (space_of(m, role) == TV_SHARED))
        return o.is_shared ? "the shared address of" : "the generic address of";
    if (o.in_pair && !(role == TV_ROLE_BARRIER && m->bulk.paired))
        return "another CTA's copy of";
    return NULL;
}

static void match_operand(matcher *m, tv_asm_operand operand, tv_role role, int index)
{
    tv_ctx *cx = m->body->cx, *scratch = m->body->scratch;
    origin o = origin_of(m->body, operand.value, roles[role].bits);
    size_t wanted = parameter_for(m, role, index);
    const char *expected = wanted == SIZE_MAX ? NULL : m->names[wanted];
    const char *name = o.kind == ONE_PARAMETER ? m->names[o.parameter] : NULL;
    const char *change = name ? change_of(m, o, role) : NULL;
    bool is_own = name && o.parameter == wanted;
    bool may_be_fixed = role == TV_ROLE_SIZE || role >= TV_ROLE_OFFSET;
    if (is_own)
        m->used[wanted] = true;
    m->call.uses_first_barrier |= o.in_pair;
    bool is_fixed_size = role == TV_ROLE_SIZE && o.kind == CONSTANT && !expected;
    if (is_fixed_size && (operand.value.number < 1 || operand.value.number > TV_MAX_COPY_BITS))
        m->call.invalid = tv_format(cx, "its size is %" PRId64 " bytes", operand.value.number);
    else if (operand.bits && roles[role].bits && operand.bits != roles[role].bits)
        m->call.invalid = tv_format(cx, "its %s has %" PRId64 " bits, and must have %d",
                                    operand_text(m, role, index), operand.bits, roles[role].bits);
    else if ((is_own && (!change || role == TV_ROLE_CACHE_POLICY)) ||
             (o.kind == CONSTANT && (role == TV_ROLE_CACHE_POLICY || (may_be_fixed && !expected))))
        m->bulk.bytes = is_fixed_size ? (int)operand.value.number : m->bulk.bytes;
    else if (o.kind == ANYTHING_ELSE || (is_own && role == TV_ROLE_SIZE && !suggests(name, role)))
        m->call.unconventional = tv_format(cx, "it computes its %s", operand_text(m, role, index));
    else if (name && !is_own && m->call.overload.parameters.at[o.parameter].role != role &&
             is_meant_for(m, name, role))
        m->call.unconventional = tv_format(cx, "CuTe does not pass `%s` in that place", name);
    else
        set_wrong(m, operand_text(m, role, index),
                  !name    ? tv_format(scratch, "the constant %" PRId64, operand.value.number)
                  : is_own ? tv_format(scratch, "%s `%s`", change, name)
                           : tv_format(scratch, "`%s`", name),
                  expected);
}

static const char *syntax_in_words(tv_ctx *cx, const char *syntax)
{
    tv_text out = {.cx = cx};
    for (const char *c = syntax; *c; c++) {
        const char *letter = strchr(TV_ROLE_LETTERS, *c);
        if (letter)
            tv_put(&out, roles[letter - TV_ROLE_LETTERS].noun);
        else
            tv_printf(&out, "%c%s", *c, *c == ',' ? " " : "");
    }
    return tv_string(&out);
}

/* With `m`, also matches each operand. Returns whether the text has the syntax's punctuation. */
static bool walk_operands(tv_asm s, const char *syntax, matcher *m)
{
    int counts[TV_ROLES] = {0};
    for (const char *c = syntax; *c; c++) {
        const char *letter = strchr(TV_ROLE_LETTERS, *c), *before = s.at;
        tv_asm_operand operand = letter ? tv_asm_next_operand(&s) : (tv_asm_operand){0};
        if (letter ? s.at == before : !tv_asm_accept(&s, *c))
            return false;
        tv_role role = letter ? (tv_role)(letter - TV_ROLE_LETTERS) : TV_ROLES;
        if (letter && tv_asm_accept(&s, '+')) /* an address may have a displacement */
            operand.value.offset += !tv_body_is(tv_asm_next_operand(&s).value, 0);
        if (letter && m && !is_settled(m))
            match_operand(m, operand, role, counts[role]++);
    }
    return tv_equal(s.at, ";");
}

tv_bulk_call tv_match_bulk_call(tv_asm *s, tv_instruction instruction)
{
    tv_body *body = s->body;
    matcher m = {body, TV_FIELDS(tv_bulk, instruction),
                 tv_instruction_text(body->scratch, instruction),
                 .names = TV_ARRAY(body->scratch, const char *, body->parameter_count + 1),
                 .used = TV_ARRAY(body->scratch, bool, body->parameter_count + 1)};
    if (!m.names || !m.used)
        return m.call;
    const char *syntax = tv_bulk_syntax(body->scratch, instruction);
    if (strstr(s->opcode, ".L2::cache_hint"))
        syntax = tv_format(body->scratch, "%s,p", syntax);
    name_parameters(&m);
    if (!walk_operands(*s, syntax, NULL))
        m.call.invalid =
            tv_format(body->cx, "`%s` takes %s", s->opcode, syntax_in_words(body->scratch, syntax));
    else
        give_roles(&m);
    walk_operands(*s, syntax, &m);
    for (size_t i = 0; i < m.call.overload.parameters.count && !is_settled(&m); i++) {
        tv_role_parameter p = m.call.overload.parameters.at[i];
        if (!m.used[i] && p.role != TV_ROLE_CACHE_POLICY)
            set_wrong(&m, operand_text(&m, p.role, p.index), NULL, m.names[i]);
    }
    m.call.overload.instruction = tv_instruction_of(&tv_bulk_family, &m.bulk, sizeof m.bulk);
    return m.call;
}
