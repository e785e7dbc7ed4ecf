/* From a specialization to traits: its instances, their members, and their op. */
#ifndef TV_READER_TRAITS_INSTANCES_H
#define TV_READER_TRAITS_INSTANCES_H

#include "reader/values/entities.h"

#define TV_MAX_PARAMETERS 64 /* a set of them has a bit for each */

/* A specialization with its parameters bound. */
typedef struct {
    tv_instance *instance;
    const char *text;  /* "S=half_t;D=float"; NULL if it has no parameters */
    const char *error; /* why these arguments are not valid, or NULL */
    bool limited;      /* trying these arguments reached a limit */
    bool evaluated; /* its layouts were, so the instance's `used` says which parameters they use */
    uint64_t unknown;    /* the parameters whose types were not found */
    const char *sampled; /* which other instances were not tried, in words; or NULL */
} tv_sample;

typedef TV_LIST(tv_sample) tv_samples;

/* --- members.c --- */

/* Fills the layouts and the shape. False if that fails the context. */
bool tv_fill_layouts(tv_trait *trait, tv_instance *instance);

/* The whole trait; if it cannot be evaluated, an unreadable one. A limit that is reached in its op
 * or its value types fails the context. */
tv_trait *tv_trait_of(tv_sample sample);

/* A trait with only its name, its place and its waivers. */
tv_trait *tv_new_trait(const tv_decl *decl);

void tv_mark_unreadable(tv_trait *trait, const tv_unit *unit, tv_diagnostic error);

/* --- ops/op_class.c --- */

/* What cannot be read is left unknown. Only a limit fails the context. */
tv_op tv_op_of(tv_instance *trait);
tv_op tv_op_of_type(tv_ctx *cx, const tv_value *type, tv_trait_kind kind);

/* Why a device compiler may see other functions in this class, or NULL. */
const char *tv_why_class_may_differ(const tv_instance *class);

/* The width of a type, or 0. */
int64_t tv_type_bits(const tv_value *type);

/* --- ops/body.c --- */

/* Sets the instruction and its basis from copy() or fma(); or else `why`, and `lowered` if the
 * function was followed. `elements` has the type of each operand's registers. */
void tv_read_body(tv_op *op, tv_entity function, const tv_value **elements);

/* --- instances.c --- */

/* The instances on which to check a specialization. A full one is its own only instance. */
tv_samples tv_samples_of(tv_decl *specialization);

/* The instance, with the text of its arguments. */
tv_sample tv_sample_named(tv_instance *instance);

const char *tv_argument_text(tv_ctx *cx, tv_parameter p, const tv_value *value);

/* Those of an op's template. `op` may be NULL. */
tv_decls tv_specializations_of(const tv_instance *op);

bool tv_has_sample(tv_samples samples, tv_sample sample);

/* --- samples.c --- */

/* For a specialization of a trait of this kind, or of its op. */
tv_samples tv_guess_samples(tv_decl *specialization, tv_trait_kind kind);

/* --- enumerate.c --- */

/* The `known` samples, then the other instances if there are few; each says what was not tried. */
tv_samples tv_complete_samples(tv_decl *specialization, tv_samples known);

/* --- assertions.c --- */

/* The static_assert of the trait or its op that these arguments break, or NULL. The instance's
 * `used` is set to the parameters that it read. One that cannot be evaluated counts as true. */
const char *tv_sample_error(tv_instance *instance);

/* The same for one class. */
const char *tv_failed_assertion(tv_instance *class);

tv_decls tv_assertions_of(tv_decl *class);

/* Whether `to` is this same argument, and not just equal to it. */
bool tv_is_passed_on(const tv_value *from, const tv_value *to);

/* --- raw_scan.c --- */

/* The traits of the unit's own file that are not among its declarations: those that an #if leaves
 * out are skipped, and any others unreadable. */
tv_traits tv_missed_traits(tv_unit *unit);

/* --- waiver_comments.c --- */

/* From the comments in `whole`, on its last line, and just above it. */
tv_waivers tv_waivers_of(tv_ctx *cx, tv_span whole);

#endif
