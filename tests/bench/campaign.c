/* Prints the first copies of a campaign as CuTe, a line each, for campaign.cu.
 * Usage: bench_campaign COUNT ARCH */
#include "traits/tiled/partition.h"
#include "verify/campaign/generator.h"
#include "verify/campaign/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_tiled_copy(tv_ctx *cx, const tv_tiled_copy *tiled)
{
    const char *atom = tv_copy_atom_text(cx, tiled->atom);
    tv_tiling given = tiled->given;
    if (given.threads)
        printf("make_tiled_copy(%s{}, %s{}, %s{})", atom, tv_layout_cxx(cx, given.threads),
               tv_layout_cxx(cx, given.values));
    else
        printf("make_tiled_copy_impl(%s{}, %s{}, shape(%s{}))", atom,
               tv_layout_cxx(cx, given.layout_tv), tv_layout_cxx(cx, tv_compact(cx, given.tiler)));
}

static void print_side(tv_ctx *cx, const tv_tensor *tensor,
                       const tv_partitioned_tensor *partitioned, const tv_job_side *side)
{
    printf(", Side<%u, %s, %s>{%" PRId64 ", %u, {%u, %u}}", side->space,
           tv_layout_cxx(cx, partitioned->tensor), tensor->extent ? "true" : "false", side->origin,
           side->region_bytes, side->extent[0], side->extent[1]);
}

static void print_copy(tv_ctx *cx, const tv_plan_spec *spec, int64_t number, int arch)
{
    const tv_copy *copy = tv_copy_of(spec);
    const tv_plan *plan = tv_lower(cx, spec);
    const int32_t *source_slots = plan ? tv_run_plan(cx, plan) : NULL;
    tv_job job;
    if (!source_slots || tv_job_of(cx, plan, arch, &job) || !tv_set_job_layouts(cx, copy, &job)) {
        tv_fail(cx, "%s cannot be run", spec->text);
        return;
    }
    tv_partition partition = tv_partition_copy(cx, copy);
    printf("compare(%" PRId64 ", %" PRIu64 "U, ", number,
           tv_expected_digest(plan, &job, source_slots));
    print_tiled_copy(cx, copy->tiled);
    print_side(cx, &copy->src, &partition.ends[TV_SOURCE], &job.src);
    print_side(cx, &copy->dst, &partition.ends[TV_DESTINATION], &job.dst);
    printf("); // %s\n", spec->text);
}

int main(int argc, char **argv)
{
    tv_ctx *cx = argc == 3 ? tv_ctx_new() : NULL;
    const tv_library *library = cx ? tv_library_open(cx, &(tv_library_options){0}) : NULL;
    if (!library)
        return 2;
    int64_t left = strtoimax(argv[1], NULL, 10);
    int arch = (int)strtol(argv[2], NULL, 10);
    tv_generator generator = tv_make_generator(cx, library, (tv_strings){0}, arch, NULL);
    for (int64_t number = 0; left > 0 && !tv_failed(cx); number++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_copy_seed copy_seed = tv_seed_of_copy(&generator, 1, number);
        const tv_plan_spec *spec = tv_generate_copy(cx, &generator, &copy_seed);
        if (tv_copy_of(spec))
            print_copy(cx, spec, number, arch), left--;
        tv_ctx_rewind(cx, mark);
    }
    bool failed = tv_failed(cx);
    if (failed)
        fprintf(stderr, "%s\n", tv_error(cx));
    tv_ctx_free(cx);
    return failed ? 2 : 0;
}
