/* The macros that a device compiler defines. --arch defines them as nvcc does. Without it the
 * host's branches are read, so the reader notes each place where a device would have chosen
 * otherwise, and a value that depends on one is not taken for the device's. Only the user's own
 * headers count. */
#include "reader/text/preprocess.h"
#include "reader/traits/trait_names.h"

#include <stdlib.h>

int tv_arch_number(const char *arch)
{
    const char *digits = tv_starts_with(arch, "sm_")        ? arch + strlen("sm_")
                         : tv_starts_with(arch, "compute_") ? arch + strlen("compute_")
                                                            : "";
    size_t count = strspn(digits, "0123456789");
    bool suffixed = digits[count] >= 'a' && digits[count] <= 'z';
    return count < 2 || count > 3 || digits[count + suffixed] ? 0 : (int)strtol(digits, NULL, 10);
}

tv_strings tv_arch_macros(tv_ctx *cx, const char *arch)
{
    static const char *const of_nvcc[] = {"__CUDACC__", "__NVCC__", "__CUDACC_VER_MAJOR__=13",
                                          "__CUDACC_VER_MINOR__=0"};
    tv_strings macros = {0};
    int number = tv_arch_number(arch);
    if (!number)
        tv_fail(cx, "--arch takes a name such as sm_80 or sm_100a, not '%s'", arch);
    for (size_t i = 0; i < TV_COUNT(of_nvcc); i++)
        TV_PUSH(cx, &macros, of_nvcc[i]);
    TV_PUSH(cx, &macros, tv_format(cx, "__CUDA_ARCH__=%d0", number));
    if (tv_ends_with(arch, "a") || tv_ends_with(arch, "f"))
        TV_PUSH(cx, &macros, tv_format(cx, "__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", number));
    if (tv_ends_with(arch, "a")) {
        TV_PUSH(cx, &macros, tv_format(cx, "__CUDA_ARCH_SPECIFIC__=%d0", number));
        TV_PUSH(cx, &macros, tv_format(cx, "__CUDA_ARCH_FEAT_SM%d_ALL", number));
    }
    return macros;
}

static bool is_nvccs(const tv_token *name)
{
    return tv_starts_with(name->text, "__CUDA_ARCH") ||
           tv_starts_with(name->text, "__CUDACC_VER_") ||
           tv_token_among(name, "__CUDACC__ __NVCC__");
}

/* CuTe and CUTLASS derive these from nvcc's. */
static bool is_derived(const tv_token *name)
{
    return tv_starts_with(name->text, "CUTE_ARCH_") || tv_starts_with(name->text, "CUTLASS_ARCH_");
}

static bool has_arch(const tv_reader *reader)
{
    static const char name[] = "__CUDA_ARCH__";
    return tv_map_get(&reader->defines, name, strlen(name)) != NULL;
}

static const tv_macro *definition_of(tv_unit *unit, const tv_token *name)
{
    const tv_macro *own = tv_unit_macro(unit, name, TV_LATEST);
    const tv_unit *import = own ? NULL : tv_unit_defining(unit, name, false);
    return import ? tv_unit_macro(import, name, TV_LATEST) : own;
}

/* Keeps the value of a macro that a host compiler would not have, for --cxx. */
static void note_definition(tv_unit *unit, const tv_macro *macro)
{
    tv_ctx *cx = unit->reader->cx;
    if (has_arch(unit->reader) && !macro->function_like)
        tv_add_string_once(
            cx, &unit->device_definitions,
            tv_format(cx, "#ifndef %s\n#define %s %s\n#endif\n", tv_token_text(cx, &macro->name),
                      tv_token_text(cx, &macro->name), tv_run_text(cx, macro->body)));
}

static const tv_device_choice *choice_by(tv_unit *unit, const tv_token *name, unsigned depth)
{
    const tv_device_choice *choice = tv_map_get(&unit->device_macros, name->text, name->length);
    if (choice || name->kind != TV_TOKEN_NAME || !tv_spend(unit->reader->cx, 1))
        return choice;
    bool of_device = is_nvccs(name) || is_derived(name);
    const tv_macro *macro =
        of_device ? definition_of(unit, name) : tv_unit_macro(unit, name, TV_LATEST);
    if (macro && of_device)
        note_definition(unit, macro);
    for (size_t i = 0; macro && depth < 4 && i < macro->body.count && !choice; i++)
        choice = choice_by(unit, &macro->body.at[i], depth + 1);
    bool settled = has_arch(unit->reader) && (is_nvccs(name) || unit->imports.count);
    return macro || !of_device || settled ? choice
                                          : TV_MAKE(unit->reader->cx, tv_device_choice, *name);
}

const tv_device_choice *tv_device_choice_in(tv_unit *unit, tv_directive *branch)
{
    tv_run condition = tv_directive_operand(unit->reader->cx, branch);
    const tv_device_choice *choice = NULL;
    for (size_t i = 0; unit->header->role == TV_USER_HEADER && i < condition.count; i++) {
        const tv_device_choice *found = choice_by(unit, &condition.at[i], 0);
        choice = choice ? choice : found;
    }
    return choice;
}

static bool has_code(tv_directive *branch)
{
    tv_cursor cursor = tv_cursor_in_branch(branch);
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END;)
        if (t.kind != TV_TOKEN_DIRECTIVE ||
            tv_cursor_directive(&cursor)->kind == TV_DIRECTIVE_INCLUDE)
            return true;
    return false;
}

bool tv_has_alternative(tv_directive *taken)
{
    tv_directive *branch = taken;
    while (branch->previous)
        branch = branch->previous;
    for (; tv_opens_branch(branch); branch = branch->next)
        if (branch != taken && has_code(branch))
            return true;
    return false;
}

/* A macro that only adds specifiers, as `#define HD __host__ __device__` does, changes no value. */
static void note_macro(tv_unit *unit, tv_run definition, const tv_device_choice *choice)
{
    bool changes = definition.count == 1;
    for (size_t i = 1; i < definition.count; i++)
        changes |= !(tv_starts_with(definition.at[i].text, "__") && !is_nvccs(&definition.at[i])) &&
                   !tv_token_among(&definition.at[i], "inline static constexpr const");
    if (changes && tv_run_is_name(definition, 0))
        tv_map_put(unit->reader->cx, &unit->device_macros, definition.at->text,
                   definition.at->length, (void *)choice);
}

void tv_note_device_branch(tv_unit *unit, tv_directive *branch, const tv_device_choice *choice)
{
    tv_ctx *cx = unit->reader->cx;
    tv_directive *last = tv_end_of_group(branch)->previous;
    tv_device_choice *of_names =
        TV_MAKE(cx, tv_device_choice, choice->macro, .alone = !last || !last->always);
    tv_cursor cursor = tv_cursor_in_branch(branch);
    tv_token before = {""}, name = {""};
    size_t depth = 0; /* of the braces of classes and functions, whose names are their own */
    bool opens_namespace = false;
    for (tv_token t; (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END; before = name, name = t) {
        tv_directive *d = t.kind == TV_TOKEN_DIRECTIVE ? tv_cursor_directive(&cursor) : NULL;
        char c = tv_punctuator(&t);
        if (d && (d->kind == TV_DIRECTIVE_DEFINE || d->kind == TV_DIRECTIVE_UNDEF))
            note_macro(unit, tv_directive_operand(cx, d), choice);
        bool declares = tv_token_among(&before, "struct class") ? c && strchr("{:<", c) : c == '=';
        if (declares && !depth && name.kind == TV_TOKEN_NAME &&
            !tv_trait_template(name.text, name.length))
            tv_map_put(cx, &unit->device_names, name.text, name.length, of_names);
        depth += c == '{' && (depth || !opens_namespace);
        depth -= c == '}' && depth;
        opens_namespace = tv_token_is(&t, "namespace") || (opens_namespace && c != '{' && c != ';');
    }
}

const char *tv_describe_device_choice(const tv_reader *reader, const tv_device_choice *choice)
{
    const tv_token *macro = &choice->macro;
    return tv_format(reader->cx, "depends on %.*s (%s:%zu), which %s", (int)macro->length,
                     macro->text, macro->at.source->name, tv_span_line(macro->at),
                     has_arch(reader) ? "CuTe derives from the architecture; give its headers "
                                        "with -I"
                                      : "only a device compiler sets; choose an architecture "
                                        "with --arch");
}
