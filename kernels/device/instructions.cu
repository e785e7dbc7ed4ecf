/* A probe for each instruction of kernels/families.c, named after its short spelling:
 * ldmatrix.x4.trans is probe_ldmatrix_x4_trans. Each runs on one warp. */
#include "cells.h"

#define PROBE(name, ...) TV_PROBE(probe_##name, 32, __VA_ARGS__)
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

#define WORD(pointer, i) (((unsigned *)(pointer))[i])
#define IN_1 "r"(WORD(src, 0))
#define IN_2 IN_1, "r"(WORD(src, 1))
#define IN_4 IN_2, "r"(WORD(src, 2)), "r"(WORD(src, 3))
#define OUT_1 "=r"(WORD(dst, 0))
#define OUT_2 OUT_1, "=r"(WORD(dst, 1))
#define OUT_4 OUT_2, "=r"(WORD(dst, 2)), "=r"(WORD(dst, 3))

#define AT_SHARED(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))
#define AT_GLOBAL(pointer) "l"(__cvta_generic_to_global(pointer))
#define AT_GENERIC(pointer) "l"(pointer)

/* --- Assignments, loads and stores --- */

#define ASSIGN(bits, type) \
    PROBE(copy_b##bits, GLOBAL, bits / 8, GLOBAL, bits / 8, *(type *)dst = *(const type *)src)

ASSIGN(8, unsigned char)
ASSIGN(16, unsigned short)
ASSIGN(32, unsigned)
ASSIGN(64, uint2)
ASSIGN(128, uint4)

/* A value of fewer than 32 bits passes through a 32-bit register. */
#define NARROW(name, space, at, op, bits, type)                                     \
    PROBE(ld##name##_b##bits, space, bits / 8, REGISTERS, bits / 8, unsigned value; \
          PTX("ld" op ".u" #bits " %0, [%1];"                                       \
              : "=r"(value)                                                         \
              : at(src));                                                           \
          *(type *)dst = (type)value)                                               \
    PROBE(st##name##_b##bits, REGISTERS, bits / 8, space, bits / 8,                 \
          PTX("st" op ".u" #bits " [%0], %1;"                                       \
              :                                                                     \
              : at(dst), "r"((unsigned)*(const type *)src)))

#define WIDE(name, space, at, op, bits, words, loaded, stored)      \
    PROBE(ld##name##_b##bits, space, bits / 8, REGISTERS, bits / 8, \
          PTX("ld" op " " loaded ", [%" #words "];"                 \
              : OUT_##words                                         \
              : at(src)))                                           \
    PROBE(st##name##_b##bits, REGISTERS, bits / 8, space, bits / 8, \
          PTX("st" op " [%0], " stored ";"                          \
              :                                                     \
              : at(dst), IN_##words))

#define ACCESSES(name, space, at, op)                                  \
    NARROW(name, space, at, op, 8, unsigned char)                      \
    NARROW(name, space, at, op, 16, unsigned short)                    \
    WIDE(name, space, at, op ".b32", 32, 1, "%0", "%1")                \
    WIDE(name, space, at, op ".v2.b32", 64, 2, "{%0, %1}", "{%1, %2}") \
    WIDE(name, space, at, op ".v4.b32", 128, 4, "{%0, %1, %2, %3}", "{%1, %2, %3, %4}")

ACCESSES(, GLOBAL, AT_GENERIC, "")
ACCESSES(_global, GLOBAL, AT_GLOBAL, ".global")
ACCESSES(_shared, SHARED, AT_SHARED, ".shared")

/* --- Matrices --- */

#if __CUDA_ARCH__ >= 750
#define LDMATRIX(name, trans, count, registers)                                                  \
    PROBE(ldmatrix_x##count##name, SHARED, 16, REGISTERS, 4 * count,                             \
          PTX("ldmatrix.sync.aligned.m8n8.x" #count trans ".shared.b16 " registers ", [%" #count \
              "];"                                                                               \
              : OUT_##count                                                                      \
              : AT_SHARED(src)))

LDMATRIX(, "", 1, "{%0}")
LDMATRIX(, "", 2, "{%0, %1}")
LDMATRIX(, "", 4, "{%0, %1, %2, %3}")
LDMATRIX(_trans, ".trans", 1, "{%0}")
LDMATRIX(_trans, ".trans", 2, "{%0, %1}")
LDMATRIX(_trans, ".trans", 4, "{%0, %1, %2, %3}")

PROBE(movmatrix_trans, REGISTERS, 4, REGISTERS, 4,
      PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;"
          : OUT_1
          : IN_1))
#endif

#if __CUDA_ARCH__ >= 900
#define STMATRIX(name, trans, count, registers)                                              \
    PROBE(stmatrix_x##count##name, REGISTERS, 4 * count, SHARED, 16,                         \
          PTX("stmatrix.sync.aligned.m8n8.x" #count trans ".shared.b16 [%0], " registers ";" \
              :                                                                              \
              : AT_SHARED(dst), IN_##count))

STMATRIX(, "", 1, "{%1}")
STMATRIX(, "", 2, "{%1, %2}")
STMATRIX(, "", 4, "{%1, %2, %3, %4}")
STMATRIX(_trans, ".trans", 1, "{%1}")
STMATRIX(_trans, ".trans", 2, "{%1, %2}")
STMATRIX(_trans, ".trans", 4, "{%1, %2, %3, %4}")
#endif

/* --- cp.async; the zero-filling form is given the whole size to read --- */

#if __CUDA_ARCH__ >= 800
#define CP_ASYNC(level, bits, bytes)                                          \
    PROBE(cp_async_##level##_b##bits, GLOBAL, bytes, SHARED, bytes,           \
          PTX("cp.async." #level ".shared.global [%0], [%1], " #bytes ";"     \
              :                                                               \
              : AT_SHARED(dst), AT_GLOBAL(src)))                              \
    PROBE(cp_async_##level##_b##bits##_zfill, GLOBAL, bytes, SHARED, bytes,   \
          PTX("cp.async." #level ".shared.global [%0], [%1], " #bytes ", %2;" \
              :                                                               \
              : AT_SHARED(dst), AT_GLOBAL(src), "r"(bytes)))

CP_ASYNC(ca, 32, 4)
CP_ASYNC(ca, 64, 8)
CP_ASYNC(ca, 128, 16)
CP_ASYNC(cg, 128, 16)
#endif
