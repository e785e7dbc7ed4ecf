/* A trait is a claim about an op: which bit each thread reads and writes (Copy_Traits), or which
 * element of each operand it holds (MMA_Traits). It comes from a header or from a .tv file. */
#ifndef TV_TRAITS_TRAIT_H
#define TV_TRAITS_TRAIT_H

#include "traits/lowered.h"
#include "traits/overloads.h"
#include "traits/val_type.h"

typedef enum { TV_COPY_TRAIT, TV_MMA_TRAIT } tv_trait_kind;

/* How the instruction of an op is known. */
typedef enum {
    TV_BASIS_NONE,     /* it is not; `why` says what stands in the way */
    TV_BASIS_BODY,     /* copy() is that one instruction, with its operands in order */
    TV_BASIS_DECLARED, /* a .tv file says so */
    TV_BASIS_NAME      /* the body is not available, and the name is a known one */
} tv_basis;

/* SRegisters, ARegisters and so on: `count` of them, `bits` each. `void` and `T[0]` have count 0.
 */
typedef struct {
    bool known;
    int64_t count, bits;
    const char *type; /* as C++, such as "uint32_t" */
    tv_span at;
} tv_registers;

/* The members of an op that moves a 2D block. Each is 0 where it is not known. */
typedef struct {
    tv_instruction load, prefetch; /* of an op and of its PREFETCH member; both of them have both */
    tv_span prefetch_at;
    const tv_tuple *shape; /* BlockShape */
} tv_block_members;

/* How an fma() passes its registers to its instruction, if not each operand in order. */
typedef struct {
    /* By operand of the op: which of its registers the instruction gets first, second and so on.
     * NULL where they are in order. */
    const uint8_t *order[TV_MAX_OPERANDS];
    bool swaps; /* the op's A is the instruction's B, so the instruction computes the transpose */
    bool in_place; /* the instruction's C is the op's D, and the op's C is not read */
} tv_mma_passing;

/* What a trait describes. Nothing in it is taken from the trait's layouts. */
typedef struct {
    const char *cxx_name; /* fully qualified; NULL if no header defines the op */

    /* C++ that declares `tvcheck_type` to be the op, in a new namespace whose name starts with
     * `cxx_namespace`, such as "cute::". */
    const char *cxx_alias, *cxx_namespace;

    tv_span at;   /* its definition */
    tv_span body; /* its copy() or fma(), if it has one */
    tv_trait_kind kind;
    union {
        tv_registers registers[TV_MAX_OPERANDS]; /* by tv_end, or by tv_mma_operand */
        struct {
            tv_registers src, dst;
        };
    };
    tv_instruction instruction; /* with no basis, at most its family and direction are right */
    tv_basis basis;
    const char *why;
    const tv_lowered *lowered; /* with no basis: its copy(), if that was followed; else NULL */
    const char *unproven; /* why it may not do what its model does, so that no pass is a proof */
    bool reordered;       /* its trait may hand copy() the registers in an order of its own */
    const tv_block_members *block; /* NULL if it has none of them */
    const tv_mma_passing *passing; /* NULL if it passes its registers in order */
    const tv_overloads *overloads; /* of an op that declares no registers; else NULL */
    const char *invalid;           /* why its asm does not assemble, though the opcode exists */
} tv_op;

static inline tv_block_members tv_block_members_of(const tv_op *op)
{
    return op->block ? *op->block : (tv_block_members){0};
}

static inline const tv_wrong_operand *tv_wrong_operand_of(const tv_op *op)
{
    return op->overloads ? op->overloads->wrong : NULL;
}

/* The BlockShape that suits an instruction, in elements of `bits`: (rows, columns), or the other
 * way round for a transpose. */
const tv_tuple *tv_block_shape(tv_ctx *cx, tv_instruction instruction, int bits);

typedef struct {
    const tv_layout *layout; /* NULL if the trait has no such member */
    tv_span at;
} tv_member;

/* `// tvcheck: allow(rule) reason`, above or inside the trait. */
typedef struct {
    const char *rule, *reason;
    tv_span at;
} tv_waiver;

typedef TV_LIST(tv_waiver) tv_waivers;

/* (thread, bit) -> bit of the block. */
typedef struct {
    tv_member src, dst, ref, val_id;
} tv_copy_members;

/* (thread, value) -> element of the M x K, N x K and M x N tiles. The metadata and the scale
 * factors are indexed as A or B is, by the elements that they apply to. */
typedef struct {
    tv_member a, b, c, e, sfa, sfb;
    const tv_tuple *shape_mnk;
    tv_span shape_at;
    tv_val_type types[TV_MAX_OPERANDS];             /* by tv_mma_operand. ValTypeSF is both SFs' */
    const tv_frg_type *fragments[TV_OPERAND_C + 1]; /* NULL where the trait has none */
    int64_t sf_vec_size;                            /* 0 if it has none */
} tv_mma_members;

typedef enum {
    TV_TRAIT_READ,
    TV_TRAIT_UNREADABLE, /* found, but not evaluated: `reason` says why */
    TV_TRAIT_SKIPPED     /* behind a macro that is off: `reason` names the -D */
} tv_trait_state;

typedef struct {
    tv_trait_kind kind;
    const char *name;       /* the first template argument, without spaces */
    const char *instance;   /* for a template, the arguments tried: "S=half_t;D=float"; else NULL */
    tv_span at;             /* `struct`, or the statement */
    const char *sampled;    /* which instances of its template were not tried, in words; or NULL */
    const char *needs_arch; /* why a device compiler may give it other layouts, or NULL */
    const char *missing_op; /* says that nothing declares its op, or NULL */
    bool prints_as_op;      /* it prints as its name alone, as the result of an op selector does */
    tv_trait_state state;
    const char *reason;
    tv_diagnostic malformed; /* set if a member is no layout, even in C++ */
    tv_waivers waivers;
    tv_op op;
    tv_member thr_id;
    union { /* by `kind` */
        tv_copy_members copy;
        tv_mma_members mma;
    };
} tv_trait;

typedef TV_LIST(const tv_trait *) tv_traits;

/* A trait's layouts by name, for the code that treats them all alike. */
typedef enum {
    TV_THR_ID,
    TV_SRC,
    TV_DST,
    TV_REF,
    TV_VAL_ID,
    TV_A,
    TV_B,
    TV_C,
    TV_E,
    TV_SFA,
    TV_SFB,
    TV_MEMBERS
} tv_member_id;

/* "SrcLayout" in C++, and "src" in JSON and in .tv files. */
const char *tv_member_name(tv_member_id id);
const char *tv_member_key(tv_member_id id);

static inline bool tv_has_member(tv_trait_kind kind, tv_member_id id)
{
    return id == TV_THR_ID || (id >= TV_A) == (kind == TV_MMA_TRAIT);
}

static inline bool tv_is_optional_member(tv_member_id id)
{
    return id == TV_VAL_ID || id >= TV_E;
}

/* A member of the other kind of trait reads as absent, and cannot be set. */
tv_member tv_get_member(const tv_trait *trait, tv_member_id id);
void tv_set_member(tv_trait *trait, tv_member_id id, tv_member member);
const tv_layout *tv_get_layout(const tv_trait *trait, tv_member_id id);
void tv_set_layout(tv_trait *trait, tv_member_id id, const tv_layout *layout);

/* Each kind of trait has three (thread, value) layouts, from this one on. */
enum { TV_SIDES = 3 };
static inline tv_member_id tv_first_side(const tv_trait *trait)
{
    return trait->kind == TV_MMA_TRAIT ? TV_A : TV_SRC;
}

/* The member that describes an operand of the trait's instruction, and its layout. CLayout
 * describes D too. */
static inline tv_member_id tv_operand_member(const tv_trait *trait, size_t operand)
{
    return tv_first_side(trait) + (unsigned)operand - (operand >= TV_OPERAND_D);
}

static inline const tv_layout *tv_operand_layout(const tv_trait *trait, size_t operand)
{
    return tv_get_layout(trait, tv_operand_member(trait, operand));
}

/* The side of a copy that is in registers, and the other. All but stores count as loads. */
static inline tv_member_id tv_register_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_SRC : TV_DST;
}

static inline tv_member_id tv_memory_side(const tv_trait *trait)
{
    return tv_is_store(trait->op.instruction) ? TV_DST : TV_SRC;
}

/* NULL for a copy trait. */
static inline const tv_tuple *tv_shape_mnk(const tv_trait *trait)
{
    return trait->kind == TV_MMA_TRAIT ? trait->mma.shape_mnk : NULL;
}

/* "ValTypeA", its key "a_type", "ARegisters" and "FrgTypeA". */
const char *tv_val_type_name(tv_mma_operand operand);
const char *tv_val_type_key(tv_mma_operand operand);
const char *tv_registers_name(tv_mma_operand operand);
const char *tv_frg_type_name(tv_mma_operand operand);

/* Either may be NULL. `op` gives the number of registers in each operand. */
bool tv_passing_equal(const tv_op *op, const tv_mma_passing *a, const tv_mma_passing *b);

/* A tv_trait as a value. Its members have CuTe's names: ThrID, SrcLayout, ALayout, Shape_MNK. */
extern const tv_class tv_trait_class;

#endif
