/* Parsing a PTX opcode, whose qualifiers may come in any order. A family takes those that it knows.
 * One that is left over may change what the instruction moves, so it makes the opcode unknown. */
#ifndef TV_TRAITS_FAMILIES_QUALIFIERS_H
#define TV_TRAITS_FAMILIES_QUALIFIERS_H

#include "base/text.h"

#define TV_SHARED_QUALIFIERS "shared shared::cta"
#define TV_L2_HINTS "L2::64B L2::128B L2::256B L2::cache_hint"
#define TV_MAX_COPY_BITS (1 << 20)

typedef struct {
    size_t count; /* of those that are not yet taken */
    const char *at[32];
} tv_qualifiers;

/* Whether the opcode is `name` and then only qualifiers. If so, they are in `*qualifiers`. */
bool tv_split_opcode(const char *opcode, const char *name, tv_qualifiers *qualifiers);

/* Takes the first that is one of `words`, which spaces separate. Returns its place in the opcode,
 * or NULL if there is none. */
const char *tv_take_qualifier(tv_qualifiers *qualifiers, const char *words);

/* Takes one of `names`, of which the first stands for none, and returns its index. */
int tv_take_choice(tv_qualifiers *qualifiers, const char *const *names, size_t count);

/* Takes all that are among `words`, and says whether there were any. */
bool tv_take_qualifiers(tv_qualifiers *qualifiers, const char *words);

/* Takes the first that is `prefix` and a number up to `most`. Returns the number, or -1. */
int tv_take_number(tv_qualifiers *qualifiers, const char *prefix, int most);

/* The number after the first letter of a qualifier, as in "b128"; 0 for NULL. */
int tv_qualifier_number(const char *qualifier);

#endif
