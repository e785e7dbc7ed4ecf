/* An op that declares no registers, such as a TMA copy. Its copy() takes addresses, a barrier and
 * coordinates, and it may have an overload for each rank. */
#ifndef TV_TRAITS_OVERLOADS_H
#define TV_TRAITS_OVERLOADS_H

#include "base/list.h"
#include "traits/instruction.h"

/* What a parameter of copy(), or an operand of its instruction, is for. */
typedef enum {
    TV_ROLE_TENSOR_MAP,
    TV_ROLE_SOURCE,
    TV_ROLE_DESTINATION,
    TV_ROLE_BARRIER,
    TV_ROLE_SIZE,
    TV_ROLE_COORDINATE,
    TV_ROLE_OFFSET, /* of im2col */
    TV_ROLE_CTA_MASK,
    TV_ROLE_CACHE_POLICY,
    TV_ROLES
} tv_role;

typedef struct {
    tv_role role; /* by its type and its place, as CuTe calls such an op */
    int index;    /* among the parameters of that role */
    bool by_reference;
} tv_role_parameter;

typedef struct {
    tv_instruction instruction;
    TV_LIST(tv_role_parameter) parameters;
} tv_overload;

/* An operand of an overload's instruction that does not get what CuTe passes for it. */
typedef struct {
    tv_span at; /* the overload */
    const char *message;
    const char *operand, *actual, *expected; /* "coordinate 0", "crd1", "crd0" */
} tv_wrong_operand;

typedef struct {
    TV_LIST(tv_overload) all;
    const tv_wrong_operand *wrong; /* the first, or NULL */

    /* The class that defines them, which may be a base of the op. NULL if that is a template. */
    const char *cxx_name, *cxx_namespace;
    tv_span at;
} tv_overloads;

#endif
