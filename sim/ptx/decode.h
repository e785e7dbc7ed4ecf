/* From an opcode and its operands to a step. Decoding is by allow-list: a qualifier that its family
 * does not take may change the meaning, so it makes the whole instruction unknown. */
#ifndef TV_SIM_PTX_DECODE_H
#define TV_SIM_PTX_DECODE_H

#include "sim/ptx/kernel.h"

#define TV_PTX_MAX_QUALIFIERS 16

typedef struct {
    tv_ctx *cx;
    const tv_ptx_kernel *kernel;
    tv_ptx_step *step;
    const char *opcode;
    tv_ptx_token name, qualifiers[TV_PTX_MAX_QUALIFIERS]; /* those not yet taken */
    size_t qualifier_count;
} tv_ptx_decoder;

/* Fills in what the step does, from its operands. False if it is not known. */
bool tv_ptx_decode(tv_ctx *cx, const tv_ptx_kernel *kernel, const char *opcode, tv_ptx_step *step);

/* A piece of PTX on one short line, for messages. */
const char *tv_ptx_excerpt(tv_ctx *cx, tv_ptx_token text);

/* --- For the families --- */

/* Takes the first qualifier that is among `choices`, and returns its position there, from 1; or 0.
 */
int tv_ptx_qualifier(tv_ptx_decoder *d, const char *choices);

/* Takes the first qualifier that is among `types`, into the step's form. */
bool tv_ptx_type(tv_ptx_decoder *d, const char *types);

/* Takes a state space into the step's form, and returns it. */
tv_ptx_space tv_ptx_state_space(tv_ptx_decoder *d);

/* Whether the operands are these, a letter each:
 *
 *     d  a register to write     p  the same, or a pair d|p     D  one or a vector of them
 *     v  a value                 n  the same, or negated        V  one or a vector of them
 *     c  a constant              a  an address                  2, 4  a vector of so many to write
 */
bool tv_ptx_operands_are(const tv_ptx_decoder *d, const char *letters);

static inline tv_ptx_register tv_ptx_register_of(const tv_ptx_decoder *d, int operand)
{
    return d->kernel->registers.at[d->step->operands[operand].at[0]];
}

/* Each is false if the opcode is not of its family, or not in a form that it knows. */
bool tv_ptx_decode_arithmetic(tv_ptx_decoder *d);
bool tv_ptx_decode_access(tv_ptx_decoder *d);
bool tv_ptx_decode_reduction(tv_ptx_decoder *d);
bool tv_ptx_decode_async(tv_ptx_decoder *d);
bool tv_ptx_decode_exchange(tv_ptx_decoder *d);
bool tv_ptx_decode_barrier(tv_ptx_decoder *d);
bool tv_ptx_decode_matrix(tv_ptx_decoder *d);
bool tv_ptx_decode_float(tv_ptx_decoder *d);
bool tv_ptx_decode_mma(tv_ptx_decoder *d);

#endif
