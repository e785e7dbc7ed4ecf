/* Creating and freeing contexts, and their arena: a stack of blocks with a bump allocator. */
#include "base/context.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifndef __has_feature
#define __has_feature(x) 0 /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#endif

/* Under ASan each object gets a block of its own, or overruns would stay hidden. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
static const size_t shared_bytes = 0;
#else
static const size_t shared_bytes = (size_t)64 << 10;
#endif

struct tv_block {
    struct tv_block *older;
    size_t bytes;
    char data[];
};

static char *empty_range(tv_ctx *cx)
{
    return cx->error; /* any address but NULL, on which pointer arithmetic is undefined */
}

static void release(tv_ctx *cx, struct tv_block *block)
{
    cx->bytes -= block->bytes;
    if (!cx->spare && block->bytes && block->bytes == shared_bytes)
        cx->spare = block;
    else
        free(block);
}

/* A context that has grown this far will fill the block, and one call costs less than a fault for
 * each page. It is only a hint: a kernel that lacks it, or has larger pages, refuses. */
static void prefault(const tv_ctx *cx, struct tv_block *block, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGE = 4096, GROWN = 512 << 10 };
    size_t lead = -(uintptr_t)block % PAGE;
    if (cx->bytes >= GROWN && bytes > lead)
        madvise((char *)block + lead, bytes - lead, MADV_POPULATE_WRITE);
#else
    (void)cx, (void)block, (void)bytes;
#endif
}

void *tv_alloc_block(tv_ctx *cx, size_t bytes)
{
    if (tv_failed(cx))
        return NULL;
    size_t left = cx->bytes < cx->byte_limit ? cx->byte_limit - cx->bytes : 0;
    if (bytes > left)
        return tv_exceed(cx, "this needs more than the limit of %zu MiB of memory",
                         cx->byte_limit >> 20);

    /* A large object gets its own block, and the free part of the shared one stays in use. */
    bool shared = bytes < shared_bytes / 4 && shared_bytes <= left;
    size_t capacity = shared ? shared_bytes : bytes;
    struct tv_block *block = shared && cx->spare ? cx->spare : malloc(sizeof *block + capacity);
    if (!block)
        return tv_exceed(cx, "out of memory");
    if (block == cx->spare)
        cx->spare = NULL;
    else if (shared)
        prefault(cx, block, capacity);
    block->older = cx->blocks;
    block->bytes = capacity;
    cx->blocks = block;
    cx->bytes += capacity;
    if (shared) {
        cx->next = block->data + ((bytes + 7) & ~(size_t)7);
        cx->end = block->data + capacity;
    }
    return block->data;
}

tv_mark tv_ctx_mark(const tv_ctx *cx)
{
    return (tv_mark){cx->blocks, cx->next, cx->end, cx->warning_count};
}

void tv_ctx_rewind(tv_ctx *cx, tv_mark mark)
{
    tv_keep_warnings(cx, mark.warning_count);
    while (cx->blocks != mark.block) {
        struct tv_block *block = cx->blocks;
        cx->blocks = block->older;
        release(cx, block);
    }
    cx->next = mark.next;
    cx->end = mark.end;
}

tv_ctx *tv_ctx_new(void)
{
    tv_ctx *cx = calloc(1, sizeof *cx);
    if (cx) {
        cx->byte_limit = TV_DEFAULT_BYTE_LIMIT;
        cx->next = cx->end = empty_range(cx);
    }
    return cx;
}

tv_ctx *tv_ctx_child(tv_ctx *cx)
{
    if (!cx->child && !(cx->child = tv_ctx_new()))
        return tv_exceed(cx, "out of memory");
    return cx->child;
}

void tv_ctx_reset(tv_ctx *cx)
{
    tv_ctx_free(cx->child);
    cx->child = NULL;
    tv_ctx_rewind(cx, (tv_mark){.next = empty_range(cx), .end = empty_range(cx)});
    tv_clear_error(cx);
    tv_reset_steps(cx);
    cx->explanation = NULL;
}

void tv_ctx_free(tv_ctx *cx)
{
    if (!cx)
        return;
    tv_ctx_reset(cx);
    free(cx->spare);
    free(cx);
}

void tv_ctx_set_byte_limit(tv_ctx *cx, size_t bytes)
{
    cx->byte_limit = bytes < PTRDIFF_MAX / 2 ? bytes : PTRDIFF_MAX / 2;
}
