/* The functions on tuples against the installed CuTe. Each case is C++ that is also an expression.
 */
#include "algebra/notation/scope.h"
#include "tests/support/cute.h"

#define SHAPE "Shape<Shape<_2,_3>,_4,_6>{}"
#define LAYOUT "Layout<Shape<Shape<_2,_4>,Shape<_3,_2>>,Stride<Stride<_1,_6>,Stride<_2,_24>>>{}"
#define BROADCAST "Layout<Shape<Shape<_2,_4>,_3>,Stride<Stride<_0,_1>,_4>>{}"
#define MIXED "make_shape(_2{},_3{},5,7,_4{})"
#define IDENTITY "make_identity_layout(" SHAPE ")"

static const char *const cases[] = {
    "slice(Coord<Coord<X,_1>,X,_2>{}," SHAPE ")",
    "slice(_," SHAPE ")",
    "dice(Coord<Coord<X,_1>,X,_2>{}," SHAPE ")",
    "dice(_1{}," SHAPE ")",
    "dice(Step<X,_1>{}," LAYOUT ")",
    "zip(" LAYOUT ")",
    "zip(" LAYOUT "," BROADCAST ")",
    "zip(Shape<_1,_2>{},Shape<_3,_4>{},Shape<_5,_6>{})",
    "zip(Shape<_1,_2>{})",
    "zip2_by(Shape<Shape<_1,_2>,Shape<_3,_4>,_5>{},Shape<_1,_1>{})",
    "tile_unzip(" LAYOUT ",Shape<_1,_1>{})",
    "unflatten(flatten(" LAYOUT "),Shape<_1,Shape<_1,_1,_1>>{})",
    "flatten_to_tuple(" SHAPE ")",
    "make_tuple(front(" SHAPE "),back(" SHAPE "),wrap(_4{}),unwrap(Shape<Shape<_3>>{}))",
    "make_tuple(repeat<1>(_2{}),repeat<2>(_),tuple_repeat<1>(_2{}),repeat_like(" SHAPE ",_0{}))",
    "make_tuple(insert<3>(" SHAPE ",_9{}),remove<0>(" SHAPE "),reverse(" SHAPE "),reverse(_4{}))",
    "make_tuple(replace_front(" SHAPE ",_9{}),replace_back(" SHAPE
    ",_9{}),replace_back(_1{},_9{}))",
    "make_tuple(take<1,-1>(" SHAPE "),group<1,-1>(" SHAPE "),tuple_cat(" SHAPE ",Shape<_7>{}))",
    "make_tuple(find(Shape<_8,_1,_4>{},_1{}),find(Shape<_8,_1,_4>{},_2{}))",
    "make_tuple(min(" SHAPE "),max(" SHAPE ",_5{}),gcd(Shape<_8,Shape<_12,_16>>{}),sum(" SHAPE "))",
    "make_tuple(ceil_div(" SHAPE ",_4{}),ceil_div(" SHAPE
    ",Shape<_4,_3>{}),ceil_div(_32{},Shape<_2,_3>{}))",
    "make_tuple(ceil_div(Shape<_8,_6>{},Layout<_2,_2>{}),ceil_div(Shape<_8,_6>{},Tile<Layout<_2,_2>"
    ",_4>{}))",
    "make_tuple(round_up(Shape<_7,_9,_5>{},Shape<_4,_3>{}),shape_div(" MIXED ",_6{}))",
    "make_tuple(product_like(" SHAPE ",Shape<_1,_1,_1>{}),elem_scale(Shape<_2,_3,_4>{}," SHAPE "))",
    "inner_product(" SHAPE "," SHAPE ")",
    "make_tuple(filter_zeros(Shape<_0,_2,_0>{}," SHAPE "),filter_zeros(Shape<_0,_2>{}))",
    "filter_zeros(" LAYOUT ",Shape<_0,Shape<_1,_0>>{})",
    "filter(" BROADCAST ",Step<_1,_1>{})",
    "make_tuple(coalesce(" SHAPE "),coalesce(" MIXED "))",
    "make_tuple(compact_col_major(" SHAPE ",_2{}),compact_row_major(" SHAPE ",Shape<_1,_2,_3>{}))",
    "make_tuple(compact_major<LayoutRight>(" MIXED "),compact_order(" SHAPE ",Step<_2,_0,_1>{}))",
    "make_ordered_layout(make_shape(_2{},3,4,5),make_step(_2{},67,42,Int<50>{}))",
    "make_ordered_layout(" SHAPE ",LayoutRight{})",
    "make_layout_like(make_layout(make_shape(2,3,4,5),make_stride(_0{},42,_1{},_0{})))",
    "make_tuple(idx2crd(_9{},Shape<_4,_8>{},Stride<_8,_1>{}),crd2crd(Coord<_5,_1,_2>{},Shape<_6,_4,"
    "_6>{}," SHAPE "))",
    "make_tuple(" LAYOUT ".get_hier_coord(Int<39>{})," LAYOUT ".get_flat_coord(Int<39>{})," LAYOUT
    ".get_1d_coord(Int<39>{}))",
    LAYOUT ".tile(_2{},_3{})",
    "domain_distribute(Shape<Int<15>,Int<14>>{},_6{})",
    "make_tuple(max_alignment(" LAYOUT "),max_alignment(" BROADCAST
    "),max_alignment(Layout<Shape<_8,_4>,Stride<_1,_12>>{}))",
    "max_alignment(make_layout(make_shape(_8{},4),make_stride(_1{},9)))",
    "max_alignment(composition(Swizzle<3,2,3>{},Layout<_64,_1>{}))",
    "upcast<4>(Swizzle<3,1,3>{})",
    "get_swizzle_portion(" LAYOUT ")",
    "make_tuple(coshape(" IDENTITY "),cosize(" IDENTITY "),coprofile(" IDENTITY "),coshape(" LAYOUT
    "))",
    "make_tuple(basis_get(E<0,1>{}," SHAPE
    "),basis_value(_3{}*E<0,1>{}),as_arithmetic_tuple(E<1,1>{}))",
    "make_tuple(E<0,1>{}+_3{}*E<1>{},safe_div(_8{}*E<1>{},_4{}),abs(_m2{}*E<1>{}))",
    "composition(" LAYOUT ",Layout<Shape<_2,_4>,Stride<E<1,1>,ScaledBasis<_2,0,1>>>{})",
    "congruent(" SHAPE ",Shape<Shape<_1,_1>,_1,_1>{})",
    "congruent(" SHAPE ",Shape<_1,_1,_1>{})",
    "weakly_congruent(Shape<_1,_1,_1>{}," SHAPE ")",
    "weakly_congruent(" SHAPE ",Shape<_1,_1,_1>{})",
    "compatible(Shape<_6,_4,_6>{}," SHAPE ")",
    "compatible(Shape<_4,_6,_6>{}," SHAPE ")",
    "compatible(Int<48>{}," LAYOUT ")",
    "evenly_divides(" SHAPE ",Shape<_2,_2>{})",
    "evenly_divides(" SHAPE ",Shape<_3,_2>{})",
    "evenly_divides(" SHAPE ",Layout<_2,_3>{})",
    "evenly_divides(_8{},Shape<_2,_2>{})",
};

static const char *const comparisons[] = {"elem", "lex", "colex"};
static const char *const relations[] = {"less", "leq", "gtr", "geq"};
static const char *const operands[] = {
    "make_tuple(1,9),make_tuple(2,0)", "make_tuple(1,2),make_tuple(1,3)",
    "make_tuple(1,2),make_tuple(2,3,0)", "make_tuple(2,2),make_tuple(2,2)"};

Test(tuples, agree_with_cute)
{
    tv_ctx *cx = tv_test_ctx();
    tv_strings all = {0};
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        TV_PUSH(cx, &all, cases[i]);
    for (size_t i = 0; i < TV_COUNT(comparisons) * 16; i++)
        TV_PUSH(
            cx, &all,
            tv_format(cx, "%s_%s(%s)", comparisons[i / 16], relations[i / 4 % 4], operands[i % 4]));
    tv_text source = {.cx = cx};
    tv_put(&source, "#include <cute/swizzle_layout.hpp>\nusing namespace cute;\n"
                    "template <class T> void show(T t) { print(t); puts(\"\"); }\n"
                    "void show(bool b) { puts(b ? \"true\" : \"false\"); }\n"
                    "template <bool B, __CUTE_REQUIRES(true)> void show(C<B>) { show(B); }\n"
                    "int main() {\n");
    for (size_t i = 0; i < all.count; i++)
        tv_printf(&source, "show(%s);\n", all.at[i]);
    tv_put(&source, "}\n");
    tv_strings lines =
        tv_test_split(tv_test_cute_output(tv_string(&source), "sed -E 's/_(-?[0-9])/\\1/g'"), '\n');
    cr_assert_geq(lines.count, all.count);
    tv_ctx_set_as_cute(cx, true);
    for (size_t i = 0; i < all.count; i++) {
        const tv_value *value = tv_evaluate_text(cx, &tv_algebra_scope, "test", all.at[i]);
        const char *text = value ? tv_value_text(cx, value) : tv_take_error(cx).message;
        cr_expect(tv_equal(text, lines.at[i]), "%s is %s in CuTe, but here %s", all.at[i],
                  lines.at[i], text);
    }
}
