/* The functions and variables that CUDA and CuTe provide, as the CUDA Programming Guide and the PTX
 * ISA define them. */
#include "reader/ops/lower/lower.h"

#define MAX_MEMCPY 65536

#define VOTE ".reg .pred p; setp.ne.b32 p, %2, 0; "
#define VOTED " selp.b32 %0, 1, 0, p;"

typedef struct intrinsic intrinsic;

struct intrinsic {
    const char *names;
    size_t least, most; /* arguments */
    tv_c_expression (*lower)(tv_body *body, const intrinsic *row, const tv_c_expression *arguments,
                             size_t count);
    const char *text;
    tv_step_kind kind;
    const tv_c_type *from, *to;
};

static const tv_c_expression nothing = {&tv_c_void};

/* The row's PTX, on unsigned words. */
static tv_c_expression on_words(tv_body *body, const intrinsic *row,
                                const tv_c_expression *arguments, size_t count)
{
    tv_body_value words[3] = {tv_body_constant(UINT32_MAX)}; /* the default of a member mask */
    for (size_t i = 0; i < count; i++)
        words[i] = tv_convert(body, arguments[i], &tv_c_unsigned).value;
    return (tv_c_expression){row->to, tv_emit_step(body, row->kind, row->text, (int)row->to->bytes,
                                                   32, words, row->most)};
}

static tv_c_expression same_bits(tv_body *body, const intrinsic *row,
                                 const tv_c_expression *arguments, size_t count)
{
    (void)count;
    tv_body_value value = tv_convert(body, arguments[0], row->from).value;
    return value.kind == TV_BODY_CONSTANT ? tv_integer(row->to, value.number)
                                          : (tv_c_expression){row->to, value};
}

/* (mask, value, lane, width). A value of 8 bytes is shuffled as two words. */
static tv_c_expression shuffle(tv_body *body, const intrinsic *row,
                               const tv_c_expression *arguments, size_t count)
{
    tv_c_expression value = tv_rvalue(body, arguments[1]), warp = tv_integer(&tv_c_int, TV_WARP);
    if (tv_c_is_integer(value.type))
        value = tv_convert(body, value, tv_common_type(value.type, value.type));
    else if (value.is_lvalue || value.type->kind != TV_C_OPAQUE)
        return tv_not_followed(body, "shuffles %s", value.type->name);
    tv_c_expression segments = tv_operate(body, "-", warp, count > 3 ? arguments[3] : warp);
    tv_c_expression clamp =
        tv_operate(body, "|", tv_operate(body, "<<", segments, tv_integer(&tv_c_int, 8)),
                   tv_integer(&tv_c_int, tv_equal(row->text, "up") ? 0 : TV_WARP - 1));
    bool is_wide = value.type->bytes > 4;
    const char *word = tv_format(body->scratch, "shfl.sync.%s.b32", row->text);
    const char *text =
        is_wide ? tv_format(body->scratch,
                            ".reg .b32 a, b; mov.b64 {a, b}, %%1; %s a, a, %%3, %%4, %%2; "
                            "%s b, b, %%3, %%4, %%2; mov.b64 %%0, {a, b};",
                            word, word)
                : tv_format(body->scratch, "%s %%0, %%1, %%3, %%4, %%2;", word);
    value.value = TV_STEP(body, TV_STEP_ACCESS, text, (int)value.type->bytes, is_wide ? 64 : 32,
                          value.value, tv_convert(body, arguments[0], &tv_c_unsigned).value,
                          tv_convert(body, arguments[2], &tv_c_int).value, clamp.value);
    return value;
}

static tv_c_expression pointee(tv_body *body, tv_c_expression pointer)
{
    pointer = tv_rvalue(body, pointer);
    return pointer.type->kind == TV_C_POINTER
               ? (tv_c_expression){pointer.type->element, pointer.value, true}
               : tv_not_followed(body, "passes %s for a pointer", pointer.type->name);
}

/* A load or a store with a cache hint, which changes no value. */
static tv_c_expression load_or_store(tv_body *body, const intrinsic *row,
                                     const tv_c_expression *arguments, size_t count)
{
    (void)row;
    tv_c_expression memory = pointee(body, arguments[0]);
    if (count == 1)
        return tv_bind(body, (tv_c_declarator){memory.type}, memory);
    tv_store(body, memory, tv_convert(body, arguments[1], memory.type));
    return nothing;
}

/* The type of an atomic on `type`, in PTX; NULL if CUDA has none. */
static const char *atomic_type(tv_body *body, const tv_c_type *type)
{
    static const char *const floats[][2] = {{"float", "f32"},
                                            {"double", "f64"},
                                            {"__half half", "f16"},
                                            {"__half2 half2", "f16x2"},
                                            {"__nv_bfloat16 nv_bfloat16", "bf16"},
                                            {"__nv_bfloat162 nv_bfloat162", "bf16x2"}};
    if (tv_c_is_integer(type) && type->bytes >= 4)
        return tv_format(body->scratch, "%c%d", type->kind == TV_C_SIGNED ? 's' : 'u',
                         (int)(8 * type->bytes));
    for (size_t i = 0; type->kind == TV_C_OPAQUE && i < TV_COUNT(floats); i++)
        if (tv_is_among(type->name, strlen(type->name), floats[i][0]))
            return floats[i][1];
    return NULL;
}

/* An atomic on a vector is one on each element. What that one returns is not followed. */
static tv_c_expression atomic(tv_body *body, const intrinsic *row, const tv_c_expression *arguments,
                              size_t count)
{
    (void)count;
    tv_c_expression memory = pointee(body, arguments[0]), old = nothing;
    bool is_vector = memory.type->kind == TV_C_VECTOR;
    const tv_c_type *type = is_vector ? memory.type->element : memory.type;
    const char *suffix = atomic_type(body, type);
    if (!suffix)
        return tv_not_followed(body, "has an atomic on %s", memory.type->name);
    tv_c_expression given = tv_convert(body, arguments[1], memory.type);
    const char *text = tv_format(body->scratch, "atom.%s.%s %%0, [%%1], %%2;", row->text, suffix);
    for (int64_t at = 0; at < memory.type->bytes && tv_follows(body); at += type->bytes) {
        tv_c_expression element = {type, tv_add_offset(body, given.value, at), is_vector};
        old = (tv_c_expression){type, TV_STEP(body, TV_STEP_ACCESS, text, (int)type->bytes, 64,
                                              tv_add_offset(body, memory.value, at),
                                              tv_rvalue(body, element).value)};
    }
    return is_vector ? nothing : old;
}

static tv_c_expression copy_memory(tv_body *body, const intrinsic *row,
                                   const tv_c_expression *arguments, size_t count)
{
    (void)row, (void)count;
    tv_body_value to = pointee(body, arguments[0]).value, from = pointee(body, arguments[1]).value;
    tv_copy_bytes(body, to, from, tv_constant_count(body, arguments[2], MAX_MEMCPY));
    return nothing;
}

static tv_c_expression to_shared(tv_body *body, const intrinsic *row,
                                 const tv_c_expression *arguments, size_t count)
{
    (void)count;
    tv_body_value address = pointee(body, arguments[0]).value;
    if (address.kind == TV_BODY_ADDRESS)
        address.kind = TV_BODY_SHARED_ADDRESS;
    else
        address = TV_STEP(body, TV_STEP_COMPUTE, "cvta.to.shared.u64 %0, %1;", 8, 64, address);
    return (tv_c_expression){row->to, address};
}

static const intrinsic intrinsics[] = {
    {"__cvta_generic_to_shared", 1, 1, to_shared, .to = &tv_c_uint64},
    {TV_SHARED_CASTS, 1, 1, to_shared, .to = &tv_c_unsigned},
    {"__byte_perm", 3, 3, on_words, "and.b32 %3, %3, 0x7777; prmt.b32 %0, %1, %2, %3;",
     TV_STEP_PICK, .to = &tv_c_unsigned},
    {"__funnelshift_l", 3, 3, on_words, "shf.l.wrap.b32 %0, %1, %2, %3;", .to = &tv_c_unsigned},
    {"__funnelshift_r", 3, 3, on_words, "shf.r.wrap.b32 %0, %1, %2, %3;", .to = &tv_c_unsigned},
    {"__funnelshift_lc", 3, 3, on_words, "shf.l.clamp.b32 %0, %1, %2, %3;", .to = &tv_c_unsigned},
    {"__funnelshift_rc", 3, 3, on_words, "shf.r.clamp.b32 %0, %1, %2, %3;", .to = &tv_c_unsigned},
    {"__brev", 1, 1, on_words, "brev.b32 %0, %1;", .to = &tv_c_unsigned},
    {"__ballot_sync", 2, 2, on_words, VOTE "vote.sync.ballot.b32 %0, p, %1;", TV_STEP_VOTE,
     .to = &tv_c_unsigned},
    {"__any_sync", 2, 2, on_words, VOTE "vote.sync.any.pred p, p, %1;" VOTED, TV_STEP_VOTE,
     .to = &tv_c_int},
    {"__all_sync", 2, 2, on_words, VOTE "vote.sync.all.pred p, p, %1;" VOTED, TV_STEP_VOTE,
     .to = &tv_c_int},
    {"__syncwarp", 0, 1, on_words, "bar.warp.sync %1;", TV_STEP_ORDER, .to = &tv_c_void},
    {"__syncthreads", 0, 0, on_words, "bar.sync 0;", TV_STEP_ACCESS, .to = &tv_c_void},
    {"__shfl_sync", 3, 4, shuffle, "idx"},
    {"__shfl_xor_sync", 3, 4, shuffle, "bfly"},
    {"__shfl_up_sync", 3, 4, shuffle, "up"},
    {"__shfl_down_sync", 3, 4, shuffle, "down"},
    {"__float_as_uint", 1, 1, same_bits, .from = &tv_c_float, .to = &tv_c_unsigned},
    {"__float_as_int", 1, 1, same_bits, .from = &tv_c_float, .to = &tv_c_int},
    {"__uint_as_float", 1, 1, same_bits, .from = &tv_c_unsigned, .to = &tv_c_float},
    {"__int_as_float", 1, 1, same_bits, .from = &tv_c_int, .to = &tv_c_float},
    {"__ldg __ldca __ldcg __ldcs __ldlu __ldcv", 1, 1, load_or_store},
    {"__stwb __stcg __stcs __stwt", 2, 2, load_or_store},
    {"atomicAdd atomicAdd_block atomicAdd_system", 2, 2, atomic, "add"},
    {"atomicMin atomicMin_block atomicMin_system", 2, 2, atomic, "min"},
    {"atomicMax atomicMax_block atomicMax_system", 2, 2, atomic, "max"},
    {"atomicAnd atomicAnd_block atomicAnd_system", 2, 2, atomic, "and"},
    {"atomicOr atomicOr_block atomicOr_system", 2, 2, atomic, "or"},
    {"atomicXor atomicXor_block atomicXor_system", 2, 2, atomic, "xor"},
    {"atomicExch atomicExch_block atomicExch_system", 2, 2, atomic, "exch"},
    {"memcpy __builtin_memcpy", 3, 3, copy_memory},
};

/* Whether the user's own text has a conversion to a shared address that also does arithmetic. */
static bool redefines_shared_cast(const tv_body *body)
{
    const tv_decl *own = body->scope.unit->shared_cast;
    return own && own->body.source &&
           tv_run_has(tv_run_lex_span(body->scratch, own->body, &(tv_tokens){0}),
                      "+ - ^ | % << += -= ^= |=");
}

/* make_uint2(a, b) and its kin. */
static bool make_vector(tv_body *body, tv_token name, tv_run *tokens, tv_c_expression *result)
{
    static const char prefix[] = "make_";
    if (name.length <= strlen(prefix) || !tv_starts_with(name.text, prefix) ||
        !tv_is_digit(name.text[name.length - 1]))
        return false;
    name.text += strlen(prefix);
    name.length -= (uint32_t)strlen(prefix);
    const tv_c_type *type = tv_c_type_named(body, (tv_run){&name, 1});
    if (!type || type->kind != TV_C_VECTOR)
        return false;
    tv_c_expressions items = tv_take_arguments(body, tokens);
    *result = tv_new_object(body, (tv_c_object){type});
    tv_c_expression element = {type->element, result->value, true};
    for (size_t i = 0; i < items.count; i++, element.value.offset += type->element->bytes)
        tv_store(body, element, tv_convert(body, items.at[i], type->element));
    return true;
}

/* CUTLASS's calls that move no data. Its synchronization log does nothing unless it is switched on,
 * and one elected thread issues an MMA for all. */
static bool skip_call(tv_body *body, const tv_token *name, tv_run *tokens, tv_c_expression *result)
{
    static const char log[] = "synclog_emit_";
    bool elects = body->op->kind == TV_MMA_TRAIT && tv_token_is(name, "elect_one_sync");
    if (!elects && !(name->length > strlen(log) && tv_starts_with(name->text, log)))
        return false;
    *tokens = tv_run_from(*tokens, tv_run_skip(*tokens, 0));
    body->elects |= elects;
    *result = elects ? tv_integer(&tv_c_unsigned, 1) : nothing;
    return true;
}

bool tv_call_intrinsic(tv_body *body, tv_run name, tv_run *tokens, tv_c_expression *result)
{
    if (!tv_run_is_name(name, name.count - 1))
        return false;
    const tv_token *last = &name.at[name.count - 1];
    for (const intrinsic *row = intrinsics; row < intrinsics + TV_COUNT(intrinsics); row++) {
        if (!tv_token_among(last, row->names))
            continue;
        if (row->lower == to_shared && redefines_shared_cast(body) &&
            tv_token_is(last, body->scope.unit->shared_cast->name))
            return false;
        tv_c_expressions arguments = tv_take_arguments(body, tokens);
        if (arguments.count < row->least || arguments.count > row->most)
            tv_not_followed(body, "gives %s %zu arguments", tv_token_text(body->scratch, last),
                            arguments.count);
        *result = tv_follows(body) ? row->lower(body, row, arguments.at, arguments.count) : nothing;
        return true;
    }
    return skip_call(body, last, tokens, result) || make_vector(body, *last, tokens, result);
}

bool tv_take_builtin_variable(tv_body *body, tv_run *tokens, tv_c_expression *result)
{
    if (tv_run_take(tokens, "warpSize")) {
        *result = tv_integer(&tv_c_int, TV_WARP);
        return true;
    }
    if (!tv_run_is(*tokens, 0, "threadIdx") || !tv_run_is(*tokens, 1, ".") ||
        !tv_run_is(*tokens, 2, "x"))
        return false;
    *tokens = tv_run_from(*tokens, 3);
    *result =
        (tv_c_expression){&tv_c_unsigned, tv_emit_step(body, TV_STEP_COMPUTE,
                                                       "mov.u32 %0, %%tid.x;", 4, 32, NULL, 0)};
    return true;
}
