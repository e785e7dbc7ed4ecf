/* Finds a module's kernels and variables. A kernel's body is read only when it is to run. */
#include "base/text.h"
#include "sim/ptx/kernel.h"

int tv_ptx_type_bits(tv_ptx_token type)
{
    static const int bits[] = {0,  1,  8,  8,  8,  16, 16, 16, 16, 16,
                               32, 32, 32, 32, 32, 64, 64, 64, 64};
    return bits[tv_ptx_among(
        type, "pred b8 u8 s8 b16 u16 s16 f16 bf16 b32 u32 s32 f32 f16x2 b64 u64 s64 f64")];
}

tv_ptx_space tv_ptx_declared_space(tv_ptx_token directive)
{
    return (tv_ptx_space)tv_ptx_among(directive, ".global .shared .local .const .param");
}

static void read_initialiser(tv_ctx *cx, tv_ptx_lexer *lexer, tv_ptx_variable *v, size_t width)
{
    bool braced = tv_ptx_accept(lexer, '{');
    do {
        uint64_t value = 0;
        v->opaque |= !tv_ptx_constant(lexer, &value) || v->initial.count + width > v->bytes;
        for (size_t i = 0; i < width && !v->opaque; i++)
            TV_PUSH(cx, &v->initial, (unsigned char)(value >> 8 * i));
    } while (!v->opaque && braced && tv_ptx_accept(lexer, ','));
    v->opaque |= braced && !tv_ptx_accept(lexer, '}');
}

tv_ptx_variable *tv_ptx_read_variable(tv_ctx *cx, tv_ptx_lexer *lexer)
{
    tv_ptx_variable v = {.space = tv_ptx_declared_space(tv_ptx_take(lexer))};
    size_t width = 0;
    uint64_t number = 0;
    while (tv_ptx_is_directive(lexer->token)) {
        tv_ptx_token token = tv_ptx_take(lexer);
        int bits = tv_ptx_type_bits((tv_ptx_token){token.at + 1, token.length - 1});
        if (bits)
            width = (size_t)bits / 8;
        else if (tv_ptx_among(token, ".align"))
            v.opaque |= !tv_ptx_constant(lexer, &number);
        else
            v.opaque |= !tv_ptx_among(token, ".ptr .global");
    }
    if (!tv_ptx_is_name(lexer->token))
        return NULL;
    v.name = tv_ptx_take(lexer);
    for (v.bytes = width; tv_ptx_accept(lexer, '['); v.bytes *= v.opaque ? 0 : number) {
        v.opaque |= !tv_ptx_constant(lexer, &number) || number > TV_PTX_MAX_VARIABLE ||
                    v.bytes * number > TV_PTX_MAX_VARIABLE;
        v.opaque |= !tv_ptx_accept(lexer, ']');
    }
    v.opaque |= !v.bytes;
    if (tv_ptx_accept(lexer, '='))
        read_initialiser(cx, lexer, &v, width);
    return tv_duplicate(cx, &v, sizeof v);
}

/* The 75 of sm_75. */
static int arch_number(tv_ptx_token target)
{
    int number = 0;
    for (size_t i = strlen("sm_"); i < target.length && tv_is_digit(target.at[i]) && number < 100;
         i++)
        number = 10 * number + target.at[i] - '0';
    return number;
}

const tv_ptx_module *tv_ptx_read(tv_ctx *cx, const char *text, size_t length)
{
    tv_ptx_module *module = TV_NEW(cx, tv_ptx_module);
    tv_ptx_lexer lexer = tv_ptx_lexer_of(text, length);
    size_t depth = 0;
    bool is_extern = false;
    while (lexer.token.length && !tv_failed(cx)) {
        bool outermost = !depth && tv_ptx_is_directive(lexer.token);
        if (outermost && tv_ptx_declared_space(lexer.token)) {
            tv_ptx_variable *v = tv_ptx_read_variable(cx, &lexer);
            if (v) {
                v->opaque |= is_extern || !tv_ptx_next_is(&lexer, ';');
                tv_map_put(cx, &module->variables, v->name.at, v->name.length, v);
            }
            continue;
        }
        tv_ptx_token token = tv_ptx_take(&lexer);
        is_extern = outermost && tv_ptx_among(token, ".extern");
        if (outermost && tv_ptx_among(token, ".target"))
            module->arch = arch_number(lexer.token);
        depth += *token.at == '{' || *token.at == '(';
        depth -= depth && (*token.at == '}' || *token.at == ')');
        if (tv_ptx_is_directive(token) && tv_ptx_among(token, ".entry")) {
            tv_ptx_token name = tv_ptx_take(&lexer);
            tv_map_put(cx, &module->kernels, name.at, name.length,
                       tv_duplicate(cx, &lexer, sizeof lexer));
            depth = 0; /* so that a stray brace in one kernel does not hide the next */
        }
    }
    return tv_failed(cx) ? NULL : module;
}
