/* Questions to the installed CuTe. Each skips the test where there is no CUTLASS. */
#ifndef TV_TESTS_SUPPORT_CUTE_H
#define TV_TESTS_SUPPORT_CUTE_H

#include "tests/support/support.h"

/* What a C++ program prints, after a shell filter. */
const char *tv_test_cute_output(const char *source, const char *filter);

/* Those of the one-line expressions that compile after `prelude`, each taken alone. */
tv_strings tv_test_cute_accepts(const char *prelude, tv_strings expressions);

#endif
