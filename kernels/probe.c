#include "kernels/probe.h"

#include "base/arithmetic.h"
#include "base/embedded.h"
#include "kernels/driver.h"
#include "kernels/families.h"

enum { IMAGE, KERNEL, CONFIG, IN, OUT, PARTS };

extern const tv_embedded tv_probe_headers[];

const char *tv_cells_header(void)
{
    return tv_probe_headers[0].bytes;
}

const char *tv_instruction_unsupported(tv_ctx *cx, tv_instruction instruction, int arch)
{
    int needed = tv_signature_of(instruction).arch;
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
    if (signature.element_bits > 128 || !tv_is_power_of_two(signature.element_bits) ||
        !tv_job_operation(instruction, &(uint32_t){0}))
        return tv_format(cx, "there is no built-in kernel for %s", text);

    tv_text name = {.cx = cx};
    tv_put(&name, "probe_");
    for (const char *c = text; *c; c++)
        tv_put_bytes(&name, *c == '.' ? "_" : c, 1);
    *probe = (tv_probe){tv_device_image("instructions"), tv_string(&name), TV_WARP,
                        signature.src.bits, signature.dst.bits};
    return NULL;
}

static void run_probe(tv_device *device, const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    const tv_bytes *parts = request->parts;
    tv_kernel *kernel = tv_device_kernel(cx, device, parts[IMAGE], parts[KERNEL].at);
    tv_device_address in = tv_device_buffer_with(cx, device, 0, parts[IN]);
    tv_device_address out = tv_device_buffer_with(cx, device, 1, parts[OUT]);
    tv_device_launch(cx, device, kernel, *(const tv_launch_config *)parts[CONFIG].at,
                     (void *[]){&in, &out});
    tv_device_reply(request, device, out, parts[OUT].length);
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
    tv_launch_config config = {(unsigned)cells->blocks, (unsigned)probe->threads, 0};
    const tv_bytes parts[PARTS] = {
        [IMAGE] = probe->image,
        [KERNEL] = tv_bytes_of_string(probe->kernel),
        [CONFIG] = TV_BYTES_OF(config),
        [IN] = {cells->in, cells->in_bytes},
        [OUT] = {cells->out, cells->out_bytes},
    };
    tv_reply reply = tv_gpu_call(cx, gpu, run_probe, parts, PARTS, gpu->seconds);
    if (reply.failure)
        return failure_text(cx, reply);
    memcpy(cells->out, reply.bytes.at, cells->out_bytes);
    return NULL;
}
