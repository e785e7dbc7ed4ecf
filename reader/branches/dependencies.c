/* Finds all the source that an op may use, by a breadth-first search over items, and hashes it. The
 * hash is a sum, so that it does not depend on the order in which a run's headers were indexed. */
#include "reader/branches/items.h"

/* Implicit items are taken from the files of items that are at most this far from the op. Beyond
 * that they count only with the types that they name, or every op would reach all of CuTe. */
#define IMPLICIT_DISTANCE 1
#define MAX_RANKED 64 /* definitions of one macro; ranking them is quadratic */

typedef struct {
    tv_ctx *cx;
    tv_reader *reader;
    const tv_file_items *op_file;
    unsigned visit;
    tv_dependencies found;
    tv_dependency user; /* whose text is being read */
    tv_op_source source;
    bool is_mma;
} search;

static bool is_included(const search *s, const tv_file_items *file)
{
    return tv_tree_has(s->found.tree, file);
}

static void add(search *s, tv_item *item, bool runs)
{
    if (!item || !is_included(s, item->file) || tv_failed(s->cx))
        return;
    if (item->visit == s->visit && item->found_as < s->found.items.count) {
        s->found.items.at[item->found_as].runs |= runs;
        return;
    }
    item->visit = s->visit;
    item->found_as = s->found.items.count;
    TV_PUSH(s->cx, &s->found.items, (tv_dependency){item, s->user.distance + 1, runs});
}

static void add_all_but_traits(search *s, tv_items items)
{
    for (size_t i = 0; i < items.count; i++)
        if (!items.at[i]->is_trait)
            add(s, items.at[i], false);
}

/* Adds the conditions under which a file is included. */
static void add_include_conditions(search *s, tv_file_items *file)
{
    if (file->visit == s->visit || !is_included(s, file) || !tv_enter(s->cx))
        return;
    file->visit = s->visit;
    for (size_t i = 0; i < file->included_by.count; i++) {
        add(s, file->included_by.at[i]->condition, false);
        add_include_conditions(s, file->included_by.at[i]->from);
    }
    tv_leave(s->cx);
}

static void mix(search *s, uint64_t hash, uint64_t more)
{
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(more >> 8 * i);
    hash = tv_hash(hash, bytes, sizeof bytes);
    s->source.hash += hash ^ hash >> 29;
}

static void read_text(search *s, const char *text);

static void note_symbol(search *s, tv_symbol *symbol)
{
    if (symbol->visit == s->visit)
        return;
    symbol->visit = s->visit;
    symbol->local_in = NULL;
    TV_PUSH(s->cx, &s->found.symbols, symbol);
    tv_strings values = symbol->values;
    if (values.count)
        read_text(s, tv_format(s->cx, "%s%s", symbol->text, values.at[values.count - 1]));
}

/* Whether a free function of that name may be meant. It is not where a variable hides it; and
 * `X::copy` is an op's, unless X is a namespace. */
static bool may_be_free_function(search *s, const tv_reference *r)
{
    if (r->role == TV_REFERENCE_QUALIFIED_COPY)
        return !r->qualifier || r->qualifier->is_namespace;
    if (r->role == TV_REFERENCE_VARIABLE && !s->user.item->is_macro)
        r->symbol->local_in = s->user.item;
    return r->role == TV_REFERENCE_CALL ||
           (r->role != TV_REFERENCE_MEMBER && r->symbol->local_in != s->user.item);
}

static bool may_run(search *s, tv_item *item, const tv_reference *r)
{
    if (!s->user.runs || item->is_macro || r->invoked)
        return s->user.runs;
    const tv_item_summary *summary = tv_summary_of_item(s->reader, item);
    return summary && summary->names_copy;
}

/* A function's own name is no use of its overloads, and the few declarations of CuTe's core that
 * are cut badly are filed under names such as `void`. Either leads to most of CuTe. That is too
 * slow for thousands of MMAs, but the hashes of copies are fixed. */
static bool is_no_use(const search *s, const tv_reference *r, const tv_item *item)
{
    if (!s->is_mma || item->is_macro)
        return false;
    bool is_cut_badly = item->has_open_head || tv_equal(r->symbol->text, "template");
    return r->declares_fma || (is_cut_badly && item->file->header->role == TV_CORE_HEADER);
}

/* Adds the items that a reference may mean. Returns how many of them are macros that stand before
 * its user in the same file. */
static uint64_t follow(search *s, const tv_item *user, const tv_reference *r)
{
    tv_symbol *symbol = r->symbol;
    uint64_t earlier_definitions = 0;
    note_symbol(s, symbol);
    if (!symbol->items.count)
        return 0;
    bool functions = may_be_free_function(s, r), is_copy = tv_equal(symbol->text, "copy");
    for (size_t i = 0; i < symbol->items.count; i++) {
        tv_item *item = symbol->items.at[i];
        bool same_file = user->file && item->file == user->file;
        if (!is_included(s, item->file) || is_no_use(s, r, item) ||
            (item->is_function && !functions && (!same_file || is_copy)) ||
            (item->is_trait && (user->file != s->op_file || user->is_macro)))
            continue;
        add(s, item, may_run(s, item, r));
        earlier_definitions += item->is_macro && same_file && item->at.offset < user->at.offset;

        /* A macro that pastes names may make any name in its user's file. CUTLASS has two such
         * macros that only redefine a word, and everything uses those words. */
        if (item->pastes && user->file && !user->is_macro &&
            !tv_equal(symbol->text, "static_assert") && !tv_equal(symbol->text, "cutlass"))
            add_all_but_traits(s, user->file->declarations);
    }
    return earlier_definitions;
}

/* Whether a compiler of the tree's header, which sees both items, comes to `a` first. */
static bool comes_before(const tv_include_tree *tree, const tv_item *a, const tv_item *b)
{
    const tv_file_items *files[] = {a->file, b->file};
    uint32_t offsets[] = {a->at.offset, b->at.offset};
    while (files[0] != files[1]) { /* the deeper one is replaced by the #include that leads to it */
        const tv_include_route *routes[] = {&tree->routes[files[0]->number],
                                            &tree->routes[files[1]->number]};
        bool deeper = routes[1]->depth > routes[0]->depth;
        files[deeper] = routes[deeper]->by->from;
        offsets[deeper] = routes[deeper]->by->offset;
    }
    return offsets[0] < offsets[1];
}

/* Hashes what moving an #include changes: which of a macro's definitions in other files come after
 * its user, and in which order the definitions come. */
static void mix_order(search *s, const tv_item *user, tv_items definitions)
{
    for (size_t i = 0; user->file && i < definitions.count; i++) {
        tv_item *a = definitions.at[i];
        if (!a->is_macro || !is_included(s, a->file))
            continue;
        uint64_t rank = a->file != user->file && comes_before(s->found.tree, user, a);
        for (size_t k = 0; k < definitions.count && definitions.count <= MAX_RANKED; k++) {
            const tv_item *b = definitions.at[k];
            if (b->is_macro && b->file != a->file && is_included(s, b->file))
                rank += 2 * (uint64_t)comes_before(s->found.tree, b, a);
        }
        const tv_item_summary *summary = rank ? tv_summary_of_item(s->reader, a) : NULL;
        if (summary)
            mix(s, summary->hash, ~rank);
    }
}

static void read_item(search *s, tv_item *item)
{
    const tv_item_summary *summary = tv_summary_of_item(s->reader, item);
    if (!summary)
        return;
    uint64_t position = item->position;
    for (size_t i = 0; i < summary->reference_count; i++) {
        position += follow(s, item, &summary->references[i]);
        mix_order(s, item, summary->references[i].symbol->items);
    }
    mix(s, summary->hash, position);
    if (item->condition)
        mix(s, summary->conditional_hash, 0);
}

/* Reads text that is in no file: the op's name, or a -D. */
static void read_text(search *s, const char *text)
{
    const tv_source *source = tv_source_of(s->cx, "", text, strlen(text));
    tv_item *item =
        source ? TV_MAKE(s->cx, tv_item, .at = {source, 0, (uint32_t)source->length}) : NULL;
    if (!item || !tv_enter(s->cx))
        return;
    tv_item *user = s->user.item;
    s->user.item = item;
    read_item(s, item);
    s->user.item = user;
    tv_leave(s->cx);
}

static void visit(search *s, tv_item *item)
{
    read_item(s, item);
    add(s, item->condition, false);
    add_include_conditions(s, item->file);
    if (s->user.distance <= IMPLICIT_DISTANCE)
        add_all_but_traits(s, item->file->implicit);
    if (item->inserted) {
        mix(s, item->inserted->hash, 0);
        add_all_but_traits(s, item->inserted->declarations);
    }
}

static tv_file_items *file_of(tv_reader *reader, tv_span at)
{
    return at.source ? tv_indexed_file(reader, at.source->name) : NULL;
}

/* The include tree of the trait's header; or of the op's, if the former does not include the op.
 * The header of an MMA that relies on its includer, as CUTLASS's extended shapes do, is reached
 * through that includer. For copies that would change the hashes of existing recordings. */
static const tv_include_tree *tree_for(tv_reader *reader, const tv_trait *trait)
{
    const tv_include_tree *tree = tv_include_tree_of(reader, trait->at.source->name);
    const tv_header *header = tree ? tree->files.at[0]->header : NULL;
    const tv_unit *unit = header && trait->kind == TV_MMA_TRAIT ? header->unit : NULL;
    if (unit && unit->relies_on_includers)
        tree = tv_include_tree_of(reader, unit->imports.at[unit->imports.count - 1]->path);
    const tv_file_items *file = file_of(reader, trait->op.at);
    return !tree || !trait->op.at.source || (file && tv_tree_has(tree, file))
               ? tree
               : tv_include_tree_of(reader, trait->op.at.source->name);
}

tv_op_source tv_op_source_of(tv_reader *reader, const tv_trait *trait)
{
    const tv_op *op = &trait->op;
    const tv_include_tree *tree = tree_for(reader, trait);
    if (!tree)
        return (tv_op_source){0};
    search s = {reader->cx, reader,           file_of(reader, op->at),  ++reader->searches,
                {tree},     {NULL, -1, true}, {tree->files.at[0]->path}};
    s.is_mma = trait->kind == TV_MMA_TRAIT;
    add(&s, tv_declaration_at(file_of(reader, op->body), op->body.offset), true);
    add(&s, tv_declaration_at(s.op_file, op->at.offset), true);
    bool found = s.found.items.count > 0;
    s.user.distance = 0;
    read_text(&s, op->cxx_name);
    for (size_t i = 0; i < s.found.items.count; i++) {
        s.user = s.found.items.at[i];
        visit(&s, s.user.item);
    }
    s.source.dependencies = tv_duplicate(s.cx, &s.found, sizeof s.found);
    if (tv_failed(s.cx))
        return (tv_op_source){0};
    for (size_t i = 0; i < s.found.items.count; i++) {
        tv_dependency used = s.found.items.at[i];
        s.source.reads_thread_index |= used.runs && used.item->summary->reads_thread_index;
        s.source.has_shared_memory |= used.runs && used.item->summary->has_shared_memory;
    }
    for (size_t i = 0; i < tree->files.count; i++)
        s.source.has_page_text |= tree->files.at[i]->header->cleaned;
    if (found && s.is_mma)
        tv_read_fma_parameters(reader, op, &s.source);
    else if (found)
        tv_infer_spaces(reader, op, &s.source);
    else
        s.source.unsupported = "the op's definition was not found in its header";
    return s.source;
}

bool tv_header_conflicts_with(const tv_op_source *other, const tv_op_source *op)
{
    const tv_dependencies *used = op->dependencies;
    for (size_t i = 0; op->header != other->header && i < used->symbols.count; i++) {
        tv_items items = used->symbols.at[i]->items;
        bool own = false, foreign = false;
        for (size_t k = 0; k < items.count; k++) {
            bool mine = tv_tree_has(used->tree, items.at[k]->file);
            bool theirs = tv_tree_has(other->dependencies->tree, items.at[k]->file);
            if (theirs && !mine && items.at[k]->is_macro)
                return true;
            own |= mine && !theirs && !items.at[k]->is_trait;
            foreign |= theirs && !mine && !items.at[k]->is_trait;
        }
        if (own && foreign)
            return true;
    }
    return false;
}
