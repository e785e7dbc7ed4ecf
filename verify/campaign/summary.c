#include "verify/campaign/campaign.h"

#include "verify/json.h"

#include <ctype.h>

/* Appends a space and the word, quoted for a POSIX shell if it needs that. */
static void put_shell_word(tv_text *out, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("+,-./:=_", *c);
    tv_put(out, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        tv_put_bytes(out, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    tv_put(out, plain ? "" : "'");
}

static void put_each(tv_text *out, const char *option, tv_strings values)
{
    for (size_t i = 0; i < values.count; i++) {
        put_shell_word(out, option);
        put_shell_word(out, values.at[i]);
    }
}

const char *tv_campaign_command(tv_ctx *cx, const tv_campaign *c,
                                const tv_campaign_options *options)
{
    tv_text out = {.cx = cx};
    tv_put(&out, "tvcheck sim --gpu");
    if (options->device)
        tv_printf(&out, " --device %d", options->device);
    put_each(&out, "--from", options->library.from);
    put_each(&out, "-I", options->library.reader.include_dirs);
    put_each(&out, "-D", options->library.reader.defines);
    put_shell_word(&out, c->shrunk ? c->shrunk->of_plan.spec->text : c->generated);
    return tv_string(&out);
}

const char *tv_campaign_undecided_reason(tv_ctx *cx, const tv_campaign *c)
{
    if (c->shrunk)
        return c->shrunk->outcome == TV_RESULT_FAIL ? NULL : c->shrunk->reason;
    return tv_format(cx, "it passes alone, but in its batch %s", c->reason);
}

static void set_failure(tv_ctx *cx, json_t *root, const tv_campaign *c,
                        const tv_campaign_options *options)
{
    json_t *failure = tv_json_set(cx, root, "failure", json_object());
    const char *reason = tv_campaign_undecided_reason(cx, c);
    tv_json_set_int(cx, failure, "number", c->number);
    tv_json_set_text(cx, failure, "verdict", reason ? "undecided" : "fail");
    tv_json_set_text(cx, failure, "reason", reason);
    tv_json_set_text(cx, failure, "drawn", c->generated);
    tv_json_set_text(cx, failure, "shrunk", c->shrunk ? c->shrunk->of_plan.spec->text : NULL);
    tv_json_set_text(cx, failure, "command", tv_campaign_command(cx, c, options));
}

void tv_put_campaign_json(tv_text *out, const tv_campaign *c, const tv_campaign_options *options)
{
    tv_ctx *cx = out->cx;
    json_t *root = tv_json_document(cx);
    tv_json_set_int(cx, root, "seed", (int64_t)options->seed);
    tv_json_set_int(cx, root, "shard", options->shard + 1);
    tv_json_set_int(cx, root, "shards", options->shards);
    tv_json_set_int(cx, root, "copies", c->copies);
    tv_json_set_int(cx, root, "chains", c->chains);
    tv_json_set_int(cx, root, "wrong_chains", c->wrong_chains);
    tv_json_set_int(cx, root, "distinct", c->distinct);
    tv_json_set_int(cx, root, "elements", c->elements);
    tv_json_set(cx, root, "seconds", json_real(c->seconds));
    tv_json_set(cx, root, "interrupted", json_boolean(c->interrupted));
    tv_json_set_text(cx, root, "gpu", c->card);
    json_t *instructions = tv_json_set(cx, root, "instructions", json_object());
    for (size_t i = 0; i < c->instructions.count; i++) {
        const tv_instruction_count *t = c->instructions.at[i];
        json_t *counts = tv_json_set(cx, instructions, t->instruction, json_object());
        tv_json_set_int(cx, counts, "copies", t->copies);
        tv_json_set_int(cx, counts, "elements", t->elements);
    }
    if (c->generated)
        set_failure(cx, root, c, options);
    tv_put_json(out, root);
}
