#include "tests/chains/chains.h"

#include <stdlib.h>

Test(oracle, each_chain_gets_the_verdict_and_the_count_of_an_h100)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("chains.tsv"));
    cr_assert(rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const char *const *row = rows.at[i].at;
        const tv_result *result = tv_test_expect_chain(row[1], strtoll(row[3], NULL, 10));
        ASSERT_TEXT(tv_outcome_name(result->outcome), row[2]);
        cr_expect(result->outcome == TV_RESULT_PASS || result->findings.at[0]->fix.code,
                  "%s has no fix", row[0]);
    }
}
