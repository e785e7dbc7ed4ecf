/* Times one stage of the simulator in process: `bench_plans judge|fix|build|cover|evaluate EXPR`.
 * The output is the least CPU time of a call, in seconds. */
#include "verify/library.h"
#include "verify/plans/judge_plan.h"

#include <stdio.h>
#include <time.h>

typedef struct {
    const tv_scope *scope;
    const char *text;
    const tv_plan_spec *spec;
    const tv_plan *plan;
} subject;

/* Lowering, simulation, costs and rules. */
static bool judge(tv_ctx *cx, const subject *s)
{
    const tv_result *result = tv_try_plan(cx, s->spec);
    return result && result->outcome == TV_RESULT_PASS;
}

/* A plan that fails, with the search for its fix. */
static bool fix(tv_ctx *cx, const subject *s)
{
    tv_result *result = s->spec ? tv_result_of_spec(cx, s->spec) : NULL;
    if (result)
        tv_judge_plan(cx, result, (tv_plan_options){.fixes = true});
    return result && result->outcome == TV_RESULT_FAIL && result->findings.at[0]->fix.code;
}

static bool cover(tv_ctx *cx, const subject *s)
{
    tv_coverage c = tv_check_coverage(cx, s->plan, &s->plan->dst);
    return c.wanted && !c.missed && !c.duplicated && !c.out_of_bounds;
}

static bool evaluate(tv_ctx *cx, const subject *s)
{
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, s->scope, "<bench>", s->text);
}

/* From the text to the verdict, a builder's work included. */
static bool build(tv_ctx *cx, const subject *s)
{
    tv_reset_steps(cx);
    const tv_value *value = tv_evaluate_text(cx, s->scope, "<bench>", s->text);
    return judge(cx, &(subject){.spec = tv_object_if(value, &tv_plan_spec_class)});
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    bool (*stage)(tv_ctx *, const subject *) = tv_equal(argv[1], "judge")   ? judge
                                               : tv_equal(argv[1], "fix")   ? fix
                                               : tv_equal(argv[1], "build") ? build
                                               : tv_equal(argv[1], "cover") ? cover
                                                                            : evaluate;
    tv_ctx *cx = tv_ctx_new();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    subject s = {library ? library->scope : NULL, argv[2]};
    s.spec = tv_object_if(tv_evaluate_text(cx, s.scope, "<bench>", s.text), &tv_plan_spec_class);
    s.plan = stage == cover ? tv_lower(cx, s.spec) : NULL;

    double best = 1e9;
    bool held = !tv_failed(cx);
    for (clock_t begun = clock(), start = begun; held && start - begun < CLOCKS_PER_SEC / 2;) {
        tv_mark mark = tv_ctx_mark(cx);
        held = stage(cx, &s);
        tv_ctx_rewind(cx, mark);
        clock_t end = clock();
        double seconds = (double)(end - start) / CLOCKS_PER_SEC;
        best = seconds < best ? seconds : best;
        start = end;
    }
    if (held)
        printf("%.9f\n", best);
    else
        fprintf(stderr, "%s\n", tv_failed(cx) ? tv_error(cx) : "the plan does not hold");
    tv_ctx_free(cx);
    return !held;
}
