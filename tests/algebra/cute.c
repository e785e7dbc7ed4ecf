/* Random calls, compiled against the installed CuTe. A result, sound or not, must be CuTe's, and
 * what the algebra rejects as invalid must not compile. */
#include "tests/support/cute.h"
#include "tests/algebra/calls.h"

static void put_cxx_number(tv_text *out, tv_int a)
{
    if (tv_int_form_of(a) != TV_FORM_BASIS) {
        tv_printf(out, tv_int_is_static(a) ? "Int<%d>{}" : "%d", (int)a.word);
        return;
    }
    put_cxx_number(out, tv_basis_value(a));
    for (const char *before = "*E<"; tv_int_form_of(a) == TV_FORM_BASIS; before = ",") {
        tv_printf(out, "%s%zu", before, a.detail->mode);
        a = a.detail->parts[0];
    }
    tv_put(out, ">{}");
}

static void put_cxx_tuple(tv_text *out, const tv_tuple *t);

static void put_cxx_layout(tv_text *out, const tv_layout *a)
{
    tv_ctx *cx = out->cx;
    if (!a->kinds) {
        tv_printf(out, "%s{}", tv_layout_cxx(cx, a));
        return;
    }
    tv_swizzle s = a->outer ? a->outer->swizzle : (tv_swizzle){0};
    if (a->outer)
        tv_printf(out, "make_composed_layout(Swizzle<%d,%d,%d>{},_0{},", s.bits, s.base, s.shift);
    tv_put(out, "make_layout(");
    put_cxx_tuple(out, tv_shape(cx, a));
    tv_put(out, ",");
    put_cxx_tuple(out, tv_stride(cx, tv_inner(cx, a)));
    tv_put(out, a->outer ? "))" : ")");
}

static void put_cxx_tuple(tv_text *out, const tv_tuple *t)
{
    if (t->kind == TV_TUPLE_LAYOUT) {
        put_cxx_layout(out, t->layout);
    } else if (t->kind == TV_TUPLE_LIST) {
        for (size_t i = 0; i < t->count; i++) {
            tv_put(out, i ? "," : "make_tuple(");
            put_cxx_tuple(out, t->items[i]);
        }
        tv_put(out, ")");
    } else if (t->kind == TV_TUPLE_INT) {
        put_cxx_number(out, t->value);
    } else {
        tv_put(out, "_");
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
            put_cxx_layout(out, strchr("aA", *letter) ? c->a : c->b);
        else
            put_cxx_tuple(out, c->t);
        if (strchr("OP", *letter)) {
            tv_put(out, ",");
            put_cxx_tuple(out, c->u);
        }
        tv_put(out, letter[1] ? "," : ")");
    }
}

static const char prelude[] =
    "#include <cute/layout.hpp>\n"
    "#include <cute/swizzle_layout.hpp>\n"
    "#include <cute/numeric/numeric_types.hpp>\n"
    "using namespace cute;\n"
    "template <int N> struct Bits {};\n"
    "template <int N> struct cutlass::sizeof_bits<Bits<N>> { static constexpr int value = N; };\n"
    "template <class A, class S> auto with_shape(A a, S s) { return a.compose(make_layout(s)); }\n"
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
    cr_assert_neq(o.strict.status, TV_LIMIT, "%s", call_text(cx, &c));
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

/* The words of a message after the operation's name, which tell one kind of refusal from another.
 */
static const char *kind_of(tv_ctx *cx, const char *message)
{
    tv_text words = {.cx = cx};
    const char *p = strchr(message, ':') ? strchr(message, ':') : message;
    for (const char *end; *p; p = end + (*end != 0)) {
        end = p + strspn(p, "abcdefghijklmnopqrstuvwxyz");
        if (end - p > 4)
            tv_put_bytes(&words, p, (size_t)(end - p));
    }
    return tv_string(&words);
}

/* A rare refusal is as likely to be wrong as a common one, so each operation gives some of each
 * kind. */
static outcomes refused_calls(tv_ctx *cx)
{
    outcomes all = {0};
    for (size_t i = 0; i < operation_count; i++) {
        tv_strings kinds = {0};
        for (uint64_t seed = 0; seed < tv_test_rounds(200); seed++) {
            outcome o = outcome_of(cx, random_call(cx, &operations[i], seed));
            if (o.strict.status != TV_INVALID)
                continue;
            const char *kind = kind_of(cx, o.strict.message);
            uint64_t seen = 0;
            for (size_t k = 0; k < kinds.count; k++)
                seen += tv_equal(kinds.at[k], kind);
            if (seen >= tv_test_rounds(1))
                continue;
            TV_PUSH(cx, &kinds, kind);
            TV_PUSH(cx, &all, o);
        }
    }
    return all;
}

/* A static division by zero compiles, as a division of run-time integers. Only that can make a
 * result of static arguments dynamic, and it is no result. */
Test(cute, does_not_compile_what_the_algebra_rejects)
{
    tv_ctx *cx = tv_test_ctx();
    outcomes all = refused_calls(cx);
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

/* Calls with run-time values; and, where C++ has the operation for them, with basis strides. */
static outcomes dynamic_calls(tv_ctx *cx, bool refused)
{
    outcomes all = {0};
    tv_ctx_set_as_cute(cx, true);
    for (size_t i = 0; i < operation_count; i++) {
        const operation *op = &operations[i];
        bool takes_bases =
            strstr(op->name, "_divide") || strstr("coalesce filter composition", op->name);
        for (uint64_t seed = 0, found = 0; found < tv_test_rounds(1) && seed < tv_test_rounds(30);
             seed++) {
            call c = runtime_call(cx, op, seed + 100 * i);
            if (takes_bases && (seed + i) % 2 && !c.a->outer && !c.b->outer)
                c.a = with_random_bases(cx, &(tv_random){seed}, c.a, false);
            const tv_layout *r = run_call(cx, &c);
            outcome o = {c, tv_take_error(cx), r ? tv_layout_typed_text(cx, r) : NULL};
            /* A division by a run-time 0 compiles, and stops the program. */
            bool stops =
                !r && (o.strict.status != TV_INVALID || strstr(o.strict.message, "run-time 0") ||
                       strstr(o.strict.message, "by zero"));
            if (stops || refused != !r || c.a->outer || tv_equal(op->name, "flatten"))
                continue;
            found++;
            TV_PUSH(cx, &all, o);
        }
    }
    return all;
}

Test(cute, gives_the_same_results_and_static_marks_on_run_time_values)
{
    tv_ctx *cx = tv_test_ctx();
    outcomes all = dynamic_calls(cx, false);
    cr_assert_gt(all.count, operation_count - 3);
    tv_text source = {.cx = cx};
    tv_printf(&source, "%sint main() {\n", prelude);
    for (size_t i = 0; i < all.count; i++)
        tv_printf(&source, "show(%s);\n", cxx_text(cx, &all.at[i].call));
    tv_put(&source, "}\n");
    tv_strings lines =
        tv_test_split(tv_test_cute_output(tv_string(&source), "sed 's/ o _0 o / o 0 o /'"), '\n');
    cr_assert_geq(lines.count, all.count);
    for (size_t i = 0; i < all.count; i++)
        cr_expect(tv_equal(all.at[i].as_cute, lines.at[i]), "%s is %s in CuTe, but here %s",
                  call_text(cx, &all.at[i].call), lines.at[i], all.at[i].as_cute);
}

Test(cute, does_not_compile_what_the_algebra_rejects_of_run_time_values)
{
    tv_ctx *cx = tv_test_ctx();
    outcomes all = dynamic_calls(cx, true);
    cr_assert_gt(all.count, 10);
    tv_strings rejected = {0};
    for (size_t i = 0; i < all.count; i++)
        TV_PUSH(
            cx, &rejected,
            tv_format(cx, "%s /* %s */", cxx_text(cx, &all.at[i].call), all.at[i].strict.message));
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
