/* The all-branches view of one file, while names/index.c cuts it into declarations. */
#ifndef TV_READER_BRANCHES_VIEW_H
#define TV_READER_BRANCHES_VIEW_H

#include "reader/branches/items.h"

/* The brackets that are open in the declaration being cut. */
typedef struct {
    size_t round;
    ptrdiff_t curly;
} tv_open_brackets;

/* The state at an #if. Each of its branches starts from the same brackets. */
typedef struct {
    tv_item *condition;
    tv_open_brackets brackets;
} tv_state_at_if;

/* What symbols.c has learnt from the first `read` tokens of a declaration. Its head is what comes
 * before its parameters, initialiser, bases or members. */
typedef struct {
    size_t read;
    int depth, angles;
    tv_token name, qualifier;
    bool ended, named, is_function, is_enum, is_operator;
    bool declares_nothing;        /* a static_assert, or an empty declaration */
    bool is_macro, is_macro_call; /* it starts with a macro that declares; and with its arguments */
} tv_item_head;

typedef struct {
    tv_reader *reader;
    tv_file_items *file;
    tv_cursor cursor;

    /* The index keeps these, for the declaration that it is cutting. */
    const tv_tokens *tokens;
    tv_open_brackets *brackets;
    const uint64_t *namespace_hash;

    TV_LIST(tv_state_at_if) groups;
    tv_item *condition; /* the directive that the cursor stands under */
    uint32_t end;       /* of the last token or directive that was read */
    tv_item *item;      /* the declaration being cut; NULL before its first token */
    tv_item_head head;
} tv_branch_view;

/* --- view.c --- */

/* The next token of any branch. Directives on the way become items, and includes are indexed. */
tv_token tv_branch_view_next(tv_branch_view *view);

/* --- symbols.c --- */

/* Starts the item whose first token the cursor has just passed. */
void tv_start_item(tv_branch_view *view, const tv_token *first);

/* Files the item under the names among its tokens that have not been read yet, and updates `head`.
 */
void tv_read_item_names(tv_branch_view *view);

/* Whether the tokens in the item's braces may have names to file it under. */
static inline bool tv_item_needs_braces(const tv_item_head *head)
{
    return head->is_enum || head->is_operator || head->is_macro_call;
}

/* Adds the item to its file. `terminated` is false if the file ends inside it. */
void tv_finish_item(tv_branch_view *view, bool terminated);

/* Notes the names in `namespace a::b`. False if the tokens have anything else, such as a macro. */
bool tv_note_namespace(tv_branch_view *view, tv_run head);

/* --- names/index.c --- */

/* Fills the view's file. */
void tv_index_all_branches(tv_branch_view *view);

#endif
