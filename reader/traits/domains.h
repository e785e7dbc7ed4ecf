/* The values that a template's parameters are given, and the search through them. */
#ifndef TV_READER_TRAITS_DOMAINS_H
#define TV_READER_TRAITS_DOMAINS_H

#include "reader/traits/instances.h"

/* What it shows if a template takes a candidate. */
typedef enum {
    TV_WRITTEN,           /* nothing more */
    TV_STANDS_FOR_OTHERS, /* that it may take others nearby, which are no candidates */
    TV_BEYOND_BOUNDS      /* that nothing bounds the parameter. It is never an instance itself */
} tv_trial_role;

typedef struct {
    const char *text; /* NULL if the value's own text will do */
    const tv_value *value;
    tv_trial_role role;
} tv_trial_value;

typedef TV_LIST(tv_trial_value) tv_trial_values;

/* --- samples.c --- */

typedef struct {
    tv_trial_values all;   /* none unless it is bool or an enum */
    tv_diagnostic missing; /* set if the type was not found */
} tv_type_values;

tv_type_values tv_values_of_type(tv_decl *specialization, tv_parameter p);

/* A choice of one candidate for each parameter. */
typedef struct {
    size_t count;
    tv_trial_values lists[TV_MAX_PARAMETERS];
    size_t moved[TV_MAX_PARAMETERS];
    uint64_t conflicts[TV_MAX_PARAMETERS];
} tv_choice_of_arguments;

/* Backjumps: gives the next candidate to the last parameter that was involved in a failure and has
 * one left. False if none has. */
bool tv_next_arguments(tv_choice_of_arguments *choice, uint64_t involved);

/* --- domains.c --- */

/* Each list starts with the value that the parameter has. */
typedef struct {
    tv_trial_values all;    /* among them is every value of a small set; none if it has no bound */
    tv_trial_values likely; /* if the set is not small: those that the header singles out */
    bool closed;            /* it is a bool or an enum */
} tv_parameter_domain;

/* For a parameter of an instance, whose argument reads `text`. `op` may be NULL. */
tv_parameter_domain tv_parameter_domain_of(tv_instance *trait, tv_instance *op, size_t index,
                                           const char *text);

/* A type of this size that no header names. */
tv_trial_value tv_unnamed_type(tv_ctx *cx, int64_t bits);

bool tv_same_argument(tv_ctx *cx, const tv_value *a, const tv_value *b);

#endif
