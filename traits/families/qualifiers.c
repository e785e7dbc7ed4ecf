#include "traits/families/qualifiers.h"

#include <stdlib.h>

bool tv_split_opcode(const char *opcode, const char *name, tv_qualifiers *qualifiers)
{
    if (!tv_starts_with(opcode, name))
        return false;
    const char *at = opcode + strlen(name);
    for (qualifiers->count = 0; *at == '.' && qualifiers->count < TV_COUNT(qualifiers->at);) {
        qualifiers->at[qualifiers->count++] = ++at;
        at += strcspn(at, ".");
    }
    return !*at;
}

static const char *take(tv_qualifiers *qualifiers, size_t i)
{
    const char *taken = qualifiers->at[i];
    memmove(&qualifiers->at[i], &qualifiers->at[i + 1], (--qualifiers->count - i) * sizeof taken);
    return taken;
}

const char *tv_take_qualifier(tv_qualifiers *qualifiers, const char *words)
{
    for (size_t i = 0; i < qualifiers->count; i++)
        if (tv_is_among(qualifiers->at[i], strcspn(qualifiers->at[i], "."), words))
            return take(qualifiers, i);
    return NULL;
}

int tv_take_choice(tv_qualifiers *qualifiers, const char *const *names, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (tv_take_qualifier(qualifiers, names[i]))
            return (int)i;
    return 0;
}

bool tv_take_qualifiers(tv_qualifiers *qualifiers, const char *words)
{
    bool any = false;
    while (tv_take_qualifier(qualifiers, words))
        any = true;
    return any;
}

int tv_take_number(tv_qualifiers *qualifiers, const char *prefix, int most)
{
    for (size_t i = 0; i < qualifiers->count; i++) {
        if (!tv_starts_with(qualifiers->at[i], prefix))
            continue;
        const char *digits = qualifiers->at[i] + strlen(prefix);
        char *end;
        long number = strtol(digits, &end, 10);
        if (tv_is_digit(*digits) && strchr(".", *end) && number <= most) {
            take(qualifiers, i);
            return (int)number;
        }
    }
    return -1;
}

int tv_qualifier_number(const char *qualifier)
{
    return qualifier ? (int)strtol(qualifier + 1, NULL, 10) : 0;
}
