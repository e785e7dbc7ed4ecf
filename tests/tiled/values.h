/* The text and the verdict of an expression, and the tiled copies that this suite uses most. */
#ifndef TV_TESTS_TILED_VALUES_H
#define TV_TESTS_TILED_VALUES_H

#include "sim/plans/tiled_copy.h"
#include "tests/support/plans.h"
#include "verify/results/result.h"

/* The value's text, or "error: " and the message. */
const char *text_of(const char *expression);

const tv_result *judged(const char *expression);

/* Its findings' rules, in order: "missed misaligned". */
const char *rules_of(const tv_result *result);

#define TILED(op, type, threads, values) \
    "make_tiled_copy(Copy_Atom<" op "," type ">, " threads ", " values ")"

/* 16 x 8 threads, each with eight halves of a row. */
#define ROWS(op) TILED(op, "half_t", "(16,8):(8,1)", "(1,8):(0,1)")
#define VECTOR "UniversalCopy<uint128_t>"
#define ASYNC "SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>"
#define MMA "SM80_16x8x16_F32F16F16F32_TN"
#define OPERAND(which, op) "make_tiled_copy_" which "(Copy_Atom<" op ",half_t>, " MMA ")"

#endif
