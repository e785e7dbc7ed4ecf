#include "verify/verify.h"

#include "kernels/nvrtc.h"
#include "verify/discover.h"
#include "verify/files.h"
#include "verify/plans/judge_plan.h"
#include "verify/probe/emulation.h"
#include "verify/require.h"
#include "verify/results/baseline.h"
#include "verify/traits/judge.h"

/* Fixes are slow to find, and a sweep may have thousands of plans with findings. */
enum { MOST_FIXES_IN_SWEEPS = 32 };

/* Records the GPU's name or why there is none, and returns whether there is one. */
static bool report_gpu(tv_ctx *cx, tv_report *report, const char *name, const char *unavailable)
{
    if (unavailable)
        report->unavailable = tv_format(cx, "no usable GPU: %s", unavailable);
    else
        report->gpu = name;
    return !unavailable;
}

static void run_on_gpu(tv_ctx *cx, tv_observations *o, tv_probed_ops ops, const char *record,
                       tv_report *report)
{
    tv_observation *seen = TV_ARRAY(cx, tv_observation, o->traits.count);
    if (!seen)
        return;
    tv_gpu_report gpu = tv_observe_on_gpu(cx, ops, record, seen);
    if (report_gpu(cx, report, gpu.card, gpu.unavailable))
        o->seen[TV_BY_HARDWARE] = seen;
}

/* The emulator runs an MMA instruction through its model. So where it cannot run an op that is one
 * such instruction, as for want of another --arch, nothing is left unchecked. */
static bool is_left_to_its_model(const tv_trait *trait, tv_observation emulated)
{
    return trait->kind == TV_MMA_TRAIT && trait->op.basis == TV_BASIS_BODY && !emulated.placement &&
           !emulated.fault;
}

static void run_on_emulator(tv_ctx *cx, tv_observations *o, tv_probed_ops ops, const char *arch,
                            tv_report *report)
{
    tv_observation *seen = TV_ARRAY(cx, tv_observation, o->traits.count);
    tv_emulation done = tv_emulate(cx, ops, arch, seen);
    report->unavailable = done.unavailable;
    if (done.unavailable || tv_failed(cx))
        return;
    size_t modelled = 0; /* the emulator would run these ops through their own models */
    size_t unrun = 0;
    const char *missing = NULL, *first_cause = NULL;
    for (size_t i = 0; i < ops.count; i++) {
        const tv_family *family = ops.at[i].trait->op.instruction.family;
        bool skipped = family && family->not_emulated;
        if (skipped && !(missing && strstr(missing, family->not_emulated)))
            missing = missing ? tv_format(cx, "%s or %s", missing, family->not_emulated)
                              : family->not_emulated;
        modelled += skipped;
        if (!skipped && seen[i].reason && is_left_to_its_model(ops.at[i].trait, seen[i])) {
            skipped = true;
            first_cause = unrun++ ? first_cause : seen[i].reason;
        }
        seen[i] = skipped ? (tv_observation){0} : tv_evidence_for_trait(cx, &ops.at[i], seen[i]);
        report->emulated = seen[i].placement || seen[i].reason ? done.arch : report->emulated;
    }
    if (unrun)
        tv_warn(cx, TV_NOWHERE, "models alone judge %zu MMA trait%s that could not be emulated: %s",
                unrun, tv_plural((int64_t)unrun), first_cause);
    if (modelled)
        tv_warn(cx, TV_NOWHERE, "%s is not emulated: its models alone judge %zu trait%s", missing,
                modelled, tv_plural((int64_t)modelled));
    else if (!report->emulated && !unrun)
        tv_warn(cx, TV_NOWHERE, "--emulate had nothing to run: it needs ops that a header defines");
    o->seen[TV_BY_EMULATOR] = seen;
}

static tv_observations observe_ops(tv_ctx *cx, tv_reader *reader, tv_report *report,
                                   const tv_verify_options *options)
{
    tv_observations o = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_trait *trait = tv_result_trait(report->results.at[i]);
        if (trait && tv_is_worth_running(cx, trait))
            TV_PUSH(cx, &o.traits, trait);
    }
    size_t of_results = o.traits.count;
    tv_add_unmodelled_steps(cx, report, false, &o.traits);
    tv_probe_options probing = {reader, options->spaces};
    /* Compiling modifies the probe targets, so the emulator and the GPU each get their own. */
    if (report->results.count && options->emulate)
        run_on_emulator(cx, &o, tv_prepare_ops(cx, &probing, o.traits.at, o.traits.count),
                        options->arch, report);
    if (!report->results.count || (!options->gpu && !options->replay))
        return o;
    tv_probed_ops ops = tv_prepare_ops(cx, &probing, o.traits.at, o.traits.count);
    if (options->replay) {
        o.seen[TV_BY_RECORDING] = TV_ARRAY(cx, tv_observation, o.traits.count);
        tv_replay(cx, ops, options->replay, o.seen[TV_BY_RECORDING]);
    }
    if (options->gpu && (!options->plans_only || o.traits.count > of_results))
        run_on_gpu(cx, &o, ops, options->record, report);
    return o;
}

static void judge_traits(tv_ctx *cx, const tv_report *report, const tv_observations *o)
{
    for (size_t i = 0, next = 0; i < report->results.count; i++) {
        tv_result *result = report->results.at[i];
        tv_observation seen[TV_EVIDENCES] = {0};
        bool observed = next < o->traits.count && o->traits.at[next] == tv_result_trait(result);
        for (tv_evidence e = 0; observed && e < TV_EVIDENCES; e++)
            if (o->seen[e])
                seen[e] = o->seen[e][next];
        next += observed;
        if (tv_result_trait(result))
            tv_judge_trait(cx, result, seen);
    }
}

/* Under --require model, judges again on the emulator's evidence each trait that passed on algebra
 * alone. Without a compiler they stay as they are, since nobody asked for one. */
static void emulate_where_needed(tv_ctx *cx, tv_reader *reader, tv_report *report,
                                 const tv_verify_options *options)
{
    tv_report again = {0};
    tv_observations o = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        if (tv_needs_a_run(cx, report->results.at[i])) {
            TV_PUSH(cx, &again.results, report->results.at[i]);
            TV_PUSH(cx, &o.traits, tv_result_trait(report->results.at[i]));
        }
    }
    if (!o.traits.count)
        return;
    size_t warnings = cx->warning_count;
    tv_probe_options probing = {reader, options->spaces};
    run_on_emulator(cx, &o, tv_prepare_ops(cx, &probing, o.traits.at, o.traits.count), NULL,
                    &again);
    tv_keep_warnings(cx, warnings);
    for (size_t i = 0; i < again.results.count; i++) {
        tv_result *result = again.results.at[i];
        if (again.unavailable)
            result->of_trait.not_emulated = again.unavailable;
        else
            tv_forget_checks(result);
    }
    if (!again.unavailable)
        judge_traits(cx, &again, &o);
    report->emulated = again.emulated;
}

/* Likewise for the steps of chains of whose ops nothing else is known. */
static void emulate_steps(tv_ctx *cx, tv_reader *reader, tv_report *report,
                          const tv_verify_options *options, tv_observations *runs)
{
    tv_report again = {0};
    tv_observations o = {0};
    tv_add_unmodelled_steps(cx, report, true, &o.traits);
    if (!o.traits.count || options->gpu || options->replay)
        return;
    tv_probe_options probing = {reader, options->spaces};
    run_on_emulator(cx, &o, tv_prepare_ops(cx, &probing, o.traits.at, o.traits.count), NULL,
                    &again);
    report->emulated = again.emulated ? again.emulated : report->emulated;
    *runs = o;
}

static size_t count_worth_emulating(tv_ctx *cx, const tv_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->results.count; i++)
        count += tv_needs_a_run(cx, report->results.at[i]);
    return count && tv_nvrtc_is_installed(cx) ? count : 0;
}

/* Opens the GPU if a plan is to run on it. False if none is, or if there is no usable GPU. */
static bool open_gpu(tv_ctx *cx, tv_report *report, const tv_verify_options *options, tv_gpu *gpu)
{
    bool wanted = false;
    for (size_t i = 0; options->gpu && !report->unavailable && i < report->results.count; i++)
        wanted = wanted || tv_result_plan(report->results.at[i]);
    if (!wanted)
        return false;
    *gpu = tv_gpu_open(cx, options->device);
    return report_gpu(cx, report, gpu->card, gpu->unavailable);
}

/* A plan that cannot be simulated is bad input, except in a sweep, where it is undecided. */
static void judge_plans(tv_ctx *cx, tv_report *report, const tv_verify_options *options,
                        const tv_observations *runs)
{
    tv_gpu gpu = {0}, *opened = open_gpu(cx, report, options, &gpu) ? &gpu : NULL;
    size_t kept = 0, swept_with_findings = 0;
    for (size_t i = 0; i < report->results.count && !tv_failed(cx); i++) {
        tv_result *result = report->results.at[i];
        bool swept = tv_is_swept(result);
        bool fixes = !swept || swept_with_findings < MOST_FIXES_IN_SWEEPS;
        if (tv_result_plan(result) && !result->reason)
            tv_judge_plan(cx, result, (tv_plan_options){options->accesses, fixes, opened, runs});
        swept_with_findings += swept && result->findings.count;
        if (tv_failed(cx) && swept)
            result->reason = tv_take_error(cx).message;
        if (!tv_failed(cx))
            report->results.at[kept++] = result;
        tv_collect_error(cx, &report->errors);
    }
    report->results.count = kept;
    tv_gpu_close(&gpu);
}

static void keep_plans(tv_ctx *cx, tv_report *report)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->results.count; i++)
        if (tv_result_plan(report->results.at[i]))
            report->results.at[kept++] = report->results.at[i];
    const char *hint = report->results.count ? "; 'tvcheck verify' checks traits" : "";
    for (size_t i = 0; i < report->files.count && !*hint; i++)
        if (!tv_is_script(report->files.at[i]))
            hint = "; a file whose name does not end in .tv is read as C++";
    if (!kept && !report->errors.count)
        tv_fail(cx, "found no plan to simulate%s", hint);
    report->results.count = kept;
    tv_collect_error(cx, &report->errors);
}

static void fail_for_no_trait(tv_ctx *cx, tv_reader *reader, const tv_report *report)
{
    const char *hint = "";
    for (size_t i = 0; i < report->files.count && !*hint; i++)
        if (!tv_is_script(report->files.at[i]) &&
            tv_names_a_tiled_copy(reader, report->files.at[i]))
            hint = tv_format(cx,
                             "; to check its tiled copies, name one in a plan: tvcheck sim --from "
                             "%s 'copy(TILED_COPY, src=gmem(LAYOUT), dst=smem(LAYOUT))'",
                             report->files.at[i]);
    if (report->files.count == 1)
        tv_fail(cx, "found no trait to check in %s%s", report->files.at[0], hint);
    else
        tv_fail(cx, "found no trait to check in %zu files%s", report->files.count, hint);
}

/* Under --require a skipped trait is a result like any other: it is unproven. */
static void require_results(tv_ctx *cx, tv_reader *reader, tv_report *report, tv_strings only)
{
    size_t skipped = report->required ? 0 : tv_summarise(report).outcomes[TV_RESULT_SKIPPED];
    if (report->errors.count || skipped < report->results.count)
        return;
    if (report->results.count)
        tv_fail(cx, "nothing was checked: every trait is behind a macro that is off");
    else if (report->excluded_results || report->excluded_paths)
        tv_fail(cx, "found nothing to check that --exclude does not leave out");
    else if (only.count)
        tv_fail(cx, "found nothing to check whose name matches '%s'", only.at[0]);
    else
        fail_for_no_trait(cx, reader, report);
    tv_collect_error(cx, &report->errors);
}

/* Warns once for each file, since one missing include can hide all of its ops. */
static void warn_of_missing_ops(tv_ctx *cx, const tv_report *report)
{
    enum { MOST_NAMES = 8 };
    tv_result *const *results = report->results.at;
    for (size_t i = 0; i < report->results.count;) {
        const tv_trait *first = NULL;
        tv_text others = {.cx = cx};
        size_t count = 0;
        for (const tv_source *file = results[i]->at.source;
             i < report->results.count && results[i]->at.source == file; i++) {
            const tv_trait *trait = tv_result_trait(results[i]);
            if (!trait || !trait->missing_op || (i && tv_same_template(results[i - 1], results[i])))
                continue;
            if (first && ++count <= MOST_NAMES)
                tv_printf(&others, "%s%s", count > 1 ? ", " : "; the same goes for ", trait->name);
            first = first ? first : trait;
        }
        if (count > MOST_NAMES)
            tv_printf(&others, " and %zu more", count - MOST_NAMES);
        if (first)
            tv_warn(cx, first->at, "%s%s", first->missing_op, tv_string(&others));
    }
}

/* A baseline written from part of the input would lose the entries of the rest. */
static tv_baseline *write_baseline(tv_ctx *cx, tv_report *report, const char *path,
                                   tv_selection *selection)
{
    if (report->errors.count || report->unavailable) {
        tv_warn(cx, TV_NOWHERE, "%s was not written, since the run is incomplete", path);
        return NULL;
    }
    tv_baseline *baseline = tv_baseline_of(cx, report);
    tv_baseline_keep_uncovered(cx, baseline, path, selection);
    return !tv_failed(cx) && tv_baseline_write(cx, baseline, path) ? baseline : NULL;
}

static void judge(tv_ctx *cx, tv_reader *reader, tv_report *report,
                  const tv_verify_options *options)
{
    tv_observations o = observe_ops(cx, reader, report, options);
    judge_traits(cx, report, &o);
    if (!options->emulate && report->required == TV_BY_MODEL) {
        emulate_where_needed(cx, reader, report, options);
        emulate_steps(cx, reader, report, options, &o);
    } else if (!options->emulate && !report->required) {
        report->worth_emulating = count_worth_emulating(cx, report);
    }
    judge_plans(cx, report, options, &o);
    if (report->required)
        tv_find_unproven(cx, reader, report);
    else
        warn_of_missing_ops(cx, report);
}

const tv_report *tv_verify_all(tv_ctx *cx, tv_strings operands, const tv_verify_options *options)
{
    tv_evidence required = tv_parse_requirement(cx, options->require);
    tv_baseline *baseline = options->baseline ? tv_baseline_read(cx, options->baseline) : NULL;
    const tv_library *library = tv_library_open(cx, &options->library);
    tv_selection selection = options->selection;
    tv_report *report = tv_discover(cx, library, operands, &selection);
    if (!report)
        return NULL;
    report->required = required;
    if (options->plans_only)
        keep_plans(cx, report);
    require_results(cx, library->reader, report, selection.only);
    if (report->results.count)
        tv_warn_of_unused_globs(cx, &selection);
    judge(cx, library->reader, report, options);

    tv_apply_waivers(cx, report);
    if (options->write_baseline)
        baseline = write_baseline(cx, report, options->write_baseline, &selection);
    if (baseline)
        tv_baseline_apply(cx, baseline, report, &selection);
    for (size_t i = 0; i < report->results.count; i++)
        tv_set_outcome(report->results.at[i], options->strict);
    tv_drop_needless_unproven(report);

    for (size_t i = 0; i < cx->warning_count; i++)
        TV_PUSH(cx, &report->warnings, tv_warning_at(cx, i));
    tv_keep_warnings(cx, 0);
    return tv_failed(cx) ? NULL : report;
}
