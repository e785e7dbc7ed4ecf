/* The calculator at a terminal: with libedit, history and completion; without, plain lines. */
#include "cli/calculator/calculator.h"

#include "base/file.h"
#include "cli/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>

static const char *prompt_of(const tv_calculator *c)
{
    return c->pending.length ? "... " : "tv> ";
}

/* False when the user leaves. An empty line gives up on an open statement. */
static bool take_line(tv_calculator *c, const char *line)
{
    if (!c->pending.length && (tv_equal(line, "quit\n") || tv_equal(line, "exit\n")))
        return false;
    tv_calculate(c, line, strlen(line), tv_equal(line, "\n") ? TV_INPUT_ENDS : TV_INPUT_PAUSES);
    return !tv_failed(c->cx);
}

#ifdef TV_HAVE_LIBEDIT
#include <histedit.h>

enum { HISTORY_LINES = 1000 };

static tv_calculator *calculator_of(EditLine *editor)
{
    tv_calculator *c = NULL;
    el_get(editor, EL_CLIENTDATA, &c);
    return c;
}

static const char *show_prompt(EditLine *editor)
{
    return prompt_of(calculator_of(editor));
}

typedef struct {
    const char *typed;
    const char *first; /* the first match */
    size_t common;     /* how much of it all matches share */
    tv_text all;
} matches;

static void offer(void *data, const char *name)
{
    matches *m = data;
    if (!tv_starts_with(name, m->typed))
        return;
    if (!m->first) {
        m->first = tv_substring(m->all.cx, name, strlen(name));
        m->common = strlen(m->first);
    }
    while (strncmp(m->first, name, m->common) != 0)
        m->common--;
    tv_printf(&m->all, "%s ", name);
}

/* Adds what all names that fit have in common; if that is nothing, lists them. */
static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    tv_calculator *calculator = calculator_of(editor);
    tv_ctx *cx = calculator->cx;
    const LineInfo *line = el_line(editor);
    const char *start = line->cursor;
    while (start > line->buffer && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    size_t typed = (size_t)(line->cursor - start);
    if (!typed)
        return CC_REFRESH;

    tv_mark mark = tv_ctx_mark(cx);
    matches m = {tv_substring(cx, start, typed), .all = {.cx = cx}};
    tv_visit_names(&calculator->variables.scope, offer, &m);
    if (m.common > typed) {
        el_insertstr(editor, tv_substring(cx, m.first + typed, m.common - typed));
    } else if (m.first) {
        tv_text list = {.cx = cx};
        tv_put_wrapped(&list, tv_string(&m.all), 0, tv_terminal_width(stdout) - 1);
        printf("\n%s\n", tv_string(&list));
    }
    tv_ctx_rewind(cx, mark);
    return !m.first ? CC_ERROR : m.common > typed ? CC_REFRESH : CC_REDISPLAY;
}

/* $XDG_STATE_HOME/tvcheck/history, with its folders made; NULL if there is no home. */
static const char *history_path(tv_ctx *cx)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!(state && *state) && !(home && *home))
        return NULL;
    const char *path = state && *state ? tv_format(cx, "%s/tvcheck/history", state)
                                       : tv_format(cx, "%s/.local/state/tvcheck/history", home);
    tv_make_parent_folders(cx, path);
    return path;
}

/* libedit writes only to a FILE, so the history goes through a temporary one. */
static void save_history(tv_ctx *cx, History *lines, const char *path)
{
    HistEvent event;
    FILE *spool = tv_failed(cx) ? NULL : tmpfile();
    if (!spool)
        return;
    long length = history(lines, &event, H_SAVE_FP, spool) < 0 ? 0 : ftell(spool);
    char *bytes = length > 0 ? tv_alloc_raw(cx, (size_t)length) : NULL;
    if (bytes && fseek(spool, 0, SEEK_SET) == 0 && fread(bytes, (size_t)length, 1, spool) == 1 &&
        !tv_write_file(cx, path, bytes, (size_t)length))
        tv_warn(cx, TV_NOWHERE, "%s", tv_take_error(cx).message);
    fclose(spool);
}

/* The handler exists only so that SIGINT interrupts the read. */
static void on_interrupt(int signal)
{
    (void)signal;
}

static void edit_lines(tv_calculator *c, EditLine *editor, History *lines)
{
    HistEvent event;
    for (int count;;) {
        struct sigaction interrupt = {.sa_handler = on_interrupt}, previous;
        sigaction(SIGINT, &interrupt, &previous);
        const char *line = el_gets(editor, &count);
        bool interrupted = !line && count < 0 && errno == EINTR;
        sigaction(SIGINT, &previous, NULL);
        if (!line)
            putchar('\n');
        if (interrupted) {
            c->pending.length = 0;
            el_reset(editor);
            continue;
        }
        if (line && *line != '\n')
            history(lines, &event, H_ENTER, line);
        if (!line || !take_line(c, line))
            return;
    }
}

static bool read_with_editor(tv_calculator *c)
{
    EditLine *editor = el_init("tvcheck", stdin, stdout, stderr);
    History *lines = editor ? history_init() : NULL;
    if (lines) {
        HistEvent event;
        const char *path = history_path(c->cx);
        history(lines, &event, H_SETSIZE, HISTORY_LINES);
        history(lines, &event, H_SETUNIQUE, 1);
        if (path)
            history(lines, &event, H_LOAD, path);
        el_set(editor, EL_CLIENTDATA, c);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_PROMPT, show_prompt);
        el_set(editor, EL_HIST, history, lines);
        /* el_set would leak here. */
        el_wset(editor, EL_ADDFN, L"complete", L"Complete a name", complete);
        el_set(editor, EL_BIND, "^I", "complete", NULL);
        el_source(editor, NULL);
        edit_lines(c, editor, lines);
        if (path)
            save_history(c->cx, lines, path);
        history_end(lines);
    }
    if (editor)
        el_end(editor);
    return lines != NULL;
}
#else
static bool read_with_editor(tv_calculator *c)
{
    (void)c;
    return false;
}
#endif

static void read_without_editor(tv_calculator *c)
{
    char *line = NULL;
    size_t capacity = 0;
    do {
        fputs(prompt_of(c), stdout);
        fflush(stdout);
    } while (getline(&line, &capacity, stdin) > 0 && take_line(c, line));
    free(line);
}

void tv_prompt(tv_calculator *calculator)
{
    tv_start_input(calculator, "<prompt>");
    calculator->had_output = true;
    setlocale(LC_CTYPE, ""); /* so that pasted curly quotes arrive whole */
    printf("tvcheck %s. Type help for the functions, Ctrl-D to leave.\n", tv_version());
    if (!read_with_editor(calculator))
        read_without_editor(calculator);
    /* An error at the prompt does not set the exit code. */
    calculator->had_error = calculator->had_undecided = false;
}
