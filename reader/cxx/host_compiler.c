/* Runs the user's compiler on one translation unit with a query for each unread trait. If that
 * fails, the queries that its errors name are dropped and the rest compiled again; if it names
 * none, the files may clash, and each is tried alone. */
#include "reader/cxx/cxx.h"

#include "base/file.h"
#include "base/process.h"
#include "reader/op_source.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_ROUNDS 8
#define MAX_SECONDS 600 /* of CPU time, for each of the compiler's processes */
#define MAX_OUTPUT ((size_t)256 << 20)

typedef struct {
    tv_ctx *cx;
    tv_reader *reader;
    const char *folder, *source, *object, *log, *macros; /* paths */
    bool sets_standard, runs_nvcc;                       /* of the command */
} session;

typedef TV_LIST(tv_unit *) units;

static const tv_header *header_of(tv_trait_instance query)
{
    return query.instance->decl->unit->header;
}

static void push_pair(tv_ctx *cx, tv_strings *words, const char *option, const char *value)
{
    TV_PUSH(cx, words, option);
    TV_PUSH(cx, words, value);
}

/* Looks through the words of the user's command, as far as they can be told without a shell. */
static void inspect_command(session *s, const char *command)
{
    static const char separators[] = " \t\n'\";";
    for (const char *p = command; *(p += strspn(p, separators)); p += strcspn(p, separators)) {
        const char *word = tv_substring(s->cx, p, strcspn(p, separators));
        s->sets_standard |= tv_is_among(word, strcspn(word, "="), "-std --std");
        s->runs_nvcc |= word[0] != '-' && strstr(tv_base_name(word), "nvcc");
    }
}

/* A header that cannot be indexed in all its branches goes to the compiler as it is. */
static tv_compiler_inputs inputs_for(const session *s, units of)
{
    tv_strings headers = {0};
    for (size_t i = 0; i < of.count; i++)
        tv_add_string_once(s->cx, &headers, of.at[i]->header->path);
    tv_compiler_inputs inputs =
        tv_compiler_inputs_of(&(tv_exclusions){s->reader}, headers, s->folder);
    if (!tv_failed(s->cx))
        return inputs;
    tv_recover(s->cx);
    return (tv_compiler_inputs){headers};
}

/* A host compiler cannot read CuTe as a device would. So under --arch, the libraries of a header
 * that tests the device's macros are included first, and only then are those macros defined.
 * Returns their definitions. */
static const char *include_device_macros(const session *s, units of, tv_strings *included)
{
    tv_text definitions = {.cx = s->cx};
    for (size_t i = 0; i < of.count; i++) {
        const tv_unit *unit = of.at[i];
        for (size_t k = 0; unit->device_definitions.count && k < unit->imports.count; k++)
            tv_add_string_once(s->cx, included, unit->imports.at[k]->path);
        for (size_t k = 0; k < unit->device_definitions.count; k++)
            tv_put(&definitions, unit->device_definitions.at[k]);
    }
    if (definitions.length)
        TV_PUSH(s->cx, included, s->macros);
    return tv_string(&definitions);
}

static tv_strings arguments_for(const session *s, const tv_compiler_inputs *inputs,
                                tv_strings first)
{
    tv_ctx *cx = s->cx;
    const tv_reader_options *options = &s->reader->options;
    const struct {
        const char *option;
        tv_strings values;
    } lists[] = {{"-D", options->defines},
                 {"-I", options->include_dirs},
                 {"-I", s->reader->implied_dirs},
                 {"-I", inputs->include_dirs},
                 {"-include", first},
                 {"-include", inputs->headers}};
    tv_strings words = {0};
    if (!s->sets_standard)
        TV_PUSH(cx, &words, "-std=c++17");
    for (size_t i = 0; i < TV_COUNT(lists); i++)
        for (size_t k = 0; k < lists[i].values.count; k++)
            push_pair(cx, &words, lists[i].option, lists[i].values.at[k]);
    push_pair(cx, &words, "-c", s->source);
    push_pair(cx, &words, "-o", s->object);
    return words;
}

static bool compile(const session *s, units of, const char *code)
{
    tv_ctx *cx = s->cx;
    tv_compiler_inputs inputs = inputs_for(s, of);
    tv_strings files = inputs.replacements, first = {0};
    push_pair(cx, &files, s->source, code);
    push_pair(cx, &files, s->macros, include_device_macros(s, of, &first));
    for (size_t i = 0; i + 1 < files.count && !tv_failed(cx); i += 2)
        tv_write_file(cx, files.at[i], files.at[i + 1], strlen(files.at[i + 1]));
    const char *command =
        tv_format(cx, "ulimit -t %d 2>/dev/null; %s", MAX_SECONDS, s->reader->options.cxx);
    bool compiled = tv_run_command(cx, command, arguments_for(s, &inputs, first), s->log);
    for (size_t i = 0; i < files.count; i += 2)
        unlink(files.at[i]);
    return compiled;
}

static void fail_query(tv_ctx *cx, tv_trait *trait, const char *why)
{
    trait->state = TV_TRAIT_UNREADABLE;
    trait->reason = tv_format(cx, "%s%s--cxx failed: %.500s", trait->reason ? trait->reason : "",
                              trait->reason ? "; " : "", why);
}

/* `text` is " SrcLayout=... DstLayout=...;". */
static void parse_answer(tv_ctx *cx, tv_trait *trait, const char *text)
{
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const char *key = tv_format(cx, " %s=", tv_member_name(id)), *at = strstr(text, key);
        const char *value =
            at ? tv_substring(cx, at + strlen(key), strcspn(at + strlen(key), " ;")) : NULL;
        if (id < TV_E) /* the compiler is not asked for the others */
            tv_set_layout(trait, id, value ? tv_parse_layout(cx, value) : NULL);
    }
    const char *shape = strstr(text, " Shape_MNK=");
    if (trait->kind == TV_MMA_TRAIT && shape && (shape = strchr(shape, '=') + 1))
        trait->mma.shape_mnk = tv_parse_tuple(cx, tv_substring(cx, shape, strcspn(shape, ";")));
    trait->state = TV_TRAIT_READ;
    trait->reason = NULL;
    if (tv_failed(cx))
        fail_query(cx, trait, tv_take_error(cx).message);
}

/* The number after the mark at `at`, or `count` if there is none below that. */
static size_t number_after(const char *at, size_t count)
{
    char *end;
    const char *digits = at + strlen(TV_ANSWER_MARK);
    size_t number = strtoul(digits, &end, 10);
    return end > digits && number < count ? number : count;
}

static void read_answers(const session *s, tv_trait_instances queries)
{
    size_t length = 0;
    const char *object = tv_read_file(s->cx, s->object, MAX_OUTPUT, &length);
    tv_take_error(s->cx); /* a query with no answer leaves its trait undecided */
    bool *answered = TV_ARRAY(s->cx, bool, queries.count + 1);
    for (const char *p = object; answered && p && p < object + length; p += strlen(p) + 1) {
        const char *mark = strstr(p, TV_ANSWER_MARK);
        size_t i = mark ? number_after(mark, queries.count) : queries.count;
        if (i == queries.count || !strstr(mark, " ThrID=") || !tv_ends_with(mark, ";"))
            continue;
        parse_answer(s->cx, queries.at[i].trait, mark);
        answered[i] = true;
    }
    for (size_t i = 0; answered && i < queries.count; i++)
        if (!answered[i])
            fail_query(s->cx, queries.at[i].trait, "its output is no plain object file");
}

/* The first line from `from` on that tells of an error, or else the first. */
static const char *error_line(tv_ctx *cx, const char *log, const char *from)
{
    const char *line = strstr(from, "error");
    for (line = line ? line : from; line > log && line[-1] != '\n';)
        line--;
    if (tv_starts_with(line, TV_ANSWER_MARK) && strstr(line, "error"))
        line = strstr(line, "error");
    return *line ? tv_substring(cx, line, strcspn(line, "\n")) : "it gave no message";
}

/* Fails the queries that the log names, and returns the rest. */
static tv_trait_instances drop_failed(tv_ctx *cx, tv_trait_instances queries, const char *log)
{
    tv_trait_instances rest = {0};
    const char **errors = TV_ARRAY(cx, const char *, queries.count + 1);
    for (const char *p = log; errors && (p = strstr(p, TV_ANSWER_MARK)); p++) {
        size_t i = number_after(p, queries.count);
        errors[i] = errors[i] ? errors[i] : error_line(cx, log, p);
    }
    for (size_t i = 0; errors && i < queries.count; i++)
        if (errors[i])
            fail_query(cx, queries.at[i].trait, errors[i]);
        else
            TV_PUSH(cx, &rest, queries.at[i]);
    return rest;
}

static units units_of(tv_ctx *cx, tv_trait_instances queries)
{
    units of = {0};
    for (size_t i = 0; i < queries.count; i++)
        if (!i || header_of(queries.at[i]) != header_of(queries.at[i - 1]))
            TV_PUSH(cx, &of, queries.at[i].instance->decl->unit);
    return of;
}

static void run_queries(const session *s, tv_trait_instances queries);

/* False if they are all of one file. */
static bool run_file_by_file(const session *s, tv_trait_instances all)
{
    if (header_of(all.at[0]) == header_of(all.at[all.count - 1]))
        return false;
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && header_of(all.at[end]) == header_of(all.at[start]))
            end++;
        run_queries(s, (tv_trait_instances){all.at + start, end - start, end - start});
    }
    return true;
}

static void run_queries(const session *s, tv_trait_instances queries)
{
    for (size_t round = 1; queries.count && !tv_failed(s->cx); round++) {
        unlink(s->object);
        if (compile(s, units_of(s->cx, queries), tv_queries_text(s->cx, queries))) {
            read_answers(s, queries);
            return;
        }
        const char *log =
            tv_failed(s->cx) ? NULL : tv_read_file(s->cx, s->log, MAX_OUTPUT, &(size_t){0});
        if (!log)
            return;
        bool in_headers = !strstr(log, TV_ANSWER_MARK) || strstr(log, "redefinition");
        if (in_headers && run_file_by_file(s, queries))
            return;
        tv_trait_instances rest = drop_failed(s->cx, queries, log);
        bool no_progress = rest.count == queries.count || round == MAX_ROUNDS;
        for (size_t i = 0; no_progress && i < rest.count; i++)
            fail_query(s->cx, rest.at[i].trait, error_line(s->cx, log, log));
        queries = no_progress ? (tv_trait_instances){0} : rest;
    }
}

static bool open_session(session *s, tv_reader *reader)
{
    tv_ctx *cx = reader->cx;
    const char *tmp = getenv("TMPDIR");
    char *folder = (char *)tv_format(cx, "%s/tvcheck-XXXXXX", tmp && *tmp ? tmp : "/tmp");
    if (tv_failed(cx) || !mkdtemp(folder)) {
        tv_fail(cx, "cannot make the folder %s: %s", folder, strerror(errno));
        return false;
    }
    *s = (session){cx,
                   reader,
                   folder,
                   .object = tv_format(cx, "%s/traits.o", folder),
                   .log = tv_format(cx, "%s/log", folder),
                   .macros = tv_format(cx, "%s/macros.h", folder)};
    inspect_command(s, reader->options.cxx);
    s->source = tv_format(cx, "%s/traits.%s", folder, s->runs_nvcc ? "cu" : "cpp");
    return true;
}

static void close_session(const session *s)
{
    unlink(s->object);
    unlink(s->log);
    rmdir(s->folder);
}

void tv_reader_compile(tv_reader *reader)
{
    session s = {0};
    if (!reader->queries.count || !open_session(&s, reader))
        return;
    run_queries(&s, reader->queries);
    reader->queries = (tv_trait_instances){0};
    close_session(&s);
}

const char *tv_ask_compiler(tv_unit *unit, const char *code, const char *mark)
{
    tv_ctx *cx = unit->reader->cx;
    session s = {0};
    if (!open_session(&s, unit->reader))
        return NULL;
    bool compiled =
        compile(&s, (units){&unit, 1, 1}, tv_format(cx, "#line 1 \"--from\"\n%s", code));
    size_t length = 0;
    const char *output =
        tv_failed(cx) ? NULL : tv_read_file(cx, compiled ? s.object : s.log, MAX_OUTPUT, &length);
    close_session(&s);
    if (!compiled)
        return tv_fail(cx, "--cxx failed: %.500s", output ? error_line(cx, output, output) : "");
    tv_recover(cx);
    for (const char *p = output; p && p < output + length; p += strlen(p) + 1)
        if (strstr(p, mark))
            return strstr(p, mark) + strlen(mark);
    return tv_fail(cx, "--cxx failed: its output is no plain object file");
}
