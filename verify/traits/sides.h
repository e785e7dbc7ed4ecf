/* What the rules on traits share. */
#ifndef TV_VERIFY_TRAITS_SIDES_H
#define TV_VERIFY_TRAITS_SIDES_H

#include "algebra/evaluate.h"
#include "traits/claim.h"
#include "verify/rules.h"

/* One of a trait's (thread, value) layouts. */
typedef struct {
    tv_member_id id;
    const char *name; /* "SrcLayout" */
    const tv_layout *layout;
    tv_span at;
} tv_trait_side;

typedef struct {
    tv_trait_side at[TV_SIDES];
    size_t count;
} tv_sides;

tv_trait_side tv_side_of(const tv_trait *trait, tv_member_id id);

/* The layouts that have two modes, without a Ref that repeats Src or Dst. */
tv_sides tv_sides_of(const tv_trait *trait);

/* Whether a member is declared outside its trait, in a base class or in a macro. */
bool tv_is_inherited(const tv_trait *trait, tv_span member);

/* Whether it is a copy with Src, Dst and Ref, each of two modes. */
bool tv_is_well_formed(const tv_trait *trait);

/* Whether it is well formed and its op moves data, as a prefetch does not. */
bool tv_moves_data(const tv_trait *trait);

/* The same values, each stride-0 mode taken once. */
const tv_layout *tv_without_broadcast(tv_ctx *cx, const tv_layout *a);

/* The first index of a mode that steps along a leaf of stride 0, or along one of any other stride.
 * It is 0 if the mode has no such leaf. */
tv_int tv_first_step(tv_ctx *cx, const tv_layout *side, size_t mode, bool of_stride_0);

/* Whether some leaf of mode `mode` repeats its values; whether all of them do. */
bool tv_mode_broadcasts(tv_ctx *cx, const tv_layout *side, size_t mode);
bool tv_mode_is_uniform(tv_ctx *cx, const tv_layout *side, size_t mode);

/* The values of `a` in rising order, each once. Empty, with no error, if there are too many. */
tv_table tv_image(tv_ctx *cx, const tv_layout *a);

/* The values of one layout that another lacks: how many, and the least. */
typedef struct {
    bool known; /* false if they are too many to compare */
    tv_int count, least;
} tv_excess;

tv_excess tv_excess_of(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

/* The first index at which `a` has this value; -1 if there is none, or too many to search. */
int64_t tv_index_naming(tv_ctx *cx, const tv_layout *a, tv_int value);

/* A finding at one of the trait's layouts. Its witness starts with "layout". */
#define tv_refute_layout(check, side, ...) \
    tv_witness_layout(check, tv_refute(check, (side).at, __VA_ARGS__), (side).id)

/* Adds "layout" to the finding's witness, and returns the finding. */
tv_finding *tv_witness_layout(tv_check *check, tv_finding *finding, tv_member_id id);

/* Adds the slot at `index` of a side to the witness, and returns it in words: "thread 4 bit 0". */
const char *tv_witness_slot(tv_check *check, tv_finding *finding, tv_trait_side side, tv_int index,
                            const char *prefix);

/* The op's instruction, or "the op". */
const char *tv_op_text(tv_ctx *cx, const tv_trait *trait);

/* Why the op's instruction does not exist, as invalid-op reports it; or NULL. */
const char *tv_why_nonexistent(tv_ctx *cx, const tv_op *op);

/* The strongest witness that gave a placement; TV_BY_ALGEBRA if none did. */
tv_evidence tv_strongest_witness(const tv_check *check);

/* What a witness saw, or NULL. It is repeated over the trait's threads, since a trait may give its
 * op to several groups at once, and it has the spaces of the op's instruction if that is known. */
const tv_placement *tv_seen_by(const tv_check *check, tv_evidence evidence);

/* --- Conventions that a sound trait may follow. Each is recognised by structure alone. --- */

/* A trait of one bit, for an op that CuTe replaces before it copies. */
bool tv_is_placeholder(tv_ctx *cx, const tv_trait *trait);

/* One thread that converts between two widths, each side matching its own registers. */
bool tv_is_conversion(tv_ctx *cx, const tv_trait *trait);

/* A source that repeats its bits to fill the destination. */
bool tv_is_multicast(tv_ctx *cx, const tv_trait *trait);

/* A side of tcgen05.cp.4x256b, which fills one lane in each quarter of tensor memory. CuTe numbers
 * its bits within all 128 lanes. An op whose body is another instruction is not excused. */
bool tv_fills_one_lane_in_32(tv_ctx *cx, const tv_trait *trait, const tv_layout *side);

/* The bits that a side's registers hold; 0 where they are not known. */
tv_int tv_register_bits(tv_ctx *cx, tv_registers registers);

#endif
