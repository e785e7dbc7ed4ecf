/* Instances of templates, spelled so that a compiler takes them for the same types. */
#ifndef TV_READER_CXX_SPELLING_H
#define TV_READER_CXX_SPELLING_H

#include "reader/values/entities.h"

/* Declarations after which `tvcheck_type` is `type`, with the parameters of the specialization
 * bound as in `instance`. They belong in a namespace of their own, inside the one where it is
 * written. */
const char *tv_spell_in_specialization(tv_instance *instance, const char *type);

/* The same for a class, from the values of its arguments. They belong inside its namespace. */
const char *tv_spell_class(tv_ctx *cx, const tv_value *class);

/* "a::b::" for a declaration inside that namespace, or for the namespace itself; "" for none. */
const char *tv_namespace_prefix(tv_ctx *cx, const tv_decl *decl);

#endif
