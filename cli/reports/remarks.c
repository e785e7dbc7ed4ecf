/* What a pass does not show, for the formats that list only what needs attention. A few such passes
 * get a remark each. Many get one for each file, and those of very many files share one. */
#include "cli/reports/report.h"

/* GitHub shows ten annotations of each level. */
enum { MOST_REMARKS = 10, MOST_NAMES = 5 };

static const char *on_algebra_alone(const tv_result *result)
{
    if (tv_best_evidence(result) != TV_BY_ALGEBRA || !tv_result_trait(result))
        return NULL;
    return result->unchecked ? result->unchecked : "it was checked only against itself";
}

static const char *by_name(const tv_result *result)
{
    return tv_is_by_name(result) ? result->unchecked : NULL;
}

static const char *sampled(const tv_result *result)
{
    return tv_sampled(result);
}

const tv_remark_kind tv_remark_kinds[] = {
    {"algebra-only", "passed on algebra alone",
     "The trait agrees with itself, but was not compared with its op, so a wrong permutation "
     "would pass too. --require model lets no such trait through.",
     on_algebra_alone},
    {"by-name", "passed by name",
     "The op's body was not found, so its name chose the model. --require model lets no such "
     "trait through.",
     by_name},
    {"sampled", "passed on sampled template arguments",
     "The template takes more arguments than could be tried. --instance checks others.", sampled},
    {0},
};

typedef TV_LIST(const tv_result *) results;

/* The passes that the kind applies to. One instance stands for its template. */
static results passes_of(tv_ctx *cx, const tv_report *report, const tv_remark_kind *kind)
{
    results found = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        const tv_result *last = found.count ? found.at[found.count - 1] : NULL;
        if (result->outcome == TV_RESULT_PASS && !tv_unproven_finding(result) &&
            kind->detail(result) && !(last && tv_same_template(last, result)))
            TV_PUSH(cx, &found, result);
    }
    return found;
}

static tv_remark_on_pass remark_on(tv_ctx *cx, const tv_remark_kind *kind, results group)
{
    const tv_result *first = group.at[0];
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < group.count && i < MOST_NAMES; i++)
        tv_printf(&out, "%s%s", i ? ", " : "", group.at[i]->name);
    if (group.count > MOST_NAMES)
        tv_printf(&out, " and %zu more", group.count - MOST_NAMES);
    tv_printf(&out, " %s", kind->summary);
    if (group.count == 1)
        tv_printf(&out, ": %s", kind->detail(first));
    return (tv_remark_on_pass){kind, first->at, tv_string(&out)};
}

/* How many results from `first` on are of its file. */
static size_t in_same_file(results all, size_t first)
{
    size_t end = first + 1;
    while (end < all.count && all.at[end]->at.source == all.at[first]->at.source)
        end++;
    return end - first;
}

tv_remarks_on_passes tv_remark_on_passes(tv_ctx *cx, const tv_report *report)
{
    tv_remarks_on_passes remarks = {0};
    for (const tv_remark_kind *kind = tv_remark_kinds; kind->name; kind++) {
        results all = passes_of(cx, report, kind);
        for (size_t first = 0, made = 0, count; first < all.count; first += count) {
            count = all.count <= MOST_REMARKS ? 1
                    : ++made < MOST_REMARKS   ? in_same_file(all, first)
                                              : all.count - first;
            TV_PUSH(cx, &remarks, remark_on(cx, kind, (results){all.at + first, count}));
        }
    }
    return remarks;
}
