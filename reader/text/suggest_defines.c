/* Finds the -D options that make an inactive branch active. Settings are tried against the
 * conditions themselves, fewest first, so what is suggested is known to work. */
#include "reader/text/preprocess.h"

#include <stdlib.h>

#define MAX_CHANGES 4
#define MAX_TRIALS 500

/* A branch is active if its own condition holds, and none of those before it in its group does. */
typedef struct {
    tv_directive *branch;
    bool wanted;
} requirement;

typedef struct {
    tv_ctx *cx;
    tv_unit *unit;
    TV_LIST(requirement) requirements; /* in the order of the source */
    uint32_t before;
    TV_LIST(tv_macro *) settings; /* those of one name are adjacent */
    tv_macro *chosen[MAX_CHANGES];
    size_t trials;
} search;

static void add_setting(search *s, const tv_token *name, const char *value)
{
    tv_run body = value ? tv_run_lex(s->cx, "-D", value) : (tv_run){0};
    if (s->settings.count < MAX_TRIALS)
        TV_PUSH(s->cx, &s->settings,
                TV_MAKE(s->cx, tv_macro, *name, .body = body, .undefined = !value));
}

/* The settings to try are: undefined, 1, and each number that the name is compared with, or that
 * number plus or minus 1. */
static void add_settings(search *s, const tv_token *name)
{
    for (size_t i = 0; i < s->settings.count; i++)
        if (s->settings.at[i] && tv_same_token(&s->settings.at[i]->name, name))
            return;
    add_setting(s, name, "1");
    if (tv_unit_macro(s->unit, name, s->before)) {
        add_setting(s, name, "0");
        add_setting(s, name, NULL);
    }
    for (size_t r = 0; r < s->requirements.count; r++) {
        tv_run run = tv_directive_tokens(s->cx, s->requirements.at[r].branch);
        for (size_t i = 0; i < run.count; i++) {
            for (size_t k = i > 3 ? i - 3 : 0;
                 tv_same_token(&run.at[i], name) && k <= i + 3 && k < run.count; k++) {
                long n = run.at[k].kind == TV_TOKEN_NUMBER ? strtol(run.at[k].text, NULL, 0) : -1;
                for (long step = 0; n >= 0 && n < INT32_MAX && step < 3; step++)
                    add_setting(s, name, tv_format(s->cx, "%ld", n + (step == 2 ? -1 : step)));
            }
        }
    }
}

static bool satisfied(search *s, size_t count)
{
    tv_map assumed = {0};
    bool all = true;
    for (size_t i = 0; i < count; i++)
        tv_map_put(s->cx, &assumed, s->chosen[i]->name.text, s->chosen[i]->name.length,
                   s->chosen[i]);
    for (size_t i = 0; i < s->requirements.count && all; i++) {
        requirement r = s->requirements.at[i];
        all = tv_condition_holds(s->unit, r.branch, &assumed, s->before) == r.wanted &&
              !tv_failed(s->cx);
    }
    tv_recover(s->cx);
    s->trials += s->requirements.count;
    return all;
}

static bool choose(search *s, size_t from, size_t have, size_t count)
{
    if (have == count)
        return satisfied(s, count);
    for (size_t i = from; i < s->settings.count && s->trials < MAX_TRIALS && !tv_failed(s->cx);
         i++) {
        s->chosen[have] = s->settings.at[i];
        if (!(have && tv_same_token(&s->chosen[have - 1]->name, &s->chosen[have]->name)) &&
            choose(s, i + 1, have + 1, count))
            return true;
    }
    return false;
}

static void put_setting(tv_text *out, search *s, const tv_macro *setting)
{
    const char *name = tv_token_text(s->cx, &setting->name),
               *value = tv_run_text(s->cx, setting->body);
    const tv_macro *fixed = tv_macro_get(&s->unit->macros, &setting->name, s->before);
    if (fixed && (!fixed->overridable || setting->undefined) && fixed->name.at.source)
        tv_printf(out, " another %s than %s:%zu gives", name, fixed->name.at.source->name,
                  tv_span_line(fixed->name.at));
    else if (setting->undefined)
        tv_printf(out, " no -D%s", name);
    else
        tv_printf(out, " -D%s%s%s", name, tv_equal(value, "1") ? "" : "=",
                  tv_equal(value, "1") ? "" : value);
}

static void require(search *s, tv_directive *outer, tv_directive *branch)
{
    if (branch != outer)
        require(s, outer, branch->parent);
    tv_directive *first = branch;
    while (first->previous && tv_spend(s->cx, 1))
        first = first->previous;
    for (; first <= branch && !tv_failed(s->cx); first = first->next)
        TV_PUSH(s->cx, &s->requirements, (requirement){first, first == branch});
}

const char *tv_suggest_defines(tv_unit *unit, tv_skipped_branch outer, tv_directive *inner)
{
    search s = {unit->reader->cx, unit, .before = outer.order};
    tv_text out = {.cx = s.cx};
    require(&s, outer.branch, inner);
    for (size_t r = 0; r < s.requirements.count && tv_spend(s.cx, 100); r++) {
        tv_directive *branch = s.requirements.at[r].branch;
        tv_run run = tv_directive_tokens(s.cx, branch);
        size_t names = 0;
        for (size_t i = 1; i < run.count; i++) {
            if (!tv_may_be_macro(&run.at[i]))
                continue;
            names++;
            if (s.settings.count < MAX_TRIALS)
                add_settings(&s, &run.at[i]);
        }
        bool wanted = s.requirements.at[r].wanted;
        if ((wanted && branch->never) ||
            (!names && tv_condition_holds(unit, branch, NULL, s.before) != wanted &&
             !tv_failed(s.cx)))
            return NULL;
        tv_recover(s.cx);
        if (names && out.length < 200)
            tv_printf(&out, "%s %s`#%s`", out.length ? " and" : "behind",
                      wanted ? "" : "the #else of ", tv_run_text(s.cx, run));
    }
    for (size_t count = 1; count <= MAX_CHANGES; count++) {
        if (!choose(&s, 0, 0, count))
            continue;
        tv_put(&out, "; check it with");
        for (size_t i = 0; i < count; i++)
            put_setting(&out, &s, s.chosen[i]);
        break;
    }
    return tv_string(&out);
}
