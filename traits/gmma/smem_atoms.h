/* The layouts of shared memory that wgmma and tcgen05 read: Layout_K_SW128_Atom and its kin. */
#ifndef TV_TRAITS_GMMA_SMEM_ATOMS_H
#define TV_TRAITS_GMMA_SMEM_ATOMS_H

#include "algebra/tensor.h"

/* In the order in which CUTLASS prefers them. The last is for MN-major tf32 under tcgen05 alone. */
typedef enum { TV_SW128, TV_SW64, TV_SW32, TV_INTER, TV_SW128_32B, TV_SMEM_ATOMS } tv_smem_atom_id;

typedef struct {
    tv_smem_atom_id id;
    bool mn_major;
    tv_tensor_element element; /* its bits are given */
} tv_smem_atom;

/* "GMMA::Layout_K_SW128_Atom<half_t>", and that layout. */
const char *tv_smem_atom_text(tv_ctx *cx, tv_smem_atom atom);
const tv_layout *tv_smem_atom_layout(tv_ctx *cx, tv_smem_atom atom);

/* The bytes of one of its lines, and its swizzle of byte addresses. */
int tv_smem_atom_bytes(tv_smem_atom_id id);
tv_swizzle tv_smem_atom_swizzle(tv_smem_atom_id id);

/* UMMA::tile_to_mma_shape: the atom tiled to a shape ((M,K), MMAs along M, along K, ...), and then
 * grouped as that shape is. `order` is as for tv_tile_to_shape. */
const tv_layout *tv_tile_to_mma_shape(tv_ctx *cx, const tv_layout *atom, const tv_tuple *shape,
                                      const tv_tuple *order);

#endif
