/* ld, st, cvta and isspacep. */
#include "sim/ptx/decode.h"
#include "sim/ptx/memory.h"
#include "traits/families/access.h"

static tv_ptx_access access_of(const tv_ptx_step *s, bool writes)
{
    size_t size = (size_t)s->form.bits / 8 * (size_t)s->operands[writes].count;
    return (tv_ptx_access){&s->operands[!writes], s->form.space, size, size, writes};
}

static void load(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    tv_ptx_access access = access_of(s, false);
    tv_ptx_form form = s->form;
    size_t width = (size_t)form.bits / 8;
    tv_ptx_access_bytes scratch = {0};
    tv_ptx_bytes bytes = tv_ptx_bytes_of(&scratch);
    TV_PTX_EACH_LANE (lane, lanes) {
        tv_ptx_load(m, w, tv_ptx_locate(m, w, lane, &access), bytes);
        for (int i = 0; i < s->operands[0].count; i++) {
            tv_ptx_value value = tv_ptx_unpack(tv_ptx_bytes_from(bytes, (size_t)i * width), width);
            value.bits = tv_ptx_extend(form, value.bits);
            value.undefined = tv_ptx_extend(form, value.undefined);
            tv_ptx_set(&w->registers[s->operands[0].at[i]], lane, value);
        }
    }
}

static void store(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    tv_ptx_access access = access_of(s, true);
    size_t width = (size_t)s->form.bits / 8;
    tv_ptx_access_bytes scratch = {0};
    tv_ptx_bytes bytes = tv_ptx_bytes_of(&scratch);
    TV_PTX_EACH_LANE (lane, lanes) {
        for (int i = 0; i < s->operands[1].count; i++)
            tv_ptx_pack(tv_ptx_bytes_from(bytes, (size_t)i * width), width,
                        tv_ptx_get(m, &w->registers[s->operands[1].at[i]], lane));
        tv_ptx_store(m, w, tv_ptx_locate(m, w, lane, &access), bytes);
    }
}

static bool decode_load_or_store(tv_ptx_decoder *d, bool writes)
{
    tv_ptx_step *s = d->step;
    int vector = 1 << tv_ptx_qualifier(d, "v2 v4 v8");
    bool has_policy = tv_ptx_qualifier(d, "L2::cache_hint");
    for (size_t i = d->qualifier_count; i-- > 0;)
        if (tv_is_memory_hint(d->qualifiers[i].at, d->qualifiers[i].length))
            d->qualifiers[i] = d->qualifiers[--d->qualifier_count];
    bool for_call =
        tv_ptx_state_space(d) == TV_PTX_PARAM && writes; /* the call will stop the run */
    s->run = for_call ? NULL : writes ? store : load;
    return tv_ptx_type(d, "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64") &&
           tv_ptx_operands_are(d, writes ? (has_policy ? "aVv" : "aV")
                                         : (has_policy ? "Dav" : "Da")) &&
           s->operands[writes].count == vector && vector * s->form.bits <= 8 * TV_PTX_MAX_ACCESS;
}

enum { TO_GENERIC, FROM_GENERIC, IS_IN_SPACE };

static void convert_address(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s,
                            tv_ptx_lanes lanes)
{
    uint64_t window = tv_ptx_window(s->form.space);
    TV_PTX_EACH_LANE (lane, lanes) {
        tv_ptx_value a = tv_ptx_get(m, tv_ptx_operand_register(w, s, 1), lane);
        bool inside = tv_ptx_space_at(a.bits) == s->form.space;
        tv_ptx_value result = {s->form.mode == TO_GENERIC     ? a.bits + window
                               : s->form.mode == FROM_GENERIC ? a.bits - window
                                                              : inside,
                               a.undefined ? UINT64_MAX : 0, a.origin};
        if (s->form.mode == FROM_GENERIC && !inside && !a.undefined)
            result = (tv_ptx_value){0, UINT64_MAX, tv_ptx_here(m, TV_PTX_WRONG_SPACE)};
        tv_ptx_set(tv_ptx_operand_register(w, s, 0), lane, result);
    }
}

bool tv_ptx_decode_access(tv_ptx_decoder *d)
{
    if (tv_ptx_among(d->name, "ld ldu st"))
        return decode_load_or_store(d, tv_ptx_among(d->name, "st"));
    if (tv_ptx_among(d->name, "createpolicy")) { /* its result is only ever a hint */
        d->qualifier_count = 0;
        return true;
    }
    if (!tv_ptx_among(d->name, "cvta isspacep"))
        return false;
    bool asks = tv_ptx_among(d->name, "isspacep");
    d->step->run = convert_address;
    d->step->form.mode = asks ? IS_IN_SPACE : tv_ptx_qualifier(d, "to") ? FROM_GENERIC : TO_GENERIC;
    return tv_ptx_state_space(d) && (asks || tv_ptx_type(d, "u64")) && tv_ptx_operands_are(d, "dv");
}
