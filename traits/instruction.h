/* An instruction is a family's row and that family's own fields. Code outside the family learns
 * what it needs from the row and from the signature, and never asks which family it has. */
#ifndef TV_TRAITS_INSTRUCTION_H
#define TV_TRAITS_INSTRUCTION_H

#include "algebra/tensor.h"
#include "traits/element.h"
#include "traits/target.h"

/* Tensor memory is a grid of 32-bit cells, in lanes and columns. An instruction's address is
 * `lane << 16 | column`. An address in bits, as ValID counts them, is 32 times that plus the bit.
 */
enum { TV_CELL_BITS = 32, TV_TENSOR_LANE_BITS = TV_CELL_BITS << 16 };

/* How the threads name an operand. That also fixes what a trait's layout for it means. */
typedef enum {
    /* Each thread has bits of its own: its registers, or those at the address that it supplies. */
    TV_PER_THREAD,
    /* All threads pass one address. The layout gives each of them the whole block, and CuTe
     * requires value v to lie at ValID(v). */
    TV_BLOCK_ADDRESS,
    /* All threads pass the origin of one 2D block. The layout says no more than that, and the
     * other operand's layout numbers the block's bits in memory order. */
    TV_BLOCK_ORIGIN,
    /* A descriptor is passed, which says where the data lies. */
    TV_DESCRIPTOR
} tv_addressing;

typedef struct {
    tv_space space;
    tv_addressing addressing;
    int bits;  /* of one thread, or of the whole block */
    int lanes; /* if not 0, only so many of the first lanes take part */

    /* Of an MMA's operand: its elements, and the bits that each takes, with any padding. */
    tv_element_type type;
    int element_bits;

    /* Its matrix, as it is stored. A sparse A has K / 2 columns, and E has a column for each chunk
     * of A's row that 4 bits describe. A scale factor applies to K / `columns` elements. In memory,
     * every lane has the whole matrix, unless the lanes are CTAs that each have a run of rows. */
    int rows, columns;
    bool mn_major; /* behind a descriptor: its rows are adjacent, and not its columns */
} tv_operand;

/* A copy has these two operands, and a prefetch only the first. */
typedef enum { TV_SOURCE, TV_DESTINATION } tv_end;

/* An MMA computes D = A * B + C, where A is M x K, B is N x K, and C and D are M x N. A sparse one
 * has the metadata E of A, and a block-scaled one has scale factors. An operand that an instruction
 * lacks is all 0. */
typedef enum {
    TV_OPERAND_A,
    TV_OPERAND_B,
    TV_OPERAND_C,
    TV_OPERAND_D,
    TV_OPERAND_E,
    TV_OPERAND_SFA,
    TV_OPERAND_SFB
} tv_mma_operand;

enum { TV_MAX_OPERANDS = TV_OPERAND_SFB + 1 };

/* What can be said of an instruction of any family. It is all 0 for one that is not known. */
typedef struct {
    int lanes;        /* that issue it together */
    int arch;         /* the first of NVIDIA's architectures that has it, such as 75; else 0 */
    int last_arch;    /* the last one that has it, or 0 if all later ones do */
    int element_bits; /* it keeps runs of so many bits together */

    /* If not 0, a call or a descriptor chooses how much it moves: any multiple of its operands'
     * bits, up to this many. */
    int most_bits;

    size_t operand_count;
    union {
        tv_operand operands[TV_MAX_OPERANDS];
        struct {
            tv_operand src, dst;
        };
    };
    struct {
        int count, rows, row_bits;
    } matrices; /* that it moves, as they lie in memory; 0 if it is not defined on matrices */
    struct {
        int m, n, k;
    } shape; /* of an MMA; else 0 */
    struct {
        int count, stride;
    } products;    /* that an MMA computes at once: lane l works on l / stride % count */
    int selector;  /* of a sparse MMA: which lanes supply E */
    bool in_place; /* an MMA's C and D are one operand */
    bool transposes;
    bool reduces;      /* it combines its data with other values, and does not just move it */
    bool zero_fill;    /* where its source is guarded off it writes zeros, and not nothing */
    bool extrapolated; /* its specification does not list this shape */
} tv_signature;

typedef struct tv_family tv_family;

typedef struct {
    const tv_family *family; /* NULL if the instruction is not known */
    int fields[12];          /* a struct of the family's, which has no padding */
} tv_instruction;

/* Rows are in traits/families. Members that are not marked optional must be set. */
struct tv_family {
    const tv_target *target;

    /* Optional. An opcode that is not the family's gives an unknown instruction. */
    tv_instruction (*parse)(const char *opcode);
    const char *(*print)(tv_ctx *cx, tv_instruction instruction);
    tv_signature (*signature)(tv_instruction instruction);

    /* Optional: why no such instruction exists, or NULL if it does. */
    const char *(*check_limits)(tv_ctx *cx, tv_instruction instruction);

    /* Optional: the catalog's op that is most like this instruction but moves one `type` of `bits`;
     * NULL if there is none. */
    const char *(*op_of_width)(tv_ctx *cx, tv_instruction instruction, const char *type, int bits);

    /* Optional: the prefetch that touches what this load reads. */
    tv_instruction (*prefetch_of)(tv_instruction load);

    /* Optional: what it works on, if the emulator has that only through the family's own model. */
    const char *not_emulated;

    bool is_assignment;  /* `dst = src` compiles to it, so it takes operands of any type */
    bool named_by_alias; /* an instance of a template takes the name that is bound to it */
};

/* For a family's own code: an instruction from its fields, and the fields of an instruction. */
#define TV_INSTRUCTION(family, type, ...) \
    tv_instruction_of(family, &(type){__VA_ARGS__}, sizeof(type))
#define TV_FIELDS(type, instruction) \
    (*(const type *)memcpy(&(type){0}, (instruction).fields, sizeof(type)))

static inline tv_instruction tv_instruction_of(const tv_family *family, const void *fields,
                                               size_t bytes)
{
    tv_instruction instruction = {family};
    memcpy(instruction.fields, fields, bytes);
    return instruction;
}

/* From an opcode, such as "ldmatrix.sync.aligned.x4.m8n8.shared.b16". One that no family knows
 * gives an unknown instruction, which is no error. */
tv_instruction tv_instruction_parse(const char *opcode);

/* A short spelling that parses back to the same instruction: "ldmatrix.x4.trans". */
const char *tv_instruction_text(tv_ctx *cx, tv_instruction instruction);

/* Why no such instruction exists ("cp.async.cg copies 16 bytes only"), or NULL. */
const char *tv_instruction_error(tv_ctx *cx, tv_instruction instruction);

bool tv_instruction_equal(tv_instruction a, tv_instruction b);

tv_signature tv_signature_of(tv_instruction instruction);

/* TV_PER_THREAD, unless one of its operands is addressed in another way. */
tv_addressing tv_addressing_in(tv_instruction instruction);

/* Whether one of its operands lies in this space. */
bool tv_uses_space(tv_instruction instruction, tv_space space);

/* For a signature that has `most_bits`. */
static inline bool tv_takes_bits(const tv_signature *signature, tv_int bits)
{
    return tv_int_fits(bits) && bits.word <= signature->most_bits &&
           bits.word % signature->src.bits == 0;
}

static inline bool tv_stores(tv_space from, tv_space to)
{
    return from == TV_REGISTERS && to != TV_REGISTERS;
}

static inline bool tv_is_store(tv_instruction instruction)
{
    tv_signature signature = tv_signature_of(instruction);
    return tv_stores(signature.src.space, signature.dst.space);
}

static inline bool tv_is_prefetch(tv_instruction instruction)
{
    return tv_signature_of(instruction).operand_count == 1;
}

static inline bool tv_is_mma(tv_instruction instruction)
{
    return tv_signature_of(instruction).operand_count == TV_MAX_OPERANDS;
}

static inline bool tv_is_assignment(tv_instruction instruction)
{
    return instruction.family && instruction.family->is_assignment;
}

#endif
