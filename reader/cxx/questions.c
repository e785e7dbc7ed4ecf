/* The translation unit for --cxx. Layouts are types, so the compiler can spell them into the object
 * file: nothing is linked or run, and a cross compiler will do. It needs no CuTe of its own, so it
 * serves every port. */
#include "reader/cxx/compiler.h"

static const char prelude[] =
    "namespace tvcheck {\n"
    "struct text {\n"
    "  char at[4096] = {};\n"
    "  int size = 0;\n"
    "  constexpr void put(const char *s) { while (*s) at[size++] = *s++; }\n"
    "  constexpr void number(long long n) {\n"
    "    if (n < 0) put(\"-\"), n = -n;\n"
    "    if (n > 9) number(n / 10);\n"
    "    at[size++] = char('0' + n % 10);\n"
    "  }\n"
    "};\n"
    "template <class T> struct tag {};\n"
    "template <class T> constexpr void put(text &t, tag<T>) { t.number(T::value); }\n"
    "template <template <class...> class Tuple, class... T>\n"
    "constexpr void put(text &t, tag<Tuple<T...>>) {\n"
    "  const char *comma = \"\";\n"
    "  t.put(\"(\"), ((t.put(comma), put(t, tag<T>{}), comma = \",\"), ...), t.put(\")\");\n"
    "}\n"
    "template <template <class...> class Layout, class Shape, class Stride>\n"
    "constexpr void put_layout(text &t, tag<Layout<Shape, Stride>>) {\n"
    "  put(t, tag<Shape>{}), t.put(\":\"), put(t, tag<Stride>{});\n"
    "}\n"
    "template <class T> constexpr void put_layout(text &t, tag<const T>) { put_layout(t, "
    "tag<T>{}); }\n"
    "template <class T, class ValID = typename T::ValID> constexpr void put_val_id(text &t, int) "
    "{\n"
    "  t.put(\" ValID=\"), put_layout(t, tag<ValID>{});\n"
    "}\n"
    "template <class T> constexpr void put_val_id(text &, long) {}\n"
    "}\n";

static void put_argument(tv_text *out, tv_parameter p, const tv_value *value)
{
    if (value->kind == TV_VALUE_LAYOUT)
        tv_put(out, tv_layout_cxx(out->cx, value->layout));
    else if (p.type.count && !tv_run_has(p.type, "auto"))
        tv_printf(out, "static_cast<%s>(%s)", tv_run_text(out->cx, p.type),
                  tv_value_text(out->cx, value));
    else
        tv_put(out, tv_argument_text(out->cx, p, value));
}

static void put_arguments(tv_text *out, tv_instance *instance)
{
    tv_parameters parameters = tv_parameters_of(instance->decl);
    const char *comma = "";
    for (size_t i = 0; i < parameters.count; i++) {
        const tv_value *value = instance->bound[i];
        tv_values all = value->kind == TV_VALUE_LIST ? value->list : (tv_values){&value, 1};
        for (size_t k = 0; k < all.count; k++, comma = ", ") {
            tv_put(out, comma);
            put_argument(out, parameters.at[i], all.at[k]);
        }
    }
}

/* `T`, the trait, named as its own specialization names it. */
static void put_trait(tv_text *out, tv_instance *instance)
{
    tv_ctx *cx = out->cx;
    const tv_decl *decl = instance->decl;
    const char *type =
        tv_format(cx, "::%s<%s >", tv_qualified_name(cx, decl), tv_run_text(cx, decl->pattern));
    if (!decl->templated) {
        tv_printf(out, "using T = %s; ", type);
        return;
    }
    tv_printf(out, "template <%s > struct of { using type = %s; }; ", tv_run_text(cx, decl->head),
              type);
    if (decl->owner->owner)
        tv_printf(out, "using namespace ::%s; ", tv_qualified_name(cx, decl->owner));
    tv_put(out, "using T = of<");
    put_arguments(out, instance);
    tv_put(out, " >::type; ");
}

static void put_question(tv_text *out, size_t number, tv_reading question)
{
    const tv_decl *space = question.instance->decl->lexical;
    tv_printf(out, "#line 1 \"" TV_ANSWER_MARK "%zu\"\n", number);
    tv_printf(out, "namespace %s%stvcheck_%zu { ", tv_qualified_name(out->cx, space),
              space->owner ? "::" : "", number);
    put_trait(out, question.instance);
    tv_printf(out,
              "constexpr ::tvcheck::text ask() { ::tvcheck::text t; t.put(\"tvcheck\"); "
              "t.put(\"%s%zu\"); ",
              &TV_ANSWER_MARK[strlen("tvcheck")], number);
    for (tv_member_id id = 0; id < TV_MEMBERS; id++)
        if (tv_has_member(question.trait->kind, id) && id != TV_VAL_ID)
            tv_printf(out, "t.put(\" %s=\"); ::tvcheck::put_layout(t, ::tvcheck::tag<T::%s>{}); ",
                      tv_member_name(id), tv_member_name(id));
    tv_put(out, question.trait->kind == TV_MMA_TRAIT
                    ? "t.put(\" Shape_MNK=\"); ::tvcheck::put(t, ::tvcheck::tag<T::Shape_MNK>{}); "
                    : "::tvcheck::put_val_id<T>(t, 0); ");
    tv_put(out, "t.put(\";\"); return t; } extern const ::tvcheck::text answer; "
                "constexpr ::tvcheck::text answer = ask(); }\n");
}

const char *tv_questions_text(tv_ctx *cx, tv_readings questions)
{
    tv_text out = {.cx = cx};
    tv_put(&out, prelude);
    for (size_t i = 0; i < questions.count; i++)
        put_question(&out, i, questions.at[i]);
    return tv_string(&out);
}
