#include "kernels/probe.h"

#include "base/arithmetic.h"
#include "base/embedded.h"
#include "kernels/mma_probe.h"
#include "kernels/run_jobs.h"

extern const tv_embedded tv_probe_headers[];

const char *tv_cells_header(void)
{
    return tv_probe_headers[0].bytes;
}

const char *tv_tma_probe_header(void)
{
    return tv_probe_headers[1].bytes;
}

const char *tv_instruction_unsupported(tv_ctx *cx, tv_instruction instruction, int arch)
{
    int needed = tv_signature_of(instruction).arch, last = tv_signature_of(instruction).last_arch;
    if (last && (arch < needed || arch > last))
        return tv_format(cx, "%s needs sm_%d%s, and this card is sm_%d",
                         tv_instruction_text(cx, instruction), needed,
                         last > needed ? tv_format(cx, " to sm_%d", last) : "", arch);
    if (arch >= needed)
        return tv_instruction_error(cx, instruction);
    return tv_format(cx, "%s needs sm_%d or later, and this card is sm_%d",
                     tv_instruction_text(cx, instruction), needed, arch);
}

const char *tv_instruction_probe(tv_ctx *cx, tv_instruction instruction, int arch, tv_probe *probe)
{
    if (!instruction.family)
        return "its instruction is not known";
    const char *text = tv_instruction_text(cx, instruction);
    const char *unsupported = tv_instruction_unsupported(cx, instruction, arch);
    tv_signature signature = tv_signature_of(instruction);
    if (unsupported)
        return unsupported;
    if (tv_is_mma(instruction))
        return tv_mma_instruction_probe(cx, instruction, arch, 0, probe);
    if (signature.element_bits > 128 || !tv_is_power_of_two(signature.element_bits) ||
        tv_job_operation(instruction) == TV_NO_KERNEL)
        return tv_format(cx, "there is no built-in kernel for %s", text);

    tv_text name = {.cx = cx};
    tv_put(&name, "probe_");
    for (const char *c = text; *c; c++)
        tv_put_bytes(&name, *c == '.' ? "_" : c, 1);
    *probe = (tv_probe){tv_kernel_image("instructions.fatbin"), tv_string(&name), TV_WARP,
                        signature.src.bits, signature.dst.bits};
    return NULL;
}

/* A device assertion prints "file:line: function: block: ... Assertion `text` failed." */
static const char *failure_text(tv_ctx *cx, tv_reply reply)
{
    const char *assertion = strstr(reply.printed, "Assertion `");
    const char *line = assertion ? assertion : reply.printed;
    int length = (int)strcspn(line, "\n");
    return length ? tv_format(cx, "%s: %.*s", reply.failure, length, line) : reply.failure;
}

const char *tv_gpu_run_probe(tv_ctx *cx, tv_gpu *gpu, const tv_probe *probe, const tv_cells *cells)
{
    const tv_launch launch = {
        probe->image, probe->kernel, (unsigned)cells->blocks, (unsigned)probe->threads,
        .arguments = {{cells->in_bytes, cells->in}, {cells->out_bytes, cells->out, cells->out}}};
    tv_reply reply = tv_gpu_launch(cx, gpu, &launch);
    return reply.failure ? failure_text(cx, reply) : NULL;
}
