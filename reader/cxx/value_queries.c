/* Has the compiler evaluate one name of a header, for --from with --cxx. The compiler writes the
 * number, or its own spelling of the type, into the object file. That spelling has nothing left to
 * compute, so the reader can evaluate it. */
#include "reader/cxx/cxx.h"

#define VALUE_MARK "tvcheck-value:"

/* The mark is put in two parts, so that only the answer has it whole. */
static const char prelude[] = "namespace cute {}\n"
                              "namespace tvcheck {\n" TV_TEXT_CLASS(
                                  "65536") "constexpr text marked() { text t; t.put(\"tvcheck\"), "
                                           "t.put(\"-value:\"); return t; }\n"
                                           "template <class T> constexpr text type() { text t = "
                                           "marked(); t.put(__PRETTY_FUNCTION__); return t; }\n"
                                           "}\n";

static const char *query_text(tv_ctx *cx, tv_entity entity, tv_spelled_entity spelled)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "%snamespace %stvcheck_0 { using namespace ::cute; %s\n", prelude,
              tv_namespace_prefix(cx, entity.decl), spelled.declarations);
    const char *answer = tv_format(cx, "::tvcheck::type<%s >()", spelled.name);
    if (entity.decl->kind != TV_DECL_ALIAS) {
        tv_printf(
            &out,
            "template <class T> constexpr ::tvcheck::text ask() {\n"
            "  if constexpr (__is_class(T)) return ::tvcheck::type<T>();\n"
            "  else { auto t = ::tvcheck::marked(); t.number((long long)(T)(%s)); return t; }\n"
            "}\n",
            spelled.name);
        answer = tv_format(cx, "ask<decltype(%s)>()", spelled.name);
    }
    tv_printf(&out,
              "extern const ::tvcheck::text answer; constexpr ::tvcheck::text answer = %s; }\n",
              answer);
    return tv_string(&out);
}

/* A type is what follows "T = " in "... type() [with T = cute::C<4>]". */
static const char *value_text(tv_ctx *cx, const char *answer)
{
    const char *type = strstr(answer, "T = "), *end = strrchr(answer, ']');
    if (!type || !end || end < type)
        return answer;
    type += strlen("T = ");
    return tv_substring(cx, type, (size_t)(end - type));
}

const tv_value *tv_compiled_value(const tv_cxx_scope *scope, tv_entity entity,
                                  tv_values template_arguments, const tv_values *arguments)
{
    tv_reader *reader = scope->unit->reader;
    tv_ctx *cx = reader->cx;
    const char *query =
        query_text(cx, entity, tv_spell_entity(cx, entity, template_arguments, arguments));
    const char *key = tv_format(cx, "%s\n%s", scope->unit->header->real_path, query);
    const char *text = tv_map_get(&reader->answers, key, strlen(key));
    if (!text) {
        const char *answer = tv_ask_compiler(scope->unit, query, VALUE_MARK);
        if (!answer)
            return NULL;
        text = value_text(cx, answer);
        tv_map_put(cx, &reader->answers, key, strlen(key), (void *)text);
    }
    tv_assume_host(reader, scope->unit->any_choice);
    tv_cxx_scope at_end = tv_cxx_scope_at_end(scope->unit);
    tv_run tokens = tv_run_lex(cx, "<--cxx>", text);
    return tv_evaluate_at(&at_end, tv_parse(cx, tokens.at, tokens.count, TV_CXX), true);
}
