#include <tvcheck/algebra.h>

#include <iostream>
#include <memory>

int main()
{
    std::unique_ptr<tv_ctx, void (*)(tv_ctx *)> owner(tv_ctx_new(), tv_ctx_free);
    tv_ctx *cx = owner.get();
    const tv_layout *a = tv_parse_layout(cx, "Layout<Shape<_2,_3>,Stride<_3,_1>>");
    std::cout << tv_layout_text(cx, tv_right_inverse(cx, a)) << '\n';
    return tv_is_bijective(cx, a).verdict == TV_HOLDS ? 0 : 1;
}
