/* cp.async. Its destination is undefined from when it is issued until its group is waited for. */
#include "sim/ptx/decode.h"
#include "sim/ptx/memory.h"

#define MAX_BYTES 16

typedef struct tv_ptx_copy {
    tv_ptx_place to, from; /* `from` may be shorter, or nowhere; the rest is zeros */
    uint32_t group;
    unsigned char issued[MAX_BYTES]; /* what the source held then */
} copy;

/* What the fourth operand is. */
enum { WHOLE, SOURCE_SIZE, IGNORE_SOURCE };

static size_t source_size(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, uint32_t lane)
{
    size_t size = (size_t)s->form.bits / 8;
    if (s->form.mode == WHOLE)
        return size;
    uint64_t given =
        tv_ptx_require_defined(m, tv_ptx_operand_register(w, s, 3), lane, "source size");
    if (s->form.mode == IGNORE_SOURCE)
        return given ^ (s->operands[3].kind == TV_PTX_NEGATED) ? 0 : size;
    if (given > size)
        tv_ptx_stop(m, TV_NO_FAULT, "has a source larger than the copy, in thread %u",
                    tv_ptx_thread(w, lane));
    return given > size ? 0 : given;
}

static void issue(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    size_t size = (size_t)s->form.bits / 8;
    tv_ptx_access_bytes unknown = {0};
    for (size_t i = 0; i < size; i++) {
        unknown.undefined[i] = 0xFF;
        unknown.origin[i] = tv_ptx_here(m, TV_PTX_IN_FLIGHT);
    }
    TV_PTX_EACH_LANE (lane, lanes) {
        tv_ptx_access to = {&s->operands[0], TV_PTX_SHARED, size, size, true};
        tv_ptx_access from = {&s->operands[1], TV_PTX_GLOBAL, source_size(m, w, s, lane), size};
        copy c = {tv_ptx_locate(m, w, lane, &to), .group = w->groups[lane]};
        if (from.size)
            c.from = tv_ptx_locate(m, w, lane, &from);
        tv_ptx_access_bytes source = {0};
        tv_ptx_load(m, w, c.from, tv_ptx_bytes_of(&source));
        tv_ptx_store(m, w, c.to, tv_ptx_bytes_of(&unknown));
        memcpy(c.issued, source.bits, sizeof c.issued);
        TV_PUSH(m->cx, &w->copies, c);
    }
}

static void complete(tv_ptx_machine *m, const tv_ptx_warp *w, const copy *c)
{
    tv_ptx_access_bytes source = {0};
    tv_ptx_load(m, w, c->from, tv_ptx_bytes_of(&source));
    if (memcmp(source.bits, c->issued, sizeof c->issued) != 0)
        tv_ptx_stop(m, TV_NO_FAULT, "waits for a cp.async whose source has changed meanwhile");
    memset(c->to.region->bytes.origin + c->to.offset, 0, c->to.size * sizeof(tv_ptx_origin));
    tv_ptx_store(m, w, c->to, tv_ptx_bytes_of(&source));
}

enum { COMMIT = 1, WAIT = 2 };

/* `option` is how many of the latest groups may stay pending. Each copy that is passed over counts
 * as a step, or a loop of waits could take far longer than the limit suggests. */
static void commit_or_wait(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s,
                           tv_ptx_lanes lanes)
{
    TV_PTX_EACH_LANE (lane, s->form.mode & COMMIT ? lanes : 0)
        w->groups[lane]++;
    if (!(s->form.mode & WAIT))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < w->copies.count; i++) {
        const copy *c = &w->copies.at[i];
        if (lanes >> c->to.lane & 1 && w->groups[c->to.lane] - c->group > (uint32_t)s->form.option)
            complete(m, w, c);
        else
            w->copies.at[kept++] = *c;
    }
    w->copies.count = kept;
    m->time += (uint32_t)(kept / TV_WARP);
}

static bool decode_copy(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    int cache = tv_ptx_qualifier(d, "ca cg"), policy = tv_ptx_qualifier(d, "L2::cache_hint");
    int given = s->operand_count - policy;
    tv_ptx_qualifier(d, "L2::64B L2::128B L2::256B");
    if (!cache || tv_ptx_qualifier(d, "global shared shared::cta") < 2 ||
        !tv_ptx_qualifier(d, "global") || given > 4 ||
        !(tv_ptx_operands_are(d, policy ? "aacv" : "aac") ||
          tv_ptx_operands_are(d, policy ? "aacnv" : "aacn")))
        return false;
    uint64_t size = tv_ptx_register_of(d, 2).value;
    s->run = issue;
    s->form.bits = (int)(8 * (size & 31));
    s->form.mode = given == 3                           ? WHOLE
                   : tv_ptx_register_of(d, 3).bits == 1 ? IGNORE_SOURCE
                                                        : SOURCE_SIZE;
    return size == 16 || (cache == 1 && (size == 4 || size == 8));
}

bool tv_ptx_decode_async(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    if (!tv_ptx_among(d->name, "cp") || !tv_ptx_qualifier(d, "async"))
        return false;
    s->form.mode = tv_ptx_qualifier(d, "commit_group wait_group wait_all");
    if (!s->form.mode)
        return decode_copy(d);
    s->run = commit_or_wait;
    if (s->form.mode != WAIT)
        return tv_ptx_operands_are(d, "");
    if (!tv_ptx_operands_are(d, "c") || tv_ptx_register_of(d, 0).value > INT32_MAX)
        return false;
    s->form.option = (int)tv_ptx_register_of(d, 0).value;
    return true;
}
