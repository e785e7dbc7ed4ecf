/* Which templates are traits, and what a trait and its op are called. */
#ifndef TV_READER_TRAITS_TRAIT_NAMES_H
#define TV_READER_TRAITS_TRAIT_NAMES_H

#include "reader/names/decl.h"

typedef struct {
    const char *name;
    tv_trait_kind kind;
} tv_trait_template_row;

extern const tv_trait_template_row tv_trait_templates[]; /* ends with a NULL name */

/* The row of a template whose specializations are traits, or NULL. */
const tv_trait_template_row *tv_trait_template(const char *name, size_t length);

static inline bool tv_names_trait(const char *name)
{
    return tv_trait_template(name, strlen(name)) != NULL;
}

tv_trait_kind tv_trait_kind_of(const tv_decl *specialization);

/* Whether the text has the name of such a template anywhere. */
bool tv_mentions_traits(const char *text);

/* The row that token `i` names, if a `<` follows; or NULL. */
const tv_trait_template_row *tv_trait_template_at(tv_run run, size_t i);

/* The first of its arguments, without spaces. */
const char *tv_trait_name(tv_ctx *cx, tv_run pattern);

/* The last name before the op's own arguments: X, in a::X<...>. NULL if there is none. */
const tv_token *tv_op_name(tv_run tokens);

#endif
