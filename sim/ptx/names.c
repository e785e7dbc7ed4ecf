#include "sim/ptx/names.h"

#define MAX_INDEX_DIGITS 9

typedef struct {
    int bits;
    uint64_t count;
} register_range;

/* The maps hold these: a register's number, in the arena. */
static uint32_t *new_register(tv_ptx_reader *r, tv_ptx_register added)
{
    TV_PUSH(r->cx, &r->kernel->registers, added);
    return TV_MAKE(r->cx, uint32_t, (uint32_t)r->kernel->registers.count - 1);
}

static uint32_t *remember(tv_ptx_reader *r, tv_map *map, tv_ptx_token name, uint32_t *number)
{
    tv_map_put(r->cx, map, name.at, name.length, number);
    return number;
}

static uint32_t *constant(tv_ptx_reader *r, uint64_t value)
{
    uint32_t *known = tv_map_get(&r->constants, (const char *)&value, sizeof value);
    const char *key = known ? NULL : tv_duplicate(r->cx, &value, sizeof value);
    if (!key)
        return known;
    return remember(r, &r->constants, (tv_ptx_token){key, sizeof value},
                    new_register(r, (tv_ptx_register){TV_PTX_CONSTANT, 64, value}));
}

static uint64_t place_variable(tv_ptx_reader *r, const tv_ptx_variable *variable)
{
    if (r->kernel->variables.count == TV_PTX_MAX_VARIABLES)
        tv_exceed(r->cx, "the kernel has more than %d variables", TV_PTX_MAX_VARIABLES);
    TV_PUSH(r->cx, &r->kernel->variables, variable);
    return tv_ptx_address_of(variable->space, r->kernel->variables.count - 1);
}

uint64_t tv_ptx_declare_variable(tv_ptx_reader *r, const tv_ptx_variable *variable)
{
    uint64_t address = place_variable(r, variable);
    if (variable->name.length)
        remember(r, &r->scope->names, variable->name, constant(r, address));
    return address;
}

void tv_ptx_declare_registers(tv_ptx_reader *r)
{
    tv_ptx_lexer *lexer = &r->lexer;
    if (!tv_ptx_is_directive(lexer->token))
        return;
    tv_ptx_token type = tv_ptx_take(lexer);
    int bits = tv_ptx_type_bits((tv_ptx_token){type.at + 1, type.length - 1});
    while (bits && tv_ptx_is_name(lexer->token)) {
        tv_ptx_token name = tv_ptx_take(lexer);
        uint64_t count = 0;
        if (!tv_ptx_accept(lexer, '<'))
            remember(r, &r->scope->names, name,
                     new_register(r, (tv_ptx_register){TV_PTX_DECLARED, bits}));
        else if (tv_ptx_constant(lexer, &count) && tv_ptx_accept(lexer, '>'))
            tv_map_put(r->cx, &r->scope->register_ranges, name.at, name.length,
                       TV_MAKE(r->cx, register_range, bits, count));
        if (!tv_ptx_accept(lexer, ','))
            return;
    }
}

/* A register of a range such as `%r<9>` gets its number when it is first named. */
static uint32_t *find_in_scope(tv_ptx_reader *r, tv_ptx_scope *scope, tv_ptx_token name)
{
    uint32_t *known = tv_map_get(&scope->names, name.at, name.length);
    uint64_t index = 0, weight = 1;
    for (size_t digits = 1; !known && digits < name.length && digits <= MAX_INDEX_DIGITS;
         digits++) {
        uint64_t digit = (uint64_t)(name.at[name.length - digits] - '0');
        if (digit > 9)
            break;
        index += digit * weight;
        weight *= 10;
        const register_range *f =
            tv_map_get(&scope->register_ranges, name.at, name.length - digits);
        if (f && index < f->count && (digit || digits == 1))
            known = remember(r, &scope->names, name,
                             new_register(r, (tv_ptx_register){TV_PTX_DECLARED, f->bits}));
    }
    return known;
}

/* Blocks and grids have one dimension. */
static uint32_t *find_outside(tv_ptx_reader *r, tv_ptx_token name)
{
    int special = tv_ptx_among(name, TV_PTX_SPECIALS);
    const tv_ptx_variable *variable = tv_map_get(&r->module->variables, name.at, name.length);
    if (variable)
        return constant(r, place_variable(r, variable));
    if (special)
        return new_register(r, (tv_ptx_register){TV_PTX_SPECIAL, 32, (uint64_t)special - 1});
    if (tv_ptx_among(name, "%tid.y %tid.z %ctaid.y %ctaid.z"))
        return constant(r, 0);
    if (tv_ptx_among(name, "%ntid.y %ntid.z %nctaid.y %nctaid.z"))
        return constant(r, 1);
    if (tv_ptx_among(name, "WARP_SZ"))
        return constant(r, TV_WARP);
    return tv_ptx_among(name, "_") ? TV_MAKE(r->cx, uint32_t, TV_PTX_SINK) : NULL;
}

static uint32_t *find(tv_ptx_reader *r, tv_ptx_token name)
{
    uint32_t *found = NULL;
    for (tv_ptx_scope *scope = r->scope; scope && !found; scope = scope->outer)
        found = find_in_scope(r, scope, name);
    found = found ? found : tv_map_get(&r->outside, name.at, name.length);
    found = found ? found : remember(r, &r->outside, name, find_outside(r, name));
    if (!found)
        r->unknown = name;
    return found;
}

/* Adds one register to the operand. */
static bool read_value(tv_ptx_reader *r, tv_ptx_operand *operand)
{
    uint64_t value = 0;
    const uint32_t *number = tv_ptx_is_name(r->lexer.token)       ? find(r, tv_ptx_take(&r->lexer))
                             : tv_ptx_constant(&r->lexer, &value) ? constant(r, value)
                                                                  : NULL;
    if (!number || operand->count == TV_PTX_MAX_VECTOR)
        return false;
    operand->at[operand->count++] = *number;
    return true;
}

static bool read_offset(tv_ptx_reader *r, uint64_t *offset)
{
    return !tv_ptx_among(r->lexer.token, "+ -") || tv_ptx_constant(&r->lexer, offset);
}

/* `variable + 8` is one constant. */
static bool fold_offset(tv_ptx_reader *r, tv_ptx_operand *operand)
{
    tv_ptx_register base = r->kernel->registers.at[operand->at[0]];
    uint64_t offset = 0;
    if (!read_offset(r, &offset) || (offset && base.kind != TV_PTX_CONSTANT))
        return false;
    const uint32_t *sum = offset ? constant(r, base.value + offset) : operand->at;
    operand->at[0] = sum ? *sum : TV_PTX_SINK;
    return sum;
}

bool tv_ptx_read_operand(tv_ptx_reader *r, tv_ptx_operand *operand)
{
    tv_ptx_lexer *lexer = &r->lexer;
    if (tv_ptx_accept(lexer, '[')) {
        operand->kind = TV_PTX_ADDRESS;
        return read_value(r, operand) && read_offset(r, &operand->offset) &&
               tv_ptx_accept(lexer, ']');
    }
    if (tv_ptx_accept(lexer, '{')) {
        operand->kind = TV_PTX_VECTOR;
        do {
            if (!read_value(r, operand))
                return false;
        } while (tv_ptx_accept(lexer, ','));
        return tv_ptx_accept(lexer, '}');
    }
    operand->kind = tv_ptx_accept(lexer, '!') ? TV_PTX_NEGATED : TV_PTX_SCALAR;
    if (!read_value(r, operand))
        return false;
    if (operand->kind == TV_PTX_NEGATED || !tv_ptx_accept(lexer, '|'))
        return fold_offset(r, operand);
    operand->kind = TV_PTX_PAIR;
    return read_value(r, operand);
}
