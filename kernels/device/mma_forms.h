/* The MMA instructions that chains.cu issues. An instruction's form is its place in its list. */
#ifndef TV_KERNELS_DEVICE_MMA_FORMS_H
#define TV_KERNELS_DEVICE_MMA_FORMS_H

/* clang-format off */

/* X(opcode, the registers of D, of A and of B) */
#define TV_MMA_SYNC(X, shape, types, d, a, b) X("mma.sync.aligned." shape ".row.col." types, d, a, b)
#define TV_MMA_SYNC_OF_BYTES(X, types)                \
    TV_MMA_SYNC(X, "m8n8k16", types, 2, 1, 1)         \
    TV_MMA_SYNC(X, "m16n8k16", types, 4, 2, 1)        \
    TV_MMA_SYNC(X, "m16n8k32", types, 4, 4, 2)
#define TV_SM80_MMA_FORMS(X)                                  \
    TV_MMA_SYNC(X, "m16n8k8", "f16.f16.f16.f16", 2, 2, 1)     \
    TV_MMA_SYNC(X, "m16n8k16", "f16.f16.f16.f16", 2, 4, 2)    \
    TV_MMA_SYNC(X, "m16n8k8", "f32.f16.f16.f32", 4, 2, 1)     \
    TV_MMA_SYNC(X, "m16n8k16", "f32.f16.f16.f32", 4, 4, 2)    \
    TV_MMA_SYNC(X, "m16n8k8", "f32.bf16.bf16.f32", 4, 2, 1)   \
    TV_MMA_SYNC(X, "m16n8k16", "f32.bf16.bf16.f32", 4, 4, 2)  \
    TV_MMA_SYNC(X, "m16n8k4", "f32.tf32.tf32.f32", 4, 2, 1)   \
    TV_MMA_SYNC(X, "m16n8k8", "f32.tf32.tf32.f32", 4, 4, 2)   \
    TV_MMA_SYNC_OF_BYTES(X, "s32.s8.s8.s32")                  \
    TV_MMA_SYNC_OF_BYTES(X, "s32.s8.u8.s32")                  \
    TV_MMA_SYNC_OF_BYTES(X, "s32.u8.s8.s32")                  \
    TV_MMA_SYNC_OF_BYTES(X, "s32.u8.u8.s32")

/* They need CUDA 12.4, and follow those of sm_80. */
#define TV_SM89_MMA_FORMS(X)                                  \
    TV_MMA_SYNC(X, "m16n8k32", "f32.e4m3.e4m3.f32", 4, 4, 2)  \
    TV_MMA_SYNC(X, "m16n8k32", "f32.e4m3.e5m2.f32", 4, 4, 2)  \
    TV_MMA_SYNC(X, "m16n8k32", "f32.e5m2.e4m3.f32", 4, 4, 2)  \
    TV_MMA_SYNC(X, "m16n8k32", "f32.e5m2.e5m2.f32", 4, 4, 2)

/* X(opcode, the registers of D, where A is, whether A and B are MN-major, the last operands) */
#define TV_WGMMA(n, rest) "wgmma.mma_async.sync.aligned.m64n" #n rest
#define TV_WGMMA_K_MAJOR(X, opcode, d, scales)        \
    X(opcode, d, SS, 0, 0, scales)                    \
    X(opcode, d, RS, 0, 0, scales)
#define TV_WGMMA_ANY_MAJOR(X, opcode, d)              \
    X(opcode, d, SS, 0, 0, ", 1, 1, 0, 0")            \
    X(opcode, d, SS, 0, 1, ", 1, 1, 0, 1")            \
    X(opcode, d, SS, 1, 0, ", 1, 1, 1, 0")            \
    X(opcode, d, SS, 1, 1, ", 1, 1, 1, 1")            \
    X(opcode, d, RS, 0, 0, ", 1, 1, 0")               \
    X(opcode, d, RS, 0, 1, ", 1, 1, 1")
#define TV_WGMMA_OF_WIDTH(X, n, half, quarter)                            \
    TV_WGMMA_ANY_MAJOR(X, TV_WGMMA(n, "k16.f32.f16.f16"), half)           \
    TV_WGMMA_ANY_MAJOR(X, TV_WGMMA(n, "k16.f32.bf16.bf16"), half)         \
    TV_WGMMA_ANY_MAJOR(X, TV_WGMMA(n, "k16.f16.f16.f16"), quarter)        \
    TV_WGMMA_K_MAJOR(X, TV_WGMMA(n, "k8.f32.tf32.tf32"), half, ", 1, 1")  \
    TV_WGMMA_K_MAJOR(X, TV_WGMMA(n, "k32.f32.e4m3.e4m3"), half, ", 1, 1") \
    TV_WGMMA_K_MAJOR(X, TV_WGMMA(n, "k32.f32.e5m2.e5m2"), half, ", 1, 1") \
    TV_WGMMA_K_MAJOR(X, TV_WGMMA(n, "k32.s32.s8.s8"), half, "")
#define TV_WGMMA_FORMS(X)             \
    TV_WGMMA_OF_WIDTH(X, 16, 8, 4)    \
    TV_WGMMA_OF_WIDTH(X, 32, 16, 8)   \
    TV_WGMMA_OF_WIDTH(X, 64, 32, 16)  \
    TV_WGMMA_OF_WIDTH(X, 96, 48, 24)  \
    TV_WGMMA_OF_WIDTH(X, 128, 64, 32) \
    TV_WGMMA_OF_WIDTH(X, 192, 96, 48) \
    TV_WGMMA_OF_WIDTH(X, 256, 128, 64)

/* clang-format on */

#endif
