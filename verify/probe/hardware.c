#include "verify/probe/hardware.h"

#include "verify/probe/recording.h"

#include <sys/stat.h>

static tv_observation run_on_gpu(tv_ctx *cx, void *gpu, const tv_probe *probe,
                                 const tv_cells *cells)
{
    return (tv_observation){.reason = tv_gpu_run_probe(cx, gpu, probe, cells)};
}

static const char *key_of(tv_ctx *cx, const char *op, uint64_t source)
{
    return tv_format(cx, "%s\n%llx", op, (unsigned long long)source);
}

/* A file that is not a recording is an error, so that it is not overwritten. */
static tv_recording recording_so_far(tv_ctx *cx, const char *path)
{
    struct stat file;
    bool exists = path && stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
    return exists ? tv_read_recording(cx, path) : (tv_recording){0};
}

/* The entries of other ops, and the current entries of ops that this card could not run. */
static tv_recording entries_to_keep(tv_ctx *cx, tv_recording old, tv_probed_ops ops,
                                    const tv_observation *seen)
{
    tv_map checked = {0}, unseen = {0};
    for (size_t i = 0; i < ops.count; i++) {
        tv_probed_op *s = &ops.at[i];
        if (!s->name)
            continue;
        const char *key = key_of(cx, s->name, s->fingerprint);
        tv_map_put(cx, &checked, s->name, strlen(s->name), s);
        tv_map_put(cx, &unseen, key, strlen(key), seen[i].placement ? NULL : s);
    }
    tv_recording kept = {0};
    for (size_t i = 0; i < old.count; i++) {
        const char *op = old.at[i].op, *key = key_of(cx, op, old.at[i].source);
        if (!tv_map_get(&checked, op, strlen(op)) || tv_map_get(&unseen, key, strlen(key)))
            TV_PUSH(cx, &kept, old.at[i]);
    }
    return kept;
}

tv_gpu_report tv_run_on_gpu(tv_ctx *cx, tv_probed_ops ops, tv_observation *seen)
{
    tv_gpu gpu = tv_gpu_open(cx, 0);
    if (!gpu.unavailable)
        tv_observe_ops(cx, &(tv_executor){run_on_gpu, &gpu, gpu.arch}, ops, seen);
    tv_gpu_close(&gpu);
    return (tv_gpu_report){gpu.unavailable, gpu.card, gpu.driver};
}

tv_gpu_report tv_observe_on_gpu(tv_ctx *cx, tv_probed_ops ops, const char *record,
                                tv_observation *seen)
{
    tv_recording recording = recording_so_far(cx, record);
    tv_gpu_report gpu = tv_run_on_gpu(cx, ops, seen);
    if (gpu.unavailable)
        return gpu;
    recording = entries_to_keep(cx, recording, ops, seen);
    for (size_t i = 0; i < ops.count && !tv_failed(cx); i++) {
        const tv_probed_op *s = &ops.at[i];
        if (seen[i].placement)
            TV_PUSH(cx, &recording,
                    (tv_recorded_op){s->name, s->fingerprint, gpu.card, gpu.driver, seen[i]});
        seen[i] = tv_evidence_for_trait(cx, s, seen[i]);
    }
    if (record)
        tv_write_recording(cx, record, recording);
    return gpu;
}

/* Release 0.1.0 hashed the text of a web page along with the code that was copied from it. This is
 * the op's fingerprint as it was then. `*raw` is the reader for that, made on first use. */
static uint64_t fingerprint_with_page_text(tv_ctx *cx, tv_probed_ops ops, const tv_probed_op *s,
                                           tv_reader **raw)
{
    tv_reader_options options = *tv_options_of_reader(ops.reader);
    options.keeps_page_text = true;
    *raw = *raw ? *raw : tv_reader_new(cx, &options);
    uint64_t hash = *raw ? tv_op_source_of(*raw, s->trait).hash : 0;
    if (tv_failed(cx))
        tv_take_error(cx); /* the entry then stays stale */
    return s->fingerprint - s->source.hash + hash;
}

void tv_replay(tv_ctx *cx, tv_probed_ops ops, const char *path, tv_observation *seen)
{
    tv_recording recording = tv_read_recording(cx, path);
    tv_map entries = {0};  /* by op, and by op and source */
    bool has_mmas = false; /* else it may be from a release that could not record them */
    for (size_t i = 0; i < recording.count; i++) {
        tv_recorded_op *entry = &recording.at[i];
        const char *key = key_of(cx, entry->op, entry->source);
        tv_map_put(cx, &entries, entry->op, strlen(entry->op), entry);
        tv_map_put(cx, &entries, key, strlen(key), entry);
        has_mmas |= entry->seen.signature != NULL;
    }
    tv_reader *raw = NULL;
    for (size_t i = 0; i < ops.count && !tv_failed(cx); i++) {
        const tv_probed_op *s = &ops.at[i];
        const char *name = s->name ? s->name : "", *key = key_of(cx, name, s->fingerprint);
        const tv_recorded_op *entry = tv_map_get(&entries, key, strlen(key));
        bool listed = tv_map_get(&entries, name, strlen(name));
        if (!entry && listed && s->source.has_page_text) {
            key = key_of(cx, name, fingerprint_with_page_text(cx, ops, s, &raw));
            entry = tv_map_get(&entries, key, strlen(key));
        }
        seen[i] = (tv_observation){0};
        if (entry && (s->trait->kind == TV_MMA_TRAIT) == (entry->seen.signature != NULL))
            seen[i] = tv_evidence_for_trait(cx, s, entry->seen);
        else if (listed)
            seen[i].reason = tv_format(cx,
                                       "its entry in %s is stale: the op, or something that it "
                                       "uses, has changed; record it again with --record",
                                       path);
        else if (s->source.header && !s->unsupported && !s->trait->op.instruction.family &&
                 (has_mmas || s->trait->kind != TV_MMA_TRAIT))
            seen[i].reason = tv_format(cx, "%s has no entry for it; add one with --record", path);
    }
}
