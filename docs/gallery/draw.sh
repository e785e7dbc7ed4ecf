#!/bin/sh
# Draws the pictures of docs/maps.md, beside this file or into the folder given.
set -eu
here=$(dirname "$0")
into=${1:-$here}

draw() {
    name=$1
    shift
    tvcheck show --from "$here/examples.tv" "$@" -o "$into/$name.svg"
}

draw ldmatrix SM75_U16x2_LDSM_T
draw failure Transpose
draw mma Mma
draw conflicted Conflicted --banks --operand src
draw swizzled Swizzled --banks --operand src
draw edge Edge --operand src
draw share 'partition_C(SM80_16x8x8_F16F16F16F16_TN, make_identity_tensor((12,16)), 21)'
draw chain Unswizzled --rows 8
