#include "sim/ptx/memory.h"

#include "base/text.h"
#include "sim/ptx/decode.h"

tv_ptx_bytes tv_ptx_new_bytes(tv_ctx *cx, size_t count)
{
    return (tv_ptx_bytes){tv_alloc(cx, count + 8, 1), tv_alloc(cx, count + 8, 1),
                          TV_ARRAY(cx, tv_ptx_origin, count + 1)};
}

/* --- Regions --- */

static size_t stored_bytes(const tv_ptx_machine *m, const tv_ptx_region *region)
{
    return region->size *
           (region->variable->space == TV_PTX_LOCAL ? (size_t)m->launch->threads : 1);
}

static tv_ptx_region region_of(const tv_ptx_machine *m, const tv_ptx_variable *v)
{
    const tv_ptx_launch *launch = m->launch;
    if (v->argument) {
        const tv_ptx_buffer *buffer = &launch->buffers[v->argument - 1];
        return (tv_ptx_region){v, buffer->name, .size = buffer->length / (size_t)launch->blocks,
                               .cell_bounds = buffer->cell_bounds};
    }
    tv_ptx_region region = {v, tv_ptx_excerpt(m->cx, v->name), .size = v->opaque ? 0 : v->bytes};
    const char *whole = tv_substring(m->cx, v->name.at, v->name.length);
    if (tv_starts_with(whole, "__local_depot"))
        region.name = "its local arrays";
    for (size_t i = 0; i < TV_COUNT(launch->copies); i++) {
        if (launch->copies[i].suffix && tv_ends_with(whole, launch->copies[i].suffix)) {
            region.name = launch->buffers[launch->copies[i].buffer].name;
            region.cell_bounds = launch->copies[i].cell_bounds;
        }
    }
    return region;
}

void tv_ptx_make_memory(tv_ptx_machine *m)
{
    m->regions = TV_ARRAY(m->cx, tv_ptx_region, m->kernel->variables.count);
    for (size_t i = 0; i < m->kernel->variables.count && !tv_failed(m->cx); i++) {
        const tv_ptx_variable *v = m->kernel->variables.at[i];
        tv_ptx_region *region = &m->regions[i];
        *region = region_of(m, v);
        region->address = tv_ptx_address_of(v->space, i);
        region->bytes = tv_ptx_new_bytes(m->cx, stored_bytes(m, region));
        if (v->argument ? !m->launch->buffers[v->argument - 1].read_only
                        : v->space == TV_PTX_SHARED) {
            region->written = TV_ARRAY(m->cx, tv_ptx_accessor, region->size);
            region->read = TV_ARRAY(m->cx, tv_ptx_accessor, region->size);
        }
        if (region->bytes.bits && region->size && v->initial.count)
            memcpy(region->bytes.bits, v->initial.at, v->initial.count);
    }
}

void tv_ptx_start_memory(tv_ptx_machine *m)
{
    for (size_t i = 0; i < m->kernel->variables.count; i++) {
        tv_ptx_region *region = &m->regions[i];
        const tv_ptx_variable *v = region->variable;
        if (v->argument) {
            size_t share = m->block * region->size;
            if (!m->data_unknown) /* that block runs first, on the region's own bytes */
                region->bytes.bits = m->launch->buffers[v->argument - 1].bytes + share;
            if (!m->block) /* no later block starts with undefined bits */
                memset(region->bytes.undefined, m->data_unknown ? 0xFF : 0, region->size);
            region->address = tv_ptx_address_of(v->space, i) + share;
        } else if (v->space == TV_PTX_SHARED || v->space == TV_PTX_LOCAL) {
            memset(region->bytes.undefined, 0xFF, stored_bytes(m, region));
            memset(region->bytes.origin, 0, stored_bytes(m, region) * sizeof(tv_ptx_origin));
        }
        if (region->written) {
            memset(region->written, 0, region->size * sizeof *region->written);
            memset(region->read, 0, region->size * sizeof *region->read);
        }
    }
}

static bool any_undefined(const unsigned char *undefined, size_t size)
{
    uint64_t any = 0, word = 0;
    size_t i = 0;
    for (; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, undefined + i, sizeof word);
        any |= word;
    }
    for (; i < size; i++)
        any |= undefined[i];
    return any;
}

void tv_ptx_check_buffers(tv_ptx_machine *m)
{
    for (size_t i = 0; i < m->kernel->variables.count && !tv_ptx_stopped(m); i++) {
        const tv_ptx_region *region = &m->regions[i];
        if (!region->variable->argument || !any_undefined(region->bytes.undefined, region->size))
            continue;
        size_t first = 0;
        while (!region->bytes.undefined[first])
            first++;
        m->outcome.reason = tv_format(m->cx, "undefined data reaches %s: %s", region->name,
                                      tv_ptx_origin_text(m, region->bytes.origin[first]));
    }
}

/* --- Loads and stores --- */

/* Returns whether any bit is undefined. */
static bool move(tv_ptx_bytes to, tv_ptx_bytes from, size_t size)
{
    bool undefined = any_undefined(from.undefined, size);
    memcpy(to.bits, from.bits, size);
    memcpy(to.undefined, from.undefined, size);
    if (undefined)
        memcpy(to.origin, from.origin, size * sizeof *to.origin);
    return undefined;
}

void tv_ptx_load(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place, tv_ptx_bytes to)
{
    if (!place.region)
        return;
    if (place.region->written)
        tv_ptx_check_load_race(m, w, place);
    if (!move(to, tv_ptx_bytes_from(place.region->bytes, place.offset), place.size))
        return;
    for (size_t i = 0; i < place.size; i++) {
        if (to.origin[i].cause == TV_PTX_UNTOUCHED)
            to.origin[i] = tv_ptx_here(m, TV_PTX_UNWRITTEN_MEMORY);
        else if (to.origin[i].cause == TV_PTX_IN_FLIGHT)
            to.origin[i] = tv_ptx_here(m, TV_PTX_READ_TOO_SOON);
    }
}

void tv_ptx_store(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place, tv_ptx_bytes from)
{
    if (!place.region)
        return;
    tv_ptx_bytes to = tv_ptx_bytes_from(place.region->bytes, place.offset);
    if (place.region->written) {
        for (size_t i = any_undefined(to.undefined, place.size) ? 0 : place.size; i < place.size;
             i++)
            if (to.undefined[i] && to.origin[i].cause == TV_PTX_IN_FLIGHT)
                tv_ptx_stop(m, TV_NO_FAULT, "writes where a cp.async has not been waited for");
        tv_ptx_check_store_race(m, w, place, from);
    }
    move(to, from, place.size);
}
