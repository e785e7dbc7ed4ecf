/* The translation unit for --cxx. Layouts are types, so the compiler can spell them into the object
 * file: nothing is linked or run, and a cross compiler will do. It needs no CuTe of its own, so it
 * serves every port. */
#include "reader/cxx/cxx.h"

static const char prelude[] = "namespace tvcheck {\n" TV_TEXT_CLASS(
    "4096") "template <class T> struct tag {};\n"
            "template <class T> constexpr void put(text &t, tag<T>) { t.number(T::value); }\n"
            "template <template <class...> class Tuple, class... T>\n"
            "constexpr void put(text &t, tag<Tuple<T...>>) {\n"
            "  const char *comma = \"\";\n"
            "  t.put(\"(\"), ((t.put(comma), put(t, tag<T>{}), comma = \",\"), ...), "
            "t.put(\")\");\n"
            "}\n"
            "template <template <class...> class Layout, class Shape, class Stride>\n"
            "constexpr void put_layout(text &t, tag<Layout<Shape, Stride>>) {\n"
            "  put(t, tag<Shape>{}), t.put(\":\"), put(t, tag<Stride>{});\n"
            "}\n"
            "template <class T> constexpr void put_layout(text &t, tag<const T>) { put_layout(t, "
            "tag<T>{}); }\n"
            "template <class T, class ValID = typename T::ValID> constexpr void put_val_id(text "
            "&t, int) "
            "{\n"
            "  t.put(\" ValID=\"), put_layout(t, tag<ValID>{});\n"
            "}\n"
            "template <class T> constexpr void put_val_id(text &, long) {}\n"
            "}\n";

static void put_query(tv_text *out, size_t number, tv_trait_instance query)
{
    tv_ctx *cx = out->cx;
    const tv_decl *decl = query.instance->decl;
    const char *trait =
        tv_format(cx, "::%s<%s >", tv_qualified_name(cx, decl), tv_run_text(cx, decl->pattern));
    tv_printf(out, "#line 1 \"" TV_ANSWER_MARK "%zu\"\n", number);
    tv_printf(out, "namespace %stvcheck_%zu { %s", tv_namespace_prefix(cx, decl->lexical), number,
              tv_spell_in_specialization(query.instance, trait));
    tv_printf(out,
              "constexpr ::tvcheck::text ask() { ::tvcheck::text t; t.put(\"tvcheck\"); "
              "t.put(\"%s%zu\"); ",
              &TV_ANSWER_MARK[strlen("tvcheck")], number);
    for (tv_member_id id = 0; id < TV_MEMBERS; id++)
        if (tv_has_member(query.trait->kind, id) && !tv_is_optional_member(id))
            tv_printf(
                out,
                "t.put(\" %s=\"); ::tvcheck::put_layout(t, ::tvcheck::tag<tvcheck_type::%s>{}); ",
                tv_member_name(id), tv_member_name(id));
    tv_put(out, query.trait->kind == TV_MMA_TRAIT ? "t.put(\" Shape_MNK=\"); ::tvcheck::put(t, "
                                                    "::tvcheck::tag<tvcheck_type::Shape_MNK>{}); "
                                                  : "::tvcheck::put_val_id<tvcheck_type>(t, 0); ");
    tv_put(out, "t.put(\";\"); return t; } extern const ::tvcheck::text answer; "
                "constexpr ::tvcheck::text answer = ask(); }\n");
}

const char *tv_queries_text(tv_ctx *cx, tv_trait_instances queries)
{
    tv_text out = {.cx = cx};
    tv_put(&out, prelude);
    for (size_t i = 0; i < queries.count; i++)
        put_query(&out, i, queries.at[i]);
    return tv_string(&out);
}
