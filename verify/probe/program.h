/* The translation unit that probes some ops, and what its compiler's errors mean for them. */
#ifndef TV_VERIFY_PROBE_PROGRAM_H
#define TV_VERIFY_PROBE_PROGRAM_H

#include "kernels/compiler.h"
#include "verify/probe/probed_op.h"

/* The kernel of a batch's i-th op is named this and i, and so is the file that messages place it
 * in. */
#define TV_PROBE_PREFIX "tvcheck_probe_"

typedef TV_LIST(tv_probed_op *) tv_probe_batch;

/* The excluded declarations are left out of the headers. */
tv_program tv_probe_program(tv_ctx *cx, const tv_compiler *compiler, const tv_executor *executor,
                            const tv_exclusions *exclusions, tv_probe_batch batch);

/* Whether the error is the front end's, in the source, and not the assembler's, in the PTX. */
static inline bool tv_is_source_error(const tv_compiled *compiled)
{
    return compiled->ptx.length <= 1;
}

/* Fails each op, and excludes each declaration, to which the log attributes an error. False if that
 * changes nothing. */
bool tv_attribute_errors(tv_ctx *cx, tv_exclusions *exclusions, tv_probe_batch batch,
                         const tv_compiled *compiled);

/* Fails an op with an error of the assembler. False if it had failed already. */
bool tv_fail_in_assembler(tv_ctx *cx, tv_probed_op *op, const char *message);

/* The first error of a log, on one line. */
const char *tv_first_error(tv_ctx *cx, tv_reader *reader, const char *log);

#endif
