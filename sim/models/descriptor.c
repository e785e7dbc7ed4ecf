/* From "Shared Memory Matrix Layout" for wgmma, and "Major-ness supported by Strides" and "Shared
 * memory descriptor" for tcgen05, in the PTX ISA. Both read memory alike.
 *
 * A matrix is tiled by atoms of 8 lines, each line as wide as the swizzle, or 16 bytes if there is
 * none. A line runs along K if the matrix is K-major, and else along M or N. The two offsets lead
 * from one atom to the next:
 *
 *                           further along the lines   to the next 8 lines
 *     K-major               leading                   stride
 *     MN-major, swizzled    leading                   stride
 *     MN-major, no swizzle  stride                    leading
 *
 * The swizzle then applies to the whole address. It XORs the number of a 16-byte chunk within its
 * line with the number of the 128-byte row of memory, counted from the base offset.
 *
 * The ISA calls the leading offset of a swizzled K-major matrix unused, but a GPU uses it where K
 * is wider than the swizzle. An H200 confirmed all this for wgmma, and no hardware has for tcgen05.
 */
#include "sim/models/descriptor.h"

#include "traits/families/mma.h"

enum { CHUNK_BYTES = 16, ROW_BYTES = 128, ATOM_LINES = 8, ADDRESSES = 1 << 18 };

/* The places of the fields in the 64 bits. wgmma's two bits of mode are tcgen05's upper two. */
enum { LEADING = 16, STRIDE = 32, VERSION = 46, BASE_OFFSET = 49, ABSOLUTE = 52, MODE = 61 };

static const int swizzle_of_mode[] = {0, 128, 64, 32};

static int field(uint64_t word, int first, int bits)
{
    return (int)(word >> first & ((1U << bits) - 1));
}

static const char *check_tcgen05(uint64_t word, const tv_operand *operand)
{
    int mode = field(word, MODE, 3);
    if (field(word, VERSION, 3) != 1 || field(word, ABSOLUTE + 1, 8))
        return "bits 46 to 48 of a descriptor of tcgen05 must be 1, and bits 53 to 60 must be 0";
    if (mode % 2)
        return mode == 1 ? "the 128-byte swizzle of 32-byte units has no model"
                         : "the swizzling modes 3, 5 and 7 do not exist";
    if (operand->mn_major && operand->element_bits == 32)
        return "an MN-major operand of tf32 needs the 128-byte swizzle of 32-byte units";
    if (field(word, ABSOLUTE, 1))
        return "a leading dimension that is an absolute address has no model";
    if (operand->element_bits != tv_element_bits(operand->type))
        return "the padded formats of 4-bit and 6-bit elements in shared memory have no model";
    return NULL;
}

const char *tv_decode_descriptor(tv_instruction instruction, tv_mma_operand operand, uint64_t word,
                                 tv_matrix_descriptor *descriptor)
{
    tv_operand o = tv_signature_of(instruction).operands[operand];
    if (!tv_is_mma(instruction) || o.addressing != TV_DESCRIPTOR)
        return "this operand is not read through a matrix descriptor";
    *descriptor = (tv_matrix_descriptor){
        CHUNK_BYTES * field(word, 0, 14), CHUNK_BYTES * field(word, LEADING, 14),
        CHUNK_BYTES * field(word, STRIDE, 14), field(word, BASE_OFFSET, 3),
        swizzle_of_mode[field(word, MODE + 1, 2)]};
    return instruction.family == &tv_tcgen05_mma_family ? check_tcgen05(word, &o) : NULL;
}

static bool fits(int bytes)
{
    return bytes >= 0 && bytes < ADDRESSES && bytes % CHUNK_BYTES == 0;
}

bool tv_encode_descriptor(tv_instruction instruction, tv_matrix_descriptor descriptor,
                          uint64_t *word)
{
    tv_matrix_descriptor d = descriptor;
    uint64_t mode = 0, version = instruction.family == &tv_tcgen05_mma_family;
    while (mode < TV_COUNT(swizzle_of_mode) && swizzle_of_mode[mode] != d.swizzle_bytes)
        mode++;
    *word = (uint64_t)(d.start / CHUNK_BYTES) |
            (uint64_t)(d.leading_offset / CHUNK_BYTES) << LEADING |
            (uint64_t)(d.stride_offset / CHUNK_BYTES) << STRIDE | version << VERSION |
            (uint64_t)d.base_offset << BASE_OFFSET | (d.wide_units ? 1 : mode << 1) << MODE;
    return tv_is_mma(instruction) && tv_uses_space(instruction, TV_SHARED) && fits(d.start) &&
           fits(d.leading_offset) && fits(d.stride_offset) && d.base_offset >= 0 &&
           d.base_offset < 8 && mode < TV_COUNT(swizzle_of_mode) && (version || !d.wide_units);
}

int64_t tv_descriptor_address(tv_matrix_descriptor descriptor, const tv_operand *operand, int row,
                              int column)
{
    tv_matrix_descriptor d = descriptor;
    int64_t line = operand->mn_major ? column : row;
    int64_t bit = (int64_t)(operand->mn_major ? row : column) * operand->element_bits;
    int64_t byte = bit / 8, width = d.swizzle_bytes ? d.swizzle_bytes : CHUNK_BYTES;
    bool is_exchanged = operand->mn_major && !d.swizzle_bytes;
    int64_t along = is_exchanged ? d.stride_offset : d.leading_offset;
    int64_t across = is_exchanged ? d.leading_offset : d.stride_offset;
    int64_t address = d.start + byte % width + byte / width * along + line % ATOM_LINES * width +
                      line / ATOM_LINES * across;
    int64_t phase = (address / ROW_BYTES + 8 - d.base_offset) % (width / CHUNK_BYTES);
    return (address ^ phase * CHUNK_BYTES) * 8 + bit % 8;
}
