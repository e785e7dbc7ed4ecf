/* The size of a header's own struct, where it is plain: data members of one type, and after them at
 * most the definitions of functions, as in `struct alignas(16) Vector { uint32_t x[4]; }`. Such a
 * struct has no padding but at its end. */
#include "reader/values/entities.h"

#define MAX_TEXT 1024 /* bytes */
#define MAX_COUNT 65536

/* The elements that `a` or `a[4]` declares, or 0. */
static int64_t elements_of(const tv_cxx_scope *scope, tv_run member)
{
    if (!tv_run_is_name(member, 0))
        return 0;
    if (tv_run_is(member, 1, "[") && tv_run_skip(member, 1) == member.count)
        return tv_count_of(scope, tv_run_inside(member, 1), MAX_COUNT);
    return member.count == 1;
}

/* The body up to its last `;`, if that is followed by nothing, or by something with a body. */
static tv_run data_members_of(tv_run body)
{
    size_t end = 0;
    for (size_t i = 0; i < body.count;
         i = tv_run_among(body, i, "( {") ? tv_run_skip(body, i) : i + 1)
        end = tv_run_is(body, i, ";") ? i + 1 : end;
    return tv_run_part(body, 0,
                       end == body.count || tv_run_is(body, body.count - 1, "}") ? end : 0);
}

static int64_t bits_of_members(const tv_cxx_scope *scope, tv_run body)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!body.count || tv_run_has(body, "using typedef static"))
        return 0;
    tv_runs lines = tv_run_split(cx, tv_run_part(body, 0, body.count - 1), ";");
    const tv_value *type = tv_evaluate_run(scope, tv_run_part(body, 0, 1));
    int64_t each = type && type->kind == TV_VALUE_TYPE ? type->type.bits : 0, total = 0;
    for (size_t i = 0; i < lines.count; i++) {
        tv_runs members = tv_run_split(cx, tv_run_from(lines.at[i], 1), ",");
        if (!members.count || !tv_same_token(lines.at[i].at, body.at))
            return 0;
        for (size_t k = 0; k < members.count; k++) {
            int64_t elements = elements_of(scope, members.at[k]);
            if (!elements)
                return 0;
            total += elements;
        }
    }
    return each % 8 || each > MAX_COUNT ? 0 : each * total;
}

static bool is_in_template(const tv_decl *decl)
{
    return decl && (decl->templated || is_in_template(decl->owner));
}

static bool has_own_sizes(const tv_unit *unit)
{
    return tv_map_get(&unit->specializations, "sizeof_bits", strlen("sizeof_bits"));
}

int64_t tv_struct_bits(tv_decl *decl, const tv_unit *user)
{
    tv_ctx *cx = decl->unit->reader->cx;
    if (decl->kind != TV_DECL_CLASS || !decl->defined || decl->error || is_in_template(decl) ||
        decl->whole.length > MAX_TEXT || has_own_sizes(decl->unit) || has_own_sizes(user) ||
        tv_declared(decl->unit, decl, "DRegisters") || tv_failed(cx)) /* an op holds no data */
        return 0;
    tv_run all = tv_run_lex_span(cx, decl->whole, &(tv_tokens){0});
    bool aligned = all.count > 1 && tv_token_among(&all.at[1], "alignas __align__");
    size_t name = aligned ? tv_run_skip(all, 2) : 1;
    if (!tv_run_is(all, 0, "struct") || !tv_run_is(all, name + 1, "{") ||
        tv_run_has(all, "virtual #") || !tv_enter(cx))
        return 0;
    tv_cxx_scope scope = tv_cxx_scope_of(decl, NULL);
    int64_t bits = bits_of_members(&scope, data_members_of(tv_run_inside(all, name + 1)));
    int64_t unit = aligned ? 8 * tv_count_of(&scope, tv_run_inside(all, 2), MAX_COUNT) : 8;
    bool known = unit && !tv_failed(cx);
    tv_leave(cx);
    tv_recover(cx);
    return known ? (bits + unit - 1) / unit * unit : 0;
}
