/* The statements of a Blackwell kernel, as its source has them. */
#include "tests/support/plans.h"

#define KERNEL                                                                                    \
    "mma = "                                                                                      \
    "make_tiled_mma(SM100_MMA_F16BF16_2x1SM_SS<half_t,half_t,float,256,128,UMMA::Major::K,UMMA::" \
    "Major::K>{})\n"                                                                              \
    "cluster = tiled_divide(make_layout((4,2,1)), make_tile(typename "                            \
    "decltype(mma)::AtomThrID{}))\n"                                                              \
    "acc = tmem((128,64):(65536,1), type=float)\n"                                                \
    "ld = make_tmem_copy(SM100_TMEM_LOAD_32dp32b32x{}, acc)\n"                                    \
    "tP = tmem((128,64):(131072,1), type=half_t)\n"                                               \
    "sP = smem(tile_to_shape(UMMA::Layout_K_SW128_Atom<half_t>{}, (128,64,2)))\n"                 \
    "cp = make_utccp_copy(SM100_UTCCP_128dp256bit_1cta{}, tP)\n"                                  \
    "from = "                                                                                     \
    "get_utccp_smem_desc_tensor<SM100_UTCCP_128dp256bit_1cta>(cp.get_slice(0).partition_S(sP))\n" \
    "to = cp.get_slice(0).partition_D(tP)\n"                                                      \
    "rows = make_tiled_copy(Copy_Atom<UniversalCopy<float>,float>{}, 32:1, 1:0)\n"

Test(tma_kernels, statements_give_these_results)
{
    static const struct {
        const char *command, *statement;
        int code;
        const char *part;
    } cases[] = {
        {"eval", "shape(cluster)", 0, "((2),2,2,1)"},
        {"eval", "sizeof(make_tensor_like(sP(_,_,0)))", 0, "16384"},
        {"eval", "sizeof(sP)", 2, "expected an element type"},
        {"sim", "copy(cp, from(_,_,_,1), to)", 0, "pass"},
        {"sim", "copy(cp, from(_,_,_,2), to)", 1, "passes the edge"},
        {"sim", "copy(ld, ld.get_slice(127).partition_S(acc))", 0, "pass"},
        {"sim", "copy(ld, ld.get_slice(133).partition_S(acc))", 1, "threadIdx.x % 128"},
        {"sim", "copy(rows, partition_S(rows, gmem(32:1), 0), partition_D(rows, smem(32:1), 1))", 2,
         "of thread 0, but dst is that of thread 1"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK(cases[i].command, "--from", tv_test_file("kernel.tv", KERNEL),
                                  cases[i].statement);
        ASSERT_EXIT(run, cases[i].code);
        ASSERT_HAS(cases[i].code == 2 ? run.err : run.out, cases[i].part);
    }
}
