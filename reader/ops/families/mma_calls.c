/* MMAs that are written in C++: one thread's multiply-add, and the builtins of Intel's DPAS. Each
 * takes four parameters, d, a, b and c. */
#include "reader/ops/families/mma_operands.h"
#include "traits/catalog/mma_names.h"
#include "traits/waiver.h"

enum { D, A, B, C, PARAMETERS };

static bool is_parameter(tv_body *body, tv_run tokens, size_t k)
{
    const tv_variable *v = tokens.count == 1 ? tv_variable_named(body, tokens.at) : NULL;
    return v && v->kind == TV_NAMES_EXPRESSION && v->expression.is_lvalue &&
           v->expression.value.kind == TV_BODY_ADDRESS && v->expression.value.number == (int64_t)k;
}

/* A call that is the whole of some tokens, as `name(...)` or `name<...>{}(...)`. */
typedef struct {
    const char *name; /* without its namespace; NULL if they are no call */
    tv_run template_arguments;
    tv_runs arguments;
} call;

static call call_in(tv_body *body, tv_run tokens)
{
    size_t at = tv_run_is(tokens, 0, "::");
    while (tv_run_is_name(tokens, at) && tv_run_is(tokens, at + 1, "::"))
        at += 2;
    call c = {0};
    size_t open = at + 1;
    if (tv_run_is(tokens, open, "<")) {
        c.template_arguments = tv_run_inside(tokens, open);
        open = tv_run_skip(tokens, tv_run_skip(tokens, open));
    }
    if (!tv_run_is_name(tokens, at) || !tv_run_is(tokens, open, "(") ||
        tv_run_skip(tokens, open) != tokens.count)
        return (call){0};
    c.name = tv_token_text(body->scratch, &tokens.at[at]);
    c.arguments = tv_run_split(body->scratch, tv_run_inside(tokens, open), ",");
    return c;
}

/* Whether the arguments from `first` on start with a, b and c. */
static bool passes_inputs(tv_body *body, call c, size_t first)
{
    bool passes = c.arguments.count >= first + C;
    for (size_t k = A; passes && k <= C; k++)
        passes = is_parameter(body, c.arguments.at[first + k - A], k);
    return passes;
}

/* What is assigned to d; no tokens if the statement is something else. */
static tv_run assigned_to_d(tv_body *body, tv_run statement)
{
    bool assigns =
        tv_run_is(statement, 1, "=") && is_parameter(body, tv_run_part(statement, 0, 1), D);
    return assigns ? tv_run_from(statement, 2) : (tv_run){0};
}

/* --- One thread --- */

static bool is_product_and_sum(tv_body *body, tv_run e)
{
    size_t product = tv_run_is(e, 1, "*") ? 0 : 2, addend = product ? 0 : 4;
    return e.count == 5 && tv_run_is(e, product + 1, "*") && tv_run_is(e, product ? 1 : 3, "+") &&
           is_parameter(body, tv_run_part(e, product, product + 1), A) &&
           is_parameter(body, tv_run_part(e, product + 2, product + 3), B) &&
           is_parameter(body, tv_run_part(e, addend, addend + 1), C);
}

/* make_float2(x, x), for parameter `k`. */
static bool is_given_twice(tv_body *body, tv_run tokens, size_t k)
{
    call c = call_in(body, tokens);
    return c.name && tv_equal(c.name, "make_float2") && c.arguments.count == 2 &&
           is_parameter(body, c.arguments.at[0], k) && is_parameter(body, c.arguments.at[1], k);
}

static bool has_type(const tv_op *op, tv_mma_operand i, const char *type)
{
    return tv_equal(op->registers[i].type, type);
}

/* cute::fma(d, a, b, c) on float2, with one of a and b a float that is given twice. */
static tv_instruction packed_fma(tv_body *body, call c)
{
    const tv_op *op = body->op;
    bool b_twice = has_type(op, TV_OPERAND_A, "float2");
    size_t whole = b_twice ? A : B, twice = b_twice ? B : A;
    bool is = has_type(op, TV_OPERAND_D, "float2") && has_type(op, TV_OPERAND_C, "float2") &&
              has_type(op, b_twice ? TV_OPERAND_B : TV_OPERAND_A, "float") &&
              has_type(op, b_twice ? TV_OPERAND_A : TV_OPERAND_B, "float2") &&
              is_parameter(body, c.arguments.at[whole], whole) &&
              is_given_twice(body, c.arguments.at[twice], twice) &&
              is_parameter(body, c.arguments.at[C], C);
    return is ? tv_instruction_parse(b_twice ? "fma.rn.f32x2.m2n1k1" : "fma.rn.f32x2.m1n2k1")
              : (tv_instruction){0};
}

static tv_instruction scalar_fma(tv_body *body)
{
    static const tv_mma_operand order[] = {TV_OPERAND_D, TV_OPERAND_A, TV_OPERAND_B, TV_OPERAND_C};
    tv_text opcode = {.cx = body->scratch};
    tv_put(&opcode, "fma");
    for (size_t k = 0; k < TV_COUNT(order); k++) {
        const char *name = body->op->registers[order[k]].type;
        if (!tv_element_in_cxx(name))
            return tv_no_model(body, "fma() computes in %s, which has no model", name);
        tv_printf(&opcode, ".%s", tv_element_name(tv_element_in_cxx(name)));
    }
    return tv_instruction_parse(tv_string(&opcode));
}

static tv_instruction recognise_fma(tv_body *body, tv_run statement)
{
    for (tv_mma_operand i = 0; i <= TV_OPERAND_D; i++)
        if (body->op->registers[i].count != 1 || !body->op->registers[i].known)
            return (tv_instruction){0};
    tv_run value = assigned_to_d(body, statement);
    call c = call_in(body, value.count ? value : statement);
    bool is_cutes = c.name && !value.count && tv_equal(c.name, "fma") &&
                    c.arguments.count == PARAMETERS && is_parameter(body, c.arguments.at[D], D);
    bool is_cudas = c.name && value.count && c.arguments.count == PARAMETERS - 1 &&
                    tv_is_among(c.name, strlen(c.name), "fma fmaf __fmaf_rn __fma_rn __hfma");
    if (is_product_and_sum(body, value) ||
        ((is_cutes || is_cudas) && passes_inputs(body, c, is_cutes)))
        return scalar_fma(body);
    return is_cutes ? packed_fma(body, c) : (tv_instruction){0};
}

const tv_op_reader tv_fma_reader = {TV_MMA_TRAIT, .recognise = recognise_fma};

/* --- DPAS --- */

#define FUNCTOR "XeSubgroupMatrixMultiplyAccumulate"
#define TEMPLATE "XE_DPAS_TT"
#define BUILTIN "intel_sub_group_"
#define BUILTIN_END "_matrix_mad_k"

/* M is the length of D's vector, which SYCL's headers define and its name gives: float8, float. */
static int rows_of_d(tv_body *body)
{
    tv_run tokens =
        tv_run_lex_span(body->scratch, body->op->registers[TV_OPERAND_D].at, &(tv_tokens){0});
    size_t bracket = 1;
    while (bracket < tokens.count && !tv_run_is(tokens, bracket, "["))
        bracket++;
    if (!tv_run_is_name(tokens, bracket - 1) || !tv_run_is(tokens, bracket + 1, "1"))
        return 0;
    const char *name = tv_token_text(body->scratch, &tokens.at[bracket - 1]);
    size_t letters = strcspn(name, "0123456789");
    if (!tv_is_among(name, letters, "float half short ushort int uint") ||
        strlen(name) > letters + 1)
        return 0;
    return name[letters] ? name[letters] - '0' : 1;
}

static void take_functor_types(tv_body *body, call c, tv_mma *m)
{
    tv_runs types = tv_run_split(body->scratch, c.template_arguments, ",");
    uint8_t *fields[PARAMETERS] = {&m->d, &m->a, &m->b, &m->c};
    for (size_t k = 0; types.count == PARAMETERS && k < PARAMETERS; k++)
        *fields[k] = (uint8_t)tv_element_of(tv_static_value(body, types.at[k]));
}

/* intel_sub_group_bf16_bf16_matrix_mad_k16 is overloaded on its accumulators. */
static void take_builtin_types(tv_body *body, const char *name, tv_mma *m)
{
    uint8_t *fields[] = {&m->a, &m->b};
    const char *at = name + strlen(BUILTIN);
    for (size_t k = 0; k < TV_COUNT(fields) && *at; k++) {
        size_t length = strcspn(at, "_");
        const char *type =
            tv_format(body->scratch, "%c%.*s", *at == 'i' ? 's' : *at, (int)length - 1, at + 1);
        *fields[k] = (uint8_t)tv_element_in_ptx(type, length);
        at += length + (at[length] == '_');
    }
    bool in_floats = tv_span_has(body->op->registers[TV_OPERAND_D].at, "float");
    m->c = m->d = !tv_element_is_float(m->a) ? TV_S32 : in_floats ? TV_F32 : m->a;
}

static tv_instruction recognise_dpas(tv_body *body, tv_run statement)
{
    call c = call_in(body, assigned_to_d(body, statement));
    tv_mma m = {.n = (uint16_t)tv_intel.lanes};
    if (c.name && tv_equal(c.name, FUNCTOR))
        take_functor_types(body, c, &m);
    else if (c.name && tv_starts_with(c.name, BUILTIN) && strstr(c.name, BUILTIN_END))
        take_builtin_types(body, c.name, &m);
    else
        return (tv_instruction){0};
    m.m = (uint16_t)rows_of_d(body);
    if (!m.m || !m.a || !m.b || !m.c || !m.d)
        return tv_no_model(body, "the shape and the types of its DPAS are not known");
    if (c.arguments.count != PARAMETERS - 1 || !passes_inputs(body, c, 0))
        return tv_no_model(body, "fma() does not pass its parameters to %s as they are", c.name);
    m.k = (uint16_t)tv_dpas_k(m.a, m.b);
    return tv_mma_instruction(&tv_dpas_family, m);
}

static bool takes_vectors(const tv_decl *function)
{
    return tv_span_has(function->body, FUNCTOR) || tv_span_has(function->body, BUILTIN_END);
}

/* sycl-tla's XE_DPAS_TT is inline vISA that a macro writes for a device compiler alone. */
static void read_op_members(tv_op *op, tv_instance *class)
{
    if (op->basis || !class || !tv_equal(tv_unqualified(class->name), TEMPLATE))
        return;
    op->instruction = tv_read_mma_name(TEMPLATE, class->arguments).instruction;
    op->basis = op->instruction.family ? TV_BASIS_NAME : TV_BASIS_NONE;
}

/* Nothing asserts that a DPAS has at most 8 rows. */
static const char *likely_arguments(tv_decl *specialization, const tv_parameter *p)
{
    bool is_dpas =
        tv_equal(specialization->name, TEMPLATE) || tv_run_has(specialization->pattern, TEMPLATE);
    return is_dpas && p->type.count ? "8 4 2 1" : NULL;
}

const tv_op_reader tv_dpas_reader = {
    TV_MMA_TRAIT,
    .recognise = recognise_dpas,
    .takes_vectors = takes_vectors,
    .read_op_members = read_op_members,
    .likely_arguments = likely_arguments,
};
