/* Open addressing with linear probing, kept at most half full. */
#include "base/map.h"

uint64_t tv_hash(uint64_t hash, const void *data, size_t length)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static tv_map_slot slot_for(const char *key, size_t length)
{
    uint64_t hash = tv_hash(TV_HASH_START, key, length);
    return (tv_map_slot){key, (uint32_t)length, (uint32_t)(hash ^ hash >> 32), NULL};
}

/* The slot that holds the key, or the free one where it belongs. */
static tv_map_slot *find(const tv_map *map, tv_map_slot wanted)
{
    for (size_t i = wanted.hash;; i++) {
        tv_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == wanted.hash && slot->length == wanted.length &&
                           memcmp(slot->key, wanted.key, wanted.length) == 0))
            return slot;
    }
}

static bool grow(tv_ctx *cx, tv_map *map)
{
    tv_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
    grown.slots = TV_ARRAY(cx, tv_map_slot, grown.capacity);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *find(&grown, map->slots[i]) = map->slots[i];
    *map = grown;
    return true;
}

void *tv_map_get(const tv_map *map, const char *key, size_t length)
{
    return map->count ? find(map, slot_for(key, length))->value : NULL;
}

void tv_map_put(tv_ctx *cx, tv_map *map, const char *key, size_t length, void *value)
{
    /* After a failure the key may be the empty string that stands for a lost copy. */
    if (tv_failed(cx) || (2 * map->count >= map->capacity && !grow(cx, map)))
        return;
    tv_map_slot entry = slot_for(key, length), *slot = find(map, entry);
    map->count += !slot->key;
    entry.value = value;
    *slot = entry;
}
