#include "verify/traits/patch.h"

#include "algebra/notation/lexer.h"
#include "verify/files.h"

static bool same(const tv_layout *a, const tv_layout *b)
{
    return a && b ? tv_layout_equal(a, b) : a == b;
}

/* Whether the definition of member `id` uses `other` of the same trait. */
static bool mentions(const tv_trait *trait, tv_member_id id, tv_member_id other)
{
    tv_span at = tv_get_member(trait, id).at;
    if (!at.source || tv_is_script(at.source->name))
        return false;
    tv_lexer lexer = {at.source, TV_CXX, at.offset};
    bool qualified = false;
    for (tv_token token;
         (token = tv_lex(&lexer)).kind != TV_TOKEN_END && !tv_token_is(&token, ";");) {
        if (!qualified && tv_token_is(&token, tv_member_name(other)))
            return true;
        qualified = tv_token_is(&token, "::");
    }
    return false;
}

/* Whether member `id` is an alias of `other`, and so changes when that is pasted. */
static bool is_alias(const tv_trait *trait, tv_member_id id, tv_member_id other)
{
    tv_member member = tv_get_member(trait, id);
    const tv_layout *source = tv_get_layout(trait, other);
    if (id == other || !member.layout || !same(member.layout, source) ||
        tv_is_inherited(trait, member.at))
        return false;
    return member.at.source ? mentions(trait, id, other) : id == TV_REF && member.layout == source;
}

/* What member `id` will be if only the other members are pasted; NULL if that is not known. */
static const tv_layout *after_pasting_others(const tv_trait *old, const tv_trait *fixed,
                                             tv_member_id id)
{
    for (tv_member_id other = 0; other < TV_MEMBERS; other++) {
        const tv_layout *now = tv_get_layout(fixed, other);
        if (is_alias(old, id, other))
            return now;
        if (id != other && mentions(old, id, other) && !same(now, tv_get_layout(old, other)))
            return NULL;
    }
    return tv_get_layout(old, id);
}

tv_fix tv_trait_patch(tv_ctx *cx, const tv_trait *old, const tv_trait *fixed, tv_span *at)
{
    bool script = old->at.source && tv_is_script(old->at.source->name);
    tv_fix fix = {0};
    tv_text code = {.cx = cx};
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_layout(fixed, id);
        if (same(layout, after_pasting_others(old, fixed, id)))
            continue;
        if (!fix.changes.count)
            *at = tv_get_member(old, id).at;
        tv_add_text(cx, &fix.changes, tv_member_key(id), tv_layout_text(cx, layout));
        tv_put(&code, !code.length ? "" : script ? ",\n" : "\n");
        if (script)
            tv_printf(&code, "%s = %s", tv_member_key(id), tv_layout_text(cx, layout));
        else
            tv_printf(&code, "using %s = %s;", tv_member_name(id), tv_layout_cxx(cx, layout));
    }
    fix.code = tv_string(&code);
    return fix;
}

tv_trait tv_with_member(const tv_trait *old, tv_member_id id, const tv_layout *layout)
{
    tv_trait fixed = *old;
    tv_set_layout(&fixed, id, layout);
    if ((id == TV_SRC || id == TV_DST) && same(old->copy.ref.layout, tv_get_layout(old, id)) &&
        !is_alias(old, TV_REF, id == TV_SRC ? TV_DST : TV_SRC))
        fixed.copy.ref.layout = layout;
    return fixed;
}
