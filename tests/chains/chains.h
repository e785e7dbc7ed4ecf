/* Chains from expressions, in which the names of tests/data/chains are defined. */
#ifndef TV_TESTS_CHAINS_CHAINS_H
#define TV_TESTS_CHAINS_CHAINS_H

#include "tests/support/support.h"
#include "verify/chains/chains.h"

const tv_value *tv_test_chain_value(const char *expression);

/* Its result, with fixes. NULL, with the error in the test's context, if it has none. */
const tv_result *tv_test_judge_chain(const char *expression);

/* The text of a fact; "" if there is none. */
const char *tv_test_fact(tv_facts facts, const char *name);

/* Asserts the verdict and the count, and that the chain which a fix gives passes. */
const tv_result *tv_test_expect_chain(const char *expression, int64_t misplaced);

#endif
