/* Finds what one declaration declares, without parsing its types or expressions. Unknown words
 * before it are ignored: they are specifier macros, such as CUTE_HOST_DEVICE, or stray text. */
#include "reader/names/decl.h"

static tv_ctx *ctx_of(const tv_declarator *d)
{
    return d->unit->reader->cx;
}

tv_declarator tv_declarator_of(tv_unit *unit, tv_decl *owner, tv_run tokens)
{
    tv_declarator d = {unit, owner, .all = tokens, .rest = tokens};
    while (tv_run_is(d.rest, 0, "template") && tv_run_is(d.rest, 1, "<")) {
        d.has_head = true;
        d.head = tv_run_inside(d.rest, 1);
        d.rest = tv_run_from(d.rest, tv_run_skip(d.rest, 1));
    }
    return d;
}

static tv_decl named(const tv_declarator *d, tv_decl_kind kind, const tv_token *name)
{
    return (tv_decl){kind,
                     tv_token_text(ctx_of(d), name),
                     d->owner,
                     .at = name->at,
                     .whole = tv_run_span(d->all),
                     .error = d->error,
                     .templated = d->head.count > 0,
                     .head = tv_run_keep(ctx_of(d), d->head)};
}

/* The length of an attribute at `i`: [[...]], alignas(...), or a macro that is called. */
static size_t attribute_length(tv_run run, size_t i)
{
    if (tv_run_is(run, i, "[") && tv_run_is(run, i + 1, "["))
        return tv_run_skip(run, i) - i;
    if (tv_run_is_name(run, i) && tv_run_is(run, i + 1, "(") &&
        (tv_token_is_all_caps(&run.at[i]) || tv_starts_with(run.at[i].text, "__") ||
         tv_run_is(run, i, "alignas")))
        return tv_run_skip(run, i + 1) - i;
    return 0;
}

/* --- Classes --- */

/* `struct a::B<...>` at global scope: B belongs to a, whether or not a has been seen. */
static tv_decl *owner_named(const tv_declarator *d, tv_run qualifier)
{
    tv_decl *owner = d->owner;
    for (size_t i = 0; i < qualifier.count; i++) {
        if (!tv_run_is_name(qualifier, i)) {
            owner = i ? owner : d->unit->reader->global;
            continue;
        }
        const char *name = tv_token_text(ctx_of(d), &qualifier.at[i]);
        tv_decl *known = tv_declared(d->unit, owner, name);
        if (known && known->kind == TV_DECL_CLASS)
            owner = known;
        else if (i || !tv_equal(owner->name, name) || known)
            owner = tv_open_namespace(d->unit, owner, name);
    }
    return owner;
}

/* `template <> struct A<1>::B` replaces a member of one instance, which lookup cannot follow. */
static void invalidate_outer_class(const tv_declarator *d, const tv_token *name)
{
    tv_decl *outer = tv_declared(d->unit, d->owner, tv_token_text(ctx_of(d), name));
    if (outer && outer->kind == TV_DECL_CLASS && !d->head.count)
        outer->error = "one of its members is specialized outside it";
}

tv_decl *tv_declare_class(const tv_declarator *d, bool defined)
{
    tv_run r = d->rest;
    size_t keyword = 0;
    while (keyword < r.count && !tv_token_among(&r.at[keyword], "struct class union"))
        keyword++;
    if (keyword == r.count || tv_run_has(tv_run_part(r, 0, keyword), "friend enum"))
        return NULL;
    size_t start = keyword + 1;
    while (attribute_length(r, start) ||
           (tv_run_is_name(r, start) && tv_run_is_name(r, start + 1) && defined &&
            !tv_run_is(r, start + 1, "final")))
        start += attribute_length(r, start) ? attribute_length(r, start) : 1;
    size_t name = start + tv_run_is(r, start, "::");
    while (tv_run_is(r, name + 1, "::"))
        name += 2;
    bool specialized = tv_run_is(r, name + 1, "<");
    size_t end = specialized ? tv_run_skip(r, name + 1) : name + 1;
    end += tv_run_is(r, end, "final");
    if (specialized && d->has_head && tv_run_is(r, end, "::"))
        invalidate_outer_class(d, &r.at[name]);
    if (!tv_run_is_name(r, name) || (end < r.count && !(defined && tv_run_is(r, end, ":"))) ||
        (specialized && !defined))
        return NULL;

    tv_decl decl = named(d, TV_DECL_CLASS, &r.at[name]);
    decl.at = tv_span_join(r.at[keyword].at, r.at[end - 1].at);
    decl.lexical = d->owner;
    decl.owner = owner_named(d, tv_run_part(r, start, name));
    decl.defined = defined;
    decl.specialized = specialized;
    decl.pattern = tv_run_keep(ctx_of(d), specialized ? tv_run_inside(r, name + 1) : (tv_run){0});
    decl.type = tv_run_keep(ctx_of(d), tv_run_from(r, end + 1));
    if (tv_run_is(r, 0, "requires"))
        decl.constraint = tv_run_keep(ctx_of(d), tv_run_part(r, 1, keyword));
    tv_decl *known = specialized ? NULL : tv_declared(d->unit, decl.owner, decl.name);
    if (known && !defined)
        return known;
    if (known && known->kind == TV_DECL_CLASS && known->defined && !decl.error &&
        (known->at.source != decl.at.source || known->at.offset != decl.at.offset))
        decl.error = tv_format(ctx_of(d), "it is also defined at %s:%zu", known->at.source->name,
                               tv_span_line(known->at));
    return tv_declare(d->unit, decl);
}

/* --- Functions and constants --- */

/* The index of the first of `(`, `=`, `{` and `[` that belongs to the declarator. */
static size_t after_name(tv_run r)
{
    size_t i = 0;
    while (i < r.count && !tv_token_among(&r.at[i], "( = { [ operator")) {
        size_t attribute = i + 1 < r.count ? attribute_length(r, i) : 0;
        if (tv_run_is(r, i, "decltype"))
            i = tv_run_skip(r, i + 1);
        else if (attribute && i + attribute < r.count)
            i += attribute;
        else
            i = tv_run_skip(r, i);
    }
    return i;
}

/* The index of the name that ends at `last`, with any <arguments>; or past the end. */
static size_t name_ending_at(tv_run r, size_t last)
{
    for (size_t depth = 0; last < r.count; last--) {
        depth = depth + tv_run_is(r, last, ">") - tv_run_is(r, last, "<");
        if (!depth && !tv_run_is(r, last, "<"))
            break;
    }
    return last;
}

tv_decl *tv_declare_function(const tv_declarator *d)
{
    tv_ctx *cx = ctx_of(d);
    tv_run r = d->rest;
    size_t open = after_name(r), name = name_ending_at(r, open - 1);
    if (!tv_run_is(r, open, "(") || !tv_run_is_name(r, name) || !name ||
        tv_token_is(&r.at[name], d->owner->name))
        return NULL;
    bool is_constexpr = tv_evaluates_functions_in(d->unit, d->owner) &&
                        tv_run_has(tv_run_part(r, 0, name), "constexpr consteval");
    tv_declarator own = *d;
    own.head = is_constexpr && !tv_run_is(r, name, "copy") ? d->head : (tv_run){0};
    tv_decl decl = named(&own, TV_DECL_FUNCTION, &r.at[name]);
    if (tv_run_is(r, name - 1, "::")) { /* a member, defined outside its class */
        size_t class = name_ending_at(r, name - 2);
        decl.owner = class < r.count
                         ? tv_declared(d->unit, d->owner, tv_token_text(cx, &r.at[class]))
                         : NULL;
        if (!decl.owner)
            return NULL;
        if (class != name - 2)
            decl.error = tv_format(cx, "%s() is defined outside its class template", decl.name);
    }
    if (d->unit->header->role == TV_USER_HEADER || tv_is_from_macro(&r.at[name]))
        decl.declarator = tv_run_keep(cx, d->all);
    if (is_constexpr || (decl.owner->kind != TV_DECL_CLASS && tv_equal(decl.name, "copy_unpack")))
        decl.type = tv_run_keep(cx, tv_run_inside(r, open));
    if (is_constexpr) {
        size_t close = tv_run_skip(r, open),
               arrow = close + tv_run_find(tv_run_from(r, close), "->");
        decl.result =
            tv_run_keep(cx, arrow < r.count ? tv_run_from(r, arrow + 1) : tv_run_part(r, 0, name));
    }
    tv_decl *made = tv_declare(d->unit, decl);
    if (d->unit->header->role == TV_USER_HEADER && tv_token_among(&r.at[name], TV_SHARED_CASTS))
        d->unit->shared_cast = made;
    return made;
}

/* `name = value`, `name{value}` or `name<pattern> = value`, of this type. */
static tv_decl *declare_constant(const tv_declarator *d, tv_run type, tv_run piece)
{
    if (!tv_run_is_name(piece, 0))
        return NULL;
    tv_decl decl = named(d, TV_DECL_CONSTANT, piece.at);
    decl.specialized = tv_run_is(piece, 1, "<");
    size_t i = decl.specialized ? tv_run_skip(piece, 1) : 1;
    if (decl.specialized)
        decl.pattern = tv_run_keep(ctx_of(d), tv_run_inside(piece, 1));
    tv_run value = tv_run_is(piece, i, "=") ? tv_run_from(piece, i + 1) : tv_run_from(piece, i);
    if (tv_run_is(value, 0, "{"))
        value = tv_run_inside(value, 0);
    decl.defined = tv_run_has(type, "const constexpr");
    decl.type = tv_run_keep(ctx_of(d), type);
    decl.value = tv_run_keep(ctx_of(d), value);
    return tv_declare(d->unit, decl);
}

static tv_decl *declare_constants(const tv_declarator *d)
{
    tv_run r = d->rest;
    size_t name = d->has_head ? name_ending_at(r, after_name(r) - 1) : after_name(r) - 1;
    if (!name || name >= r.count || tv_run_is(r, name - 1, "::"))
        return NULL;
    tv_runs pieces = tv_run_split(ctx_of(d), tv_run_from(r, name), ",");
    tv_decl *last = NULL;
    for (size_t i = 0; i < pieces.count; i++)
        last = declare_constant(d, tv_run_part(r, 0, name), pieces.at[i]);
    return last;
}

/* --- Aliases --- */

static void append(tv_ctx *cx, tv_tokens *tokens, tv_run more)
{
    for (size_t i = 0; i < more.count; i++)
        TV_PUSH(cx, tokens, more.at[i]);
}

/* The array that is as wide as `type` under ext_vector_type(count) or vector_size(bytes). */
static tv_run vector_of(tv_ctx *cx, tv_run type, tv_run attribute)
{
    bool bytes = tv_token_among(attribute.at, "vector_size __vector_size__");
    tv_run punctuation = tv_run_lex(cx, "<vector>", "[ / sizeof ( ) ]");
    tv_tokens all = {0};
    append(cx, &all, type);
    append(cx, &all, tv_run_part(punctuation, 0, 1));
    append(cx, &all, tv_run_from(attribute, 1));
    if (bytes) {
        append(cx, &all, tv_run_part(punctuation, 1, 4));
        append(cx, &all, type);
    }
    append(cx, &all, tv_run_from(punctuation, bytes ? 4 : 5));
    return tv_run_of(&all);
}

/* Takes each __attribute__ out of an alias, and keeps the one that makes it a vector. */
static tv_declarator without_attributes(tv_declarator d)
{
    tv_run r = d.rest;
    tv_tokens kept = {0};
    for (size_t i = 0; i < r.count; i++)
        if (tv_token_among(&r.at[i],
                           "ext_vector_type __ext_vector_type__ vector_size __vector_size__") &&
            !d.vector.count)
            d.vector = tv_run_part(r, i, tv_run_skip(r, i + 1));
    for (size_t i = 0; i < r.count; i++)
        if (tv_run_is(r, i, "__attribute__"))
            i = tv_run_skip(r, i + 1) - 1;
        else
            TV_PUSH(ctx_of(&d), &kept, r.at[i]);
    d.rest = tv_run_of(&kept);
    return d;
}

static tv_decl *declare_as(const tv_declarator *d, tv_decl_kind kind, const tv_token *name,
                           tv_run value)
{
    tv_decl decl = named(d, kind, name);
    decl.value = tv_run_keep(ctx_of(d), value);
    if (kind == TV_DECL_ALIAS && d->vector.count)
        decl.value = vector_of(ctx_of(d), value, d->vector);
    if (kind == TV_DECL_USING_DIRECTIVE || kind == TV_DECL_ASSERTION)
        decl.name = "";
    return tv_declare(d->unit, decl);
}

static bool is_repeated(tv_decls directives, const tv_decl *directive)
{
    for (size_t i = 0; i < directives.count; i++) {
        const tv_decl *d = directives.at[i];
        if (d->owner == directive->owner && d->unit == directive->unit &&
            tv_run_equal(d->value, directive->value))
            return true;
    }
    return false;
}

static tv_decl *declare_using(const tv_declarator *d)
{
    tv_run r = d->rest;
    tv_reader *reader = d->unit->reader;
    if (tv_run_is(r, 1, "namespace")) {
        tv_decl *directive = declare_as(d, TV_DECL_USING_DIRECTIVE, r.at, tv_run_from(r, 2));
        tv_decls *list = d->unit->header->role == TV_ATOM_HEADER ? &reader->using_directives
                                                                 : &d->unit->using_directives;
        d->owner->has_using_directive = true;
        if (directive && !is_repeated(*list, directive))
            TV_PUSH(reader->cx, list, directive);
        return directive;
    }
    size_t equals = 2 + attribute_length(r, 2);
    if (tv_run_is(r, equals, "=") && tv_run_is_name(r, 1))
        return declare_as(d, TV_DECL_ALIAS, &r.at[1], tv_run_from(r, equals + 1));
    tv_runs names = tv_run_split(reader->cx, tv_run_from(r, 1), ",");
    tv_decl *last = NULL;
    for (size_t i = 0; i < names.count; i++)
        if (tv_run_is(names.at[i], names.at[i].count - 2, "::"))
            last =
                declare_as(d, TV_DECL_USING, &names.at[i].at[names.at[i].count - 1], names.at[i]);
    return last;
}

/* `typedef T a, b[4]` */
static tv_decl *declare_typedef(const tv_declarator *d)
{
    tv_ctx *cx = ctx_of(d);
    tv_runs pieces = tv_run_split(cx, tv_run_from(d->rest, 1), ",");
    tv_run type = {0};
    tv_decl *last = NULL;
    for (size_t i = 0; i < pieces.count; i++) {
        tv_run piece = pieces.at[i];
        size_t name = tv_run_find(piece, "[") - 1;
        if (!tv_run_is_name(piece, name))
            return NULL;
        type = i ? type : tv_run_part(piece, 0, name);
        tv_tokens value = {0};
        append(cx, &value, type);
        append(cx, &value, tv_run_part(piece, 0, i ? name : 0));
        append(cx, &value, tv_run_from(piece, name + 1));
        last = declare_as(d, TV_DECL_ALIAS, &piece.at[name], tv_run_of(&value));
    }
    return last;
}

tv_run tv_asserted_condition(tv_run assertion)
{
    tv_run condition = tv_run_inside(assertion, 1);
    while (condition.count && condition.at[condition.count - 1].kind == TV_TOKEN_STRING)
        condition.count--;
    condition.count -= tv_run_is(condition, condition.count - 1, ",");
    return condition;
}

static tv_decl *declare_assertion(const tv_declarator *d)
{
    tv_decl *assertion =
        declare_as(d, TV_DECL_ASSERTION, d->rest.at, tv_asserted_condition(d->rest));
    if (assertion && d->owner->kind == TV_DECL_CLASS)
        TV_PUSH(ctx_of(d), &d->owner->items, assertion);
    return assertion;
}

tv_decl *tv_declare_simple(const tv_declarator *d)
{
    tv_run r = d->rest;
    if (r.count && tv_token_among(r.at, "using typedef")) {
        tv_declarator plain = tv_run_has(r, "__attribute__") ? without_attributes(*d) : *d;
        return tv_run_is(r, 0, "using") ? declare_using(&plain) : declare_typedef(&plain);
    }
    if (tv_run_is(r, 1, "(") && tv_token_among(r.at, TV_STATIC_ASSERTS))
        return declare_assertion(d);
    if (tv_run_is(r, 0, "namespace") && tv_run_is(r, 2, "="))
        return declare_as(d, TV_DECL_USING, &r.at[1], tv_run_from(r, 3));
    if (!r.count || tv_token_among(r.at, "friend extern template"))
        return NULL;
    tv_decl *decl = tv_declare_class(d, false);
    if (decl || tv_token_among(r.at, "struct class union enum"))
        return decl;
    return tv_run_is(r, after_name(r), "(") ? tv_declare_function(d) : declare_constants(d);
}
