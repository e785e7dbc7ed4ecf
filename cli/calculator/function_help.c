/* The calculator's `help`, from the function tables. */
#include "cli/calculator/calculator.h"

#include "algebra/notation/function.h"
#include "cli/terminal.h"

enum { WIDTH = 80 };

static void put_names(tv_text *out, tv_text *names)
{
    tv_put_wrapped(out, tv_string(names), 2, WIDTH);
    *names = (tv_text){.cx = names->cx};
}

/* Outermost first. `names` holds those of the last topic, to which the next scope may add. */
static void put_topics(tv_text *out, const tv_scope *scope, tv_text *names)
{
    if (scope->parent)
        put_topics(out, scope->parent, names);
    if (scope->topic) {
        put_names(out, names);
        tv_printf(out, "\n\n%s\n  ", scope->topic);
    }
    for (const tv_function *f = scope->functions; f && f->name; f++)
        if (f->help)
            tv_printf(names, "%.*s ", (int)strcspn(f->name, " "), f->name);
}

static void put_overview(tv_text *out, const tv_scope *scope)
{
    tv_put(out, "Write a layout as (4,8):(8,1), or paste it from C++, Python or cute::print.\n"
                "`name = value` defines a variable. `help NAME` explains a function.");
    tv_text names = {.cx = out->cx};
    put_topics(out, scope, &names);
    put_names(out, &names);
}

static void put_function(tv_text *out, const tv_function *f)
{
    int length = (int)strcspn(f->name, " ");
    tv_printf(out, "%.*s", length, f->name);
    if (*f->parameters)
        tv_printf(out, "(%s)", f->parameters);
    if (f->help) {
        tv_put(out, "\n  ");
        tv_put_wrapped(out, f->help, 2, WIDTH);
    }
    if (f->name[length]) {
        tv_put(out, "\n  ");
        tv_put_wrapped(out, tv_format(out->cx, "Also:%s", f->name + length), 2, WIDTH);
    }
    if (f->example)
        tv_printf(out, "\n  > %s", f->example);
    if (f->example && f->result)
        tv_printf(out, "\n  %s", f->result);
}

void tv_put_function_help(tv_text *out, const tv_scope *scope, const char *name)
{
    const tv_function *function = name ? tv_find_function(scope, name) : NULL;
    if (!name)
        put_overview(out, scope);
    else if (function)
        put_function(out, function);
    else
        tv_put_value(out, tv_evaluate(out->cx, scope, &(tv_node){TV_NODE_NAME, .text = name}));
}
