/* Writes the probes of a batch. The op is called as CuTe's copy_unpack calls it: with each of its
 * SRegisters, then each of its DRegisters. */
#include "verify/probe/program.h"

#include <unistd.h>

#define CELLS_HEADER "tvcheck_cells.h"

typedef struct {
    tv_ctx *cx;
    const tv_compiler *compiler;
    tv_program program;
    tv_map done; /* headers, options and files, each under its own text */
} writer;

static bool is_first(writer *w, const char *key)
{
    if (tv_map_get(&w->done, key, strlen(key)))
        return false;
    tv_map_put(w->cx, &w->done, key, strlen(key), w);
    return true;
}

static void add_option(writer *w, const char *flag, const char *value)
{
    TV_PUSH(w->cx, &w->program.options, tv_format(w->cx, "%s%s", flag, value));
}

static void add_header(writer *w, const char *name, const char *text)
{
    if (!is_first(w, tv_format(w->cx, "header %s", name)))
        return;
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
static void stand_in_for(writer *w, const char *name)
{
    tv_ctx *cx = w->cx;
    bool is_c = tv_ends_with(name, ".h");
    const tv_token token = {name, .length = (uint32_t)strlen(name)};
    bool standard =
        is_c ? tv_token_among(&token, "assert.h float.h inttypes.h limits.h math.h stdbool.h "
                                      "stddef.h stdint.h stdio.h stdlib.h string.h")
             : !strpbrk(name, "./");
    if (!standard || !is_first(w, tv_format(cx, "standard %s", name)) || toolkit_has(w, name))
        return;
    const char *own = is_c ? tv_format(cx, "cuda/std/c%.*s", (int)strlen(name) - 2, name)
                           : tv_format(cx, "cuda/std/%s", name);
    const char *include = toolkit_has(w, own) ? tv_format(cx, "#include <%s>\n", own) : "";
    add_header(
        w, name,
        tv_format(cx, "%snamespace cuda::std {}\nnamespace std { using namespace ::cuda::std; }\n",
                  include));
}

/* Blanks a declaration but for its directives, and keeps the numbers of the lines. */
static void blank(char *text, tv_span at)
{
    bool directive = false, line_start = false;
    for (char *c = text + at.offset; c < text + at.offset + at.length; c++) {
        if (*c == '\n') {
            directive = directive && c[-1] == '\\';
            line_start = true;
            continue;
        }
        directive = directive || (line_start && *c == '#');
        line_start = line_start && (*c == ' ' || *c == '\t');
        if (!directive)
            *c = ' ';
    }
}

/* A file with errors is given to the compiler from memory, under each spelling that leads to it. */
static void leave_out_errors(writer *w, const tv_file *file)
{
    char *text = NULL;
    for (size_t i = 0; i < file->declarations.count; i++) {
        if (!file->declarations.at[i]->error)
            continue;
        text = text ? text : tv_duplicate(w->cx, file->source->text, file->source->length + 1);
        if (text)
            blank(text, file->declarations.at[i]->at);
    }
    if (!text)
        return;
    add_header(w, file->path, text);
    for (size_t i = 0; i < file->included_by.count; i++)
        add_header(w, file->included_by.at[i]->spelling,
                   tv_format(w->cx, "#include \"%s\"\n", file->path));
}

/* False if the file may read one that is not known. */
static bool add_file(writer *w, const tv_file *file)
{
    if (!is_first(w, file->path))
        return true;
    w->program.inputs = tv_hash(w->program.inputs, file->path, strlen(file->path) + 1);
    w->program.inputs = tv_hash(w->program.inputs, &file->hash, sizeof file->hash);
    leave_out_errors(w, file);
    for (size_t i = 0; i < file->includes.count; i++) {
        const tv_include *include = file->includes.at[i];
        if (include->implied && is_first(w, include->implied))
            add_option(w, "-I", include->implied);
        if (!include->to)
            stand_in_for(w, include->spelling);
    }
    return !file->opaque;
}

/* --- Probes --- */

static const char *space_macro(tv_space space)
{
    return space == TV_SHARED ? "SHARED" : space == TV_GLOBAL ? "GLOBAL" : "REGISTERS";
}

/* Template arguments are spelled as they would be beside the op, so its namespaces are opened. */
static void put_using(tv_text *out, const char *name)
{
    const char *end = name + strcspn(name, "<");
    for (const char *at = strstr(name + 1, "::"); at && at < end; at = strstr(at + 2, "::")) {
        tv_printf(out, "using namespace %.*s; ", (int)(at - name), name);
        return;
    }
}

static void put_probe(tv_text *out, size_t index, const tv_specimen *s)
{
    const tv_op *op = &s->trait->op;
    int src_bytes = s->probe.src_bits / 8, dst_bytes = s->probe.dst_bits / 8;
    tv_printf(out, "#line 1 \"" TV_PROBE_PREFIX "%zu\"\nnamespace tvcheck_%zu { ", index, index);
    if (strchr(op->cxx_name, '<'))
        put_using(out, op->cxx_name);
    tv_printf(out, "using tvcheck_op = %s;\n", op->cxx_name);
    tv_printf(out,
              "static_assert(sizeof(tvcheck_op::SRegisters) == %d && "
              "sizeof(tvcheck_op::DRegisters) == %d, "
              "\"the compiler and tvcheck differ on the size of the registers\");\n",
              src_bytes, dst_bytes);
    tv_printf(out, "TV_PROBE(" TV_PROBE_PREFIX "%zu, %d, %s, %d, %s, %d, tvcheck_op::copy(", index,
              s->probe.threads, space_macro(s->from), src_bytes, space_macro(s->to), dst_bytes);
    for (int i = 0; i < op->src.count; i++)
        tv_printf(out, "%s(*(tvcheck_op::SRegisters *)src)[%d]", i ? ", " : "", i);
    for (int i = 0; i < op->dst.count; i++)
        tv_printf(out, ", (*(tvcheck_op::DRegisters *)dst)[%d]", i);
    tv_printf(out, "%s)) }\n", s->predicated ? ", true" : "");
}

tv_program tv_probe_program(tv_ctx *cx, const tv_compiler *compiler, const tv_executor *executor,
                            const tv_probe_options *options, tv_batch batch)
{
    writer w = {cx, compiler, {.inputs = TV_HASH_START}};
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
    bool known = true;
    if (toolkit_has(&w, "cuda/std/cstdint")) /* nvcc's own first include brings uint32_t too */
        tv_put(&source, "#include <cuda/std/cstdint>\n");
    for (size_t i = 0; i < batch.count; i++) {
        const tv_root *header = batch.at[i]->header;
        if (!is_first(&w, tv_format(cx, "root %s", header->file->path)))
            continue;
        tv_printf(&source, "#include \"%s\"\n", header->file->path);
        for (size_t k = 0; k < header->visible.count; k++)
            known = add_file(&w, header->visible.at[k]) && known;
    }
    add_header(&w, CELLS_HEADER, tv_cells_header());
    tv_put(&source, "#include \"" CELLS_HEADER "\"\n");
    for (size_t i = 0; i < batch.count; i++)
        put_probe(&source, i, batch.at[i]);

    for (size_t i = 0; i < compiler->include_dirs.count; i++)
        add_option(&w, "-I", compiler->include_dirs.at[i]);
    w.program.source = tv_string(&source);
    w.program.inputs = known ? w.program.inputs : 0;
    return w.program;
}
