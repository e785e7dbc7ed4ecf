/* What expressions evaluate to. C++ types and their objects are one thing here: `_8` and `_8{}`
 * are both the integer 8. */
#ifndef TV_ALGEBRA_NOTATION_VALUE_H
#define TV_ALGEBRA_NOTATION_VALUE_H

#include "algebra/tensor.h"
#include "base/list.h"

typedef struct tv_value tv_value;

typedef struct {
    const tv_value *const *at;
    size_t count;
} tv_values;

/* A C++ type or enumerator that is neither tuple nor layout: half_t, LayoutRight, Op<float>. */
typedef struct {
    const char *name;
    tv_values arguments;
    int64_t bits;            /* sizeof_bits, or 0 where that is not known */
    const void *declaration; /* set by the scope that made this type, if any */
} tv_type;

/* A kind of value that an upper layer adds: a trait, a tiled copy, a plan. Compared by address. */
typedef struct {
    const char *noun; /* "a copy trait" */
    void (*put)(tv_text *out, const void *object);
    /* Optional: `object::name`, or NULL with no error. */
    const tv_value *(*member)(tv_ctx *cx, const void *object, const char *name);
    /* Optional: a copy that knows the name and place of the statement that defines it. */
    const void *(*named)(tv_ctx *cx, const void *object, const char *name, tv_span at);
    /* Optional: the name that stands for it in a call, or NULL. */
    const char *(*name)(const void *object);
    /* Optional: `object(arguments)`. */
    const tv_value *(*apply)(tv_ctx *cx, const void *object, tv_values arguments);
} tv_class;

typedef enum {
    TV_VALUE_TUPLE, /* integers too */
    TV_VALUE_LAYOUT,
    TV_VALUE_TENSOR,
    TV_VALUE_POINTER, /* a tensor that has no layout yet */
    TV_VALUE_SWIZZLE,
    TV_VALUE_ANSWER, /* true or false, with the reason for a false */
    TV_VALUE_STRING,
    TV_VALUE_TYPE,
    TV_VALUE_LIST, /* [a, b], or a range; also a parameter pack, which `...` spreads */
    TV_VALUE_OBJECT,
    TV_VALUE_WORD /* a bare argument that names nothing: an error, unless a word is expected */
} tv_value_kind;

struct tv_value {
    tv_value_kind kind;
    union {
        const tv_tuple *tuple;
        const tv_layout *layout;
        const tv_tensor *tensor; /* also for a pointer */
        tv_swizzle swizzle;
        tv_answer answer;
        const char *string; /* also for a word */
        tv_type type;
        tv_values list;
        struct {
            const tv_class *class;
            const void *object;
        };
    };
    unsigned erased; /* TV_ERASED_..., if it was written in C++ */
    /* A layout written with smem_ptr(unset), of which a swizzle of no bits leaves no other sign. */
    bool is_for_shared_memory;
};

/* An integer or an answer. */
static inline bool tv_is_number(const tv_value *value)
{
    return value && (value->kind == TV_VALUE_ANSWER ||
                     (value->kind == TV_VALUE_TUPLE && value->tuple->kind == TV_TUPLE_INT));
}

static inline bool tv_is_type(const tv_value *value, const char *name)
{
    return value && value->kind == TV_VALUE_TYPE && tv_equal(value->type.name, name);
}

/* Each gives NULL if the context has failed. */
const tv_value *tv_value_int(tv_ctx *cx, tv_int value);
const tv_value *tv_value_bool(tv_ctx *cx, bool value);
const tv_value *tv_value_tuple(tv_ctx *cx, const tv_tuple *tuple);
const tv_value *tv_value_layout(tv_ctx *cx, const tv_layout *layout);
const tv_value *tv_value_swizzle(tv_ctx *cx, tv_swizzle swizzle);
const tv_value *tv_value_string(tv_ctx *cx, const char *string);
const tv_value *tv_value_type(tv_ctx *cx, tv_type type);
const tv_value *tv_value_tensor(tv_ctx *cx, const tv_tensor *tensor);
const tv_value *tv_value_pointer(tv_ctx *cx, const tv_tensor *pointer); /* it is copied */
const tv_value *tv_value_list(tv_ctx *cx, tv_values items);
const tv_value *tv_value_object(tv_ctx *cx, const tv_class *class, const void *object);

/* An undecided answer fails the context with TV_LIMIT. */
const tv_value *tv_value_answer(tv_ctx *cx, tv_answer answer);

/* Each fails the context, saying what it found, if the value is of another kind. */
tv_int tv_as_int(tv_ctx *cx, const tv_value *value);              /* an answer counts as 0 or 1 */
const tv_tuple *tv_as_tuple(tv_ctx *cx, const tv_value *value);   /* a layout becomes a tiler */
const tv_layout *tv_as_layout(tv_ctx *cx, const tv_value *value); /* a tensor gives its addresses */
const tv_tensor *tv_as_tensor(tv_ctx *cx, const tv_value *value); /* a layout is in any space */
const void *tv_as_object(tv_ctx *cx, const tv_value *value, const tv_class *class);

/* Fails the context with "expected WANTED, but VALUE is a ...". */
void *tv_type_error(tv_ctx *cx, const tv_value *value, const char *wanted);

/* The object, or NULL with no error. */
static inline const void *tv_object_if(const tv_value *value, const tv_class *class)
{
    return value && value->kind == TV_VALUE_OBJECT && value->class == class ? value->object : NULL;
}

/* The tensor, or NULL with no error. */
static inline const tv_tensor *tv_tensor_if(const tv_value *value)
{
    return value && value->kind == TV_VALUE_TENSOR ? value->tensor : NULL;
}

/* Likewise, but a layout that waits for a shared-memory pointer is a tensor there. */
const tv_tensor *tv_tensor_or_shared_layout(tv_ctx *cx, const tv_value *value);

/* Whether they are the same C++ type, as std::is_same has it, apart from erased qualifiers. */
bool tv_value_equal(const tv_value *a, const tv_value *b);

void tv_put_value(tv_text *out, const tv_value *value);
const char *tv_value_text(tv_ctx *cx, const tv_value *value);

#endif
