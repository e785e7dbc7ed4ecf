/* Steps, and the objects that hold values.
 *
 * An object is the list of what was written to it, so reading back what was written makes no step.
 * Only memory at an address that a step computes is really loaded and stored. So are __shared__
 * variables, and a local from when a step takes its address. */
#include "reader/ops/lower/lower.h"

#define MAX_STEPS 4096

/* --- Steps --- */

static void store_in_memory(tv_body *body, tv_body_value address, tv_body_value value, int bytes)
{
    TV_STEP(body, TV_STEP_ACCESS, tv_format(body->scratch, "st.b%d [%%1], %%2;", 8 * bytes), 0, 64,
            address, value);
}

/* Stores what was written to some objects, in the order of writing. All values are read before any
 * is stored, since one may be what another object held. */
static void store_writes(tv_body *body, size_t first, size_t end)
{
    typedef struct {
        tv_body_value address, value;
        int bytes;
    } pending;
    TV_LIST(pending) stores = {0};
    tv_body_value guard = body->guard;
    body->guard = tv_body_constant(1); /* each value has its own guard in it */
    for (size_t i = first; i < end; i++) {
        const tv_c_object *object = &body->objects.at[i];
        const tv_c_write *w = object->by_reference || object->in_memory ? object->writes : NULL;
        for (; w && tv_body_enter(body); w = w->earlier) {
            tv_body_value held = TV_STEP(body, TV_STEP_PICK, "mov.b64 %0, %1;", 8, 64, w->value);
            TV_PUSH(body->scratch, &stores,
                    (pending){{TV_BODY_ADDRESS, 0, (int64_t)i, w->offset}, held, w->bytes});
            body->depth--;
        }
    }
    for (size_t i = stores.count; i-- > 0;)
        store_in_memory(body, stores.at[i].address, stores.at[i].value, stores.at[i].bytes);
    body->guard = guard;
}

static void note_address(tv_body *body, tv_body_value value)
{
    if (value.kind != TV_BODY_ADDRESS && value.kind != TV_BODY_SHARED_ADDRESS)
        return;
    size_t index = (size_t)value.number;
    tv_c_object *object = &body->objects.at[index];
    object->addressed = true;
    object->in_shared |= value.kind == TV_BODY_SHARED_ADDRESS;
    if (index < body->parameter_count &&
        (!object->by_reference || (index >= body->register_count && !body->is_overload)))
        tv_not_followed(body, "needs the address of a parameter that is no operand in memory");
    if (index >= body->parameter_count && !object->in_memory) {
        object->in_memory = true;
        store_writes(body, index, index + 1);
    }
}

/* Whether the step's results may hold bits of the op's operands. Notes if it computes with any. */
static bool follow_data(tv_body *body, const tv_step *step)
{
    bool moves = step->kind == TV_STEP_PICK || step->kind == TV_STEP_ACCESS;
    bool has_data = step->kind >= TV_STEP_ACCESS;
    for (size_t i = 0; i < step->operand_count && step->kind != TV_STEP_ASM; i++) {
        tv_body_value in = step->operands[i].in;
        bool is_data = in.has_data || in.kind == TV_BODY_PARAMETER || in.kind == TV_BODY_PART;
        body->computes |= is_data && !(moves && i <= 2);
        has_data |= is_data;
    }
    return has_data;
}

void tv_add_step(tv_body *body, tv_step step)
{
    if (body->steps.count == MAX_STEPS)
        tv_not_followed(body, "is longer than the limit of %d steps", MAX_STEPS);
    bool runs = !tv_body_is(body->guard, 0) || step.kind <= TV_STEP_SUM;
    for (size_t i = 0; i < step.operand_count && runs && tv_follows(body); i++)
        if (step.operands[i].reads)
            note_address(body, step.operands[i].in);
    bool has_data = follow_data(body, &step);
    for (size_t i = 0; i < step.operand_count; i++)
        step.operands[i].out = (tv_body_value){TV_BODY_OTHER, step.operands[i].bits > 32 ? 8 : 4,
                                               ++body->registers, .has_data = has_data};
    step.guard = step.kind <= TV_STEP_SUM ? tv_body_constant(1) : body->guard;
    if (runs && tv_follows(body))
        TV_PUSH(body->scratch, &body->steps, step);
}

tv_body_value tv_emit_step(tv_body *body, tv_step_kind kind, const char *text, int bytes, int bits,
                           const tv_body_value *inputs, size_t count)
{
    tv_step_operand *operands = TV_ARRAY(body->scratch, tv_step_operand, count + 1);
    if (!operands)
        return (tv_body_value){TV_BODY_UNSET};
    operands[0] = (tv_step_operand){.bits = tv_register_width(bytes), .writes = bytes > 0};
    for (size_t i = 0; i < count; i++)
        operands[i + 1] = (tv_step_operand){inputs[i], .bits = bits, .reads = true};
    tv_add_step(body, (tv_step){kind, text, operands, count + 1});
    return operands[0].out;
}

tv_body_value tv_select(tv_body *body, tv_body_value test, tv_body_value yes, tv_body_value no,
                        int64_t bytes)
{
    if (test.kind == TV_BODY_CONSTANT || tv_body_same(yes, no))
        return test.number ? yes : no;
    int bits = tv_register_width(bytes);
    const char *text = tv_format(
        body->scratch, ".reg .pred p; setp.ne.b32 p, %%3, 0; selp.b%d %%0, %%1, %%2, p;", bits);
    return TV_STEP(body, TV_STEP_PICK, text, (int)bytes, bits, yes, no, test);
}

/* --- Bytes of values --- */

tv_body_value tv_add_offset(tv_body *body, tv_body_value address, int64_t offset)
{
    if (address.kind != TV_BODY_ADDRESS && address.kind != TV_BODY_SHARED_ADDRESS)
        return offset ? TV_STEP(body, TV_STEP_COMPUTE, "add.u64 %0, %1, %2;", 8, 64, address,
                                tv_body_constant(offset))
                      : address;
    address.offset = (int64_t)((uint64_t)address.offset + (uint64_t)offset);
    return address;
}

tv_body_value tv_bytes_of(tv_body *body, tv_body_value value, int64_t offset, int bytes)
{
    bool of_parameter = value.kind == TV_BODY_PARAMETER || value.kind == TV_BODY_PART;
    if (value.kind == TV_BODY_CONSTANT)
        return tv_body_constant((int64_t)((uint64_t)value.number >> 8 * offset));
    if (value.kind == TV_BODY_UNSET ||
        (!offset && (value.kind == TV_BODY_OTHER || (of_parameter && value.bytes <= bytes))))
        return value;
    if (of_parameter && offset + bytes <= value.bytes && offset % bytes == 0)
        return (tv_body_value){TV_BODY_PART, bytes, value.number, value.offset + offset};
    return TV_STEP(body, TV_STEP_PICK, "shr.u64 %0, %1, %2;", 8, 64, value,
                   tv_body_constant(8 * offset));
}

/* The value whose halves, each of `bytes`, are these. */
static tv_body_value joined(tv_body *body, tv_body_value low, tv_body_value high, int bytes)
{
    uint64_t mask = (UINT64_C(1) << 8 * bytes) - 1;
    if (low.kind == TV_BODY_CONSTANT && high.kind == TV_BODY_CONSTANT)
        return tv_body_constant(
            (int64_t)(((uint64_t)low.number & mask) | (uint64_t)high.number << 8 * bytes));
    const char *text = bytes == 1   ? "prmt.b32 %0, %1, %2, 0x40;"
                       : bytes == 2 ? "prmt.b32 %0, %1, %2, 0x5410;"
                                    : "mov.b64 %0, {%1, %2};";
    return TV_STEP(body, TV_STEP_PICK, text, 2 * bytes, 32, low, high);
}

/* --- Objects --- */

tv_c_expression tv_new_object(tv_body *body, tv_c_object object)
{
    size_t index = 0; /* all calls of a function have the same __shared__ variables */
    while (object.shared_at && index < body->objects.count &&
           body->objects.at[index].shared_at != object.shared_at)
        index++;
    index = object.shared_at ? index : body->objects.count;
    object.guard = body->guard;
    object.in_memory = object.shared_at != NULL;
    if (index == body->objects.count)
        TV_PUSH(body->scratch, &body->objects, object);
    else if (!tv_c_same_type(object.type, body->objects.at[index].type))
        tv_not_followed(body, "has a __shared__ variable of more than one type");
    if (!tv_follows(body))
        return tv_integer(&tv_c_int, 0);
    return (tv_c_expression){object.type, {TV_BODY_ADDRESS, .number = (int64_t)index}, true};
}

/* The object that an access of `bytes` lies in, if that is not to go through memory; else NULL. */
static tv_c_object *object_at(tv_body *body, tv_body_value address, int bytes)
{
    tv_c_object *object =
        address.kind == TV_BODY_ADDRESS ? &body->objects.at[address.number] : NULL;
    if (!object || object->in_memory)
        return NULL;
    int64_t size = object->type->bytes;
    if (address.offset < 0 || address.offset > size - bytes)
        tv_not_followed(body, "reaches outside a variable or a parameter");
    else if (address.offset % bytes ||
             ((size_t)address.number < body->parameter_count && size % bytes))
        tv_not_followed(body, "makes an access that is not aligned to its size");
    return object;
}

static tv_body_value read_object(tv_body *body, tv_body_value address, int bytes)
{
    tv_c_object *object = &body->objects.at[address.number];
    const tv_c_write *w = object->writes;
    for (; w && (w->offset >= address.offset + bytes || address.offset >= w->offset + w->bytes);
         w = w->earlier)
        body->work++;
    if (w && w->bytes == bytes)
        return w->value;
    if (w && w->bytes > bytes)
        return tv_bytes_of(body, w->value, address.offset - w->offset, bytes);
    if (w) {
        tv_body_value low = read_object(body, address, bytes / 2);
        address.offset += bytes / 2;
        return joined(body, low, read_object(body, address, bytes / 2), bytes / 2);
    }
    if ((size_t)address.number >= body->parameter_count)
        return (tv_body_value){TV_BODY_UNSET};
    object->was_read = true;
    return (tv_body_value){bytes == object->type->bytes ? TV_BODY_PARAMETER : TV_BODY_PART, bytes,
                           address.number, address.offset};
}

static tv_body_value load(tv_body *body, tv_body_value address, int bytes)
{
    const tv_c_object *object = tv_follows(body) ? object_at(body, address, bytes) : NULL;
    if (!tv_follows(body))
        return tv_body_constant(0);
    if (!object)
        return TV_STEP(body, TV_STEP_ACCESS,
                       tv_format(body->scratch, "ld.u%d %%0, [%%1];", 8 * bytes), bytes, 64,
                       address);
    tv_body_value value = read_object(body, address, bytes);
    body->read_unset |= value.kind == TV_BODY_UNSET;
    return value;
}

static void store(tv_body *body, tv_body_value address, tv_body_value value, int bytes)
{
    if (tv_body_is(body->guard, 0) || !tv_follows(body))
        return;
    tv_c_object *object = object_at(body, address, bytes);
    if (object && object->is_const)
        tv_not_followed(body, "writes to its source, or to a constant");
    if (!tv_follows(body))
        return;
    if (!object) {
        store_in_memory(body, address, value, bytes);
        return;
    }
    if (!tv_body_same(body->guard, object->guard))
        value = tv_select(body, body->guard, value, read_object(body, address, bytes), bytes);
    object->writes =
        TV_MAKE(body->scratch, tv_c_write, address.offset, bytes, value, object->writes);
}

/* --- Expressions --- */

tv_c_expression tv_rvalue(tv_body *body, tv_c_expression e)
{
    if (e.type->kind == TV_C_ARRAY)
        return (tv_c_expression){tv_c_pointer_to(body, e.type->element), e.value};
    if (!e.type->bytes)
        return tv_not_followed(body, "uses a value of `%s`, whose size is not known", e.type->name);
    if (!e.is_lvalue || !tv_c_is_scalar(e.type))
        return e;
    tv_body_value value = load(body, e.value, (int)e.type->bytes);
    return value.kind == TV_BODY_CONSTANT ? tv_integer(e.type, value.number)
                                          : (tv_c_expression){e.type, value};
}

void tv_copy_bytes(tv_body *body, tv_body_value to, tv_body_value from, int64_t bytes)
{
    int64_t bits = bytes | to.offset | from.offset | 4;
    int unit = (int)(bits & -bits);
    size_t count = (size_t)(bytes / unit);
    tv_body_value *units = TV_ARRAY(body->scratch, tv_body_value, count);
    for (size_t i = 0; i < 2 * count && units && tv_body_enter(body); i++, body->depth--) {
        int64_t offset = (int64_t)(i % count) * unit;
        if (i < count)
            units[i] = load(body, tv_add_offset(body, from, offset), unit);
        else
            store(body, tv_add_offset(body, to, offset), units[i - count], unit);
    }
}

void tv_store(tv_body *body, tv_c_expression to, tv_c_expression from)
{
    if (!to.is_lvalue || to.type->kind == TV_C_ARRAY)
        tv_not_followed(body, "assigns to something that is no one variable");
    from = tv_rvalue(body, from);
    if (!tv_follows(body))
        return;
    if (from.is_lvalue)
        tv_copy_bytes(body, to.value, from.value, to.type->bytes);
    else
        store(body, to.value, from.value, (int)to.type->bytes);
}

void tv_store_destinations(tv_body *body)
{
    for (size_t i = 0; i < body->register_count; i++) {
        const tv_c_object *o = &body->objects.at[i];
        if (o->addressed && !o->is_const && (o->writes || o->was_read))
            tv_not_followed(body, "uses an operand both by its address and by its value");
    }
    store_writes(body, 0, body->register_count);
}
