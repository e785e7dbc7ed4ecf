/* Random calls of the TMA builders against the installed CuTe. One C++ expression goes to both. A
 * stand-in for the driver records the descriptor. The layouts must agree, down to which integers
 * are static. What tvcheck refuses must not compile, or must fail one of CuTe's assertions. */
#include "tests/support/cute.h"
#include "tests/support/plans.h"
#include "traits/tma/atom.h"

static const char prelude[] =
    "#include <csetjmp>\n#include <cuda.h>\n#include <cuda_runtime_api.h>\n"
    "#define __CUDACC_VER_MAJOR__ 13\n#define __CUDACC_VER_MINOR__ 0\n"
    "#define CUTLASS_ENABLE_DIRECT_CUDA_DRIVER_CALL\n"
    "#include <cute/tensor.hpp>\n#include <cute/atom/mma_traits_sm100.hpp>\n"
    "#include <cute/atom/copy_traits_sm100_tma.hpp>\n"
    "using namespace cute;\n"
    "alignas(1024) char memory[1024]; void *base = memory; std::jmp_buf refused; char map[256];\n"
    "extern \"C\" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept"
    " { std::longjmp(refused, 1); }\n"
    "CUresult cuDriverGetVersion(int *v) { *v = 99999; return CUDA_SUCCESS; }\n"
    "cudaError_t cudaDriverGetVersion(int *v) { *v = 99999; return cudaSuccess; }\n"
    "CUresult cuTensorMapEncodeTiled(CUtensorMap *, CUtensorMapDataType type, cuuint32_t rank,\n"
    "    void *, const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,\n"
    "    const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle swizzle,\n"
    "    CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {\n"
    "  char *p = map + sprintf(map, \"%d %d\", type, swizzle);\n"
    "  for (int d = 0; d < rank; d++)\n"
    "    p += sprintf(p, \" %lu:%lu/%u\", sizes[d], d ? strides[d - 1] : 0, box[d]);\n"
    "  return CUDA_SUCCESS; }\n"
    "template <class C> void where(ArithmeticTupleIterator<C> p) { print(*p); }\n"
    "template <class P> void where(P p) {\n"
    "  auto raw = raw_pointer_cast(p); printf(\"%ld\", long(raw - decltype(raw)(base))); }\n"
    "template <class... T> int tell(T... t) { printf(\"%s\", map);\n"
    "  ((printf(\"$\"), print(t.layout()), printf(\"$\"), where(t.data())), ...); return 0; }\n";

#define TEXT(...) tv_format(tv_test_ctx(), __VA_ARGS__)

enum { MAX_MODES = 6, TENSORS = 3 };

typedef struct {
    const char *name;
    int64_t bits;
} element;

/* A call of a builder, and three tensors that a kernel makes with its result. */
typedef struct {
    const char *call, *tensors[TENSORS];
} trial;

static const char *fixed(int64_t n)
{
    return TEXT("Int<%" PRId64 ">{}", n);
}

/* --- Tensors --- */

/* Two modes for the tile and up to four more, of which any may be nested in the first. Some are of
 * size 1, broadcast, padded, or known only at run time. */
static const char *global_tensor(tv_random *r, element e, int major)
{
    static const int64_t large[] = {16, 64, 128, 1000, 1024}, small[] = {1, 2, 3, 8};
    static const int ranks[] = {2, 2, 2, 3, 3, 4, 6}, pads[] = {0, 0, 0, 0, 0, 16, 16, 64, 4};
    int rank = TV_RANDOM_OF(r, ranks);
    bool at_run_time = tv_random_one_in(r, 2), nests = rank > 2 && tv_random_one_in(r, 4);
    const char *sizes[MAX_MODES], *strides[MAX_MODES];
    int64_t next = 1;
    for (int i = 0; i < rank; i++) {
        int mode = i < 2 ? i ^ major : i;
        int64_t size = i < 2 ? TV_RANDOM_OF(r, large) : TV_RANDOM_OF(r, small);
        size = nests && !mode ? 8 << tv_random_in(r, 0, 2) : size;
        int64_t stride = i >= 2 && tv_random_one_in(r, 8) ? 0 : next;
        bool is_fixed = !at_run_time || (nests && !mode) || tv_random_one_in(r, 4);
        sizes[mode] = is_fixed ? fixed(size) : TEXT("%" PRId64, size);
        strides[mode] = i && at_run_time ? TEXT("%" PRId64, stride) : fixed(stride);
        next = next * size + (i ? 0 : TV_RANDOM_OF(r, pads));
    }
    const char *lists[2];
    for (int k = 0; k < 2; k++) {
        const char *const *items = k ? strides : sizes;
        lists[k] = nests ? TEXT("make_tuple(%s, %s)", items[0], items[2]) : items[0];
        for (int i = 1; i < rank; i++)
            lists[k] = nests && i == 2 ? lists[k] : TEXT("%s, %s", lists[k], items[i]);
    }
    return TEXT("make_tensor(make_gmem_ptr((%s *)base), make_layout(make_shape(%s), "
                "make_stride(%s)))",
                e.name, lists[0], lists[1]);
}

static const char *layout_atom(tv_random *r, element e, int major)
{
    static const char *const swizzles[] = {"INTER", "SW32", "SW64", "SW128", "SW128"};
    return TEXT("GMMA::Layout_%s_%s_Atom<%s>{}", major ? "K" : "MN", TV_RANDOM_OF(r, swizzles),
                e.name);
}

/* `may_pad` allows a box of one short row. */
static const char *shared_layout(tv_random *r, element e, int major, const int64_t tile[2],
                                 bool may_pad)
{
    const char *shape = TEXT("make_shape(%s, %s)", fixed(tile[0]), fixed(tile[1]));
    if (tile[major] * e.bits % 1024 == 0 && !tv_random_one_in(r, 5))
        return TEXT("tile_to_shape(%s, %s, Step<%s>{})", layout_atom(r, e, major), shape,
                    tv_random_one_in(r, 2) ? "_1,_2" : "_2,_1");
    int64_t step = tv_random_one_in(r, 16) ? 2 : 1;
    int64_t pitch = tile[major] * step + (may_pad && tv_random_one_in(r, 4) ? 8 : 0);
    return TEXT("make_layout(%s, make_stride(%s, %s))", shape, fixed(major ? pitch : step),
                fixed(major ? step : pitch));
}

static const char *shared_tensor(element e, const char *layout)
{
    return TEXT("make_tensor(make_smem_ptr<%s>(base), %s)", e.name, layout);
}

/* --- Builders --- */

static trial tiled_trial(const char *call, const char *global, const char *shared, int64_t cta)
{
    const char *coordinates = TEXT("%s.get_tma_tensor(shape(%s))", call, global);
    const char *slice = TEXT("%s.get_slice(%" PRId64 ")", call, cta);
    return (trial){call,
                   {coordinates, TEXT("%s.partition_S(%s)", slice, coordinates),
                    TEXT("%s.partition_D(%s)", slice, shared)}};
}

/* Both tensors have the tile in their first `modes` modes. */
static trial atom_trial(const char *call, const char *coordinates, const char *tile,
                        const char *shared, int modes, int64_t ctas)
{
    const char *parts =
        TEXT("tma_partition(%s, %" PRId64 ", make_layout(%s), group_modes<0,%d>(%s),"
             " group_modes<0,%d>(%s))",
             call, ctas - 1, fixed(ctas), modes, shared, modes, tile);
    return (trial){call, {coordinates, TEXT("get<0>(%s)", parts), TEXT("get<1>(%s)", parts)}};
}

static trial sm90_trial(tv_random *r)
{
    static const element elements[] = {{"half_t", 16}, {"bfloat16_t", 16},  {"float", 32},
                                       {"double", 64}, {"float_e4m3_t", 8}, {"tfloat32_t", 32}};
    static const char *const internals[] = {"",          "",           "",          "",
                                            "<uint8_t>", "<uint32_t>", "<uint64_t>"};
    static const char *const ops[] = {"SM90_TMA_LOAD", "SM90_TMA_STORE", "SM90_TMA_REDUCE_ADD"};
    static const int64_t sides[] = {8, 16, 32, 64, 64, 128, 128, 192, 256, 512};
    static const int64_t clusters[] = {1, 1, 1, 1, 2, 2, 2, 3, 4, 8};
    element e = TV_RANDOM_OF(r, elements);
    int major = (int)tv_random_in(r, 0, 1);
    int64_t tile[] = {TV_RANDOM_OF(r, sides), TV_RANDOM_OF(r, sides)};
    int64_t ctas = TV_RANDOM_OF(r, clusters);
    const char *global = global_tensor(r, e, major ^ tv_random_one_in(r, 12));
    const char *layout = shared_layout(r, e, major, tile, ctas == 1);
    const char *op = tv_random_one_in(r, 8) ? "SM100_TMA_2SM_LOAD_MULTICAST"
                     : ctas > 1             ? "SM90_TMA_LOAD_MULTICAST"
                                            : TV_RANDOM_OF(r, ops);
    const char *head = TEXT("%s(%s{}, %s, %s", TV_RANDOM_OF(r, internals), op, global, layout);
    const char *m = fixed(tile[0] * (1 + tv_random_one_in(r, 24))), *k = fixed(tile[1]);
    const char *tiler = TEXT("make_shape(%s, %s)", m, k), *n = fixed(ctas), *call;
    const char *shared = shared_tensor(e, layout);
    switch (tv_random_in(r, 0, 5)) {
    case 0:
        call = TEXT("make_tma_copy_A_sm90%s, make_shape(%s, _8{}, %s), make_shape(_2{}, %s, _1{}))",
                    head, m, k, n);
        break;
    case 1:
        call = TEXT("make_tma_copy_B_sm90%s, make_shape(_8{}, %s, %s), make_shape(%s, _2{}, _1{}))",
                    head, m, k, n);
        break;
    case 2:
        call = ctas == 1 ? TEXT("make_tma_copy_C_sm90%s, make_shape(%s, %s, _8{}))", head, m, k)
                         : TEXT("make_tma_copy%s, %s, %s)", head, tiler, n);
        break;
    case 3:
        call = TEXT("make_tma_copy%s, %s, %s)", head, tiler, n);
        break;
    default:
        call = TEXT("make_tma_atom%s, %s, %s)", head, tiler, n);
        const char *all = TEXT("%s.get_tma_tensor(shape(%s))", call, global);
        return atom_trial(call, all, TEXT("local_tile(%s, %s, make_coord(1, _))", all, tiler),
                          shared, 2, ctas);
    }
    return tiled_trial(call, global, shared, ctas - 1);
}

static trial sm100_trial(tv_random *r)
{
    element e = {"half_t", 16};
    int major = (int)tv_random_in(r, 0, 1), pair = (int)tv_random_in(r, 1, 2);
    int64_t ctas = (int64_t)1 << tv_random_in(r, 0, 2), k = 64 * tv_random_in(r, 1, 2);
    char operand = "AB"[tv_random_in(r, 0, 1)];
    bool is_tiled = tv_random_one_in(r, 3);
    const char *mma =
        TEXT("make_tiled_mma(SM100_MMA_F16BF16%s_SS<half_t, half_t, float, %d, %d, UMMA::Major::K, "
             "UMMA::Major::K>{})",
             pair > 1 ? "_2x1SM" : "", 128 * pair, 128 * pair);
    const char *side = fixed(128 * (int64_t)pair), *global = global_tensor(r, e, major);
    const char *tile = TEXT("make_shape(%s, %s)", side, fixed(k));
    const char *layout = TEXT("UMMA::tile_to_mma_shape(%s, partition_shape_%c(%s, %s))",
                              layout_atom(r, e, major), operand, mma, tile);
    const char *cluster = TEXT(", make_layout(make_shape(%s, %s, %s, _1{}))", fixed(pair),
                               fixed(operand == 'B' ? ctas : 2), fixed(operand == 'A' ? ctas : 2));
    const char *call =
        TEXT("make_tma_%s_%c_sm100(%s%s{}, %s, %s, make_shape(%s, %s, %s), %s%s)",
             is_tiled ? "copy" : "atom", operand, pair > 1 ? "SM100_TMA_2SM_LOAD" : "SM90_TMA_LOAD",
             ctas > 1 ? "_MULTICAST" : "", global, layout, side, side, fixed(k), mma,
             is_tiled ? "" : cluster);
    const char *all = TEXT("%s.get_tma_tensor(shape(%s))", call, global);
    const char *share = TEXT("%s.get_slice(%d).partition_%c(local_tile(%s, %s, make_coord(1, _)))",
                             mma, pair - 1, operand, all, tile);
    if (!is_tiled)
        return atom_trial(call, all, share, shared_tensor(e, layout), 3, ctas);
    trial t = tiled_trial(call, global, shared_tensor(e, layout), pair - 1);
    t.tensors[1] = TEXT("%s.get_slice(%d).partition_S(%s)", call, pair - 1, share);
    return t;
}

/* --- The comparison --- */

/* The line that CuTe must print for the first `*count` tensors. Otherwise NULL, with the error in
 * the context and `*count` cut down to the tensor that has it. */
static const char *our_line(trial t, size_t *count)
{
    tv_ctx *cx = tv_test_ctx();
    tv_text line = {.cx = cx};
    const tv_tensor *tensors[TENSORS];
    for (size_t i = 0; i < *count; i++) {
        tensors[i] = tv_tensor_if(tv_test_value(t.tensors[i]));
        if (!tensors[i]) {
            *count = i + 1;
            return NULL;
        }
    }
    const tv_value *built = tv_test_value(t.call);
    const tv_tiled_copy *copy = tv_object_if(built, &tv_tiled_copy_class);
    const tv_copy_atom *atom = copy ? copy->atom : built->object;
    const tv_tma *d = atom->tma->descriptor;
    tv_printf(&line, "%d %d", (int)d->type, (int)d->swizzle);
    for (const tv_tma_dimension *m = d->dimensions; m < d->dimensions + d->rank; m++)
        tv_printf(&line, " %" PRId64 ":%" PRId64 "/%" PRId64, m->size, m->stride, m->box);
    for (size_t i = 0; i < *count; i++)
        tv_printf(&line, "$%s$%s", tv_layout_typed_text(cx, tensors[i]->layout),
                  tv_tuple_text(cx, tv_tensor_offset(cx, tensors[i])));
    return tv_string(&line);
}

/* Drops the static marks of the origins, which are not compared, and of CuTe's denominators. */
static const char *without_extra_marks(const char *line)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t field = 0; *line; line++) {
        field += *line == '$';
        if (*line != '_' || (field % 2 && line[-1] != '/'))
            tv_put_bytes(&out, line, 1);
    }
    return tv_string(&out);
}

typedef struct {
    tv_strings expressions, lines;
    tv_strings refused; /* each with the error as a comment */
} comparison;

/* TVCHECK_SEED starts elsewhere, so that a long run can be cut into programs of a size that
 * compiles. */
static comparison random_trials(size_t built, size_t refused)
{
    tv_ctx *cx = tv_test_ctx();
    const char *first = getenv("TVCHECK_SEED");
    comparison c = {0};
    cx->as_cute = true;
    for (uint64_t i = 0; c.lines.count < built || c.refused.count < refused; i++) {
        cr_assert_lt(i, 20 * (built + refused), "too few are built or refused; one is %s",
                     c.refused.count ? c.refused.at[0] : "");
        tv_random r = {i + (first ? strtoull(first, NULL, 10) : 0)};
        trial t = i % 5 == 4 ? sm100_trial(&r) : sm90_trial(&r);
        size_t count = i % 2 ? 1 : TENSORS; /* partitions are slow to compile */
        const char *line = our_line(t, &count);
        tv_diagnostic error = tv_take_error(cx);
        const char *expression = TEXT("tell(%s", t.tensors[0]);
        for (size_t k = 1; k < count; k++)
            expression = TEXT("%s, %s", expression, t.tensors[k]);
        expression = TEXT("%s)", expression);
        cr_assert(line || error.status == TV_INVALID, "%s: %s", t.call, error.message);
        if (line && c.lines.count < built) {
            TV_PUSH(cx, &c.expressions, expression);
            TV_PUSH(cx, &c.lines, line);
        } else if (!line && c.refused.count < refused) {
            TV_PUSH(cx, &c.refused, TEXT("%s /* %s */", expression, error.message));
        }
    }
    return c;
}

Test(builders_cute, give_the_same_results_and_refusals)
{
    tv_ctx *cx = tv_test_ctx();
    comparison c = random_trials(tv_test_rounds(3), tv_test_rounds(1));
    tv_strings compiled = tv_test_cute_accepts(prelude, c.refused);
    for (size_t i = 0; i < compiled.count; i++) {
        TV_PUSH(cx, &c.expressions, compiled.at[i]);
        TV_PUSH(cx, &c.lines, "refused");
    }
    tv_text program = {.cx = cx};
    tv_put(&program, prelude);
    for (size_t i = 0; i < c.expressions.count; i++)
        tv_printf(&program, "void case_%zu() { %s; }\n", i, c.expressions.at[i]);
    tv_put(&program, "int main() {\n");
    for (size_t i = 0; i < c.expressions.count; i++)
        tv_printf(&program,
                  "if (setjmp(refused)) puts(\"refused\"); else case_%zu(), puts(\"\");\n", i);
    tv_put(&program, "}\n");
    tv_strings lines = tv_test_split(tv_test_cute_output(tv_string(&program), "cat"), '\n');
    cr_assert_geq(lines.count, c.lines.count);
    for (size_t i = 0; i < c.lines.count; i++)
        cr_expect(tv_equal(without_extra_marks(lines.at[i]), c.lines.at[i]),
                  "CuTe gives\n%s, and tvcheck\n%s, for\n%s", lines.at[i], c.lines.at[i],
                  c.expressions.at[i]);
}
