/* Issues one memory instruction from one warp for each line of standard input, a kernel a line, so
 * that a profiler can count what it costs. See README.md.
 *
 * A line is: INSTRUCTION ADDRESSES [SOURCES]. Each list has 32 byte addresses, with commas between
 * them and _ for a lane that is off. SOURCES are cp.async's global addresses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, SHARED_BYTES = 32768, GLOBAL_BYTES = 1 << 20, OFF = -1 };

/* Passed by value, so that reading it touches neither global nor shared memory. */
typedef struct {
    int at[LANES], from[LANES];
} pattern;

/* %0 to %3 are data, %4 is the shared address, %5 the global one, and %6 cp.async's source. */
#define INSTRUCTIONS(X)                                                                          \
    X(none, "none", "")                                                                          \
    X(lds8, "ld.shared.b8", "ld.shared.u8 %0,[%4];")                                             \
    X(lds16, "ld.shared.b16", "ld.shared.u16 %0,[%4];")                                          \
    X(lds32, "ld.shared.b32", "ld.shared.u32 %0,[%4];")                                          \
    X(lds64, "ld.shared.b64", "ld.shared.v2.u32 {%0,%1},[%4];")                                  \
    X(lds128, "ld.shared.b128", "ld.shared.v4.u32 {%0,%1,%2,%3},[%4];")                          \
    X(sts8, "st.shared.b8", "st.shared.u8 [%4],%0;")                                             \
    X(sts16, "st.shared.b16", "st.shared.u16 [%4],%0;")                                          \
    X(sts32, "st.shared.b32", "st.shared.u32 [%4],%0;")                                          \
    X(sts64, "st.shared.b64", "st.shared.v2.u32 [%4],{%0,%1};")                                  \
    X(sts128, "st.shared.b128", "st.shared.v4.u32 [%4],{%0,%1,%2,%3};")                          \
    X(ldm1, "ldmatrix.x1", MATRIX("ld", ".x1") "{%0},[%4];")                                     \
    X(ldm2, "ldmatrix.x2", MATRIX("ld", ".x2") "{%0,%1},[%4];")                                  \
    X(ldm4, "ldmatrix.x4", MATRIX("ld", ".x4") "{%0,%1,%2,%3},[%4];")                            \
    X(ldm1t, "ldmatrix.x1.trans", MATRIX("ld", ".x1.trans") "{%0},[%4];")                        \
    X(ldm2t, "ldmatrix.x2.trans", MATRIX("ld", ".x2.trans") "{%0,%1},[%4];")                     \
    X(ldm4t, "ldmatrix.x4.trans", MATRIX("ld", ".x4.trans") "{%0,%1,%2,%3},[%4];")               \
    X(stm1, "stmatrix.x1", MATRIX("st", ".x1") "[%4],{%0};")                                     \
    X(stm2, "stmatrix.x2", MATRIX("st", ".x2") "[%4],{%0,%1};")                                  \
    X(stm4, "stmatrix.x4", MATRIX("st", ".x4") "[%4],{%0,%1,%2,%3};")                            \
    X(stm1t, "stmatrix.x1.trans", MATRIX("st", ".x1.trans") "[%4],{%0};")                        \
    X(stm2t, "stmatrix.x2.trans", MATRIX("st", ".x2.trans") "[%4],{%0,%1};")                     \
    X(stm4t, "stmatrix.x4.trans", MATRIX("st", ".x4.trans") "[%4],{%0,%1,%2,%3};")               \
    X(ca32, "cp.async.ca.b32", "cp.async.ca.shared.global [%4],[%6],4; cp.async.wait_all;")      \
    X(ca64, "cp.async.ca.b64", "cp.async.ca.shared.global [%4],[%6],8; cp.async.wait_all;")      \
    X(ca128, "cp.async.ca.b128", "cp.async.ca.shared.global [%4],[%6],16; cp.async.wait_all;")   \
    X(cg128, "cp.async.cg.b128", "cp.async.cg.shared.global [%4],[%6],16; cp.async.wait_all;")   \
    X(ldg8, "ld.global.b8", "ld.global.u8 %0,[%5];")                                             \
    X(ldg32, "ld.global.b32", "ld.global.u32 %0,[%5];")                                          \
    X(ldg64, "ld.global.b64", "ld.global.v2.u32 {%0,%1},[%5];")                                  \
    X(ldg128, "ld.global.b128", "ld.global.v4.u32 {%0,%1,%2,%3},[%5];")                          \
    X(stg32, "st.global.b32", "st.global.u32 [%5],%0;")                                          \
    X(stg128, "st.global.b128", "st.global.v4.u32 [%5],{%0,%1,%2,%3};")

#define MATRIX(way, form) way "matrix.sync.aligned.m8n8" form ".shared.b16 "

/* The last store never happens, but the compiler cannot know that, so it keeps every load. */
#define KERNEL(name, text, ptx)                                                        \
    __global__ void name(pattern p, char *global, unsigned *never)                     \
    {                                                                                  \
        extern __shared__ __align__(1024) char shared[];                               \
        int at = p.at[threadIdx.x], from = p.from[threadIdx.x];                        \
        unsigned a = at, b = at + 1, c = at + 2, d = at + 3;                           \
        if (at != OFF)                                                                 \
            asm volatile(ptx                                                           \
                         : "+r"(a), "+r"(b), "+r"(c), "+r"(d)                          \
                         : "r"((unsigned)__cvta_generic_to_shared(shared) + at),       \
                           "l"(global + at), "l"(global + from)                        \
                         : "memory");                                                  \
        if ((a ^ b ^ c ^ d) == 0x12345678 && never)                                    \
            *never = a;                                                                \
    }
INSTRUCTIONS(KERNEL)

#define ROW(name, text, ptx) {text, name},
static const struct {
    const char *text;
    void (*kernel)(pattern, char *, unsigned *);
} kernels[] = {INSTRUCTIONS(ROW){0}};

static void read_list(char *list, int *out)
{
    for (int lane = 0; lane < LANES; lane++) {
        char *item = strtok(lane ? NULL : list, ",");
        out[lane] = item && *item != '_' ? atoi(item) : OFF;
    }
}

int main(void)
{
    char *global, line[1024], name[64], at[512], from[512];
    cudaMalloc(&global, GLOBAL_BYTES);
    while (fgets(line, sizeof line, stdin)) {
        pattern p;
        int fields = sscanf(line, "%63s %511s %511s", name, at, from), k = 0;
        while (kernels[k].text && (fields < 2 || strcmp(kernels[k].text, name) != 0))
            k++;
        if (!kernels[k].text)
            return fprintf(stderr, "cannot issue: %s", line), 2;
        read_list(at, p.at);
        if (fields > 2)
            read_list(from, p.from);
        kernels[k].kernel<<<1, LANES, SHARED_BYTES>>>(p, global, NULL);
    }
    cudaError_t error = cudaDeviceSynchronize();
    return error ? fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1 : 0;
}
