/* Prints how many ops of some headers the emulator ran, the CPU seconds that took, and those of the
 * compiler, which runs in a child process. The emulator's time includes everything but the
 * compiler: writing the probes, parsing their PTX, running 64 rounds of each, and decoding them. */
#include "reader/reader.h"
#include "verify/probe/emulation.h"
#include "verify/traits/judge.h"

#include <stdio.h>
#include <sys/resource.h>

static double cpu_seconds(int who)
{
    struct rusage used;
    getrusage(who, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv)
{
    tv_ctx *cx = tv_ctx_new();
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    tv_traits all = {0};
    for (int i = 1; i < argc; i++) {
        tv_traits traits = tv_read_traits(reader, argv[i]);
        for (size_t k = 0; k < traits.count; k++)
            if (tv_is_worth_running(cx, traits.at[k]))
                TV_PUSH(cx, &all, traits.at[k]);
    }
    const tv_probe_options options = {reader};
    tv_probed_ops ops = tv_prepare_ops(cx, &options, all.at, all.count);
    tv_observation *seen = TV_ARRAY(cx, tv_observation, ops.count);

    double start = cpu_seconds(RUSAGE_SELF);
    const char *missing = tv_emulate(cx, ops, NULL, seen).unavailable;
    double own = cpu_seconds(RUSAGE_SELF) - start;
    size_t ran = 0;
    for (size_t i = 0; seen && i < ops.count; i++)
        ran += seen[i].placement != NULL;
    bool failed = missing || tv_failed(cx);
    if (failed)
        puts(missing ? missing : tv_error(cx));
    else
        printf("%zu %f %f\n", ran, own, cpu_seconds(RUSAGE_CHILDREN));
    tv_ctx_free(cx);
    return failed;
}
