/* Copy_Atom: a trait's layouts, recast from bits to elements. */
#include "traits/tiled/tiled.h"

/* Recasts one layout of the trait, or sets the atom's compile error. CuTe asserts that the recast
 * keeps the number of threads. */
static const tv_layout *recast_member(tv_ctx *cx, tv_copy_atom *atom, tv_member_id id)
{
    const tv_layout *bits = tv_get_member(atom->trait, id).layout;
    const char *name = tv_trait_text(cx, atom->trait), *member = tv_member_name(id);
    if (atom->compile_error || tv_failed(cx))
        return NULL;
    if (tv_rank(bits) != 2) {
        atom->compile_error = tv_format(cx, "%s has no %s of the form (thread, bit)", name, member);
        return NULL;
    }
    const char *problem =
        tv_format(cx, "the %s of %s cannot be counted in %s", member, name, atom->type);
    bool before = tv_begin_as_cute(cx);
    const tv_layout *r = tv_end_as_cute(
        cx, before,
        tv_recast_layout(cx, tv_tuple_int64(cx, 1), tv_tuple_int64(cx, atom->bits), bits));
    const char *error = tv_take_compile_error(cx);
    if (error)
        atom->compile_error = tv_format(cx, "%s: %s", problem, error);
    tv_int threads = tv_size(cx, atom->thr_id);
    if (!r || tv_int_eq(tv_mode_size(cx, r, 0), threads))
        return r;
    const char *why =
        tv_int_eq(tv_mode_size(cx, bits, 0), threads)
            ? tv_format(cx, "it would split each %d-bit element between threads", atom->bits)
            : tv_format(cx, "it has %s threads, but ThrID has %s",
                        tv_int_text(cx, tv_mode_size(cx, bits, 0)), tv_int_text(cx, threads));
    atom->compile_error =
        tv_format(cx, "%s: %s (CuTe: \"CopyOperation is not valid for %.3s of ValType\")", problem,
                  why, member);
    return NULL;
}

const tv_copy_atom *tv_make_copy_atom(tv_ctx *cx, const tv_trait *trait, const char *type, int bits)
{
    if (!tv_check_trait_kind(cx, trait, TV_COPY_TRAIT))
        return NULL;
    tv_copy_atom atom = {
        .trait = trait, .type = type, .bits = bits, .thr_id = trait->thr_id.layout};
    if (!atom.thr_id)
        return tv_fail(cx, "%s has no ThrID", trait->name);
    atom.src = recast_member(cx, &atom, TV_SRC);
    atom.dst = recast_member(cx, &atom, TV_DST);
    atom.ref = recast_member(cx, &atom, TV_REF);
    return tv_duplicate(cx, &atom, sizeof atom);
}

tv_instruction tv_atom_instruction(const tv_copy_atom *atom)
{
    tv_instruction own = atom->trait ? atom->trait->op.instruction : (tv_instruction){0};
    return tv_signature_of(own).most_bits ? (tv_instruction){0} : own; /* it has no one size */
}

const tv_target *tv_atom_target(tv_ctx *cx, const tv_copy_atom *atom)
{
    const tv_family *family = tv_atom_instruction(atom).family;
    if (family)
        return family->target;
    return tv_target_for_threads(cx, tv_int_word(cx, tv_size(cx, atom->thr_id), "ThrID's size"));
}

const char *tv_copy_atom_text(tv_ctx *cx, const tv_copy_atom *atom)
{
    if (atom->text)
        return atom->text;
    if (atom->trait)
        return tv_format(cx, "Copy_Atom<%s,%s>", tv_trait_text(cx, atom->trait), atom->type);
    return tv_format(cx, "printed_copy(%s, %s, %s, %d, ref=%s)", tv_layout_text(cx, atom->thr_id),
                     tv_layout_text(cx, atom->src), tv_layout_text(cx, atom->dst), atom->bits,
                     tv_layout_text(cx, atom->ref));
}

/* In the format of cute::print. */
static void put(tv_text *out, const void *object)
{
    const tv_copy_atom *atom = object;
    tv_ctx *cx = out->cx;
    if (atom->compile_error) {
        tv_fail(cx, "%s", atom->compile_error);
        return;
    }
    tv_printf(out,
              "Copy_Atom\n  ThrID:        %s\n  ValLayoutSrc: %s\n  ValLayoutDst: %s\n"
              "  ValLayoutRef: %s\n  ValueType:    %db",
              tv_layout_text(cx, atom->thr_id), tv_layout_text(cx, atom->src),
              tv_layout_text(cx, atom->dst), tv_layout_text(cx, atom->ref), atom->bits);
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_copy_atom *atom = object;
    if (atom->compile_error)
        return tv_fail(cx, "%s", atom->compile_error);
    const struct {
        const char *name, *in_tiled_copy;
        const tv_layout *layout;
    } layouts[] = {{"ThrID", "AtomThrID", atom->thr_id},
                   {"ValLayoutSrc", "AtomLayoutSrc", atom->src},
                   {"ValLayoutDst", "AtomLayoutDst", atom->dst},
                   {"ValLayoutRef", "AtomLayoutRef", atom->ref}};
    for (size_t i = 0; i < TV_COUNT(layouts); i++)
        if (tv_equal(name, layouts[i].name) || tv_equal(name, layouts[i].in_tiled_copy))
            return tv_value_layout(cx, layouts[i].layout);
    const tv_layout *counted = tv_equal(name, "NumValSrc")    ? atom->src
                               : tv_equal(name, "NumValDst")  ? atom->dst
                               : tv_equal(name, "AtomNumVal") ? atom->ref
                                                              : NULL;
    if (counted)
        return tv_value_int(cx, tv_mode_size(cx, counted, 1));
    if (tv_equal(name, "AtomNumThr"))
        return tv_value_int(cx, tv_size(cx, atom->thr_id));
    if (tv_equal(name, "ValType"))
        return tv_value_type(cx, (tv_type){.name = atom->type, .bits = atom->bits});
    return atom->trait ? tv_trait_class.member(cx, atom->trait, name) : NULL;
}

const tv_class tv_copy_atom_class = {"a copy atom", put, member};
