/* Matrix descriptors, as CuTe builds them for wgmma, tcgen05.mma and tcgen05.cp.
 *
 * A descriptor is a claim about a tensor in shared memory. Only sim/models/descriptor.h turns one
 * into addresses. Its `start` counts from the tensor's base, which is taken to be aligned to the
 * swizzle's pattern. */
#ifndef TV_TRAITS_GMMA_DESCRIPTOR_H
#define TV_TRAITS_GMMA_DESCRIPTOR_H

#include "traits/tiled/tiled.h"

enum { TV_DESCRIPTOR_UNIT = 16, TV_DESCRIPTOR_REACH = 1 << 18 }; /* bytes */

/* The first three fields count bytes. They are multiples of the unit, and below the reach. */
typedef struct {
    int start, leading_offset, stride_offset;
    int base_offset; /* 0 to 7: bits 7 to 9 of the address at which the swizzle's pattern starts */
    int swizzle_bytes; /* 32, 64 or 128; 0 for none */
    int wide_units;    /* 1 for tcgen05's 128-byte swizzle of 32-byte units, which has no model */
} tv_matrix_descriptor;

typedef struct {
    bool umma; /* make_umma_desc, for tcgen05; else make_gmma_desc, for wgmma */
    bool mn_major;
} tv_descriptor_kind;

/* A tensor of descriptors, such as the fragment of an MMA. */
typedef struct {
    tv_matrix_descriptor first;
    const tv_layout *layout; /* index -> the units added to first.start; NULL on failure */
    const char *remark;      /* what CuTe would want written otherwise, or NULL */
} tv_descriptors;

/* --- descriptor.c --- */

/* The descriptors of a tensor ((M,K), ...), one for each matrix (M,K). Their layout is (1, ...).
 * If CuTe would not compile it, or a field does not fit, the context fails with the reason. */
tv_descriptors tv_make_descriptors(tv_ctx *cx, tv_descriptor_kind kind, const tv_tensor *matrices);

/* The one at an index of the layout. The context fails if it starts out of reach. */
tv_matrix_descriptor tv_descriptor_at(tv_ctx *cx, const tv_descriptors *all, int64_t index);

/* The tensor with its layout's swizzle moved onto its pointer, where descriptors need it. If that
 * changes it, `*remark` says so. The bits of its elements must be given. */
const tv_tensor *tv_with_swizzled_pointer(tv_ctx *cx, const tv_tensor *t, const char **remark);

/* --- descriptor_fragments.c --- Each error of these ends with a layout that is accepted, if there
 * is one: "...; a layout that fits is LAYOUT". */

/* make_gmma_desc and make_umma_desc, of one matrix (M,K). */
tv_descriptors tv_matrix_descriptors(tv_ctx *cx, tv_descriptor_kind kind, const tv_tensor *matrix);

/* Whether the MMA's trait takes this operand through descriptors. */
bool tv_takes_descriptors(const tv_tiled_mma *mma, tv_mma_operand operand);

/* make_fragment_A and _B of a thread's share, and partition_fragment_A and _B of a whole tensor
 * (M,K,...). The layout is (1, MMA along M or N, along K, ...). */
tv_descriptors tv_share_descriptors(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                    const tv_tensor *share);
tv_descriptors tv_operand_descriptors(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                      const tv_tensor *whole, int64_t thread);

/* The fragment as a tensor in registers. Its values are the start addresses, in units. */
const tv_tensor *tv_descriptor_tensor(tv_ctx *cx, tv_descriptors all);

/* --- gmma_functions.c, selectors.c --- */

extern const tv_function tv_gmma_functions[], tv_selector_functions[];

/* Whether argument i, GMMA::Major::K or GMMA::Major::MN, is the latter. */
bool tv_arg_mn_major(tv_ctx *cx, const tv_call *call, size_t i);

#endif
