#include "cli/options.h"
#include "cli/output.h"
#include "cli/reports/report.h"
#include "cli/terminal.h"
#include "cli/views/formats.h"
#include "cli/views/picture.h"
#include "verify/files.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum { WIDEST_ELEMENT = 1024 };

#define ROW(name, endings) {#name, endings, tv_put_##name##_picture},

static const struct {
    const char *name, *endings;
    tv_picture_writer *put;
} formats[] = {TV_PICTURE_FORMATS(ROW)};

/* Reads a non-negative number, and advances `*text` past it. */
static bool read_number(const char **text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoimax(*text, &end, 10);
    bool read = isdigit((unsigned char)**text) && !errno && *number < INT64_MAX;
    *text = end;
    return read;
}

/* "8-15", or "8-" to the end; a lone "16" is the first 16, and "all" is all. */
static tv_range range_of(tv_ctx *cx, const tv_arguments *arguments, const char *name)
{
    const char *text = tv_option_value(arguments, name, NULL), *at = text;
    int64_t first = 0, last = INT64_MAX - 1;
    if (!text)
        return (tv_range){0};
    if (tv_equal(text, "all"))
        return (tv_range){0, INT64_MAX};
    bool read = read_number(&at, &first);
    if (read && !*at && first)
        return (tv_range){0, first};
    if (read && *at++ == '-' && (!*at || read_number(&at, &last)) && !*at && first <= last)
        return (tv_range){first, last - first + 1};
    tv_fail(cx, "--%s takes a count, a range such as 8-15, or all; not '%s'", name, text);
    return (tv_range){0};
}

/* "3,7", "(3,7)" or "16x8". */
static bool pair_of(tv_ctx *cx, const tv_arguments *arguments, const char *name, int64_t least,
                    int64_t pair[2])
{
    const char *text = tv_option_value(arguments, name, NULL);
    if (!text)
        return false;
    const char *at = text + (*text == '(');
    bool read = read_number(&at, &pair[0]) && (*at == ',' || *at == 'x');
    at += read ? 1 + strspn(at + 1, " ") : 0;
    if (read && read_number(&at, &pair[1]) && tv_equal(at, *text == '(' ? ")" : "") &&
        pair[0] >= least && pair[1] >= least)
        return true;
    tv_fail(cx, "--%s takes two numbers from %" PRId64 " up, such as 3,7; not '%s'", name, least,
            text);
    return false;
}

static int element_bits(tv_ctx *cx, const tv_arguments *arguments, const tv_scope *scope)
{
    const char *text = tv_option_value(arguments, "type", NULL);
    if (tv_option_given(arguments, "bits") && text)
        tv_fail(cx, "--bits and --type cannot go together");
    if (!text)
        return tv_option_given(arguments, "bits");
    const tv_value *type = tv_evaluate_text(cx, scope, "<--type>", text);
    int64_t bits = type && type->kind == TV_VALUE_TYPE ? type->type.bits : 0;
    if (type && type->kind == TV_VALUE_TUPLE)
        tv_tuple_get_int64(type->tuple, &bits);
    if (bits < 1 || bits > WIDEST_ELEMENT)
        tv_fail(cx, "--type takes a type such as half_t, or 1 to %d bits; not '%s'", WIDEST_ELEMENT,
                text);
    return tv_failed(cx) ? 0 : (int)bits;
}

static tv_picture_writer *writer_of(tv_ctx *cx, const tv_arguments *arguments)
{
    for (size_t i = 0; i < TV_COUNT(formats); i++)
        if (tv_wants_format(arguments, formats[i].name, formats[i].endings))
            return formats[i].put;
    const char *ending = strrchr(tv_option_value(arguments, "output", ""), '.');
    if (ending && !strchr(ending, '/'))
        tv_fail(cx, "no format ends in '%s'; name one with --format", ending);
    return tv_put_text_picture;
}

static tv_view view_of(tv_ctx *cx, const tv_arguments *arguments)
{
    int64_t element[2] = {0};
    bool has_element = pair_of(cx, arguments, "element", 0, element);
    return (tv_view){
        .by_thread = tv_option_is(arguments, "by", "thread"),
        .banks = tv_option_given(arguments, "banks"),
        .has_thread = tv_option_given(arguments, "thread"),
        .thread = tv_option_number(cx, arguments, "thread", 0, INT32_MAX, 0),
        .has_element = has_element,
        .row = element[0],
        .column = element[1],
        .rows = range_of(cx, arguments, "rows"),
        .columns = range_of(cx, arguments, "cols"),
        .colour = !tv_output_path(arguments) && tv_wants_colour(stdout),
        .width = tv_terminal_width(stdout),
    };
}

static void keep_operand(tv_ctx *cx, tv_picture *picture, const char *name)
{
    if (tv_keep_operand(picture, name))
        return;
    tv_text names = {.cx = cx};
    for (size_t i = 0; i < picture->grids.count; i++)
        tv_printf(&names, "%s%s", i ? ", " : "", picture->grids.at[i]->name);
    tv_fail(cx, "there is no operand '%s' here, only %s", name, tv_string(&names));
}

/* Draws a trait beside what its op was observed to do on the GPU, the emulator or a recording. */
static tv_picture *observed_picture(tv_ctx *cx, tv_strings operands,
                                    const tv_verify_options *options, int bits, tv_exit *code)
{
    const tv_report *report = tv_verify_all(cx, operands, options);
    if (!report || tv_print_report_problems(cx, report))
        return NULL;
    if (report->results.count != 1 || !tv_result_trait(report->results.at[0]))
        return tv_fail(cx, "--gpu, --emulate and --replay are for drawing one trait");
    *code = report->unavailable ? TV_EXIT_UNDECIDED : TV_EXIT_HOLDS;
    return tv_picture_of_trait(cx, report->results.at[0], bits);
}

static tv_picture *picture_of(tv_ctx *cx, const tv_arguments *arguments, tv_exit *code)
{
    const char *text = arguments->operands.at[0];
    int64_t shape[2];
    const int64_t *tile = pair_of(cx, arguments, "tile", 1, shape) ? shape : NULL;
    const tv_library *library = tv_failed(cx) ? NULL : tv_library_of(cx, arguments);
    int bits = library ? element_bits(cx, arguments, library->scope) : 0;
    if (!library || tv_failed(cx))
        return NULL;
    tv_verify_options options = tv_verify_options_of(cx, arguments);
    if (options.gpu || tv_option_given(arguments, "emulate") || options.replay)
        return observed_picture(cx, arguments->operands, &options, bits, code);
    const tv_value *value = tv_evaluate_text(cx, library->scope, "<operand>", text);
    if (!value && tv_error_code(cx) == TV_E_NEEDS_ARCH) {
        tv_print_problems_as(cx, "undecided");
        *code = TV_EXIT_UNDECIDED;
        return NULL;
    }
    /* --arch has a trait's op emulated too. For anything else it only chooses branches. */
    if (options.arch && (value ? tv_object_if(value, &tv_trait_class) != NULL : tv_is_path(text)) &&
        tv_recover(cx))
        return observed_picture(cx, arguments->operands, &options, bits, code);
    if (!value && tv_is_path(text)) {
        tv_recover(cx);
        return tv_fail(cx, "show draws one thing from a file: tvcheck show --from %s NAME", text);
    }
    return tv_picture_of(cx, value, text, bits, tile);
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    if (arguments->operands.count != 1)
        tv_fail(cx, "show takes one expression, in quotes if need be; see 'tvcheck show --help'");
    tv_picture_writer *put = writer_of(cx, arguments);
    tv_view view = view_of(cx, arguments);
    tv_exit code = TV_EXIT_HOLDS;
    tv_picture *picture = tv_failed(cx) ? NULL : picture_of(cx, arguments, &code);
    if (!picture)
        return code == TV_EXIT_UNDECIDED && !tv_failed(cx) ? code : TV_EXIT_BAD_INPUT;
    if (tv_option_given(arguments, "operand"))
        keep_operand(cx, picture, tv_option_value(arguments, "operand", ""));
    if (view.banks || put == tv_put_html_picture)
        tv_assume_packed_rows(cx, picture);
    tv_answer_questions(cx, picture, &view);
    tv_text out = {.cx = cx};
    if (!tv_failed(cx))
        put(&out, picture, &view);
    return tv_emit(&out, tv_output_path(arguments)) ? code : TV_EXIT_BAD_INPUT;
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_CXX_OPTION,
    {"type", 0, "TYPE", "count in elements of this type, or of so many bits"},
    {"bits", 0, NULL, "count in bits"},
    {"tile", 0, "ROWS,COLS", "read a layout as (thread, value) on a tile of this shape"},
    {"operand", 0, "NAME", "draw only this one: src, dst, a, b, c, or a chain's step2"},
    {"thread", 0, "N", "say what this thread holds, and which addresses it supplies"},
    {"element", 0, "ROW,COL", "say which threads, registers and bits hold this element"},
    {"by", 0, "element|thread", "draw the matrix of elements (default), or one row per thread"},
    {"banks", 0, NULL, "colour shared memory by bank, and mark the conflicts of each phase"},
    {"rows", 0, "RANGE", "draw these rows: 16 (the first 16), 8-15 or all"},
    {"cols", 0, "RANGE", "draw these columns"},
    {"gpu", 0, NULL, "compare a trait with what its op does on the GPU"},
    TV_EMULATOR_OPTIONS,
    {"replay", 0, "FILE", "compare a trait with a recording of its op"},
    {"format", 0, TV_FORMAT_CHOICES(TV_PICTURE_FORMATS),
     "the format (default: by the file's ending, or text)"},
    {"output", 'o', "FILE", "write the picture to this file"},
    {0},
};

const tv_command tv_show_command = {
    .name = "show",
    .operands = "EXPR",
    .summary = "draw which thread holds which element",
    .details = "Draws a layout, a tensor, a trait, an atom, a tiled copy, an MMA or a plan.\n"
               "T3V1 is value 1 of thread 3. A failing trait is drawn beside what its\n"
               "instruction does, and a tile or a thread's share on the tensor it was cut from.\n\n"
               "Exit status: 0 it was drawn, whatever it shows; 2 bad input; 3 the GPU or the\n"
               "compiler that was asked for is missing, or a header needs --arch.",
    .examples = "  tvcheck show SM75_U32x4_LDSM_N\n"
                "  tvcheck show SM75_U16x8_LDSM_T --thread 5\n"
                "  tvcheck show 'Sw<3,3,3> o (8,64):(64,1)' --banks --type half_t\n"
                "  tvcheck show --from my_traits.hpp MyLoad -o my_load.html",
    .options = options,
    .run = run,
};
