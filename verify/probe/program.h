/* The translation unit that probes some ops, and what its compiler's errors mean for them. */
#ifndef TV_VERIFY_PROBE_PROGRAM_H
#define TV_VERIFY_PROBE_PROGRAM_H

#include "kernels/compiler.h"
#include "verify/probe/specimen.h"

/* The kernel of a batch's i-th op is this and i. So is the name of its file in messages. */
#define TV_PROBE_PREFIX "tvcheck_probe_"

typedef TV_LIST(tv_specimen *) tv_batch;

/* The excluded declarations are left out of the headers. */
tv_program tv_probe_program(tv_ctx *cx, const tv_compiler *compiler, const tv_executor *executor,
                            const tv_exclusions *exclusions, tv_batch batch);

/* Whether the front end refused the source, as against the assembler its PTX. */
static inline bool tv_is_source_error(const tv_compiled *compiled)
{
    return compiled->ptx.length <= 1;
}

/* Gives a failure to each op, and an error to each declaration, that the log blames. False if it
 * blames nothing new. */
bool tv_lay_blame(tv_ctx *cx, tv_exclusions *exclusions, tv_batch batch,
                  const tv_compiled *compiled);

/* The first error of a log, on one line. */
const char *tv_first_error(tv_ctx *cx, tv_reader *reader, const char *log);

#endif
