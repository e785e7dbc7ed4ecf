/* Random calls, compiled against the installed CuTe: wherever we give a result, it must be CuTe's.
 */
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
    "#define SHOW(...) show(decltype(__VA_ARGS__){});\n"
    "int main() {\n";

Test(cute, gives_the_same_results)
{
    tv_ctx *cx = tv_test_ctx();
    tv_ctx_set_as_cute(cx, true);
    tv_text source = {.cx = cx};
    tv_strings texts = {0}, results = {0};
    tv_put(&source, prelude);
    for (uint64_t seed = 0; seed < tv_test_rounds(3) * operation_count; seed++) {
        call c = random_call(cx, &operations[seed % operation_count], seed);
        const tv_layout *r = run_call(cx, &c);
        tv_clear_error(cx);
        if (!r)
            continue;
        TV_PUSH(cx, &texts, call_text(cx, &c));
        TV_PUSH(cx, &results, tv_layout_text(cx, r));
        tv_put(&source, "SHOW(");
        put_cxx_call(&source, &c);
        tv_put(&source, ")\n");
    }
    tv_put(&source, "}\n");
    tv_strings lines = tv_test_split(tv_test_cute_output(tv_string(&source), "tr -d _"), '\n');
    cr_assert(texts.count > operation_count && lines.count >= texts.count);
    for (size_t i = 0; i < texts.count; i++)
        cr_expect(tv_equal(lines.at[i], results.at[i]), "%s is %s in CuTe, but %s here",
                  texts.at[i], lines.at[i], results.at[i]);
}
