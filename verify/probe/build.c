/* Compiles a run's ops. Parsing CuTe is most of the cost, so they go into one translation unit,
 * unless two headers would give a name different meanings there. After an error, the code that the
 * log names is left out and the rest is compiled again. The kernels of MMAs and of TMA ops are
 * large, and together cost more than the parsing, so those are spread over the processors. */
#include "base/arithmetic.h"
#include "verify/probe/program.h"

#define MAX_RETRIES 8 /* in a row, without the batch being split */

/* So many large kernels are worth a translation unit, and so many compile well within its time. */
enum { FEWEST_LARGE = 6, MOST_LARGE = 96 };

typedef struct {
    tv_probe_batch batch;
    int retries;
} translation_unit;

typedef TV_LIST(translation_unit) translation_units;

typedef struct {
    tv_ctx *cx;
    const tv_executor *executor;
    tv_exclusions exclusions;
    tv_compiler *compiler;
    translation_units pending;
} builder;

static bool needs_image(const tv_probed_op *s)
{
    return s->source.header && !s->unsupported && !s->failure;
}

/* A header's ops stand together, so each pair of an op and a header is tried once. */
static bool conflicts(tv_probe_batch headers_of, tv_probe_batch ops)
{
    for (size_t i = 0; i < headers_of.count; i++) {
        const tv_op_source *other = &headers_of.at[i]->source;
        if (i && other->header == headers_of.at[i - 1]->source.header)
            continue;
        for (size_t k = 0; k < ops.count; k++)
            if (tv_header_conflicts_with(other, &ops.at[k]->source))
                return true;
    }
    return false;
}

static tv_probe_batch slice(tv_probe_batch batch, size_t from, size_t to)
{
    return (tv_probe_batch){batch.at + from, to - from, to - from};
}

/* The end of the ops that share a header with the one at `start`. */
static size_t end_of_header(tv_probe_batch batch, size_t start)
{
    size_t end = start;
    while (end < batch.count && batch.at[end]->source.header == batch.at[start]->source.header)
        end++;
    return end;
}

static tv_probe_batch still_to_build(tv_ctx *cx, tv_probe_batch batch)
{
    tv_probe_batch wanted = {0};
    for (size_t i = 0; i < batch.count; i++)
        if (needs_image(batch.at[i]))
            TV_PUSH(cx, &wanted, batch.at[i]);
    return wanted;
}

static void fail_all(tv_probe_batch batch, const char *why)
{
    for (size_t i = 0; i < batch.count; i++)
        batch.at[i]->failure = why;
}

static void take_image(builder *b, tv_probe_batch batch, const tv_compiled *compiled)
{
    for (size_t i = 0; i < batch.count; i++) {
        batch.at[i]->probe.image = b->executor->ptx_for ? compiled->ptx : compiled->cubin;
        batch.at[i]->probe.kernel = tv_format(b->cx, TV_PROBE_PREFIX "%zu", i);
    }
}

static void add_unit(builder *b, tv_probe_batch batch, int retries)
{
    if (batch.count)
        TV_PUSH(b->cx, &b->pending, (translation_unit){batch, retries});
}

/* Gives the unit's ops their image or their failure, or else queues what to try next. `excluded` is
 * the number of exclusions that it was compiled with: another unit may have met the same error. */
static void settle(builder *b, translation_unit unit, const tv_compiled *compiled, size_t excluded)
{
    tv_ctx *cx = b->cx;
    tv_probe_batch batch = unit.batch;
    bool in_source = tv_is_source_error(compiled);
    if (compiled->compiled) {
        take_image(b, batch, compiled);
    } else if (in_source && end_of_header(batch, 0) < batch.count) { /* the headers may clash */
        for (size_t start = 0; start < batch.count; start = end_of_header(batch, start))
            add_unit(b, slice(batch, start, end_of_header(batch, start)), 0);
    } else if (unit.retries < MAX_RETRIES &&
               (tv_attribute_errors(cx, &b->exclusions, batch, compiled) ||
                b->exclusions.reasons.count > excluded)) {
        add_unit(b, still_to_build(cx, batch), unit.retries + 1);
    } else if (!in_source && batch.count > 1) { /* the assembler names no kernel */
        add_unit(b, slice(batch, 0, batch.count / 2), 0);
        add_unit(b, slice(batch, batch.count / 2, batch.count), 0);
    } else if (in_source) {
        fail_all(batch, tv_format(cx, "its header does not compile: %s",
                                  tv_first_error(cx, b->exclusions.reader, compiled->log)));
    } else {
        tv_fail_in_assembler(cx, batch.at[0],
                             tv_first_error(cx, b->exclusions.reader, compiled->log));
    }
}

static void compile_pending(builder *b)
{
    tv_ctx *cx = b->cx;
    translation_units units = b->pending;
    size_t excluded = b->exclusions.reasons.count;
    tv_program *programs = TV_ARRAY(cx, tv_program, units.count);
    tv_compiled *compiled = TV_ARRAY(cx, tv_compiled, units.count);
    b->pending = (translation_units){0};
    for (size_t i = 0; i < units.count && !tv_failed(cx); i++)
        programs[i] =
            tv_probe_program(cx, b->compiler, b->executor, &b->exclusions, units.at[i].batch);
    if (!tv_failed(cx))
        tv_compile_all(cx, b->compiler, programs, units.count, compiled);
    for (size_t i = 0; i < units.count && !tv_failed(cx); i++)
        settle(b, units.at[i], &compiled[i], excluded);
}

/* Headers list their ops by size, so dealing them out in turn makes the units equally slow. */
static void add_spread(builder *b, tv_probe_batch batch)
{
    int64_t large = 0, jobs = (int64_t)b->compiler->jobs;
    for (size_t i = 0; i < batch.count; i++)
        large += batch.at[i]->probe.mma || batch.at[i]->trait->op.overloads;
    size_t parts =
        (size_t)(large < jobs * FEWEST_LARGE ? tv_max(1, large / FEWEST_LARGE)
                                             : tv_round_up(tv_ceil_div(large, MOST_LARGE), jobs));
    for (size_t part = 0; part < parts; part++) {
        tv_probe_batch share = {0};
        for (size_t i = part; i < batch.count; i += parts)
            TV_PUSH(b->cx, &share, batch.at[i]);
        add_unit(b, share, 0);
    }
}

/* Queues the first header's ops with all that can join them, and returns the others. */
static tv_probe_batch add_first_unit(builder *b, tv_probe_batch all)
{
    tv_probe_batch unit = {0}, others = {0};
    for (size_t start = 0, end; start < all.count; start = end) {
        end = end_of_header(all, start);
        tv_probe_batch ops = slice(all, start, end);
        tv_probe_batch *list = conflicts(ops, unit) || conflicts(unit, ops) ? &others : &unit;
        for (size_t i = 0; i < ops.count; i++)
            TV_PUSH(b->cx, list, ops.at[i]);
    }
    add_spread(b, unit);
    return others;
}

void tv_build_probes(tv_ctx *cx, const tv_executor *executor, tv_probed_ops ops)
{
    tv_probe_batch all = {0};
    for (size_t i = 0; i < ops.count; i++) {
        tv_probed_op *s = &ops.at[i];
        if (needs_image(s) && strpbrk(s->source.header, "\"\n"))
            s->failure = "#include cannot spell the path of its header";
        if (needs_image(s))
            TV_PUSH(cx, &all, s);
    }
    if (!all.count)
        return;
    tv_compiler own = executor->compiler ? (tv_compiler){0} : tv_compiler_open(cx);
    builder b = {cx, executor, {ops.reader}, executor->compiler ? executor->compiler : &own};
    if (b.compiler->unavailable)
        fail_all(all, b.compiler->unavailable);
    while (!b.compiler->unavailable && all.count && !tv_failed(cx))
        all = add_first_unit(&b, all);
    while (b.pending.count && !tv_failed(cx))
        compile_pending(&b);
    tv_compiler_close(&own);
}
