/* Pieces of the plan rules' examples. */
#ifndef TV_VERIFY_PLANS_EXAMPLES_H
#define TV_VERIFY_PLANS_EXAMPLES_H

/* 16 x 8 threads, in row-major order. */
#define TV_EXAMPLE_COPY(op, values, tensors)            \
    "copy(make_tiled_copy(Copy_Atom<" op ", half_t>,\n" \
    "                     (16,8):(8,1), " values "),\n" \
    "     " tensors ")"

/* Each thread moves 16 bytes of a row. */
#define TV_EXAMPLE_ROWS(tensors) TV_EXAMPLE_COPY("UniversalCopy<uint128_t>", "(1,8):(0,1)", tensors)

#define TV_EXAMPLE_LDMATRIX(op, tensors)                                      \
    "copy(make_tiled_copy_A(Copy_Atom<" op ", half_t>,\n"                     \
    "                       make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN)),\n" \
    "     " tensors ")"

#endif
