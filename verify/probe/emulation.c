#include "verify/probe/emulation.h"

#include "kernels/compiler.h"
#include "kernels/device/cells.h"
#include "sim/ptx/emulator.h"

#include <stdlib.h>

enum { SRC, DST };

/* A module serves many probes, so it is kept in a context that the caller does not rewind. */
typedef struct {
    tv_ctx *cx;
    const void *text;
    const tv_ptx_module *module;
    tv_mark empty;
    bool is_lowered;
} emulator;

/* The bytes of each cell that an op may touch, if its operand lies in `wanted`. An operand in
 * registers has no bounds, since the probe loads and stores it with its padding. */
static tv_ptx_cell_bounds bounds_of(int32_t bits, tv_space space, tv_space wanted)
{
    size_t bytes = (size_t)bits / 8;
    return space == wanted ? (tv_ptx_cell_bounds){TV_CELL_BYTES(bytes), bytes}
                           : (tv_ptx_cell_bounds){0};
}

static tv_observation run(tv_ctx *cx, void *self, const tv_probe *p, const tv_cells *cells)
{
    emulator *e = self;
    if (e->text != p->image.at) {
        tv_ctx_rewind(e->cx, e->empty);
        e->text = p->image.at;
        e->module = tv_ptx_read(e->cx, p->image.at, p->image.length);
    }
    const tv_ptx_buffer buffers[] = {
        [SRC] = {p->mma ? "its factors" : "its source", cells->in, cells->in_bytes,
                 bounds_of(p->src_bits, p->from, TV_GLOBAL), .read_only = true},
        [DST] = {p->mma ? "its accumulators" : "its destination", cells->out, cells->out_bytes,
                 bounds_of(p->dst_bits, p->to, TV_GLOBAL)},
    };
    const tv_ptx_launch launch = {
        p->kernel,
        cells->blocks,
        p->threads,
        buffers,
        TV_COUNT(buffers),
        .copies = {{"9src_cells", SRC, bounds_of(p->src_bits, p->from, TV_SHARED)}, /* as mangled */
                   {"9dst_cells", DST}},
        .only_moves = !p->mma,
        .is_lowered = e->is_lowered};
    tv_mark mark = tv_ctx_mark(e->cx);
    tv_ptx_outcome outcome = tv_ptx_run(e->cx, e->module, &launch);
    const char *reason = outcome.reason ? tv_format(cx, "%s", outcome.reason) : NULL;
    tv_ctx_rewind(e->cx, mark);
    e->text = e->module ? e->text : NULL;
    return (tv_observation){.reason = reason, .fault = outcome.fault, .modelled = outcome.modelled};
}

static void check_arch(tv_ctx *cx, tv_compiler *compiler, const char *arch)
{
    tv_program empty = {"", .inputs = TV_HASH_START};
    TV_PUSH(cx, &empty.options, tv_format(cx, "-arch=%s", arch));
    tv_compiled compiled = tv_compile(cx, compiler, &empty);
    if (!compiled.compiled && strstr(compiled.log, "INVALID_OPTION"))
        tv_fail(cx, "--arch: %.*s does not know %s", (int)strcspn(compiler->identity, ","),
                compiler->identity, arch);
}

/* Its context is NULL, and `cx` has failed, if there is no memory. */
static emulator new_emulator(tv_ctx *cx)
{
    emulator e = {tv_ctx_new()};
    if (e.cx)
        e.empty = tv_ctx_mark(e.cx);
    else
        tv_exceed(cx, "out of memory");
    return e;
}

static void observe(tv_ctx *cx, tv_compiler *compiler, const char *arch, tv_probed_ops ops,
                    tv_observation *seen)
{
    emulator e = new_emulator(cx);
    if (e.cx)
        tv_observe_ops(cx, &(tv_executor){run, &e, tv_arch_number(arch), arch, compiler}, ops,
                       seen);
    tv_ctx_free(e.cx);
}

tv_observation tv_emulate_lowered(tv_ctx *cx, const tv_probe *probe)
{
    emulator e = new_emulator(cx);
    e.is_lowered = true;
    tv_observation seen =
        e.cx ? tv_observe(cx, &(tv_executor){run, &e}, probe) : (tv_observation){0};
    tv_ctx_free(e.cx);
    return seen;
}

tv_emulation tv_emulate(tv_ctx *cx, tv_probed_ops ops, const char *arch, tv_observation *seen)
{
    if (arch && tv_starts_with(arch, "compute_")) /* the same PTX, and the assembler checks it */
        arch = tv_format(cx, "sm_%s", arch + strlen("compute_"));
    tv_emulation done = {.arch = arch ? arch : TV_DEFAULT_ARCH};
    if (!tv_arch_number(done.arch))
        tv_fail(cx, "--arch takes a name such as sm_80 or sm_100a, not '%s'", done.arch);
    if (tv_failed(cx))
        return done;
    tv_compiler compiler = tv_compiler_open(cx);
    if (compiler.unavailable)
        done.unavailable = tv_format(cx, "cannot emulate: %s", compiler.unavailable);
    else if (arch)
        check_arch(cx, &compiler, arch);
    if (!done.unavailable && !tv_failed(cx))
        observe(cx, &compiler, done.arch, ops, seen);
    tv_compiler_close(&compiler);
    return done;
}
