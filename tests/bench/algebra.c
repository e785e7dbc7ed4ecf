/* Times the public API. Each line of input is `OPERATION<tab>A[<tab>B]`; the output is the best
 * mean time of a call in nanoseconds, and the heap allocations that all timed calls made. */
#include "tvcheck/algebra.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* glibc lets a program interpose its own allocator functions. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *old, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static volatile size_t allocations;

__attribute__((visibility("default"))) void *malloc(size_t bytes)
{
    allocations++;
    return __libc_malloc(bytes);
}

__attribute__((visibility("default"))) void *calloc(size_t count, size_t bytes)
{
    allocations++;
    return __libc_calloc(count, bytes);
}

__attribute__((visibility("default"))) void *realloc(void *old, size_t bytes)
{
    allocations++;
    return __libc_realloc(old, bytes);
}

typedef enum {
    COMPOSITION,
    RIGHT_INVERSE,
    LOGICAL_DIVIDE,
    RAKED_PRODUCT,
    BIJECTIVE,
    UNKNOWN
} operation;

static const char *const names[] = {"composition", "right_inverse", "logical_divide",
                                    "raked_product", "is_bijective"};

typedef struct {
    operation op;
    const tv_layout *a, *b;
    const tv_tuple *tiler;
} row;

/* Whether there was a verdict: a result, an answer or a witness. */
static bool decide(tv_ctx *cx, const row *r)
{
    switch (r->op) {
    case COMPOSITION:
        return tv_composition(cx, r->a, r->b) || tv_ctx_status(cx) == TV_UNSOUND;
    case RIGHT_INVERSE:
        return tv_right_inverse(cx, r->a);
    case LOGICAL_DIVIDE:
        return tv_logical_divide(cx, r->a, r->tiler);
    case RAKED_PRODUCT:
        return tv_raked_product(cx, r->a, r->b);
    case BIJECTIVE:
        return tv_is_bijective(cx, r->a).verdict != TV_UNDECIDED;
    default:
        return false;
    }
}

static row parse_row(tv_ctx *cx, char *line)
{
    const char *name = strsep(&line, "\t"), *a = strsep(&line, "\t");
    row r = {COMPOSITION, tv_parse_layout(cx, a), line ? tv_parse_layout(cx, line) : NULL};
    r.tiler = r.b ? tv_tiler(cx, r.b) : NULL;
    while (r.op < UNKNOWN && strcmp(name, names[r.op]) != 0)
        r.op++;
    return r;
}

int main(void)
{
    static row rows[4096];
    static char line[4096];
    tv_ctx *inputs = tv_ctx_new(), *cx = tv_ctx_new();
    size_t count = 0, before = 0;
    while (count < sizeof rows / sizeof *rows && fgets(line, sizeof line, stdin))
        rows[count++] = parse_row(inputs, line);

    double best = 1e9;
    for (int trial = 0; trial < 20; trial++) {
        before = trial == 1 ? allocations : before; /* the first trial warms up the context */
        clock_t start = clock(), now = start;
        size_t calls = 0;
        for (; now - start < CLOCKS_PER_SEC / 200; now = clock()) {
            for (size_t n = 0, i = 0; n < 16 * count; n++, calls++, i = i + 1 < count ? i + 1 : 0) {
                if (!decide(cx, &rows[i])) {
                    fprintf(stderr, "no verdict: %s\n", tv_error(tv_error(inputs) ? inputs : cx));
                    return 1;
                }
                tv_ctx_reset(cx);
            }
        }
        double mean = (double)(now - start) / CLOCKS_PER_SEC / (double)calls;
        best = mean < best ? mean : best;
    }
    size_t made = allocations - before;
    printf("%f %zu\n", best * 1e9, made);
    tv_ctx_free(cx);
    tv_ctx_free(inputs);
    return 0;
}
