/* A hash table from byte strings to pointers, in a context's arena. A zeroed map is empty.
 * It is not uthash because entries must be freed with the arena, and failure must go to the
 * context. */
#ifndef TV_BASE_MAP_H
#define TV_BASE_MAP_H

#include "base/context.h"

typedef struct {
    const char *key; /* NULL in a free slot; borrowed, so it must outlive the map */
    uint32_t length, hash;
    void *value;
} tv_map_slot;

typedef struct {
    tv_map_slot *slots;
    size_t count, capacity;
} tv_map;

/* The value of `key`, or NULL. */
void *tv_map_get(const tv_map *map, const char *key, size_t length);

/* Adds or replaces. Putting NULL has the effect of removing the key. */
void tv_map_put(tv_ctx *cx, tv_map *map, const char *key, size_t length, void *value);

/* FNV-1a: stable across releases and machines, but no defence against chosen input. Start from
 * TV_HASH_START, or from an earlier result to extend that hash. */
#define TV_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t tv_hash(uint64_t hash, const void *data, size_t length);

#endif
