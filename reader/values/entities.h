/* The entities that a header's names denote, and their values. The algebra's evaluator asks through
 * a scope, and CuTe's own names (Layout, _32, coalesce) are the algebra's, so CuTe's core is never
 * evaluated. */
#ifndef TV_READER_VALUES_ENTITIES_H
#define TV_READER_VALUES_ENTITIES_H

#include "reader/names/decl.h"

/* A template with its arguments, or a class. It is the `declaration` of a class's tv_type. */
typedef struct tv_instance tv_instance;

struct tv_instance {
    const char *name;
    tv_decl *primary; /* NULL for a trait, whose primary template is never needed */
    tv_values arguments;
    tv_instance *outer; /* the class that it is a member of */
    tv_unit *unit;      /* where it was named */
    tv_decl *ns;

    tv_decl *decl;          /* the definition that applies; NULL until tv_choose_definition */
    const tv_value **bound; /* by parameter of `decl` */
    uint64_t used;          /* which of them were looked up */
    tv_map members;         /* their values so far */
    TV_LIST(struct tv_base) bases;
    bool bases_known;
    const tv_device_choice *choice; /* on which its bases depend, or NULL */
};

typedef struct tv_base {
    tv_instance *instance; /* NULL if it cannot be evaluated, and then `error` says why */
    tv_diagnostic error;
    const tv_value *constant; /* of Int<4> or true_type, which then is no instance */
    bool dependent;
} tv_base;

/* A name in a function that is being called, or one item of a pack. */
typedef struct tv_local {
    const char *name;
    const tv_value *value; /* NULL if it could not be deduced */
    const struct tv_local *earlier;
    bool item;
    tv_decl *brings_in; /* the namespace of a `using namespace`, whose name is "" */
} tv_local;

/* A point in a header, as a scope. Only what was declared before `order` is seen. */
typedef struct {
    tv_scope base;
    tv_unit *unit;
    tv_decl *ns;
    tv_instance *instance;
    uint32_t order;
    const tv_local *locals;
} tv_cxx_scope;

/* What a name denotes: a declaration, with the class that it was found in; or a value. */
typedef struct {
    tv_decl *decl;
    tv_instance *in;
    const tv_value *value;
} tv_entity;

static inline bool tv_found(tv_entity entity)
{
    return entity.decl || entity.value;
}

static inline tv_ctx *tv_scope_ctx(const tv_cxx_scope *scope)
{
    return scope->unit->reader->cx;
}

/* --- names/lookup.c --- */

/* Nothing, with no error, if the name is not the header's. */
tv_entity tv_look_up(const tv_cxx_scope *scope, const tv_node *name);

/* A member, inherited or not. If there is none, `*cause` may be set to why one may have been
 * missed. `cause` may be NULL. */
tv_entity tv_find_member(tv_instance *instance, const char *name, tv_diagnostic *cause);

/* The same, but a member that is not there fails the context. */
tv_entity tv_require_member(tv_instance *instance, const char *name, tv_span at);

/* Fills the `bases` of an instance that has a definition, unless they are known. */
void tv_evaluate_bases(tv_instance *instance);

bool tv_has_function(const tv_scope *scope, const char *name);
bool tv_is_builtin(tv_reader *reader, const char *name);

/* cute, cutlass, std, and the ports: hute, mutlass. */
bool tv_is_library_namespace(const char *name);

/* --- entities.c --- */

/* Where `decl` is written. `instance` is its own, if it is a template, or else its class's. */
tv_cxx_scope tv_cxx_scope_of(tv_decl *decl, tv_instance *instance);

tv_cxx_scope tv_cxx_scope_at_end(tv_unit *unit);

/* The value of an alias, a constant or an assertion, evaluated again each time. */
const tv_value *tv_definition_value(tv_decl *decl, tv_instance *instance);

/* `name`, if given, has the template arguments, which are evaluated at `scope`. */
const tv_value *tv_entity_value(const tv_cxx_scope *scope, tv_entity entity, const tv_node *name);

/* NULL, with no error but a limit, if there is no such member or it cannot be evaluated. `*at`, if
 * given, is set to its declaration. */
const tv_value *tv_member_value(tv_instance *class, const char *name, tv_span *at);

const tv_value *tv_evaluate_run(const tv_cxx_scope *scope, tv_run tokens);

/* The value of the tokens if it is from 1 to `most`; else 0, with no error but a limit. */
int tv_count_of(const tv_cxx_scope *scope, tv_run tokens, int most);

/* Like tv_evaluate, but an op stays a type even where the scope would make it a trait. */
const tv_value *tv_evaluate_at(const tv_cxx_scope *scope, const tv_node *node, bool is_type);

/* The class that a value is, or NULL. */
tv_instance *tv_instance_in(const tv_value *value);

/* A declaration's type, without the specifiers around it. */
tv_run tv_bare_type(tv_run type);

/* `value`, once it is stored in a variable of this type. Fails the context if it would change. */
const tv_value *tv_converted(const tv_cxx_scope *scope, tv_run type, const tv_value *value);

/* --- shared_members.c --- */

/* Where the value of a class's alias is kept, if others with its text have that value too. It holds
 * NULL until one of them has been evaluated. NULL if the alias's value may be its own. */
const tv_value **tv_shared_value_of(const tv_decl *alias);

/* --- sizes.c --- */

/* The sizeof_bits of a class as `user` sees it, or 0 if that is not known. */
int64_t tv_struct_bits(tv_decl *decl, const tv_unit *user);

/* --- constexpr.c --- */

/* A value that can be called. */
const tv_value *tv_function_value(const tv_cxx_scope *scope, tv_entity entity, const tv_node *name);

/* The tokens of the first statement, with its semicolon, and its `else` if it is an `if`. */
size_t tv_statement_length(tv_ctx *cx, tv_run code);

/* The statement that an `if` runs, which may be none. */
tv_run tv_chosen_branch(const tv_cxx_scope *scope, tv_run statement);

/* --- template_arguments.c --- */

/* The list that `pattern...` stands for. */
const tv_value *tv_expand_packs(const tv_cxx_scope *scope, const tv_node *pattern);

/* Comma-separated tokens, parsed as template arguments. */
tv_nodes tv_argument_nodes(tv_ctx *cx, tv_run tokens);

/* Their values. One that fails is kept as a *deferred error*, which is raised where it is used.
 * With `of_trait`, a first argument that no header declares is a type known only by its name. */
tv_values tv_template_arguments(const tv_cxx_scope *scope, tv_nodes nodes, bool of_trait);

/* Binds the parameters of a primary template, and adds the defaults to its arguments. */
void tv_bind_parameters(tv_instance *instance, tv_span at);

/* Returns the value, or raises its error if it is a deferred one. */
const tv_value *tv_value_or_raise(tv_ctx *cx, const tv_value *value);

/* Whether it is a deferred error because the condition of an enable_if is false. */
bool tv_is_disabled(const tv_value *value);

/* These look into a type's own arguments too. */
bool tv_has_deferred_error(const tv_value *value);
void tv_raise_deferred_errors(tv_ctx *cx, const tv_value *value);

/* --- specialize.c --- */

/* Chooses the definition. False if that fails the context. */
bool tv_choose_definition(tv_instance *instance);

/* The specialization for these arguments; false with no error if there is none. */
bool tv_specialize(tv_instance *instance);

/* Whether another specialization would be chosen for the arguments of this one. */
bool tv_has_better_specialization(tv_instance *trait);

/* A specialization with its own parameters bound. */
tv_instance *tv_instance_of(tv_decl *specialization, const tv_value **bound);

/* Its pattern, as written and as evaluated. */
tv_nodes tv_pattern_nodes(tv_decl *specialization);
tv_values tv_pattern_values(tv_instance *instance);

/* Its parameters as deduced from `arguments`, or NULL if they do not fit. With `leading`, there may
 * be too few arguments, and parameters may stay NULL. */
const tv_value **tv_deduce(tv_decl *specialization, tv_values arguments, bool leading);

/* Whether its `requires` clause, if any, holds. */
bool tv_meets_constraint(tv_instance *instance);

/* The op of a trait as a type, whatever its parameters turn out to be. */
const tv_value *tv_pattern_head(tv_decl *specialization);

#endif
