#include "traits/chain.h"

#include "traits/mma_claim.h"

static void put_step(tv_text *out, const void *object)
{
    const tv_chain_step *step = object;
    tv_ctx *cx = out->cx;
    if (step->kind == TV_STEP_COPY) {
        tv_put(out, step->copy->text);
        return;
    }
    if (step->kind == TV_STEP_RELAYOUT) {
        tv_printf(out, "relayout(%s)", tv_layout_text(cx, step->layout));
        return;
    }
    tv_printf(out, "operand_%s(%s", tv_operand_name(step->operand), step->mma->text);
    if (step->tensor)
        tv_printf(out, ", %s=%s(%s%s%s)", step->operand == TV_OPERAND_C ? "dst" : "src",
                  step->tensor->space == TV_SHARED ? "smem" : "tmem",
                  tv_layout_text(cx, step->tensor->layout),
                  step->tensor->element.name ? ", type=" : "",
                  step->tensor->element.name ? step->tensor->element.name : "");
    if (step->tile)
        tv_printf(out, ", tile=%s", tv_tuple_text(cx, step->tile));
    tv_put(out, ")");
}

const tv_class tv_chain_step_class = {"a step of a chain", put_step};

const char *tv_chain_step_text(tv_ctx *cx, const tv_chain_step *step)
{
    tv_text out = {.cx = cx};
    put_step(&out, step);
    return tv_string(&out);
}

const char *tv_chain_text(tv_ctx *cx, const tv_chain *chain)
{
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < chain->count; i++) {
        tv_put(&out, i ? ", " : "chain(");
        put_step(&out, &chain->steps[i]);
    }
    tv_put(&out, chain->transposes ? ", expect=transpose)" : ")");
    return tv_string(&out);
}

tv_chain tv_splice_chain(tv_ctx *cx, const tv_chain *chain, size_t first, size_t replaced,
                         const tv_chain_step *steps, size_t count)
{
    tv_chain spliced = *chain;
    size_t total = chain->count - replaced + count;
    tv_chain_step *all = TV_ARRAY(cx, tv_chain_step, total);
    if (!all)
        return spliced;
    for (size_t i = 0; i < total; i++)
        all[i] = i < first           ? chain->steps[i]
                 : i < first + count ? steps[i - first]
                                     : chain->steps[i - count + replaced];
    spliced.steps = all;
    spliced.count = total;
    return spliced;
}
