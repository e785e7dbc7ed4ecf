/* Reads a compiler's log, to find what to leave out so that the other ops can still run.
 *
 *     ops.hpp(12): error: static assertion failed
 *               detected during instantiation of ... at line 2 of tvcheck_probe_3
 *     ptxas application ptx input, line 41; error   : Not a name of any known instruction
 *
 * An error that arises in a probe, or from what a probe instantiates, is that op's alone. Any other
 * belongs to the declaration at its line, and to every op that uses that. */
#include "verify/probe/program.h"

#include <stdlib.h>

typedef struct {
    const char *text;    /* up to the next error */
    const char *message; /* without its place */
    const char *path;    /* NULL for the assembler's */
    size_t line;
} error;

static const char *first_line(tv_ctx *cx, const char *text)
{
    return tv_substring(cx, text, strcspn(text, "\n"));
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* Where the message starts, if the line opens an error. Quoted source is indented. */
static const char *message_of(const char *line)
{
    static const char *const marks[] = {"): error", "): catastrophic error", "; error ",
                                        "; fatal ", "ptxas error ",          "ptxas fatal "};
    for (size_t i = 0; *line != ' ' && i < TV_COUNT(marks); i++) {
        const char *mark = strstr(line, marks[i]);
        const char *colon = mark ? strstr(mark + 2, ": ") : NULL;
        if (colon)
            return colon + 2;
    }
    return NULL;
}

/* The start of the first line from `log` on that opens an error, or the end of the log. */
static const char *find_error(tv_ctx *cx, const char *log)
{
    while (*log && !message_of(first_line(cx, log)))
        log = next_line(log);
    return log;
}

/* Takes the next error from `*log`. */
static bool next_error(tv_ctx *cx, const char **log, error *e)
{
    const char *start = find_error(cx, *log), *line = first_line(cx, start);
    const char *message = message_of(line);
    if (!message)
        return false;
    *log = find_error(cx, next_line(start));
    *e = (error){tv_substring(cx, start, (size_t)(*log - start)), message};
    const char *number = strstr(line, ", line "), *close = strstr(line, "): ");
    if (tv_starts_with(line, "ptxas")) {
        e->line = number ? strtoul(number + strlen(", line "), NULL, 10) : 0;
    } else if (close) {
        for (number = close; number > line && *number != '(';)
            number--;
        e->path = tv_substring(cx, line, (size_t)(number - line));
        e->line = strtoul(number + 1, NULL, 10);
    }
    return true;
}

static const char *describe(tv_ctx *cx, tv_reader *reader, const error *e)
{
    if (!e->path && e->line)
        return tv_format(cx, "PTX line %zu: %s", e->line, e->message);
    if (!e->path || tv_starts_with(e->path, TV_PROBE_PREFIX))
        return e->message;
    return tv_format(cx, "%s:%zu: %s%s", tv_file_display_name(reader, e->path), e->line, e->message,
                     strstr(e->message, "open source file") ? "; add its folder with -I" : "");
}

const char *tv_first_error(tv_ctx *cx, tv_reader *reader, const char *log)
{
    error e;
    const char *rest = log;
    return next_error(cx, &rest, &e) ? describe(cx, reader, &e) : first_line(cx, log);
}

static tv_probed_op *probe_named_in(tv_probe_batch batch, const char *text)
{
    const char *name = strstr(text, TV_PROBE_PREFIX);
    size_t index = name ? strtoul(name + strlen(TV_PROBE_PREFIX), NULL, 10) : batch.count;
    return index < batch.count ? batch.at[index] : NULL;
}

/* The probe whose kernel holds a line of the PTX. */
static tv_probed_op *probe_at_line(tv_ctx *cx, tv_probe_batch batch, const char *ptx, size_t line)
{
    const char *opening = "";
    for (size_t n = 1; n <= line && *ptx; n++, ptx = next_line(ptx)) {
        const char *text = *ptx == '.' ? first_line(cx, ptx) : "";
        opening = strstr(text, ".entry") || strstr(text, ".func") ? text : opening;
    }
    return probe_named_in(batch, opening);
}

static bool fail(tv_ctx *cx, tv_probed_op *s, const char *message, bool own)
{
    if (s->failure)
        return false;
    s->failure = tv_format(cx, "%s does not compile: %s", own ? "it" : "what it uses", message);
    s->own_failure = own;
    return true;
}

/* An instruction that only this target lacks may be right for another. */
bool tv_fail_in_assembler(tv_ctx *cx, tv_probed_op *s, const char *message)
{
    if (!fail(cx, s, message, true))
        return false;
    s->is_invalid = !strstr(message, ".target") && !strstr(message, "ISA .version");
    return true;
}

static bool fail_users(tv_ctx *cx, const tv_exclusions *exclusions, tv_probe_batch batch)
{
    bool changed = false, own;
    for (size_t i = 0; i < batch.count; i++) {
        const char *reason = tv_excluded_dependency(exclusions, &batch.at[i]->source, &own);
        if (reason)
            changed |= fail(cx, batch.at[i], reason, own);
    }
    return changed;
}

/* An op is given the first error that bears on it, since later ones tend to follow from that. */
bool tv_attribute_errors(tv_ctx *cx, tv_exclusions *exclusions, tv_probe_batch batch,
                         const tv_compiled *compiled)
{
    bool changed = false, removed = false;
    const char *log = compiled->log;
    for (error e; next_error(cx, &log, &e);) {
        const char *message = describe(cx, exclusions->reader, &e);
        tv_probed_op *s = probe_named_in(batch, e.text);
        s = s || e.path ? s : probe_at_line(cx, batch, compiled->ptx.at, e.line);
        if (s && removed) /* an error in a header can hide the op, so it gets another try */
            continue;
        if (s) {
            changed |= fail_users(cx, exclusions, (tv_probe_batch){&s, 1, 1});
            changed |= e.path ? fail(cx, s, message, true) : tv_fail_in_assembler(cx, s, message);
        } else if (e.path) {
            removed |= tv_exclude_line(exclusions, e.path, e.line, message);
        }
    }

    /* No probe needs a trait, and a trait would fail next if its op were left out. */
    for (size_t i = 0; removed && i < batch.count; i++)
        tv_exclude_traits(exclusions, &batch.at[i]->source,
                          "it uses a trait, and the traits were left out after an error");
    return fail_users(cx, exclusions, batch) || changed || removed;
}
