/* What holds for numbers of every kind. The arithmetic of each kind is in numbers/. */
#include "algebra/numbers/kinds.h"

#include <inttypes.h>

tv_int tv_int_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b)
{
    if ((op == TV_INT_DIV || op == TV_INT_REM || op == TV_INT_CEIL_DIV) && !b.word)
        tv_fail(cx, "division by zero");
    if (tv_failed(cx))
        return tv_int_of(1);
    unsigned kinds = tv_int_kinds(a) | tv_int_kinds(b);
    return kinds & TV_BASIS_INT ? tv_basis_apply(cx, op, a, b)
           : kinds              ? tv_dynamic_apply(cx, op, a, b)
                                : tv_exact_apply(cx, op, a, b);
}

int tv_int_cmp_slow(tv_int a, tv_int b)
{
    return tv_int_is_known(a) && tv_int_is_known(b) ? tv_exact_cmp(a, b) : 0;
}

bool tv_int_alike(tv_int a, tv_int b)
{
    tv_int_form form = tv_int_form_of(a);
    if (a.word != b.word || form != tv_int_form_of(b))
        return false;
    if (form == TV_FORM_WIDE)
        return !tv_exact_cmp(a, b);
    if (tv_int_has(a, TV_BASIS_INT) && a.detail->count != b.detail->count)
        return false;
    for (size_t i = 0; i < tv_int_part_count(a); i++)
        if (!tv_int_alike(a.detail->parts[i], b.detail->parts[i]))
            return false;
    return true;
}

bool tv_int_eq_slow(tv_int a, tv_int b)
{
    return !tv_int_has(a, TV_UNKNOWN_INT) && tv_int_alike(a, b);
}

int64_t tv_int_word(tv_ctx *cx, tv_int a, const char *what)
{
    if (tv_int_fits(a))
        return a.word;
    if (tv_int_is_known(a))
        tv_exceed(cx, "%s is %s, past the limit of 64 bits", what, tv_int_text(cx, a));
    else
        tv_fail(cx, "%s must be a known integer, but is %s", what, tv_int_text(cx, a));
    return 1;
}

tv_int tv_int_copy(tv_ctx *cx, tv_int a)
{
    if (tv_int_has(a, TV_BASIS_INT))
        return tv_map_parts(cx, a, tv_int_copy);
    return tv_int_is_wide(a) ? tv_int_add(cx, a, tv_int_of(0)) : a;
}

void tv_put_int(tv_text *out, tv_int a)
{
    switch (tv_int_form_of(a)) {
    case TV_FORM_WORD:
    case TV_FORM_WIDE:
        tv_put_exact(out, a);
        break;
    case TV_FORM_UNKNOWN:
        tv_put(out, "?");
        if (a.word > 1)
            tv_printf(out, "{div=%" PRId64 "}", a.word);
        break;
    case TV_FORM_FRACTION:
        tv_put_int(out, a.detail->parts[0]);
        tv_put(out, "/");
        tv_put_int(out, a.detail->parts[1]);
        break;
    case TV_FORM_BASIS:
        tv_put_int(out, a.detail->parts[0]);
        tv_printf(out, "@%zu", a.detail->mode);
        break;
    case TV_FORM_COORDINATE:
        tv_put(out, "(");
        for (size_t i = 0; i < a.detail->count; i++) {
            tv_put(out, i ? "," : "");
            tv_put_int(out, a.detail->parts[i]);
        }
        tv_put(out, ")");
        break;
    }
}

const char *tv_int_text(tv_ctx *cx, tv_int a)
{
    tv_text out = {.cx = cx};
    tv_put_int(&out, a);
    return tv_string(&out);
}
