/* Writes the probes of a batch. A copy op is called as CuTe's copy_unpack calls it: with each of
 * its SRegisters, then each of its DRegisters. */
#include "verify/probe/program.h"

#include "verify/probe/mma/kernel.h"
#include "verify/probe/tma_probe.h"

#include <unistd.h>

#define CELLS_HEADER "tvcheck_cells.h"
#define TMA_HEADER "tvcheck_tma_probe.h"

typedef struct {
    tv_ctx *cx;
    const tv_compiler *compiler;
    tv_program program;
    tv_map done; /* the headers that have been added, by name */
} writer;

static void add_option(writer *w, const char *flag, const char *value)
{
    TV_PUSH(w->cx, &w->program.options, tv_format(w->cx, "%s%s", flag, value));
}

static void add_header(writer *w, const char *name, const char *text)
{
    if (tv_map_get(&w->done, name, strlen(name)))
        return;
    tv_map_put(w->cx, &w->done, name, strlen(name), w);
    TV_PUSH(w->cx, &w->program.headers, name);
    TV_PUSH(w->cx, &w->program.headers, text);
}

/* --- Headers --- */

static bool toolkit_has(const writer *w, const char *name)
{
    for (size_t i = 0; i < w->compiler->include_dirs.count; i++)
        if (access(tv_format(w->cx, "%s/%s", w->compiler->include_dirs.at[i], name), R_OK) == 0)
            return true;
    return false;
}

/* NVRTC has no standard library. A header of it becomes libcu++'s where there is one, and is empty
 * otherwise, so that only the host code that needs it fails. */
static void add_standard_header(writer *w, const char *name)
{
    tv_ctx *cx = w->cx;
    bool is_c = tv_ends_with(name, ".h");
    if (toolkit_has(w, name))
        return;
    const char *own = is_c ? tv_format(cx, "cuda/std/c%.*s", (int)strlen(name) - 2, name)
                           : tv_format(cx, "cuda/std/%s", name);
    const char *include = toolkit_has(w, own) ? tv_format(cx, "#include <%s>\n", own) : "";
    add_header(
        w, name,
        tv_format(cx, "%snamespace cuda::std {}\nnamespace std { using namespace ::cuda::std; }\n",
                  include));
}

static void add_users_headers(writer *w, tv_text *source, const tv_exclusions *exclusions,
                              tv_probe_batch batch)
{
    tv_strings headers = {0};
    for (size_t i = 0; i < batch.count; i++)
        TV_PUSH(w->cx, &headers, batch.at[i]->source.header);
    tv_compiler_inputs inputs = tv_compiler_inputs_of(exclusions, headers, NULL);
    w->program.inputs = inputs.hash;
    for (size_t i = 0; i < inputs.headers.count; i++)
        tv_printf(source, "#include \"%s\"\n", inputs.headers.at[i]);
    for (size_t i = 0; i + 1 < inputs.replacements.count; i += 2)
        add_header(w, inputs.replacements.at[i], inputs.replacements.at[i + 1]);
    for (size_t i = 0; i < inputs.include_dirs.count; i++)
        add_option(w, "-I", inputs.include_dirs.at[i]);
    for (size_t i = 0; i < inputs.standard_headers.count; i++)
        add_standard_header(w, inputs.standard_headers.at[i]);
}

/* --- Probes --- */

static const char *space_macro(tv_space space)
{
    return space == TV_SHARED ? "SHARED" : space == TV_GLOBAL ? "GLOBAL" : "REGISTERS";
}

static void put_copy_kernel(tv_text *out, const char *name, const tv_probed_op *s)
{
    const tv_op *op = &s->trait->op;
    int src_bytes = s->probe.src_bits / 8, dst_bytes = s->probe.dst_bits / 8;
    tv_printf(out,
              "static_assert(sizeof(tvcheck_op::SRegisters) == %d && "
              "sizeof(tvcheck_op::DRegisters) == %d, "
              "\"the compiler and tvcheck differ on the size of the registers\");\n",
              src_bytes, dst_bytes);
    tv_printf(out, "TV_PROBE(%s, %d, %s, %d, %s, %d, tvcheck_op::copy(", name, s->probe.threads,
              space_macro(s->probe.from), src_bytes, space_macro(s->probe.to), dst_bytes);
    for (int i = 0; i < op->src.count; i++)
        tv_printf(out, "%s(*(tvcheck_op::SRegisters *)src)[%d]", i ? ", " : "", i);
    for (int i = 0; i < op->dst.count; i++)
        tv_printf(out, ", (*(tvcheck_op::DRegisters *)dst)[%d]", i);
    tv_printf(out, "%s))", s->source.predicated ? ", true" : "");
}

static void put_probe(tv_text *out, size_t index, const tv_probed_op *s)
{
    const tv_op *op = &s->trait->op;
    tv_printf(out, "#line 1 \"" TV_PROBE_PREFIX "%zu\"\nnamespace %stvcheck_op_%zu { %s}\n", index,
              op->cxx_namespace, index, op->cxx_alias);
    tv_printf(out, "namespace tvcheck_%zu { using tvcheck_op = ::%stvcheck_op_%zu::tvcheck_type;\n",
              index, op->cxx_namespace, index);
    (s->probe.mma    ? tv_put_mma_kernel
     : op->overloads ? tv_put_tma_kernel
                     : put_copy_kernel)(out, tv_format(out->cx, TV_PROBE_PREFIX "%zu", index), s);
    tv_put(out, " }\n");
}

tv_program tv_probe_program(tv_ctx *cx, const tv_compiler *compiler, const tv_executor *executor,
                            const tv_exclusions *exclusions, tv_probe_batch batch)
{
    const tv_reader_options *options = tv_options_of_reader(exclusions->reader);
    writer w = {cx, compiler};
    add_option(&w, "-arch=",
               executor->ptx_for
                   ? executor->ptx_for
                   : tv_format(cx, "sm_%d%s", executor->arch, executor->arch >= 90 ? "a" : ""));
    add_option(&w, "-std=", "c++17");
    add_option(&w, "-default-device", "");
    add_option(&w, "-w", "");
    for (size_t i = 0; i < options->defines.count; i++)
        add_option(&w, "-D", options->defines.at[i]);
    for (size_t i = 0; i < options->include_dirs.count; i++)
        add_option(&w, "-I", options->include_dirs.at[i]);

    tv_text source = {.cx = cx};
    if (toolkit_has(&w, "cuda/std/cstdint")) /* nvcc's own first include brings uint32_t too */
        tv_put(&source, "#include <cuda/std/cstdint>\n");
    add_users_headers(&w, &source, exclusions, batch);
    add_header(&w, CELLS_HEADER, tv_cells_header());
    tv_put(&source, "#include \"" CELLS_HEADER "\"\n");
    for (size_t i = 0; i < batch.count; i++) {
        if (batch.at[i]->trait->op.overloads) {
            add_header(&w, TMA_HEADER, tv_tma_probe_header());
            tv_put(&source, "#include \"" TMA_HEADER "\"\n");
            break;
        }
    }
    for (size_t i = 0; i < batch.count; i++)
        put_probe(&source, i, batch.at[i]);

    for (size_t i = 0; i < compiler->include_dirs.count; i++)
        add_option(&w, "-I", compiler->include_dirs.at[i]);
    w.program.source = tv_string(&source);
    return w.program;
}
