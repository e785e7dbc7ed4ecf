/* The model that every view draws from. A grid is a matrix of elements and, for each value of each
 * thread, the element that it holds:
 *
 *     thread 0 holds 0, 1            T0V0 T0V1
 *     thread 1 holds 2, 2            T1V0*  ?        a broadcast, and a hole
 *
 * A slot is one value of one thread. Elements are numbered row by row, and slots thread by thread.
 * A picture is a few grids, such as a copy's source and destination; an element has the same number
 * in each grid of one shape. */
#ifndef TV_CLI_VIEWS_GRID_H
#define TV_CLI_VIEWS_GRID_H

#include "algebra/layout.h"
#include "base/list.h"
#include "sim/plans/slots.h"

#define TV_MAX_GRID ((int64_t)1 << 23) /* elements, and slots */
#define TV_REGISTER_BITS 32

/* Pictures show the banks of this target, which is the only one that has a cost model. */
#define TV_BANK_TARGET tv_nvidia

/* What is special about an element or a slot. If two marks apply, the later one is shown. */
typedef enum {
    TV_UNMARKED,
    TV_ABSENT, /* the thread has no such value */
    TV_GUARDED,
    TV_UNUSED,
    TV_BROADCAST,
    TV_CONFLICT, /* this and all below are faults */
    TV_BAD_VECTOR,
    TV_HOLE,
    TV_COLLISION,
    TV_OUT_OF_BOUNDS,
    TV_DIFFERS,
    TV_MISPLACED,
    TV_GRID_MARKS
} tv_grid_mark;

typedef struct {
    const char *name; /* in JSON and CSV */
    const char *symbol, *meaning;
} tv_grid_mark_info;

extern const tv_grid_mark_info tv_grid_marks[TV_GRID_MARKS];

static inline bool tv_is_fault(tv_grid_mark mark)
{
    return mark >= TV_CONFLICT;
}

/* Lanes that shared memory serves together. */
typedef struct {
    int32_t step, first_thread, last_thread;
    int32_t wavefronts;
} tv_grid_phase;

typedef struct tv_grid {
    const char *name;   /* "src" */
    const char *title;  /* "Source" */
    const char *detail; /* a layout or an instruction, or NULL */
    tv_space space;
    int bits; /* of an element; 0 where that is not known */
    int64_t rows, columns;
    int64_t block_rows; /* of the matrices that it is made of; 0 if it is one */

    /* Set for a plain layout or a tensor, whose values are computed as they are drawn. Such a grid
     * has no threads and no tables, so it may be of any size. */
    const tv_layout *numbers;
    const struct tv_drawn_tensor *map; /* of a tensor: see drawn_tensor.h */
    int run_bits;                      /* a swizzle keeps runs of 2^run_bits numbers together */

    int32_t threads, values;
    int32_t width;          /* values in one instruction */
    bool has_boxes;         /* its threads are CTAs, and each instruction is a TMA box */
    bool is_atom;           /* it is one instruction, on that instruction's own matrix */
    tv_end end;             /* of a copy */
    struct tv_grid *actual; /* if this grid shows a wrong claim: what really happens */
    tv_instruction instruction;

    /* By slot: thread * values + value. */
    int32_t *element;
    int32_t *next_slot; /* the next slot that holds the same element */
    uint8_t *slot_mark;
    const int64_t *offset; /* in memory, as in a plan; NULL where there are no addresses */
    int32_t *phase;        /* an index of `phases`; NULL unless banks were worked out */
    bool *conflicts;       /* whether another word of its phase is in the same bank */

    /* Of a chain's storage. Its slots hold elements of the first tile, which may not be those that
     * their step takes them for. The tables are by slot, and NULL in any other grid. */
    struct {
        int64_t rows, columns;
    } tile;
    int32_t *held, *sought; /* an element of that tile, or TV_NONE */
    bool *followed;         /* by --element or --thread; NULL if neither is given */
    bool by_address;        /* one instruction reads it for all threads, so cells show offsets */

    /* By element. */
    int32_t *first_slot; /* the first slot that holds it */
    uint8_t *element_mark;

    TV_LIST(tv_grid_phase) phases;
} tv_grid;

typedef struct {
    const char *title;
    const char *subtitle; /* or NULL */
    TV_LIST(tv_grid *) grids;
    bool product; /* the grids are A, B and C, and no element is in two of them */
    tv_strings findings;
    tv_strings notes;
    tv_strings answers; /* to --thread, --element and --banks; an unindented line is a heading */
} tv_picture;

static inline bool tv_is_chain(const tv_picture *picture)
{
    return picture->grids.at[0]->held != NULL;
}

/* A copy of `prototype` with empty tables. Fails past TV_MAX_GRID. */
tv_grid *tv_grid_new(tv_ctx *cx, tv_grid prototype, int64_t threads, int64_t values);

/* Once `element` is filled in, links each element to the slots that hold it, and marks holes. Slots
 * that hold the same element are a broadcast if they have the same `origin`, and otherwise are
 * marked `repeat`. `origin` may be NULL. Misplaced slots come first in each list. Idle ones come
 * last, and do not count as repeats. */
void tv_grid_link(tv_grid *grid, const int64_t *origin, tv_grid_mark repeat);

/* Marks a slot and its element, unless they have a later mark already. */
void tv_mark_slot(tv_grid *grid, int32_t slot, tv_grid_mark mark);

static inline int32_t tv_grid_slots(const tv_grid *grid)
{
    return grid->threads * grid->values;
}

/* Whether a slot moves no data. */
static inline bool tv_is_idle(const tv_grid *grid, int32_t slot)
{
    tv_grid_mark mark = grid->slot_mark[slot];
    return mark == TV_ABSENT || mark == TV_GUARDED || mark == TV_UNUSED;
}

/* The bank of shared memory in which the element at this offset starts. */
int tv_bank_at(tv_ctx *cx, const tv_grid *grid, tv_int offset);

/* The register in which a value starts. Registers are numbered across a thread's instructions. */
static inline int64_t tv_register_of(const tv_grid *grid, int64_t value)
{
    return value * grid->bits / TV_REGISTER_BITS;
}

static inline bool tv_has_registers(const tv_grid *grid)
{
    return grid->space == TV_REGISTERS && grid->bits && !grid->numbers;
}

/* "Source, in shared memory" */
const char *tv_grid_title(tv_ctx *cx, const tv_grid *grid);

/* "5,3" or "none", for an element of a chain's first tile. */
const char *tv_held_text(tv_ctx *cx, const tv_grid *grid, int32_t element);

/* "T0-T3, T8" for the threads whose flag is set; "..." after a few runs. */
const char *tv_threads_text(tv_ctx *cx, const bool *flags, int32_t threads);

#endif
