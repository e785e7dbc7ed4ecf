/* Binding arguments to a built-in's parameters, and reading them with their types checked. */
#include "algebra/notation/evaluator.h"

#include <inttypes.h>

enum { MAX_PARAMETERS = 32 };

typedef struct {
    struct {
        const char *name; /* not terminated */
        int length;
        bool optional;
    } at[MAX_PARAMETERS];
    size_t count;      /* without the one that takes the rest */
    size_t positional; /* those that follow it are given by keyword alone */
    bool takes_rest;
} signature;

static void read_signature(const char *p, signature *s)
{
    s->count = s->positional = 0;
    s->takes_rest = *p == '.';
    for (p = s->takes_rest ? "" : p; *p && s->count < MAX_PARAMETERS;) {
        size_t length = strcspn(p, "?., ");
        s->at[s->count].name = p;
        s->at[s->count].length = (int)length;
        s->at[s->count].optional = p[length] == '?';
        s->takes_rest |= p[length] == '.';
        s->count += p[length] != '.';
        s->positional += !s->takes_rest;
        p += length + strspn(p + length, "?., ");
    }
}

static const char *name_of(tv_ctx *cx, const tv_function *function)
{
    return tv_substring(cx, function->name, strcspn(function->name, " "));
}

static size_t slot_of(tv_ctx *cx, const tv_function *function, const signature *s, tv_argument a)
{
    for (size_t i = 0; i < s->count; i++)
        if (!strncmp(a.keyword, s->at[i].name, (size_t)s->at[i].length) &&
            !a.keyword[s->at[i].length])
            return i;
    tv_nearest nearest = {.typed = a.keyword};
    tv_text all = {.cx = cx};
    for (size_t i = 0; i < s->count; i++) {
        const char *name = tv_substring(cx, s->at[i].name, (size_t)s->at[i].length);
        tv_nearest_offer(&nearest, name);
        tv_printf(&all, "%s%s", i ? ", " : "", name);
    }
    tv_fail_at(cx, a.at, "%s has no keyword '%s' (its keywords: %s)%s", name_of(cx, function),
               a.keyword, s->count ? tv_string(&all) : "none", tv_nearest_hint(cx, &nearest));
    return 0;
}

bool tv_require_known(tv_ctx *cx, const tv_value *value)
{
    if (!tv_check_argument(cx, value) || !tv_spend(cx, 1))
        return false;
    for (size_t i = 0; value->kind == TV_VALUE_LIST && i < value->list.count; i++)
        if (!tv_require_known(cx, value->list.at[i]))
            return false;
    const tv_tuple *t = value->kind == TV_VALUE_TUPLE || value->kind == TV_VALUE_LAYOUT
                            ? tv_as_tuple(cx, value)
                            : NULL;
    if (value->kind == TV_VALUE_TENSOR && value->tensor->layout)
        t = tv_tiler(cx, value->tensor->layout);
    if (tv_tuple_holds(t, TV_SYMBOLIC_INT))
        tv_fail(cx, "only known integers are supported here, but %s holds %s",
                tv_value_text(cx, value),
                tv_tuple_holds(t, TV_BASIS_INT) ? "a basis stride" : "an unknown '?'");
    return !tv_failed(cx);
}

/* Python's size(a, mode=[0,1]) is size<0,1>(a). */
static tv_argument_list with_indices_first(tv_ctx *cx, tv_argument_list given)
{
    tv_argument last = given.at[given.count - 1];
    if (!last.keyword || !tv_equal(last.keyword, "mode") || last.value->kind != TV_VALUE_LIST)
        return given;
    tv_argument_list all = {0};
    for (size_t i = 0; i < last.value->list.count; i++)
        TV_PUSH(cx, &all, (tv_argument){last.value->list.at[i], NULL, last.at});
    for (size_t i = 0; i + 1 < given.count; i++)
        TV_PUSH(cx, &all, given.at[i]);
    return all;
}

const tv_value *tv_invoke(tv_ctx *cx, const tv_scope *scope, const tv_function *function,
                          tv_argument_list arguments, tv_span at)
{
    signature s;
    read_signature(function->parameters, &s);
    if (*function->parameters == '.' && arguments.count)
        arguments = with_indices_first(cx, arguments);
    size_t capacity = s.count + (s.takes_rest ? arguments.count : 0), next = 0;
    tv_call call = {function,
                    scope,
                    at,
                    TV_ARRAY(cx, const tv_value *, capacity),
                    TV_ARRAY(cx, tv_span, capacity),
                    s.count};
    for (size_t i = 0; call.values && call.spans && i < arguments.count; i++) {
        tv_argument a = arguments.at[i];
        next = next == s.positional ? s.count : next;
        size_t slot = a.keyword ? slot_of(cx, function, &s, a) : next++;
        if (!function->takes_unknowns && !tv_require_known(cx, a.value))
            tv_locate(cx, a.at, cx->warning_count);
        if (slot >= capacity)
            return tv_fail_at(cx, a.at, "too many arguments for %s(%s)", name_of(cx, function),
                              function->parameters);
        if (call.values[slot])
            return tv_fail_at(cx, a.at, "'%.*s' is given twice", s.at[slot].length,
                              s.at[slot].name);
        call.values[slot] = a.value;
        call.spans[slot] = a.at;
        call.count = slot < call.count ? call.count : slot + 1;
    }
    for (size_t i = 0; call.values && i < s.count; i++)
        if (!call.values[i] && !s.at[i].optional)
            return tv_fail_at(cx, at, "%s(%s) needs '%.*s'", name_of(cx, function),
                              function->parameters, s.at[i].length, s.at[i].name);
    if (*function->parameters == '.' && !call.count)
        return tv_fail_at(cx, at, "%s(%s) needs an argument", name_of(cx, function),
                          function->parameters);
    const tv_value *value = tv_failed(cx)    ? NULL
                            : function->lift ? tv_call_lifted(cx, &call)
                                             : function->call(cx, &call);
    return tv_failed(cx) ? NULL : value;
}

const char *tv_call_text(tv_ctx *cx, const tv_call *call)
{
    signature s;
    read_signature(call->function->parameters, &s);
    tv_text out = {.cx = cx};
    tv_put(&out, name_of(cx, call->function));
    tv_put(&out, "(");
    for (size_t i = 0, written = 0; i < call->count; i++) {
        if (!call->values[i])
            continue;
        tv_put(&out, written++ ? ", " : "");
        if (!s.takes_rest) {
            tv_put_bytes(&out, s.at[i].name, (size_t)s.at[i].length);
            tv_put(&out, "=");
        }
        const tv_value *value = call->values[i];
        bool nameable = value->kind == TV_VALUE_OBJECT && value->class->name;
        if (nameable && value->class->name(value->object))
            tv_put(&out, value->class->name(value->object));
        else
            tv_put_value(&out, value);
    }
    tv_put(&out, ")");
    return tv_string(&out);
}

/* Places an error at argument i. */
static void locate_at_argument(tv_ctx *cx, const tv_call *call, size_t i)
{
    tv_locate(cx, call->spans[i], cx->warning_count);
}

/* "align", or "argument 3" among the rest. */
static const char *parameter_name(tv_ctx *cx, const tv_call *call, size_t i)
{
    signature s;
    read_signature(call->function->parameters, &s);
    return i < s.count ? tv_format(cx, "'%.*s'", s.at[i].length, s.at[i].name)
                       : tv_format(cx, "argument %zu", i - (s.count - s.positional) + 1);
}

const tv_value *tv_arg(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (!tv_has_arg(call, i) || tv_failed(cx))
        return NULL;
    const tv_value *value = call->values[i];
    if (value->kind != TV_VALUE_WORD)
        return value;
    tv_unknown_name(cx, call->scope, value->string);
    locate_at_argument(cx, call, i);
    return NULL;
}

static const tv_value *unquoted(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *given = tv_arg(cx, call, i), *value = tv_unquote(cx, call->scope, given);
    return value == given || call->function->takes_unknowns || tv_require_known(cx, value) ? value
                                                                                           : NULL;
}

const tv_tuple *tv_arg_tuple(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (!tv_has_arg(call, i) || tv_failed(cx))
        return NULL;
    const tv_tuple *tuple = tv_as_tuple(cx, unquoted(cx, call, i));
    locate_at_argument(cx, call, i);
    return call->function->takes_unknowns ? tuple : tv_tuple_static(cx, tuple);
}

const tv_layout *tv_arg_layout(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (!tv_has_arg(call, i) || tv_failed(cx))
        return NULL;
    const tv_layout *layout = tv_as_layout(cx, unquoted(cx, call, i));
    locate_at_argument(cx, call, i);
    return call->function->takes_unknowns ? layout : tv_layout_static(cx, layout);
}

const tv_tensor *tv_arg_tensor(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (!tv_has_arg(call, i) || tv_failed(cx))
        return NULL;
    const tv_tensor *tensor = tv_as_tensor(cx, unquoted(cx, call, i));
    locate_at_argument(cx, call, i);
    return tensor;
}

const char *tv_arg_string(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value || value->kind == TV_VALUE_STRING)
        return value ? value->string : NULL;
    tv_type_error(cx, value, "a string in quotes");
    locate_at_argument(cx, call, i);
    return NULL;
}

const void *tv_arg_object(tv_ctx *cx, const tv_call *call, size_t i, const tv_class *class)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value)
        return NULL;
    const void *object = tv_as_object(cx, value, class);
    locate_at_argument(cx, call, i);
    return object;
}

int64_t tv_arg_int64(tv_ctx *cx, const tv_call *call, size_t i, int64_t least, int64_t most,
                     int64_t fallback)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value)
        return fallback;
    tv_int n = tv_as_int(cx, value);
    if (!tv_int_fits(n) || n.word < least || n.word > most)
        tv_fail(cx, "%s must be from %" PRId64 " to %" PRId64 ", but is %s",
                parameter_name(cx, call, i), least, most, tv_int_text(cx, n));
    locate_at_argument(cx, call, i);
    return tv_failed(cx) ? fallback : n.word;
}

int64_t tv_arg_thread(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback)
{
    const tv_value *value = tv_arg(cx, call, i);
    bool is_unknown = value && value->kind == TV_VALUE_TUPLE &&
                      value->tuple->kind == TV_TUPLE_INT &&
                      tv_int_form_of(value->tuple->value) == TV_FORM_UNKNOWN;
    return is_unknown ? TV_ANY_THREAD : tv_arg_int64(cx, call, i, 0, INT32_MAX, fallback);
}

int64_t tv_arg_bits(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value || value->kind != TV_VALUE_TYPE)
        return tv_arg_int64(cx, call, i, 1, INT32_MAX, fallback);
    if (!value->type.bits)
        tv_fail_at(cx, call->spans[i], "the size of %s is not known", tv_value_text(cx, value));
    return tv_failed(cx) ? fallback : value->type.bits;
}

tv_tensor_element tv_arg_tensor_element(tv_ctx *cx, const tv_call *call, size_t i)
{
    int64_t bits = tv_arg_bits(cx, call, i, 1);
    if (bits > TV_MAX_ELEMENT_BITS)
        tv_fail_at(cx, call->spans[i], "an element has at most %d bits", TV_MAX_ELEMENT_BITS);
    if (tv_failed(cx))
        return (tv_tensor_element){.bits = 1};
    bool named = call->values[i]->kind == TV_VALUE_TYPE;
    return (tv_tensor_element){named ? tv_value_text(cx, call->values[i]) : NULL, bits};
}

size_t tv_arg_word(tv_ctx *cx, const tv_call *call, size_t i, const char *const *words,
                   size_t fallback)
{
    if (!tv_has_arg(call, i))
        return fallback;
    const tv_value *value = call->values[i];
    const char *word = value->kind == TV_VALUE_STRING ? value->string : tv_value_text(cx, value);
    const char *qualifier_end = strrchr(word, ':');
    tv_text all = {.cx = cx};
    for (size_t k = 0; words[k]; k++)
        if (tv_equal(qualifier_end ? qualifier_end + 1 : word, words[k]))
            return k;
    for (size_t k = 0; words[k]; k++)
        tv_printf(&all, "%s%s", !k ? "" : words[k + 1] ? ", " : " or ", words[k]);
    tv_fail_at(cx, call->spans[i], "%s must be %s, but is %s", parameter_name(cx, call, i),
               tv_string(&all), word);
    return fallback;
}
