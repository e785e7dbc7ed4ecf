#include "reader/traits/trait_names.h"

const tv_trait_template_row tv_trait_templates[] = {
    {"Copy_Traits_", TV_COPY_TRAIT}, /* a port's inner trait, ahead of the one that wraps it */
    {"Copy_Traits", TV_COPY_TRAIT},
    {"MMA_Traits", TV_MMA_TRAIT},
    {0},
};

const tv_trait_template_row *tv_trait_template(const char *name, size_t length)
{
    for (const tv_trait_template_row *row = tv_trait_templates; row->name; row++)
        if (name[0] == row->name[0] && length == strlen(row->name) &&
            memcmp(name, row->name, length) == 0)
            return row;
    return NULL;
}

tv_trait_kind tv_trait_kind_of(const tv_decl *specialization)
{
    return tv_trait_template(specialization->name, strlen(specialization->name))->kind;
}

bool tv_mentions_traits(const char *text)
{
    for (const tv_trait_template_row *row = tv_trait_templates; row->name; row++)
        if (strstr(text, row->name))
            return true;
    return false;
}

const tv_trait_template_row *tv_trait_template_at(tv_run run, size_t i)
{
    return tv_run_is(run, i + 1, "<") ? tv_trait_template(run.at[i].text, run.at[i].length) : NULL;
}

const char *tv_trait_name(tv_ctx *cx, tv_run pattern)
{
    return tv_run_compact_text(cx, tv_run_part(pattern, 0, tv_run_find(pattern, ",")));
}

const tv_token *tv_op_name(tv_run tokens)
{
    size_t end = 0;
    while (end < tokens.count && !tv_token_among(&tokens.at[end], "< ,"))
        end++;
    return tv_run_is_name(tokens, end - 1) ? &tokens.at[end - 1] : NULL;
}
