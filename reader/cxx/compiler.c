/* Runs the user's compiler on one translation unit with every open question. If that fails, those
 * that its errors name are dropped and the rest asked again; if it names none, the files may clash,
 * and each is tried alone. */
#include "reader/cxx/compiler.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ROUNDS 8
#define MAX_SECONDS 600 /* of CPU time, for each of the compiler's processes */
#define MAX_OUTPUT ((size_t)256 << 20)

extern char **environ;

typedef struct {
    tv_ctx *cx;
    tv_reader *reader;
    const char *source, *object, *log; /* paths */
} session;

static const tv_header *header_of(tv_reading question)
{
    return question.instance->decl->unit->header;
}

static void push_pair(tv_ctx *cx, tv_strings *words, const char *option, const char *value)
{
    TV_PUSH(cx, words, option);
    TV_PUSH(cx, words, value);
}

/* The shell splits COMMAND, as it is the user's own. All that we add stays whole words. */
static tv_strings command_line(const session *s, tv_readings questions)
{
    tv_ctx *cx = s->cx;
    const tv_reader_options *options = &s->reader->options;
    tv_strings words = {0};
    push_pair(cx, &words, "sh", "-c");
    push_pair(cx, &words,
              tv_format(cx, "ulimit -t %d 2>/dev/null; %s \"$@\"", MAX_SECONDS, options->cxx),
              "sh");
    if (!strstr(options->cxx, "-std"))
        TV_PUSH(cx, &words, "-std=c++17");
    for (size_t i = 0; i < options->defines.count; i++)
        push_pair(cx, &words, "-D", options->defines.at[i]);
    for (size_t i = 0; i < options->include_dirs.count; i++)
        push_pair(cx, &words, "-I", options->include_dirs.at[i]);
    for (size_t i = 0; i < s->reader->implied_dirs.count; i++)
        push_pair(cx, &words, "-I", s->reader->implied_dirs.at[i]);
    for (size_t i = 0; i < questions.count; i++)
        if (!i || header_of(questions.at[i]) != header_of(questions.at[i - 1]))
            push_pair(cx, &words, "-include", header_of(questions.at[i])->real_path);
    push_pair(cx, &words, "-c", s->source);
    push_pair(cx, &words, "-o", s->object);
    TV_PUSH(cx, &words, NULL);
    return words;
}

static bool compile(const session *s, tv_readings questions)
{
    const char *text = tv_questions_text(s->cx, questions);
    tv_strings words = command_line(s, questions);
    if (tv_failed(s->cx) || !tv_write_file(s->cx, s->source, text, strlen(text)))
        return false;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, s->log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int error = posix_spawn(&child, "/bin/sh", &streams, NULL, (char *const *)words.at, environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error)
        return tv_fail(s->cx, "cannot start the compiler: %s", strerror(error));
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static void give_up(tv_ctx *cx, tv_trait *trait, const char *why)
{
    trait->state = TV_TRAIT_UNREADABLE;
    trait->reason = tv_format(cx, "%s%s--cxx failed: %.500s", trait->reason ? trait->reason : "",
                              trait->reason ? "; " : "", why);
}

/* `text` is " SrcLayout=... DstLayout=...;". */
static void take_answer(tv_ctx *cx, tv_trait *trait, const char *text)
{
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const char *key = tv_format(cx, " %s=", tv_member_name(id)), *at = strstr(text, key);
        const char *value =
            at ? tv_substring(cx, at + strlen(key), strcspn(at + strlen(key), " ;")) : NULL;
        tv_set_layout(trait, id, value ? tv_parse_layout(cx, value) : NULL);
    }
    const char *shape = strstr(text, " Shape_MNK=");
    if (trait->kind == TV_MMA_TRAIT && shape && (shape = strchr(shape, '=') + 1))
        trait->mma.shape_mnk = tv_parse_tuple(cx, tv_substring(cx, shape, strcspn(shape, ";")));
    trait->state = TV_TRAIT_READ;
    trait->reason = NULL;
    if (tv_failed(cx))
        give_up(cx, trait, tv_take_error(cx).message);
}

/* The number after the mark at `at`, or `count` if there is none below that. */
static size_t number_after(const char *at, size_t count)
{
    char *end;
    const char *digits = at + strlen(TV_ANSWER_MARK);
    size_t number = strtoul(digits, &end, 10);
    return end > digits && number < count ? number : count;
}

static void read_answers(const session *s, tv_readings questions)
{
    size_t length = 0;
    const char *object = tv_read_file(s->cx, s->object, MAX_OUTPUT, &length);
    tv_take_error(s->cx); /* a question with no answer leaves its trait undecided */
    bool *answered = TV_ARRAY(s->cx, bool, questions.count + 1);
    for (const char *p = object; answered && p && p < object + length; p += strlen(p) + 1) {
        const char *mark = strstr(p, TV_ANSWER_MARK);
        size_t i = mark ? number_after(mark, questions.count) : questions.count;
        if (i == questions.count || !strstr(mark, " ThrID=") || !tv_ends_with(mark, ";"))
            continue;
        take_answer(s->cx, questions.at[i].trait, mark);
        answered[i] = true;
    }
    for (size_t i = 0; answered && i < questions.count; i++)
        if (!answered[i])
            give_up(s->cx, questions.at[i].trait, "its output is no plain object file");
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

/* Gives up the questions that the log names, and returns the rest. */
static tv_readings unblamed(tv_ctx *cx, tv_readings questions, const char *log)
{
    tv_readings rest = {0};
    const char **blame = TV_ARRAY(cx, const char *, questions.count + 1);
    for (const char *p = log; blame && (p = strstr(p, TV_ANSWER_MARK)); p++) {
        size_t i = number_after(p, questions.count);
        blame[i] = blame[i] ? blame[i] : error_line(cx, log, p);
    }
    for (size_t i = 0; blame && i < questions.count; i++)
        if (blame[i])
            give_up(cx, questions.at[i].trait, blame[i]);
        else
            TV_PUSH(cx, &rest, questions.at[i]);
    return rest;
}

static void ask(const session *s, tv_readings questions);

/* False if they are all of one file. */
static bool ask_file_by_file(const session *s, tv_readings all)
{
    if (header_of(all.at[0]) == header_of(all.at[all.count - 1]))
        return false;
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && header_of(all.at[end]) == header_of(all.at[start]))
            end++;
        ask(s, (tv_readings){all.at + start, end - start, end - start});
    }
    return true;
}

static void ask(const session *s, tv_readings questions)
{
    for (size_t round = 1; questions.count && !tv_failed(s->cx); round++) {
        unlink(s->object);
        if (compile(s, questions)) {
            read_answers(s, questions);
            return;
        }
        const char *log =
            tv_failed(s->cx) ? NULL : tv_read_file(s->cx, s->log, MAX_OUTPUT, &(size_t){0});
        if (!log)
            return;
        bool in_headers = !strstr(log, TV_ANSWER_MARK) || strstr(log, "redefinition");
        if (in_headers && ask_file_by_file(s, questions))
            return;
        tv_readings rest = unblamed(s->cx, questions, log);
        bool stuck = rest.count == questions.count || round == MAX_ROUNDS;
        for (size_t i = 0; stuck && i < rest.count; i++)
            give_up(s->cx, rest.at[i].trait, error_line(s->cx, log, log));
        questions = stuck ? (tv_readings){0} : rest;
    }
}

void tv_reader_compile(tv_reader *reader)
{
    tv_ctx *cx = reader->cx;
    if (!reader->questions.count || tv_failed(cx))
        return;
    const char *tmp = getenv("TMPDIR");
    char *folder = (char *)tv_format(cx, "%s/tvcheck-XXXXXX", tmp && *tmp ? tmp : "/tmp");
    if (tv_failed(cx) || !mkdtemp(folder)) {
        tv_fail(cx, "cannot make the folder %s: %s", folder, strerror(errno));
        return;
    }
    const char *suffix = strstr(reader->options.cxx, "nvcc") ? "cu" : "cpp";
    session s = {cx, reader, tv_format(cx, "%s/traits.%s", folder, suffix),
                 tv_format(cx, "%s/traits.o", folder), tv_format(cx, "%s/log", folder)};
    ask(&s, reader->questions);
    reader->questions = (tv_readings){0};
    unlink(s.source);
    unlink(s.object);
    unlink(s.log);
    rmdir(folder);
}
