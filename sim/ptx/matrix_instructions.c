/* Instructions that a warp issues as one, and that have a model: ldmatrix, stmatrix, movmatrix.
 * Nothing here knows a shape. The lanes' source operands are gathered into one array of bytes, the
 * model's transfer is applied to it, and the result is scattered to the lanes' destination
 * operands. */
#include "base/arithmetic.h"
#include "sim/models/model.h"
#include "sim/ptx/decode.h"
#include "sim/ptx/memory.h"
#include "traits/families/matrix.h"

#define REGISTER_BYTES 4
#define FIRST_ARCH 75 /* there the ISA wants a valid address in every lane, used or not */

typedef struct {
    bool in_memory;
    size_t size;       /* of a lane's operand, in bytes */
    tv_ptx_lanes used; /* in memory, the lanes whose addresses count */
    tv_ptx_bytes bytes;
} side;

typedef struct {
    const tv_placement *transfer;
    side src, dst;
    int32_t *whole; /* for each destination byte, the source byte that it is; else -1 */
    bool by_slot;   /* see sim/models/matrix.c */
} byte_map;

static void move_bits(const tv_ptx_machine *m, const byte_map *r, size_t byte)
{
    tv_ptx_bytes from = r->src.bytes, to = tv_ptx_bytes_from(r->dst.bytes, byte);
    unsigned bits = 0, undefined = 0;
    for (size_t bit = 0; bit < 8; bit++) {
        int64_t slot = r->transfer->dst.locations[8 * byte + bit];
        bool is_undefined =
            slot < 0 ? slot != TV_ZERO && slot != TV_ONE : from.undefined[slot / 8] >> slot % 8 & 1;
        bool is_set = slot < 0 ? slot == TV_ONE : from.bits[slot / 8] >> slot % 8 & 1;
        bits |= (unsigned)is_set << bit;
        undefined |= (unsigned)is_undefined << bit;
        if (is_undefined)
            *to.origin = slot < 0 ? tv_ptx_here(m, TV_PTX_UNSPECIFIED) : from.origin[slot / 8];
    }
    *to.bits = (unsigned char)bits;
    *to.undefined = (unsigned char)undefined;
}

static void apply(const tv_ptx_machine *m, const byte_map *r)
{
    tv_ptx_bytes from = r->src.bytes, to = r->dst.bytes;
    for (size_t byte = 0, count = TV_WARP * r->dst.size; byte < count; byte++) {
        int32_t source = r->whole[byte];
        if (source < 0 || from.undefined[source]) {
            move_bits(m, r, byte);
        } else {
            to.bits[byte] = from.bits[source];
            to.undefined[byte] = 0;
        }
    }
}

/* Moves the source's operands into its bytes, or the destination's bytes into its operands. */
static void gather_or_scatter(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, bool writes)
{
    const byte_map *r = s->detail;
    const side *own = writes ? &r->dst : &r->src;
    const tv_ptx_operand *operand = &s->operands[!writes];
    tv_ptx_access access = {operand, s->form.space, own->size, own->size, writes};
    bool needs_all = m->kernel->arch == FIRST_ARCH;
    TV_PTX_EACH_LANE (lane, !own->in_memory ? 0 : needs_all ? TV_PTX_ALL_LANES : own->used) {
        tv_ptx_place place = tv_ptx_locate(m, w, lane, &access);
        if (!(own->used >> lane & 1))
            continue;
        if (place.region && place.region->variable->space != TV_PTX_SHARED)
            tv_ptx_stop(m, TV_NO_FAULT, "is given an address outside shared memory%s",
                        tv_ptx_space_hint(m));
        if (place.region && r->by_slot && !place.region->cell_bounds.cell)
            tv_ptx_stop(m, TV_NO_FAULT,
                        "is modelled by element slot, so it may read only the op's source");
        (writes ? tv_ptx_store : tv_ptx_load)(m, w, place,
                                              tv_ptx_bytes_from(own->bytes, lane * own->size));
    }
    for (size_t at = 0; !own->in_memory && at < TV_WARP * own->size; at += REGISTER_BYTES) {
        tv_ptx_warp_register *reg = &w->registers[operand->at[at % own->size / REGISTER_BYTES]];
        tv_ptx_bytes bytes = tv_ptx_bytes_from(own->bytes, at);
        uint32_t lane = (uint32_t)(at / own->size);
        if (writes)
            tv_ptx_set(reg, lane, tv_ptx_unpack(bytes, REGISTER_BYTES));
        else
            tv_ptx_pack(bytes, REGISTER_BYTES, tv_ptx_get(m, reg, lane));
    }
}

static tv_ptx_lanes issue(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, first);
    if (!tv_ptx_is_aligned(w))
        return 0;
    m->time++;
    gather_or_scatter(m, w, s, false);
    apply(m, s->detail);
    gather_or_scatter(m, w, s, true);
    return TV_PTX_ALL_LANES;
}

static side side_of(tv_ctx *cx, tv_space space, int32_t bits)
{
    size_t size = (size_t)bits / 8;
    return (side){space == TV_SHARED, size, 0, tv_ptx_new_bytes(cx, TV_WARP * size)};
}

static bool operand_fits(const side *own, const tv_ptx_operand *operand)
{
    return own->in_memory ? tv_is_power_of_two((int64_t)own->size)
                          : own->size == (size_t)operand->count * REGISTER_BYTES;
}

static void index_bytes(byte_map *r)
{
    const tv_placement *t = r->transfer;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        int32_t from = (int32_t)t->dst.locations[slot], *whole = &r->whole[slot / 8];
        if (slot % 8 == 0)
            *whole = from / 8;
        if (from < 0 || from != 8 * *whole + slot % 8)
            *whole = -1;
        r->src.used |= from >= 0 ? 1U << from / t->src.bits : 0;
        r->dst.used |= from != TV_UNWRITTEN ? 1U << slot / t->dst.bits : 0;
    }
}

bool tv_ptx_decode_matrix(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    tv_instruction instruction = tv_instruction_parse(d->opcode);
    const tv_placement *t =
        instruction.family == &tv_matrix_family ? tv_model_placement(d->cx, instruction) : NULL;
    if (!t)
        return false;
    byte_map *r = TV_MAKE(d->cx, byte_map, t, side_of(d->cx, t->src.space, t->src.bits),
                          side_of(d->cx, t->dst.space, t->dst.bits),
                          TV_ARRAY(d->cx, int32_t, (size_t)tv_dst_slots(t) / 8),
                          TV_FIELDS(tv_matrix, instruction).packed_bits != 0);
    if (!r || !tv_ptx_operands_are(
                  d, (char[]){r->dst.in_memory ? 'a' : 'D', r->src.in_memory ? 'a' : 'V', 0}))
        return false;
    index_bytes(r);
    tv_ptx_state_space(d);
    d->qualifier_count = 0; /* tv_instruction_parse knew them all */
    s->flow = TV_PTX_WAIT;
    s->synchronize = issue;
    s->detail = r;
    s->modelled = tv_duplicate(d->cx, &instruction, sizeof instruction);
    return operand_fits(&r->dst, &s->operands[0]) && operand_fits(&r->src, &s->operands[1]);
}
