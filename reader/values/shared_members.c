/* CUTLASS has thousands of MMA ops and traits, and a few hundred different members among them, such
 * as `half_t` and `GMMA::CLayout_64x8`. In one namespace of a library's header, members that have
 * one text and name nothing of their own classes have one value, which is evaluated once. */
#include "base/source.h"
#include "reader/values/entities.h"

typedef struct {
    const tv_decl *ns;
    const tv_value *value;
} shared_value;

static bool is_parameter(tv_decl *class, const tv_token *token)
{
    tv_parameters parameters = tv_parameters_of(class);
    for (size_t i = 0; i < parameters.count; i++)
        if (tv_token_is(token, parameters.at[i].name))
            return true;
    return false;
}

/* Whether a token is written in the file, and is no name that the class gives a meaning. */
static bool is_independent(tv_decl *class, const tv_token *token, const tv_source *source)
{
    char name[64];
    if (token->at.source != source || token->text != source->text + token->at.offset)
        return false;
    if (token->kind != TV_TOKEN_NAME)
        return true;
    if (token->length >= sizeof name || is_parameter(class, token))
        return false;
    memcpy(name, token->text, token->length);
    name[token->length] = '\0';
    return !tv_equal(name, class->name) && !tv_declared(class->unit, class, name);
}

const tv_value **tv_shared_value_of(const tv_decl *alias)
{
    tv_decl *class = alias->owner;
    tv_unit *unit = alias->unit;
    tv_run tokens = alias->value;
    if (unit->header->role == TV_USER_HEADER || alias->templated || !tokens.count ||
        class->kind != TV_DECL_CLASS || class->type.count || class->lexical != class->owner ||
        class->owner->kind != TV_DECL_NAMESPACE)
        return NULL;
    for (size_t i = 0; i < tokens.count; i++)
        if (!is_independent(class, &tokens.at[i], alias->at.source) ||
            (i && tokens.at[i].text <= tokens.at[i - 1].text))
            return NULL;
    const tv_token *last = &tokens.at[tokens.count - 1];
    size_t length = (size_t)(last->text - tokens.at->text) + last->length;
    shared_value *shared = tv_map_get(&unit->member_values, tokens.at->text, length);
    if (!shared) {
        shared = TV_MAKE(unit->reader->cx, shared_value, class->owner);
        tv_map_put(unit->reader->cx, &unit->member_values, tokens.at->text, length, shared);
    }
    return shared && shared->ns == class->owner ? &shared->value : NULL;
}
