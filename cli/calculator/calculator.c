#include "cli/calculator/calculator.h"

#include "algebra/notation/script.h"
#include "cli/terminal.h"
#include "verify/json.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_STATEMENT_BYTES = 1 << 20 };

/* What one statement gave. */
typedef struct {
    const tv_value *value;
    const char *text; /* to print, or NULL */
    const char *steps;
} outcome;

static void set_witness(tv_ctx *cx, json_t *object, const char *key, const tv_tuple *t)
{
    if (t && t->kind == TV_TUPLE_INT)
        tv_json_set(cx, object, key, tv_json_int(cx, t->value));
}

static void print_json(tv_ctx *cx, outcome o)
{
    tv_diagnostic error = tv_take_error(cx);
    json_t *line = json_object();
    if (error.message) {
        tv_json_set_text(cx, line, error.status == TV_LIMIT ? "undecided" : "error", error.message);
        tv_json_set_count(cx, line, "line", tv_span_line(error.at));
        tv_json_set_count(cx, line, "column", tv_span_column(error.at));
    } else {
        tv_json_set_text(cx, line, "value", o.text);
    }
    if (o.value && o.value->kind == TV_VALUE_ANSWER && o.value->answer.why) {
        tv_json_set_text(cx, line, "reason", o.value->answer.why);
        json_t *witness = tv_json_set(cx, line, "witness", json_object());
        set_witness(cx, witness, "index", o.value->answer.index);
        set_witness(cx, witness, "other_index", o.value->answer.other_index);
        set_witness(cx, witness, "value", o.value->answer.value);
    }
    tv_text warnings = {.cx = cx};
    for (size_t i = 0; i < cx->warning_count; i++)
        tv_printf(&warnings, "%s%s", i ? "\n" : "", tv_warning(cx, i));
    tv_keep_warnings(cx, 0);
    tv_json_set_text(cx, line, "warning", warnings.data);
    tv_json_set_text(cx, line, "steps", *o.steps ? o.steps : NULL);
    if (!tv_failed(cx) && json_dumpf(line, stdout, 0) == 0)
        putchar('\n');
    json_decref(line);
}

static void print_text(tv_ctx *cx, outcome o)
{
    fputs(o.steps, stdout);
    if (tv_failed(cx) || cx->warning_count) {
        fflush(stdout);
        tv_print_problems_as(cx, cx->status == TV_LIMIT ? "undecided" : "error");
    }
    if (!o.text)
        return;
    tv_text out = {.cx = cx};
    tv_put_printable(&out, o.text);
    if (o.value && o.value->kind == TV_VALUE_ANSWER && o.value->answer.why)
        tv_printf(&out, ": %s", o.value->answer.why);
    puts(tv_string(&out));
}

static void print(tv_calculator *c, outcome o)
{
    tv_ctx *cx = c->cx;
    if (tv_failed(cx))
        o = (outcome){.steps = o.steps};
    c->had_undecided |= cx->status == TV_LIMIT;
    c->had_error |= tv_failed(cx) && cx->status != TV_LIMIT;
    c->had_output |= o.text || tv_failed(cx);
    if (c->json && (o.text || tv_failed(cx)))
        print_json(cx, o);
    else
        print_text(cx, o);
}

/* True if the statement's memory must be kept. */
static bool run_statement(tv_calculator *c, const tv_statement *statement)
{
    tv_ctx *cx = c->cx;
    tv_text steps = {.cx = cx};
    outcome o = {0};
    cx->explanation = c->explain ? &steps : NULL;
    if (!statement->parameters.count)
        o.value = tv_statement_value(cx, &c->variables.scope, statement, (tv_values){0});
    cx->explanation = NULL;
    o.steps = tv_string(&steps);

    bool keep = statement->name && tv_define(cx, &c->variables, statement, o.value);
    if (!statement->name || cx->warning_count) {
        o.text = o.value ? tv_value_text(cx, o.value) : NULL;
    } else if (!c->had_output) {
        free(c->last_definition);
        c->last_definition = o.value ? strdup(tv_value_text(cx, o.value)) : NULL;
    }
    tv_locate(cx, statement->at, 0);
    print(c, o);
    return keep;
}

/* `help` and `help NAME` are lines, not expressions. */
static bool run_help(tv_calculator *c, tv_lexer *lexer)
{
    tv_lexer after = *lexer;
    tv_token word = tv_lex(&after);
    if (!tv_token_is(&word, "help"))
        return false;
    tv_lexer after_name = after;
    tv_token name = tv_lex(&after_name);
    if (!name.starts_line && name.kind != TV_TOKEN_NAME)
        return false;
    *lexer = name.starts_line ? after : after_name;
    tv_text out = {.cx = c->cx};
    tv_put_function_help(&out, &c->variables.scope,
                         name.starts_line ? NULL : tv_span_text(c->cx, name.at));
    tv_locate(c->cx, name.at, 0);
    print(c, (outcome){.text = tv_string(&out), .steps = ""});
    return true;
}

static bool at_end(tv_lexer lexer)
{
    return tv_lex(&lexer).kind == TV_TOKEN_END;
}

/* Returns the offset of the text that must wait for more. */
static size_t run_source(tv_calculator *c, const tv_source *source, tv_input_state state,
                         bool *keep)
{
    tv_ctx *cx = c->cx;
    tv_lexer lexer = {source, TV_EXPRESSIONS};
    if (source->first_line == 1)
        tv_read_format(cx, &lexer);
    while (!tv_failed(cx) && !ferror(stdout)) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_statement statement;
        tv_reset_steps(cx);
        if (run_help(c, &lexer))
            continue;
        if (!tv_parse_statement(cx, &lexer, &statement))
            break;
        bool waits = state == TV_INPUT_CONTINUES ? statement.open || at_end(lexer)
                                                 : state == TV_INPUT_PAUSES && statement.open;
        if (waits && source->length - statement.at.offset < MAX_STATEMENT_BYTES) {
            tv_take_error(cx); /* the statement is parsed again when the rest has come */
            return statement.at.offset;
        }
        if (run_statement(c, &statement))
            *keep = true;
        else
            tv_ctx_rewind(cx, mark);
    }
    return source->length;
}

static void add_pending(tv_ctx *cx, tv_pending *pending, const char *bytes, size_t length)
{
    if (!length)
        return;
    if (pending->length + length > TV_MAX_FILE_BYTES) {
        tv_exceed(cx, "%s: a line is longer than the limit of %zu MiB", pending->name,
                  TV_MAX_FILE_BYTES >> 20);
        return;
    }
    if (pending->length + length > pending->capacity) {
        char *grown = realloc(pending->bytes, 2 * (pending->length + length));
        if (!grown) {
            tv_exceed(cx, "out of memory");
            return;
        }
        pending->bytes = grown;
        pending->capacity = 2 * (pending->length + length);
    }
    memcpy(pending->bytes + pending->length, bytes, length);
    pending->length += length;
}

void tv_start_input(tv_calculator *calculator, const char *name)
{
    calculator->pending.name = name;
    calculator->pending.length = calculator->pending.lines_done = 0;
}

void tv_calculate(tv_calculator *calculator, const char *bytes, size_t length, tv_input_state state)
{
    tv_ctx *cx = calculator->cx;
    tv_pending *pending = &calculator->pending;
    add_pending(cx, pending, bytes, length);
    if (state != TV_INPUT_ENDS && !memchr(bytes, '\n', length))
        return;
    size_t whole = pending->length; /* bytes of whole lines */
    while (state != TV_INPUT_ENDS && whole && pending->bytes[whole - 1] != '\n')
        whole--;
    /* UTF-16 cannot be cut at a byte, so it waits for its end. */
    if (!whole || (state != TV_INPUT_ENDS && memchr(pending->bytes, '\0', pending->length)))
        return;

    tv_mark mark = tv_ctx_mark(cx);
    size_t tail_length = pending->length - whole;
    const char *tail = tv_duplicate(cx, pending->bytes + whole, tail_length);
    tv_source *source = tv_source_of(cx, pending->name, pending->bytes, whole);
    if (!source || !tail)
        return;
    source->first_line = pending->lines_done + 1;
    bool keep = false;
    size_t done = run_source(calculator, source, state, &keep);
    pending->lines_done = tv_span_line((tv_span){source, (uint32_t)done, 0}) - 1;
    pending->length = 0;
    add_pending(cx, pending, source->text + done, source->length - done);
    add_pending(cx, pending, tail, tail_length);
    if (fflush(stdout) != 0 || ferror(stdout))
        tv_fail(cx, "cannot write the output: %s", strerror(errno));
    if (!keep && !tv_failed(cx))
        tv_ctx_rewind(cx, mark);
}

void tv_calculator_finish(tv_calculator *calculator)
{
    if (calculator->last_definition && !calculator->had_output && !tv_failed(calculator->cx))
        print(calculator, (outcome){.text = calculator->last_definition, .steps = ""});
    if (fflush(stdout) != 0)
        tv_fail(calculator->cx, "cannot write the output: %s", strerror(errno));
    free(calculator->pending.bytes);
    free(calculator->last_definition);
    tv_variables_free(&calculator->variables);
}
