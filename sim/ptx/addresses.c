/* Where variables lie, and which one an address means.
 *
 * Variables are far apart, at a distance that is no power of two, so that an access that strays
 * from one lands in none. A generic address differs from that in its own space even in the low 32
 * bits, so that the one is never taken for the other. */
#include "base/text.h"
#include "sim/ptx/memory.h"

#include <inttypes.h>

#define NEAR (UINT64_C(1021) << 10) /* between variables, outside global memory */
#define FAR (NEAR << 12)
#define SPACE_SHIFT 48
#define GENERIC_BIT (UINT64_C(1) << 31)

static const char *const space_names[] = {"generic", "global", "shared", "local", "const", "param"};

uint64_t tv_ptx_window(tv_ptx_space space)
{
    return space <= TV_PTX_GLOBAL ? 0 : (uint64_t)space << SPACE_SHIFT | GENERIC_BIT;
}

tv_ptx_space tv_ptx_space_at(uint64_t address)
{
    uint64_t space = address >> SPACE_SHIFT;
    return space <= TV_PTX_PARAM ? (tv_ptx_space)space : TV_PTX_GENERIC;
}

uint64_t tv_ptx_address_of(tv_ptx_space space, size_t index)
{
    return space == TV_PTX_GLOBAL ? ((uint64_t)space << SPACE_SHIFT) + (index + 1) * FAR
                                  : (index + 1) * NEAR;
}

/* The region of `space` that is nearest to an address, if any is near. */
static tv_ptx_region *region_near(const tv_ptx_machine *m, tv_ptx_space space, uint64_t address)
{
    uint64_t past = address - tv_ptx_address_of(space, 0);
    uint64_t index = space == TV_PTX_GLOBAL ? (past + FAR / 4) / FAR : (past + NEAR / 4) / NEAR;
    bool found = index < m->kernel->variables.count && m->regions[index].variable->space == space;
    return found ? &m->regions[index] : NULL;
}

static bool contains(const tv_ptx_region *region, uint64_t address, size_t size)
{
    return region && size <= region->size && address - region->address <= region->size - size;
}

/* Whether the address would be right for another space, or as a generic one. */
static bool is_of_another_space(const tv_ptx_machine *m, uint64_t address)
{
    for (tv_ptx_space space = TV_PTX_GLOBAL; space <= TV_PTX_PARAM; space++) {
        uint64_t own = space == TV_PTX_GLOBAL ? address : address & (GENERIC_BIT - 1);
        if (contains(region_near(m, space, own), own, 1))
            return true;
    }
    return false;
}

/* The probe chooses the operands' spaces, so a wrong space is not the op's fault. */
static void stop_at_bad_address(tv_ptx_machine *m, uint32_t thread, const tv_ptx_access *access,
                                const tv_ptx_region *region, uint64_t address)
{
    const char *verb = access->writes ? "writes" : "reads";
    int64_t offset = region ? (int64_t)(address - region->address) : 0;
    size_t size = access->size;
    if (region && region->variable->opaque)
        tv_ptx_stop(m, TV_NO_FAULT, "%s %s, whose size or contents the PTX does not give", verb,
                    region->name);
    else if (region)
        tv_ptx_stop(m, TV_FAULT_BOUNDS,
                    "%s %zu byte%s at offset %" PRId64 " of %s, which has %zu%s, in thread %u",
                    verb, size, tv_plural((int64_t)size), offset, region->name, region->size,
                    region->cell_bounds.cell ? " for the whole block" : "", thread);
    else if (is_of_another_space(m, address))
        tv_ptx_stop(m, TV_NO_FAULT, "takes a %s address, but is given one of another space%s",
                    space_names[access->space], tv_ptx_space_hint(m));
    else
        tv_ptx_stop(m, m->launch->is_lowered ? TV_NO_FAULT : TV_FAULT_BOUNDS,
                    "%s at an address that is in no variable, in thread %u", verb, thread);
}

/* A buffer's copy is filled whole, and the compiler, which sees all of it, may widen a load of
 * three words to four. So there only a load that starts outside the used bytes counts. */
static bool leaves_used_bytes(tv_ptx_place place, bool writes)
{
    tv_ptx_cell_bounds cell_bounds = place.region->cell_bounds;
    if (!cell_bounds.cell)
        return false;
    size_t in_cell = (uint32_t)place.offset % (uint32_t)cell_bounds.cell;
    return place.region->variable->argument ? in_cell + place.size > cell_bounds.used
                                            : !writes && in_cell >= cell_bounds.used;
}

static void check_within(tv_ptx_machine *m, uint32_t thread, const tv_ptx_access *access,
                         tv_ptx_place place)
{
    const tv_ptx_region *region = place.region;
    tv_ptx_cell_bounds cell_bounds = region->cell_bounds;
    const char *verb = access->writes ? "writes" : "reads";
    size_t past = place.offset & (access->alignment - 1);
    if (past)
        tv_ptx_stop(m, TV_FAULT_ALIGNMENT,
                    "needs a multiple of %zu bytes, but thread %u %s %zu byte%s past one, in %s",
                    access->alignment, thread, verb, past, tv_plural((int64_t)past), region->name);
    else if (leaves_used_bytes(place, access->writes))
        tv_ptx_stop(m, TV_FAULT_BOUNDS,
                    "%s %zu byte%s at offset %td of %s, which has %zu, in thread %u", verb,
                    place.size, tv_plural((int64_t)place.size),
                    (ptrdiff_t)place.offset - (ptrdiff_t)(thread * cell_bounds.cell), region->name,
                    cell_bounds.used, thread);
    else if (access->writes && !region->written && region->variable->space != TV_PTX_LOCAL &&
             region->variable->space != TV_PTX_PARAM)
        tv_ptx_stop(m, TV_NO_FAULT, "writes %s, which the emulator holds constant", region->name);
}

tv_ptx_place tv_ptx_locate(tv_ptx_machine *m, const tv_ptx_warp *w, uint32_t lane,
                           const tv_ptx_access *access)
{
    const tv_ptx_warp_register *base = &w->registers[access->address->at[0]];
    uint64_t address =
        (tv_ptx_require_defined(m, base, lane, "address") + access->address->offset) & base->mask;
    tv_ptx_space space = access->space ? access->space : tv_ptx_space_at(address);
    uint32_t thread = tv_ptx_thread(w, lane);
    if (!access->space)
        address -= tv_ptx_window(space);
    tv_ptx_region *region = region_near(m, space, address);
    if (!contains(region, address, access->size)) {
        stop_at_bad_address(m, thread, access, region, address);
        return (tv_ptx_place){0};
    }
    tv_ptx_place place = {region, address - region->address, access->size, lane};
    check_within(m, thread, access, place);
    place.offset += space == TV_PTX_LOCAL ? thread * region->size : 0;
    return tv_ptx_stopped(m) ? (tv_ptx_place){0} : place;
}
