/* A context's error, warnings and work limits. */
#include "base/context.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

struct tv_warning_node {
    struct tv_warning_node *older;
    tv_diagnostic warning;
};

const char *tv_version(void)
{
    return TV_VERSION;
}

void tv_ctx_set_as_cute(tv_ctx *cx, bool on)
{
    cx->as_cute = on;
}

tv_status tv_ctx_status(const tv_ctx *cx)
{
    return cx->status;
}

const char *tv_error(const tv_ctx *cx)
{
    return tv_failed(cx) ? cx->error : NULL;
}

void tv_clear_error(tv_ctx *cx)
{
    cx->status = TV_OK;
    cx->error_code = TV_E_OTHER;
    cx->error_at = TV_NOWHERE;
}

bool tv_recover(tv_ctx *cx)
{
    if (tv_can_recover(cx))
        tv_clear_error(cx);
    return !tv_failed(cx);
}

void *tv_raise_code(tv_ctx *cx, tv_status status, tv_errcode code, tv_span at, const char *format,
                    ...)
{
    if (tv_failed(cx))
        return NULL;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(cx->error, sizeof cx->error, format, args);
    va_end(args);
    if (length >= TV_MAX_MESSAGE)
        memcpy(cx->error + tv_utf8_prefix(cx->error, sizeof cx->error - sizeof "..."), "...",
               sizeof "...");
    cx->status = status;
    cx->error_code = code;
    cx->error_at = at;
    return NULL;
}

void *tv_reraise(tv_ctx *cx, tv_diagnostic error)
{
    return tv_raise_code(cx, error.status, error.code, error.at, "%s", error.message);
}

void tv_locate(tv_ctx *cx, tv_span at, size_t first_warning)
{
    if (tv_failed(cx) && !cx->error_at.source)
        cx->error_at = at;
    struct tv_warning_node *node = cx->warnings;
    for (size_t i = cx->warning_count; i > first_warning; i--, node = node->older)
        if (!node->warning.at.source)
            node->warning.at = at;
}

tv_diagnostic tv_take_error(tv_ctx *cx)
{
    tv_diagnostic taken = {cx->status, cx->error_at, NULL, cx->error_code};
    if (!tv_failed(cx))
        return taken;
    tv_clear_error(cx);
    taken.message = tv_duplicate(cx, cx->error, strlen(cx->error) + 1);
    if (!taken.message) /* the context has failed again, and stays failed */
        taken.message = "out of memory";
    return taken;
}

void tv_warn(tv_ctx *cx, tv_span at, const char *format, ...)
{
    if (cx->warning_count >= TV_MAX_WARNINGS)
        return;
    va_list args;
    va_start(args, format);
    const char *message = tv_vformat(cx, format, args);
    va_end(args);
    struct tv_warning_node *node =
        TV_MAKE(cx, struct tv_warning_node, cx->warnings, {TV_OK, at, message});
    if (node) {
        cx->warnings = node;
        cx->warning_count++;
    }
}

tv_diagnostic tv_warning_at(const tv_ctx *cx, size_t i)
{
    if (i >= cx->warning_count)
        return (tv_diagnostic){0};
    const struct tv_warning_node *node = cx->warnings;
    for (size_t newer = cx->warning_count - 1; newer > i; newer--)
        node = node->older;
    return node->warning;
}

const char *tv_warning(const tv_ctx *cx, size_t i)
{
    return tv_warning_at(cx, i).message;
}

void tv_keep_warnings(tv_ctx *cx, size_t count)
{
    for (; cx->warning_count > count; cx->warning_count--)
        cx->warnings = cx->warnings->older;
}

bool tv_enter(tv_ctx *cx)
{
    if (cx->depth >= TV_MAX_DEPTH)
        tv_exceed(cx, "this nests deeper than the limit of %d levels", TV_MAX_DEPTH);
    if (tv_failed(cx))
        return false;
    cx->depth++;
    return true;
}

void tv_leave(tv_ctx *cx)
{
    cx->depth--;
}

bool tv_spend(tv_ctx *cx, uint64_t steps)
{
    if (steps > TV_MAX_STEPS - cx->steps)
        tv_exceed(cx, "this takes more than the limit of %u steps", TV_MAX_STEPS);
    else
        cx->steps += steps;
    return !tv_failed(cx);
}

void tv_reset_steps(tv_ctx *cx)
{
    cx->steps = 0;
}
