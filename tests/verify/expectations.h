/* Runs tvcheck on ops, and holds its results to a list. */
#ifndef TV_TESTS_VERIFY_EXPECTATIONS_H
#define TV_TESTS_VERIFY_EXPECTATIONS_H

#include "tests/support/support.h"

#define DATA "tests/data/gpu/"

typedef struct {
    const char *name, *verdict;
    const char *words; /* in its reason or its findings; NULL if it has neither */
} expectation;

/* From the root of the source, with a cache of its own. */
tv_test_run tvcheck(const char *command, const char *how, const char *operands);

/* The list ends with a row of zeros. A result that is not undecided must have the evidence that
 * `how` asks for. */
void expect(const char *how, const char *operands, int code, const expectation *expected);

#endif
