/* One thread's load, store or assignment: "ld.shared.v4.u32", "st.global.b64". The spelling of an
 * assignment, "copy.b128", is our own. */
#ifndef TV_TRAITS_FAMILIES_ACCESS_H
#define TV_TRAITS_FAMILIES_ACCESS_H

#include "traits/instruction.h"

extern const tv_family tv_access_family;

/* With `zero_fill`, it stands for a load whose register is cleared if the guard is false. */
tv_instruction tv_access_instruction(tv_space from, tv_space to, int bits, bool zero_fill);

/* Whether a qualifier of ld or st says only how the access is ordered or cached. */
bool tv_is_memory_hint(const char *qualifier, size_t length);

#endif
