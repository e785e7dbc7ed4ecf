/* The trait of an op, as atoms and tiled MMAs check it and print it. */
#include "traits/tiled/tiled.h"

bool tv_check_trait_kind(tv_ctx *cx, const tv_trait *trait, tv_trait_kind kind)
{
    static const char *const names[] = {[TV_COPY_TRAIT] = "a copy", [TV_MMA_TRAIT] = "an MMA"};
    if (!tv_check_argument(cx, trait))
        return false;
    if (trait->state != TV_TRAIT_READ)
        tv_fail(cx, "%s was not read: %s", trait->name, trait->reason);
    else if (trait->kind != kind)
        tv_fail(cx, "expected %s, but %s is %s", names[kind], tv_trait_text(cx, trait),
                names[trait->kind]);
    return !tv_failed(cx);
}

/* "Op<S,D>" with "S=float;D=int" is "Op<float,int>". */
static const char *instance_name(tv_ctx *cx, const tv_trait *trait)
{
    tv_text out = {.cx = cx};
    const char *bindings = tv_format(cx, ";%s", trait->instance);
    for (const char *p = trait->name; *p;) {
        size_t length = strchr("<>,", *p) ? 1 : strcspn(p, "<>,");
        const char *bound = strstr(bindings, tv_format(cx, ";%.*s=", (int)length, p));
        const char *part = bound && !tv_failed(cx) ? bound + length + 2 : NULL;
        tv_put_bytes(&out, part ? part : p, part ? strcspn(part, ";") : length);
        p += length;
    }
    return tv_string(&out);
}

const char *tv_trait_text(tv_ctx *cx, const tv_trait *trait)
{
    if (trait->name)
        return trait->instance ? instance_name(cx, trait) : trait->name;
    tv_text out = {.cx = cx};
    if (trait->kind == TV_MMA_TRAIT)
        tv_printf(&out, "mma_trait(%s, ", tv_tuple_text(cx, trait->mma.shape_mnk));
    else
        tv_put(&out, "copy_trait(");
    for (int i = 0; i < TV_SIDES; i++)
        tv_printf(
            &out, "%s, ",
            tv_layout_text(cx, tv_get_member(trait, tv_first_side(trait) + (unsigned)i).layout));
    tv_put_layout(&out, trait->thr_id.layout);
    if (trait->op.instruction.family)
        tv_printf(&out, ", instruction=\"%s\"", tv_instruction_text(cx, trait->op.instruction));
    tv_put(&out, ")");
    return tv_string(&out);
}
