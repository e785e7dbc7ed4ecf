#include "verify/traits/patch.h"

#include "algebra/notation/lexer.h"
#include "base/arithmetic.h"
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

const char *tv_shape_cxx(tv_ctx *cx, const tv_tuple *shape_mnk)
{
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < tv_tuple_rank(shape_mnk); i++) {
        tv_int size = tv_product(cx, tv_tuple_at(cx, shape_mnk, i));
        tv_put(&out, i ? "," : "Shape<");
        tv_printf(&out, tv_is_power_of_two(size.word) ? "_%s" : "Int<%s>", tv_int_text(cx, size));
    }
    tv_put(&out, ">");
    return tv_string(&out);
}

typedef struct {
    tv_fix fix;
    tv_text code;
    bool script;
    tv_span at; /* of the first change */
} patch;

/* `key` and `text` are the change in a .tv file, and `cxx` is its line in a header. */
static void add_change(patch *p, tv_span at, const char *key, const char *text, const char *cxx)
{
    p->at = p->fix.changes.count ? p->at : at;
    tv_add_text(p->code.cx, &p->fix.changes, key, text);
    tv_put(&p->code, !p->code.length ? "" : p->script ? ",\n" : "\n");
    if (p->script)
        tv_printf(&p->code, "%s = %s", key, text);
    else
        tv_put(&p->code, cxx);
}

static void add_alias(patch *p, tv_span at, const char *key, const char *text, const char *name,
                      const char *cxx)
{
    add_change(p, at, key, text, tv_format(p->code.cx, "using %s = %s;", name, cxx));
}

static void add_types(patch *p, const tv_mma_members *old, const tv_mma_members *fixed)
{
    tv_ctx *cx = p->code.cx;
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFA; i++) {
        const char *type = tv_val_type_text(cx, fixed->types[i]);
        if (!tv_equal(type, tv_val_type_text(cx, old->types[i])))
            add_alias(p, old->types[i].at, tv_val_type_key(i), type, tv_val_type_name(i), type);
    }
    if (fixed->sf_vec_size != old->sf_vec_size) {
        const char *size = tv_int_text(cx, tv_int_of(fixed->sf_vec_size));
        add_change(p, old->types[TV_OPERAND_SFA].at, "sf_vec_size", size,
                   tv_format(cx, "static constexpr int SFVecSize = %s;", size));
    }
    if (fixed->shape_mnk != old->shape_mnk)
        add_alias(p, old->shape_at, "shape_mnk", tv_tuple_text(cx, fixed->shape_mnk), "Shape_MNK",
                  tv_shape_cxx(cx, fixed->shape_mnk));
}

tv_fix tv_trait_patch(tv_ctx *cx, const tv_trait *old, const tv_trait *fixed, tv_span *at)
{
    patch p = {.code = {cx}, .script = old->at.source && tv_is_script(old->at.source->name)};
    if (old->kind == TV_MMA_TRAIT)
        add_types(&p, &old->mma, &fixed->mma);
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_layout(fixed, id);
        if (!same(layout, after_pasting_others(old, fixed, id)))
            add_alias(&p, tv_get_member(old, id).at, tv_member_key(id), tv_layout_text(cx, layout),
                      tv_member_name(id), tv_layout_cxx(cx, layout));
    }
    *at = p.at;
    p.fix.code = tv_string(&p.code);
    return p.fix;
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
