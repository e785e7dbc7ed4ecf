/* Instances of templates, spelled so that a compiler takes them for the same types. */
#include "reader/cxx/cxx.h"

/* The reader keeps only the number of a bool or an enumerator. This object converts to the type of
 * whatever parameter it is given to, so that type need not be named, or even be accessible. */
#define CONVERTER                               \
    "template <auto N> struct tvcheck_value { " \
    "template <class T> constexpr operator T() const { return static_cast<T>(N); } }; "

static void put_type(tv_text *out, const tv_value *type);

static void put_tuple_type(tv_text *out, const tv_tuple *t)
{
    if (t->kind == TV_TUPLE_LAYOUT) {
        tv_put(out, tv_layout_cxx(out->cx, t->layout));
    } else if (t->kind == TV_TUPLE_LIST) {
        tv_put(out, "tuple<");
        for (size_t i = 0; i < t->count; i++) {
            tv_put(out, i ? ", " : "");
            put_tuple_type(out, t->items[i]);
        }
        tv_put(out, ">");
    } else {
        tv_printf(out, t->kind == TV_TUPLE_INT ? "Int<%s>" : "decltype(%s)",
                  tv_tuple_text(out->cx, t));
    }
}

static void put_argument(tv_text *out, tv_parameter p, const tv_value *value)
{
    if (!p.type.count || !tv_is_number(value)) {
        put_type(out, value);
        return;
    }
    tv_int n = tv_as_int(out->cx, value);
    tv_printf(out, tv_run_has(p.type, "auto") ? "%s%s" : "tvcheck_value<%s%s>{}",
              tv_int_text(out->cx, n), tv_int_fits(n) ? "" : "ULL");
}

/* `values` has one for each parameter, or else for each argument. A pack may be either way. */
static void put_arguments(tv_text *out, tv_parameters parameters, tv_values values)
{
    const char *comma = "";
    tv_put(out, "<");
    for (size_t i = 0; i < values.count && parameters.count; i++) {
        tv_parameter p = parameters.at[i < parameters.count ? i : parameters.count - 1];
        const tv_value *value = values.at[i];
        tv_values all = value->kind == TV_VALUE_LIST ? value->list : (tv_values){&value, 1};
        for (size_t k = 0; k < all.count; k++, comma = ", ") {
            tv_put(out, comma);
            put_argument(out, p, all.at[k]);
        }
    }
    tv_put(out, " >");
}

static void put_class(tv_text *out, const tv_instance *class)
{
    if (!tv_enter(out->cx))
        return;
    if (class->outer && class->outer->primary) {
        put_class(out, class->outer);
        tv_printf(out, "::%s", class->primary->name);
    } else {
        tv_printf(out, " ::%s", class->name);
    }
    if (class->primary->templated)
        put_arguments(out, tv_parameters_of(class->primary), class->arguments);
    tv_leave(out->cx);
}

static void put_type(tv_text *out, const tv_value *type)
{
    const tv_instance *class = tv_instance_in(type);
    if (class && class->primary)
        put_class(out, class);
    else if (type->kind == TV_VALUE_LAYOUT)
        tv_put(out, tv_layout_cxx(out->cx, type->layout));
    else if (type->kind == TV_VALUE_TUPLE)
        put_tuple_type(out, type->tuple);
    else
        tv_put_value(out, type);
}

const char *tv_spell_class(tv_ctx *cx, const tv_value *class)
{
    tv_text out = {.cx = cx};
    put_type(&out, class);
    return tv_format(cx, "%susing tvcheck_type = %s; ",
                     strchr(tv_string(&out), '<') ? CONVERTER : "", tv_string(&out));
}

const char *tv_spell_in_specialization(tv_instance *instance, const char *type)
{
    tv_decl *decl = instance->decl;
    tv_text out = {.cx = decl->unit->reader->cx};
    if (!decl->templated)
        return tv_format(out.cx, "using tvcheck_type = %s; ", type);
    tv_printf(&out, CONVERTER "template <%s > struct tvcheck_of { using tvcheck_type = %s; }; ",
              tv_run_text(out.cx, decl->head), type);
    if (decl->owner->owner) /* the arguments may be CuTe's types */
        tv_printf(&out, "using namespace ::%s; ", tv_qualified_name(out.cx, decl->owner));
    tv_put(&out, "using tvcheck_type = tvcheck_of");
    tv_parameters parameters = tv_parameters_of(decl);
    put_arguments(&out, parameters, (tv_values){instance->bound, parameters.count});
    tv_put(&out, "::tvcheck_type; ");
    return tv_string(&out);
}

static void put_call(tv_text *out, tv_values arguments)
{
    tv_put(out, "(");
    for (size_t i = 0; i < arguments.count; i++) {
        tv_put(out, i ? ", " : "");
        if (tv_is_number(arguments.at[i])) {
            tv_put(out, tv_int_text(out->cx, tv_as_int(out->cx, arguments.at[i])));
        } else {
            put_type(out, arguments.at[i]);
            tv_put(out, "{}");
        }
    }
    tv_put(out, ")");
}

tv_spelled_entity tv_spell_entity(tv_ctx *cx, tv_entity entity, tv_values template_arguments,
                                  const tv_values *arguments)
{
    tv_text out = {.cx = cx};
    if (entity.in && entity.in->primary) {
        put_class(&out, entity.in);
        tv_printf(&out, "::%s", entity.decl->name);
    } else {
        tv_printf(&out, " ::%s", tv_qualified_name(cx, entity.decl));
    }
    if (template_arguments.count || (entity.decl->templated && !arguments))
        put_arguments(&out, tv_parameters_of(entity.decl), template_arguments);
    if (arguments)
        put_call(&out, *arguments);
    return (tv_spelled_entity){CONVERTER, tv_string(&out)};
}

const char *tv_namespace_prefix(tv_ctx *cx, const tv_decl *decl)
{
    while (decl->kind != TV_DECL_NAMESPACE)
        decl = decl->owner;
    return decl->owner ? tv_format(cx, "%s::", tv_qualified_name(cx, decl)) : "";
}
