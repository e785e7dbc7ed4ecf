/* Changing a trait as its source would change, where one member may be an alias of another. */
#ifndef TV_VERIFY_TRAITS_PATCH_H
#define TV_VERIFY_TRAITS_PATCH_H

#include "verify/traits/sides.h"

/* The trait with one layout replaced. A Ref that was that side stays that side. */
tv_trait tv_with_member(const tv_trait *old, tv_member_id id, const tv_layout *layout);

/* The members to paste so that `old` becomes `fixed`. `*at` is set to the first one's place. */
tv_fix tv_trait_patch(tv_ctx *cx, const tv_trait *old, const tv_trait *fixed, tv_span *at);

/* An MMA's (M,N,K) as C++: Shape<_16,_8,_16>. */
const char *tv_shape_cxx(tv_ctx *cx, const tv_tuple *shape_mnk);

#endif
