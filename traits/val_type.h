/* The types that an MMA trait names: of its values (ValTypeA), and of the fragments in which CuTe
 * hands them to the op (FrgTypeA). They are plain data, decoded from a type's name and arguments.
 */
#ifndef TV_TRAITS_VAL_TYPE_H
#define TV_TRAITS_VAL_TYPE_H

#include "algebra/notation/value.h"
#include "traits/element.h"

/* All 0 if the trait has no such member, or if it cannot be evaluated. */
typedef struct {
    const char *name; /* as C++; for sparse_elem<S,T>, that of T */
    tv_span at;
    int32_t bits;     /* of T; 0 where that is not known */
    int16_t sparsity; /* S, which is how many logical values share one T; else 1 */
    uint8_t element;  /* a tv_element_type */
} tv_val_type;

typedef enum {
    TV_FRAGMENT_UNKNOWN,      /* a class that is none of CuTe's */
    TV_FRAGMENT_REGISTERS,    /* an element type */
    TV_FRAGMENT_DESCRIPTOR,   /* smem_desc<Major> */
    TV_FRAGMENT_TENSOR_MEMORY /* tmem_frg<Value, Storage, CTAs, Mode>, and tmem_frg_ws */
} tv_fragment_kind;

typedef struct {
    tv_fragment_kind kind;
    tv_val_type type; /* of its elements; only `at` for a descriptor */
    bool mn_major;    /* of a descriptor */

    /* In tensor memory. */
    int storage_bits, ctas;
    bool weight_stationary, non_interleaved, duplicated;
} tv_frg_type;

/* TV_UNTYPED for NULL, and for a value that is no element type. */
tv_element_type tv_element_of(const tv_value *type);

/* `type` is a type, or a plain number of bits, or NULL. */
tv_val_type tv_val_type_of(tv_ctx *cx, const tv_value *type, tv_span at);

/* NULL if `type` is. */
const tv_frg_type *tv_frg_type_of(tv_ctx *cx, const tv_value *type, tv_span at);

/* The type that CuTe uses for an element; and such a type as C++: "sparse_elem<2, half_t>". */
tv_val_type tv_val_type_for(tv_element_type element, int sparsity);
const char *tv_val_type_text(tv_ctx *cx, tv_val_type type);

/* "half_t" of "cutlass::half_t". */
const char *tv_unqualified(const char *name);

/* A template argument as a number, if it is from 1 to `most`; else 0. */
int tv_count_in(const tv_value *value, int most);

/* An enumerator is its `number` if a header defines it, and otherwise only a name. */
bool tv_is_enumerator(const tv_value *value, const char *name, int number);
bool tv_is_mn_major(const tv_value *major);

#endif
