#include "verify/selection.h"

#include "base/text.h"

#include <fnmatch.h>

static bool matches_name(tv_ctx *cx, const char *glob, const char *name)
{
    return fnmatch(glob, name, 0) == 0 ||
           fnmatch(glob, tv_substring(cx, name, strcspn(name, "<,")), 0) == 0;
}

static bool matches_path(tv_ctx *cx, const char *glob, const char *path)
{
    if (strpbrk(glob, "*?[") && !strpbrk(glob, "/."))
        return false;
    glob += tv_starts_with(glob, "./") ? strlen("./") : 0;
    const char *below = tv_format(cx, "%s%s*", glob, tv_ends_with(glob, "/") ? "" : "/");
    for (const char *part = path; *glob && *part; part += *part == '/') {
        if (fnmatch(glob, part, 0) == 0 || fnmatch(below, part, 0) == 0)
            return true;
        part += strcspn(part, "/");
    }
    return false;
}

/* Every glob is tried, so that each one that matches is known to have. */
static bool any_matches(tv_ctx *cx, tv_selection *selection, tv_strings globs, const char *text,
                        bool (*matches)(tv_ctx *cx, const char *glob, const char *text))
{
    bool any = false;
    for (size_t i = 0; i < globs.count; i++) {
        if (!matches(cx, globs.at[i], text))
            continue;
        tv_map_put(cx, &selection->matched, globs.at[i], strlen(globs.at[i]), selection);
        any = true;
    }
    return any;
}

tv_selected tv_select_name(tv_ctx *cx, tv_selection *selection, const char *name)
{
    bool asked_for =
        any_matches(cx, selection, selection->only, name, matches_name) || !selection->only.count;
    bool excluded = any_matches(cx, selection, selection->exclude, name, matches_name);
    return !asked_for ? TV_NOT_ASKED_FOR : excluded ? TV_EXCLUDED : TV_SELECTED;
}

bool tv_excludes_path(tv_ctx *cx, tv_selection *selection, const char *path)
{
    return any_matches(cx, selection, selection->exclude, path, matches_path);
}

static void warn_of_unused(tv_ctx *cx, const tv_selection *selection, const char *option,
                           tv_strings globs)
{
    for (size_t i = 0; i < globs.count; i++)
        if (!tv_map_get(&selection->matched, globs.at[i], strlen(globs.at[i])))
            tv_warn(cx, TV_NOWHERE, "%s '%s' matches nothing", option, globs.at[i]);
}

void tv_warn_of_unused_globs(tv_ctx *cx, const tv_selection *selection)
{
    warn_of_unused(cx, selection, "--only", selection->only);
    warn_of_unused(cx, selection, "--exclude", selection->exclude);
}
