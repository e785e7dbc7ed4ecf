/* Reads Copy_Traits and MMA_Traits from C++ headers, with no compiler. The stages:
 *
 *   text/      finds files, links their conditionals into a tree, and preprocesses them
 *   names/     cuts the tokens into declarations, still unparsed, and looks names up among them
 *   values/    evaluates the few that a trait needs: aliases, constants, templates, functions
 *   ops/       reads an op's registers, and whether its copy() is one known instruction
 *   traits/    picks a template's instances, fills each trait in, and accounts for any not reached
 *   cxx/       asks the user's compiler for what is left, under --cxx
 *   branches/  finds what an op depends on in any configuration, for op_source.h
 *
 * reader.c drives them, and header_scope.c serves --from. */
#ifndef TV_READER_READER_H
#define TV_READER_READER_H

#include "algebra/notation/scope.h"
#include "traits/trait.h"

typedef struct {
    tv_strings include_dirs; /* -I */
    tv_strings defines;      /* -D: "X" or "X=V" */
    tv_strings instances;    /* --instance: "OP<ARGS>" */
    const char *cxx;         /* --cxx: the command that prints what cannot be evaluated, or NULL */
    const char *arch;        /* --arch: whose macros are defined, as by nvcc; or NULL */
    bool bare_ops;           /* in a scope, any op is a trait that has at most a ThrID */
    bool keeps_page_text;    /* a web page's text is read as if it were code */
    bool cxx_for_all; /* the compiler is asked even what the reader knows, to test the reader */
} tv_reader_options;

/* The 100 of "sm_100a" or "compute_100a"; 0 for anything that is not of that form. */
int tv_arch_number(const char *arch);

/* One reader serves a whole run, so that each file is read at most once. It lives in `cx`, as does
 * all that it returns. */
typedef struct tv_reader tv_reader;

tv_reader *tv_reader_new(tv_ctx *cx, const tv_reader_options *options);

const tv_reader_options *tv_options_of_reader(const tv_reader *reader);

/* The traits that stand in this file itself, in order; a template gives one for each instance.
 * One that cannot be evaluated is listed with its reason. Only a file that cannot be read at all
 * fails the context; take the error, and the reader is good for the next file. What is wrong with
 * the file as a whole, such as an early end, is a warning in the context. */
tv_traits tv_read_traits(tv_reader *reader, const char *path);

/* Whether the text of a file that was read has a name such as TiledCopy or make_tiled_copy. */
bool tv_names_a_tiled_copy(tv_reader *reader, const char *path);

/* After the last file: has the compiler evaluate, in place, the traits that could not be read.
 * Without --cxx it does nothing. */
void tv_reader_compile(tv_reader *reader);

/* After the last file: fails the context if an --instance fitted no template. */
bool tv_check_instances_matched(const tv_reader *reader);

/* The names that this file declares, ahead of `parent`'s: for --from. An op that has a trait
 * evaluates to that trait (tv_trait_class). */
const tv_scope *tv_reader_scope(tv_reader *reader, const char *path, const tv_scope *parent);

/* C++ text that has been evaluated in such a scope, with each of the headers' names qualified as
 * code in namespace cute has to write it. */
const char *tv_qualify_names(tv_ctx *cx, const tv_scope *scope, const char *text);

#endif
