/* A placement says where each bit of each thread's operands belongs. A trait claims one, each
 * witness (a model, the emulator, a GPU) gives one, and verifying is comparing them.
 *
 * The bits of an operand are numbered `thread * bits + bit`, and are called slots. The location of
 * a slot lies in another operand, and what it is depends on how that one is addressed:
 *
 *     addressing         location                        example
 *     TV_PER_THREAD      a slot                          lane 4 receives lane 1's first word
 *     TV_BLOCK_ADDRESS   bits past the block's address   register 1 comes from column 1
 *     TV_BLOCK_ORIGIN    a bit of the block, by rows     lane 1 holds bits 16 to 31
 *
 * A placement of the first kind is called a transfer, and it locates the destination's slots. The
 * others locate the registers' slots, for a load and for a store alike. If the source is a matrix
 * behind a descriptor, its slots are located: its bits by rows, once for each copy of a multicast.
 *
 * An MMA's operand is located in its own matrix, one element to a unit. The element in row r and
 * column c of a matrix of R rows has the location `(r + R * c) * unit`. That matrix is the one that
 * is stored: see tv_operand. Only operands in registers have locations, and a value that the
 * instruction ignores is TV_UNDEFINED. */
#ifndef TV_TRAITS_PLACEMENT_H
#define TV_TRAITS_PLACEMENT_H

#include "traits/instruction.h"

#define TV_MAX_SLOTS ((int64_t)1 << 22) /* of one operand */

/* What stands in place of a location. */
enum {
    TV_UNWRITTEN = -1,
    TV_ZERO = -2,
    TV_ONE = -3,
    TV_UNDEFINED = -4, /* the specification leaves it open, so a trait may call it anything */
    TV_COMPUTED = -5,  /* it depends on the source, but is not one bit of it */
    TV_PADDING = -6    /* a zero that fills out a block, which a trait may call anything too */
};

typedef struct {
    tv_space space;
    tv_addressing addressing;
    int32_t bits; /* of one thread, or of the whole block */

    /* The location of every `unit`-th slot; those between follow on from it. NULL for an operand
     * that is only located in. A transfer has a `unit` of 1. */
    int64_t *locations;
    int32_t unit;
    size_t located_in; /* the index of that operand */

    /* In a trait's claim, slots that have one name are duplicates, as under a stride of 0: CuTe
     * gives them the same data or the same address. This is the lowest duplicate of each slot.
     * Only the transfer that a trait claims has it. */
    const int32_t *first_duplicate;
} tv_placed_operand;

typedef struct {
    int32_t threads;
    size_t operand_count;
    union {
        tv_placed_operand operands[TV_MAX_OPERANDS];
        struct {
            tv_placed_operand src, dst;
        };
    };
} tv_placement;

/* Why an op gives no placement: it makes a bad access, or the assembler rejects it. */
typedef enum { TV_NO_FAULT, TV_FAULT_BOUNDS, TV_FAULT_ALIGNMENT, TV_FAULT_ASSEMBLER } tv_fault;

/* A transfer with every slot unwritten. Fails with TV_LIMIT past TV_MAX_SLOTS. */
tv_placement *tv_transfer_new(tv_ctx *cx, int64_t threads, int64_t src_bits, int64_t dst_bits);

/* A placement of these operands, in which each `unit` of a copy's located one is unwritten. */
tv_placement *tv_placement_new(tv_ctx *cx, const tv_signature *signature, int32_t unit);

/* A copy that shares no memory with the original. NULL gives NULL. */
const tv_placement *tv_placement_copy(tv_ctx *cx, const tv_placement *placement);

static inline int32_t tv_slot_count(const tv_placement *p, const tv_placed_operand *operand)
{
    return p->threads * operand->bits;
}

static inline int32_t tv_src_slots(const tv_placement *p)
{
    return tv_slot_count(p, &p->src);
}

static inline int32_t tv_dst_slots(const tv_placement *p)
{
    return tv_slot_count(p, &p->dst);
}

static inline int64_t tv_location(const tv_placed_operand *operand, int32_t slot)
{
    int64_t first = operand->locations[slot / operand->unit];
    return first < 0 ? first : first + slot % operand->unit;
}

/* The operand of a copy that has locations, and how the other one is addressed. */
static inline tv_end tv_located_end(const tv_placement *p)
{
    return p->dst.locations ? TV_DESTINATION : TV_SOURCE;
}

static inline tv_addressing tv_addressing_of(const tv_placement *p)
{
    return p->operands[p->operands[tv_located_end(p)].located_in].addressing;
}

static inline bool tv_is_transfer(const tv_placement *p)
{
    return tv_addressing_of(p) == TV_PER_THREAD;
}

/* Whether both have the same threads, bits, locations and duplicates. False if either is NULL. */
bool tv_placement_equal(const tv_placement *a, const tv_placement *b);

/* Whether some slot has this in place of a location. */
bool tv_placement_has(const tv_placement *p, int64_t location);

/* Whether each slot of a transfer's destination receives the source's slot of the same number. */
bool tv_keeps_order(const tv_placement *transfer);

/* The transfer `group`, repeated over `threads` threads. It is `group` itself if they are no whole
 * number of groups, or if that is no transfer. */
const tv_placement *tv_repeat_transfer(tv_ctx *cx, const tv_placement *group, int64_t threads);

/* The fewest threads whose transfer, repeated, is this one. */
int32_t tv_transfer_period(const tv_placement *transfer);

/* Where a claim is wrong, in slots. Those that are unwritten, undefined or padding do not count. */
typedef struct {
    int32_t wrong, total;
    size_t operand; /* of the first wrong slot */
    int32_t slot;
} tv_mismatch;

/* The two have the same operands, and the claim's units are no wider. */
tv_mismatch tv_compare_placements(const tv_placement *claimed, const tv_placement *actual);

/* The same for one operand; and, more quickly, whether none of its slots is wrong. */
tv_mismatch tv_compare_operand(const tv_placement *claimed, const tv_placement *actual, size_t i);
bool tv_operand_agrees(const tv_placement *claimed, const tv_placement *actual, size_t i);

#endif
