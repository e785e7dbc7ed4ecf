/* How each instruction family's ops are written in C++. A family has one row, in its own file under
 * families/, and the rest of the reader knows the family only through that row. */
#ifndef TV_READER_OPS_OP_READERS_H
#define TV_READER_OPS_OP_READERS_H

#include "reader/ops/body.h"

/* One of CuTe's ops. For a template, the width of its argument is added to the opcode: ".b128". */
typedef struct {
    const char *name, *opcode;
} tv_named_op;

/* Every member is optional. A list ends with NULL, and a function that finds nothing of its family
 * gives an unknown instruction. */
typedef struct {
    tv_trait_kind kind;

    /* The instruction of an op that is known only by its name. */
    const tv_named_op *names;
    tv_instruction (*parse_name)(tv_ctx *cx, const char *name);

    /* Inline PTX whose opcode starts with `asm_prefix`, if tv_match_asm_operands will not do. */
    const char *asm_prefix;
    tv_asm_matcher *match_asm;

    /* Takes such PTX if it addresses a block, whatever operands it is given. */
    bool (*match_block)(tv_asm *statement, tv_asm_block *block);

    /* What the assembler wants of such a statement and does not find, since a family also parses
     * short spellings; or NULL. Any opcode may be given. */
    const char *(*missing_in_asm)(const tv_asm *statement);

    const char *const *asm_without_effect; /* whole statements that move no data */

    /* The instruction that a statement of the op's function is, if that is no inline PTX. */
    tv_instruction (*recognise)(tv_body *body, tv_run statement);

    /* The compiler builtin that a copy() names. Such an op declares no registers. */
    tv_instruction (*builtin_in)(tv_entity copy, tv_span *at);

    /* Whether an fma() calls a builtin on vectors, whose types need not be known. */
    bool (*takes_vectors)(const tv_decl *function);

    /* Each adds to an op what only the family knows: from the op's class, and from its trait. */
    void (*read_op_members)(tv_op *op, tv_instance *class);
    void (*read_trait_members)(tv_op *op, tv_instance *trait);

    /* The instances on which to check a partial specialization for the op of this name. */
    tv_samples (*samples)(tv_decl *specialization, const tv_token *op);

    /* The arguments to try first for a parameter, which spaces separate; or NULL. */
    const char *(*likely_arguments)(tv_decl *specialization, const tv_parameter *parameter);

    /* Whether a specialization only restates another one, and so is not checked itself. */
    bool (*is_wrapper)(const tv_decl *specialization);

    /* The prefixes of opcodes that keep a copy() from being probed, and the reason. */
    const char *const *unprobed_opcodes;
    const char *why_unprobed;
} tv_op_reader;

extern const tv_op_reader *const tv_op_readers[];

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is the name of a variable */
#define TV_EACH_OP_READER(row) \
    for (const tv_op_reader *const *next_ = tv_op_readers, *row; (row = *next_); next_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Each asks the rows in turn. */
tv_instruction tv_instruction_named(tv_ctx *cx, const tv_type *op);
tv_instruction tv_builtin_in(tv_entity copy);
bool tv_takes_vectors(const tv_decl *function);
const char *tv_likely_arguments(tv_decl *specialization, const tv_parameter *parameter);
bool tv_is_wrapper_trait(const tv_decl *specialization);
const char *tv_why_unprobed(const char *opcode);

#endif
