/* The hash of a trait's source, by a breadth-first search over items. Baselines store it, so it
 * must not change between releases. It leaves out CuTe's core, which every trait would reach, and
 * other traits, which are judged by themselves. It is a sum, so that it does not depend on the
 * order in which a run's headers were indexed. */
#include "reader/branches/items.h"

typedef struct {
    const tv_include_tree *tree;
    unsigned visit;
    tv_items found;
} search;

static void add(tv_ctx *cx, search *s, tv_item *item)
{
    if (!item || item->visit == s->visit)
        return;
    item->visit = s->visit;
    TV_PUSH(cx, &s->found, item);
}

/* Items are linked by name alone. A variable or a member is therefore not taken for a free function
 * of the same name, and `X::copy` only for one of a namespace. */
static bool may_mean(const tv_reference *r, const tv_item *item)
{
    if (item->is_trait || item->file->header->role == TV_CORE_HEADER)
        return false;
    if (r->role == TV_REFERENCE_QUALIFIED_COPY)
        return r->qualifier && r->qualifier->is_namespace;
    if (r->role == TV_REFERENCE_MEMBER || r->role == TV_REFERENCE_VARIABLE)
        return item->is_macro;
    return !item->is_function || r->role == TV_REFERENCE_CALL;
}

static void add_named(tv_ctx *cx, search *s, const tv_item_summary *summary)
{
    for (size_t i = 0; i < summary->reference_count; i++) {
        const tv_reference *r = &summary->references[i];
        for (size_t k = 0; r->symbol && k < r->symbol->items.count; k++) {
            tv_item *item = r->symbol->items.at[k];
            if (tv_tree_has(s->tree, item->file) && may_mean(r, item))
                add(cx, s, item);
        }
    }
}

static uint64_t hash_from(tv_reader *reader, tv_span at)
{
    tv_ctx *cx = reader->cx;
    search s = {at.source ? tv_include_tree_of(reader, at.source->name) : NULL, ++reader->searches};
    if (s.tree)
        add(cx, &s, tv_declaration_at(s.tree->files.at[0], at.offset));
    uint64_t sum = 0;
    for (size_t i = 0; i < s.found.count && !tv_failed(cx); i++) {
        const tv_item_summary *summary = tv_summary_of_item(reader, s.found.at[i]);
        if (!summary)
            break;
        sum += summary->hash ^ summary->hash >> 29;
        if (s.found.at[i]->condition)
            sum += summary->conditional_hash;
        add_named(cx, &s, summary);
    }
    return sum;
}

uint64_t tv_op_source_hash(tv_reader *reader, const tv_op *op)
{
    return hash_from(reader, op->at) + hash_from(reader, op->body);
}

uint64_t tv_trait_source_hash(tv_reader *reader, const tv_trait *trait)
{
    return hash_from(reader, trait->at) + tv_op_source_hash(reader, &trait->op);
}
