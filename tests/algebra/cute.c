/* Random calls, compiled against the installed CuTe. A result, sound or not, must be CuTe's, and
 * what the algebra rejects as invalid must not compile. */
#include "tests/support/cute.h"
#include "tests/algebra/calls.h"

static void put_cxx_tuple(tv_text *out, const tv_tuple *t)
{
    if (t->kind == TV_TUPLE_LAYOUT) {
        tv_put(out, tv_layout_cxx(out->cx, t->layout));
    } else if (t->kind == TV_TUPLE_LIST) {
        for (size_t i = 0; i < t->count; i++) {
            tv_put(out, i ? "," : "tuple<");
            put_cxx_tuple(out, t->items[i]);
        }
        tv_put(out, ">");
    } else {
        tv_printf(out, t->kind == TV_TUPLE_INT ? "Int<%d>" : "Underscore", (int)t->value.word);
    }
}

static void put_cxx_call(tv_text *out, const call *c)
{
    const char *name = c->op->name, *letter = c->op->arguments;
    if (tv_equal(name, "recast_layout"))
        tv_printf(out, "recast_layout<Bits<%d>,Bits<%d>>(", (int)c->t->value.word,
                  (int)c->u->value.word);
    else if (*letter == 'n')
        tv_printf(out, "%s<%d>(", name, (int)c->t->value.word);
    else
        tv_printf(out, "%s(", name);
    for (letter += strspn(letter, "nm"); *letter; letter++) {
        if (strchr("aAbB", *letter))
            tv_put(out, tv_layout_cxx(out->cx, strchr("aA", *letter) ? c->a : c->b));
        else
            put_cxx_tuple(out, c->t);
        if (strchr("OP", *letter)) {
            tv_put(out, "{},");
            put_cxx_tuple(out, c->u);
        }
        tv_put(out, letter[1] ? "{}," : "{})");
    }
}

static const char prelude[] =
    "#include <cute/layout.hpp>\n"
    "#include <cute/swizzle_layout.hpp>\n"
    "#include <cute/numeric/numeric_types.hpp>\n"
    "using namespace cute;\n"
    "template <int N> struct Bits {};\n"
    "template <int N> struct cutlass::sizeof_bits<Bits<N>> { static constexpr int value = N; };\n"
    "template <class A, class S> auto with_shape(A a, S s) { return a.with_shape(s); }\n"
    "template <class T> void show(T t) { print(t); puts(\"\"); }\n"
    "template <auto N> void show(C<N>) { show(make_layout(Int<N>{})); }\n"
    "template <class T> T only_static(T t) { static_assert(is_static<T>::value); return t; }\n"
    "#define SHOW(...) show(decltype(__VA_ARGS__){});\n";

static const char *cxx_text(tv_ctx *cx, const call *c)
{
    tv_text out = {.cx = cx};
    put_cxx_call(&out, c);
    return tv_string(&out);
}

typedef struct {
    call call;
    tv_diagnostic strict; /* the error of the call without as-cute */
    const char *as_cute;  /* NULL if the call fails even then */
} outcome;

typedef TV_LIST(outcome) outcomes;

static outcome outcome_of(tv_ctx *cx, call c)
{
    tv_ctx_set_as_cute(cx, false);
    run_call(cx, &c);
    outcome o = {c, tv_take_error(cx)};
    tv_ctx_set_as_cute(cx, true);
    const tv_layout *result = run_call(cx, &c);
    tv_status status = tv_take_error(cx).status;
    o.as_cute = result ? tv_layout_text(cx, result) : NULL;
    cr_assert(result ? o.strict.status != TV_INVALID : status == o.strict.status, "%s",
              call_text(cx, &c));
    return o;
}

/* Up to `wanted` calls of each operation that end with this status. Some have no such call. */
static void add_calls(tv_ctx *cx, outcomes *all, tv_status status, uint64_t wanted)
{
    for (size_t i = 0; i < operation_count; i++)
        for (uint64_t seed = 0, found = 0; found < wanted && seed < 50 * wanted; seed++) {
            tv_mark mark = tv_ctx_mark(cx);
            outcome o = outcome_of(cx, random_call(cx, &operations[i], seed));
            found += o.strict.status == status;
            if (o.strict.status == status)
                TV_PUSH(cx, all, o);
            else
                tv_ctx_rewind(cx, mark);
        }
}

Test(cute, gives_the_same_results_whether_they_are_sound_or_not)
{
    tv_ctx *cx = tv_test_ctx();
    outcomes all = {0};
    add_calls(cx, &all, TV_OK, tv_test_rounds(2));
    cr_assert_eq(all.count, tv_test_rounds(2) * operation_count);
    add_calls(cx, &all, TV_UNSOUND, tv_test_rounds(1));
    cr_assert_gt(all.count, tv_test_rounds(2) * operation_count + 10);

    tv_text source = {.cx = cx};
    tv_printf(&source, "%sint main() {\n", prelude);
    for (size_t i = 0; i < all.count; i++)
        tv_printf(&source, "SHOW(%s)\n", cxx_text(cx, &all.at[i].call));
    tv_put(&source, "}\n");
    tv_strings lines = tv_test_split(tv_test_cute_output(tv_string(&source), "tr -d _"), '\n');
    cr_assert_geq(lines.count, all.count);
    for (size_t i = 0; i < all.count; i++) {
        outcome o = all.at[i];
        /* A result with a size below 1 stays an error under as-cute, and the message shows it. */
        bool same = o.as_cute ? tv_equal(o.as_cute, lines.at[i])
                              : tv_ends_with(o.strict.message,
                                             tv_format(cx, "CuTe returns %s", lines.at[i]));
        cr_expect(same, "%s is %s in CuTe, but here: %s", call_text(cx, &o.call), lines.at[i],
                  o.as_cute ? o.as_cute : o.strict.message);
    }
}

/* A static division by zero compiles, as a division of run-time integers. Only that can make a
 * result of static arguments dynamic, and it is no result. */
Test(cute, does_not_compile_what_the_algebra_rejects)
{
    tv_ctx *cx = tv_test_ctx();
    outcomes all = {0};
    add_calls(cx, &all, TV_INVALID, tv_test_rounds(2));
    cr_assert_gt(all.count, operation_count);
    tv_strings rejected = {0};
    for (size_t i = 0; i < all.count; i++)
        TV_PUSH(cx, &rejected,
                tv_format(cx, "only_static(%s) /* %s */", cxx_text(cx, &all.at[i].call),
                          all.at[i].strict.message));
    tv_strings accepted = tv_test_cute_accepts(prelude, rejected);
    for (size_t i = 0; i < accepted.count; i++)
        cr_expect_fail("CuTe compiles %s", accepted.at[i]);
}

Test(cute, only_the_expression_that_compiles_is_accepted_among_repeated_errors)
{
    const char *expressions[] = {"outer<1>()", "outer<2>()", "outer<0>()", "outer<3>()"};
    tv_strings accepted =
        tv_test_cute_accepts("template <bool B> struct Checked { static_assert(B); };\n"
                             "template <int N> auto outer() { return Checked<N == 0>{}; }\n",
                             (tv_strings){expressions, TV_COUNT(expressions)});
    cr_assert_eq(accepted.count, 1);
    ASSERT_TEXT(accepted.at[0], "outer<0>()");
}
