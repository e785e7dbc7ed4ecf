#include "verify/results/baseline.h"

#include "base/file.h"
#include "base/map.h"
#include "base/source.h"
#include "verify/json.h"
#include "verify/results/mma_change.h"
#include "verify/rules.h"

#include <inttypes.h>
#include <unistd.h>

#define BASELINE_FORMAT 1
#define MAX_BASELINE_BYTES ((size_t)16 << 20)

typedef struct entry {
    const char *file, *name, *instance, *rule, *fingerprint; /* `instance` may be NULL */
    struct entry *next;                                      /* the next entry with the same key */
    bool used;
} entry;

struct tv_baseline {
    TV_LIST(entry) entries;
};

static const char *string_field(tv_ctx *cx, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? tv_format(cx, "%s", text) : NULL;
}

static void read_entries(tv_ctx *cx, const char *path, const json_t *root, tv_baseline *baseline)
{
    const json_t *format = json_object_get(root, "tvcheck_baseline");
    const json_t *items = json_object_get(root, "entries");
    if (json_is_integer(format) && json_integer_value(format) != BASELINE_FORMAT)
        tv_fail(cx, "%s is a baseline of format %lld, and this tvcheck reads format %d", path,
                (long long)json_integer_value(format), BASELINE_FORMAT);
    if (!json_is_integer(format) || !json_is_array(items))
        tv_fail(cx, "%s is not a baseline; --write-baseline makes one", path);
    for (size_t i = 0; i < json_array_size(items) && !tv_failed(cx); i++) {
        const json_t *item = json_array_get(items, i);
        entry e = {string_field(cx, item, "file"), string_field(cx, item, "name"),
                   string_field(cx, item, "instance"), string_field(cx, item, "rule"),
                   string_field(cx, item, "fingerprint")};
        if (!e.file || !e.name || !e.rule || !e.fingerprint)
            tv_fail(cx, "%s: entry %zu needs a file, a name, a rule and a fingerprint", path,
                    i + 1);
        TV_PUSH(cx, &baseline->entries, e);
    }
}

tv_baseline *tv_baseline_read(tv_ctx *cx, const char *path)
{
    size_t length = 0;
    const char *bytes = tv_read_file(cx, path, MAX_BASELINE_BYTES, &length);
    const tv_source *source = bytes ? tv_source_of(cx, path, bytes, length) : NULL;
    tv_baseline *baseline = TV_NEW(cx, tv_baseline);
    if (!source || !baseline)
        return NULL;
    json_error_t error;
    json_t *root = json_loadb(source->text, source->length, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        uint32_t offset = error.position > 0 ? (uint32_t)error.position - 1 : 0;
        return tv_fail_at(cx, ((tv_span){source, offset}), "this is not a baseline: %s",
                          error.text);
    }
    read_entries(cx, path, root, baseline);
    json_decref(root);
    return tv_failed(cx) ? NULL : baseline;
}

const char *tv_stable_name(tv_ctx *cx, const tv_result *result)
{
    return result->named_by_line ? tv_without_spaces(cx, tv_span_text(cx, result->at))
                                 : result->name;
}

static void put_trait(tv_text *out, const tv_trait *trait)
{
    for (tv_member_id id = 0; id < TV_E; id++) {
        const tv_layout *layout = tv_get_layout(trait, id);
        if (layout)
            tv_printf(out, "%s=%s;", tv_member_key(id), tv_layout_text(out->cx, layout));
    }
    if (tv_shape_mnk(trait))
        tv_put_tuple(out, tv_shape_mnk(trait));
    const tv_op *op = &trait->op;
    if (op->instruction.family)
        tv_put(out, tv_instruction_text(out->cx, op->instruction));
    tv_printf(out, ";%" PRId64 "x%" PRId64 ";%" PRId64 "x%" PRId64, op->src.count, op->src.bits,
              op->dst.count, op->dst.bits);
    if (tv_wrong_operand_of(op))
        tv_put(out, tv_wrong_operand_of(op)->message);
}

const char *tv_fingerprint(tv_ctx *cx, const tv_result *result, const tv_finding *finding)
{
    tv_text text = {.cx = cx};
    const tv_trait *trait = tv_result_trait(result);
    bool unproven = finding->rule->id == TV_RULE_UNPROVEN;
    if (!trait)
        tv_put(&text, unproven ? result->of_plan.spec->text : finding->message);
    else
        put_trait(&text, trait);
    if (trait && trait->kind == TV_MMA_TRAIT && (finding->rule->compares_with_op || unproven))
        tv_put_mma_facts(&text, trait);
    if (trait && unproven) /* nothing follows its op, so any edit of that must be noticed here */
        tv_printf(&text, ";%016" PRIx64, result->of_trait.source_hash);
    return tv_format(cx, "%016" PRIx64, tv_hash(TV_HASH_START, tv_string(&text), text.length));
}

static entry entry_of(tv_ctx *cx, const tv_result *result, const tv_finding *finding)
{
    return (entry){result->at.source ? result->at.source->name : "", tv_stable_name(cx, result),
                   result->instance, finding->rule->name, tv_fingerprint(cx, result, finding)};
}

tv_baseline *tv_baseline_of(tv_ctx *cx, const tv_report *report)
{
    tv_baseline *baseline = TV_NEW(cx, tv_baseline);
    for (size_t i = 0; baseline && i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        for (size_t j = 0; tv_result_finding(result, j); j++)
            TV_PUSH(cx, &baseline->entries, entry_of(cx, result, tv_result_finding(result, j)));
    }
    return baseline;
}

/* Whether the run looked at what the entry is about. */
static bool is_covered(tv_ctx *cx, const entry *e, tv_selection *selection)
{
    return tv_select_name(cx, selection, e->name) == TV_SELECTED &&
           !tv_excludes_path(cx, selection, e->file);
}

void tv_baseline_keep_uncovered(tv_ctx *cx, tv_baseline *baseline, const char *path,
                                tv_selection *selection)
{
    bool partial = selection->only.count || selection->exclude.count;
    const tv_baseline *old = partial && access(path, F_OK) == 0 ? tv_baseline_read(cx, path) : NULL;
    for (size_t i = 0; baseline && old && i < old->entries.count; i++)
        if (!is_covered(cx, &old->entries.at[i], selection))
            TV_PUSH(cx, &baseline->entries, old->entries.at[i]);
}

bool tv_baseline_write(tv_ctx *cx, const tv_baseline *baseline, const char *path)
{
    json_t *root = json_object();
    tv_json_set_count(cx, root, "tvcheck_baseline", BASELINE_FORMAT);
    json_t *items = tv_json_set(cx, root, "entries", json_array());
    for (size_t i = 0; baseline && i < baseline->entries.count; i++) {
        const entry *e = &baseline->entries.at[i];
        json_t *item = tv_json_append(cx, items, json_object());
        tv_json_set_text(cx, item, "file", e->file);
        tv_json_set_text(cx, item, "name", e->name);
        tv_json_set_text(cx, item, "instance", e->instance);
        tv_json_set_text(cx, item, "rule", e->rule);
        tv_json_set_text(cx, item, "fingerprint", e->fingerprint);
    }
    tv_text out = {.cx = cx};
    tv_put_json(&out, root);
    return tv_write_file(cx, path, out.data, out.length);
}

static const char *key_of(tv_ctx *cx, const entry *e)
{
    return tv_format(cx, "%s %s %s %s", e->fingerprint, e->rule, e->name,
                     e->instance ? e->instance : "");
}

/* The fingerprint that a finding had while tvcheck knew less of the trait's op: nothing of an
 * MMA's, and of a copy's only its registers. A baseline from that time still accepts it. */
static const char *earlier_fingerprint(tv_ctx *cx, const tv_result *result,
                                       const tv_finding *finding)
{
    tv_trait trait = *result->of_trait.trait;
    tv_result earlier = *result;
    earlier.of_trait.trait = &trait;
    trait.op.instruction = (tv_instruction){0};
    trait.op.overloads = NULL;
    if (trait.kind == TV_MMA_TRAIT)
        trait.op.src = trait.op.dst = (tv_registers){0};
    return tv_fingerprint(cx, &earlier, finding);
}

/* Takes an unused entry that equals `wanted`, if there is one. */
static bool use_entry(tv_ctx *cx, tv_map *unused, const entry *wanted)
{
    const char *key = key_of(cx, wanted);
    entry *match = tv_map_get(unused, key, strlen(key));
    if (!match)
        return false;
    match->used = true;
    tv_map_put(cx, unused, key, strlen(key), match->next);
    return true;
}

static void suppress(tv_ctx *cx, tv_map *unused, const tv_result *result, tv_finding *finding)
{
    if (finding->suppressed)
        return;
    entry wanted = entry_of(cx, result, finding);
    finding->in_baseline = use_entry(cx, unused, &wanted);
    if (!finding->in_baseline && tv_result_trait(result) &&
        finding != tv_unproven_finding(result)) {
        wanted.fingerprint = earlier_fingerprint(cx, result, finding);
        finding->in_baseline = use_entry(cx, unused, &wanted);
    }
    finding->suppressed = finding->in_baseline ? "baseline" : NULL;
}

static void add_to_set(tv_ctx *cx, tv_map *set, const char *text)
{
    tv_map_put(cx, set, text, strlen(text), set);
}

void tv_baseline_apply(tv_ctx *cx, tv_baseline *baseline, const tv_report *report,
                       tv_selection *selection)
{
    tv_map unused = {0}, names = {0}, files = {0};
    for (size_t i = baseline->entries.count; i-- > 0;) {
        entry *e = &baseline->entries.at[i];
        const char *key = key_of(cx, e);
        e->next = tv_map_get(&unused, key, strlen(key));
        tv_map_put(cx, &unused, key, strlen(key), e);
    }
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        add_to_set(cx, &names, tv_stable_name(cx, result));
        for (size_t j = 0; j < result->findings.count; j++)
            suppress(cx, &unused, result, result->findings.at[j]);
    }
    for (size_t i = 0; i < report->files.count; i++)
        add_to_set(cx, &files, report->files.at[i]);

    for (size_t i = 0; i < baseline->entries.count; i++) {
        const entry *e = &baseline->entries.at[i];
        bool needs_require = tv_equal(e->rule, tv_rule_at(TV_RULE_UNPROVEN)->name);
        if (e->used || !is_covered(cx, e, selection) || (needs_require && !report->required))
            continue;
        bool found = tv_map_get(&names, e->name, strlen(e->name));
        if (found || tv_map_get(&files, e->file, strlen(e->file)) || access(e->file, F_OK) != 0)
            tv_warn(cx, TV_NOWHERE, "stale baseline entry: %s of %s in %s, which %s", e->rule,
                    e->name, e->file, found ? "has been fixed or changed" : "is gone");
    }
}
