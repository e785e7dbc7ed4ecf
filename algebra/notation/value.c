#include "algebra/notation/value.h"

const tv_value *tv_value_tuple(tv_ctx *cx, const tv_tuple *tuple)
{
    if (tuple && tuple->kind == TV_TUPLE_LAYOUT)
        return tv_value_layout(cx, tuple->layout);
    return tv_check_argument(cx, tuple) ? TV_MAKE(cx, tv_value, TV_VALUE_TUPLE, .tuple = tuple)
                                        : NULL;
}

const tv_value *tv_value_int(tv_ctx *cx, tv_int value)
{
    return tv_value_tuple(cx, tv_tuple_of(cx, value));
}

const tv_value *tv_value_answer(tv_ctx *cx, tv_answer answer)
{
    if (answer.verdict == TV_UNDECIDED)
        return tv_exceed(cx, "%s", answer.why ? answer.why : "the question is past the budget");
    return TV_MAKE(cx, tv_value, TV_VALUE_ANSWER, .answer = answer);
}

const tv_value *tv_value_bool(tv_ctx *cx, bool value)
{
    return tv_value_answer(cx, (tv_answer){value ? TV_HOLDS : TV_REFUTED});
}

const tv_value *tv_value_layout(tv_ctx *cx, const tv_layout *layout)
{
    return tv_check_argument(cx, layout) ? TV_MAKE(cx, tv_value, TV_VALUE_LAYOUT, .layout = layout)
                                         : NULL;
}

const tv_value *tv_value_swizzle(tv_ctx *cx, tv_swizzle swizzle)
{
    return TV_MAKE(cx, tv_value, TV_VALUE_SWIZZLE, .swizzle = swizzle);
}

const tv_value *tv_value_string(tv_ctx *cx, const char *string)
{
    return TV_MAKE(cx, tv_value, TV_VALUE_STRING, .string = string);
}

const tv_value *tv_value_type(tv_ctx *cx, tv_type type)
{
    return TV_MAKE(cx, tv_value, TV_VALUE_TYPE, .type = type);
}

const tv_value *tv_value_tensor(tv_ctx *cx, const tv_tensor *tensor)
{
    return tv_check_argument(cx, tensor) ? TV_MAKE(cx, tv_value, TV_VALUE_TENSOR, .tensor = tensor)
                                         : NULL;
}

const tv_value *tv_value_pointer(tv_ctx *cx, const tv_tensor *pointer)
{
    const tv_tensor *kept = tv_duplicate(cx, pointer, sizeof *pointer);
    return TV_MAKE(cx, tv_value, TV_VALUE_POINTER, .tensor = kept);
}

const tv_value *tv_value_list(tv_ctx *cx, tv_values items)
{
    return TV_MAKE(cx, tv_value, TV_VALUE_LIST, .list = items);
}

const tv_value *tv_value_object(tv_ctx *cx, const tv_class *class, const void *object)
{
    if (!tv_check_argument(cx, object))
        return NULL;
    return TV_MAKE(cx, tv_value, TV_VALUE_OBJECT, .class = class, .object = object);
}

static const char *noun_of(const tv_value *value)
{
    static const char *const nouns[] = {
        [TV_VALUE_LAYOUT] = "a layout",       [TV_VALUE_SWIZZLE] = "a swizzle",
        [TV_VALUE_ANSWER] = "a truth value",  [TV_VALUE_STRING] = "a string",
        [TV_VALUE_TYPE] = "a type",           [TV_VALUE_LIST] = "a list",
        [TV_VALUE_TENSOR] = "a tensor",       [TV_VALUE_POINTER] = "a pointer",
        [TV_VALUE_WORD] = "not a known name",
    };
    if (value->kind == TV_VALUE_TUPLE)
        return value->tuple->kind == TV_TUPLE_INT ? "an integer" : "a tuple";
    return value->kind == TV_VALUE_OBJECT ? value->class->noun : nouns[value->kind];
}

void *tv_type_error(tv_ctx *cx, const tv_value *value, const char *wanted)
{
    if (!tv_check_argument(cx, value))
        return NULL;
    const char *text = tv_value_text(cx, value);
    return tv_fail(cx, "expected %s, but %.*s is %s", wanted, (int)strcspn(text, "\n"), text,
                   noun_of(value));
}

tv_int tv_as_int(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_ANSWER)
        return tv_int_of(value->answer.verdict == TV_HOLDS);
    if (!value || value->kind != TV_VALUE_TUPLE || value->tuple->kind != TV_TUPLE_INT)
        tv_type_error(cx, value, "an integer");
    else if (!tv_int_is_known(value->tuple->value))
        tv_fail(cx, "expected a known integer, but found %s", tv_value_text(cx, value));
    else
        return value->tuple->value;
    return tv_int_of(1);
}

const tv_tuple *tv_as_tuple(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_TUPLE)
        return value->tuple;
    if (value && (value->kind == TV_VALUE_LAYOUT || value->kind == TV_VALUE_TENSOR))
        return tv_tiler(cx, tv_as_layout(cx, value));
    if (value && value->kind == TV_VALUE_TYPE && strstr(value->type.name, "int"))
        return tv_fail(cx,
                       "'%s' is the type of a run-time integer, whose value is not in this "
                       "text; write the number in its place",
                       value->type.name);
    if (!value || value->kind != TV_VALUE_LIST)
        return tv_type_error(cx, value, "an integer or a tuple");
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, value->list.count);
    for (size_t i = 0; items && i < value->list.count && tv_spend(cx, 1); i++)
        items[i] = tv_as_tuple(cx, value->list.at[i]);
    return tv_tuple_list(cx, items, value->list.count);
}

const tv_layout *tv_as_layout(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_LAYOUT)
        return value->layout;
    if (value && value->kind == TV_VALUE_TENSOR)
        return tv_tensor_addresses(cx, value->tensor);
    return tv_type_error(cx, value, "a layout (shape:stride)");
}

const tv_tensor *tv_as_tensor(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_LAYOUT)
        return tv_tensor_in(cx, TV_ANY_SPACE, value->layout);
    return tv_tensor_if(value) ? value->tensor : tv_type_error(cx, value, "a tensor or a layout");
}

const void *tv_as_object(tv_ctx *cx, const tv_value *value, const tv_class *class)
{
    const void *object = tv_object_if(value, class);
    return object ? object : tv_type_error(cx, value, class->noun);
}

static bool all_equal(tv_values a, tv_values b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!tv_value_equal(a.at[i], b.at[i]))
            return false;
    return a.count == b.count;
}

/* Whether a tensor that prints as a layout, such as a fragment, prints as this one. */
static bool is_written_as(const tv_value *tensor, const tv_value *layout)
{
    const tv_tensor *t = tv_tensor_if(tensor);
    if (!t || layout->kind != TV_VALUE_LAYOUT || !tv_prints_as_layout(t) || t->swizzle.bits)
        return false;
    tv_outer offset = {.offset = t->offset};
    tv_layout written = *t->layout;
    if (!tv_int_is(t->offset, 0))
        written.outer = &offset;
    return (!t->layout->outer || written.outer != &offset) &&
           tv_layout_equal(&written, layout->layout);
}

const tv_tensor *tv_tensor_or_shared_layout(tv_ctx *cx, const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_LAYOUT)
        return tv_tensor_if(value);
    const tv_outer *outer = value->layout->outer;
    bool waits = value->is_for_shared_memory || (outer && outer->pointer_bits);
    return waits ? tv_tensor_in(cx, TV_SHARED, value->layout) : NULL;
}

bool tv_value_equal(const tv_value *a, const tv_value *b)
{
    if (!a || !b)
        return false;
    if (a->kind != b->kind)
        return is_written_as(a, b) || is_written_as(b, a);
    if (a == b)
        return true;
    switch (a->kind) {
    case TV_VALUE_TUPLE:
        return tv_tuple_equal(a->tuple, b->tuple);
    case TV_VALUE_LAYOUT:
        return tv_layout_equal(a->layout, b->layout);
    case TV_VALUE_TENSOR:
    case TV_VALUE_POINTER:
        return tv_tensor_equal(a->tensor, b->tensor);
    case TV_VALUE_SWIZZLE:
        return memcmp(&a->swizzle, &b->swizzle, sizeof a->swizzle) == 0;
    case TV_VALUE_ANSWER:
        return a->answer.verdict == b->answer.verdict;
    case TV_VALUE_STRING:
    case TV_VALUE_WORD:
        return tv_equal(a->string, b->string);
    case TV_VALUE_TYPE: /* each mention of a template has a declaration of its own */
        return tv_equal(a->type.name, b->type.name) &&
               !a->type.declaration == !b->type.declaration &&
               all_equal(a->type.arguments, b->type.arguments);
    case TV_VALUE_LIST:
        return all_equal(a->list, b->list);
    case TV_VALUE_OBJECT:
        break;
    }
    return a->object == b->object;
}

static void put_all(tv_text *out, const char *open, tv_values values, const char *close)
{
    if (!tv_enter(out->cx))
        return;
    tv_put(out, open);
    for (size_t i = 0; i < values.count && tv_spend(out->cx, 1); i++) {
        tv_put(out, i ? "," : "");
        tv_put_value(out, values.at[i]);
    }
    tv_put(out, close);
    tv_leave(out->cx);
}

void tv_put_value(tv_text *out, const tv_value *value)
{
    if (!value)
        return;
    switch (value->kind) {
    case TV_VALUE_TUPLE:
        tv_put_tuple(out, value->tuple);
        break;
    case TV_VALUE_LAYOUT:
        tv_put_layout(out, value->layout);
        break;
    case TV_VALUE_TENSOR:
        tv_put_tensor(out, value->tensor);
        break;
    case TV_VALUE_POINTER:
        tv_printf(out, "a pointer into %s", tv_space_name(value->tensor->space));
        break;
    case TV_VALUE_SWIZZLE:
        tv_put_swizzle(out, value->swizzle);
        break;
    case TV_VALUE_ANSWER:
        tv_put(out, value->answer.verdict == TV_HOLDS ? "true" : "false");
        break;
    case TV_VALUE_STRING:
        tv_printf(out, "\"%s\"", value->string);
        break;
    case TV_VALUE_WORD:
        tv_put(out, value->string);
        break;
    case TV_VALUE_TYPE:
        tv_put(out, value->type.name);
        if (value->type.arguments.count)
            put_all(out, "<", value->type.arguments, ">");
        break;
    case TV_VALUE_LIST:
        put_all(out, "[", value->list, "]");
        break;
    case TV_VALUE_OBJECT:
        value->class->put(out, value->object);
        break;
    }
}

const char *tv_value_text(tv_ctx *cx, const tv_value *value)
{
    tv_text out = {.cx = cx};
    tv_put_value(&out, value);
    return tv_string(&out);
}
