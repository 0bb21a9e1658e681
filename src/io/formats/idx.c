/* IDX, the format of MNIST: two zero bytes, a type code, the number of axes, each axis's size in 32
 * bits, and the values. All is big-endian. */
#include "io/formats/formats.h"

static const struct {
    uint8_t code;
    char kind;
    size_t item_bytes;
} item_types[] = {{0x08, 'u', 1}, {0x09, 'i', 1}, {0x0b, 'i', 2},
                  {0x0c, 'i', 4}, {0x0d, 'f', 4}, {0x0e, 'f', 8}};

kith_status kith_idx_start(kith_file_reader *reader, kith_error *error)
{
    reader->table->info.format = KITH_FORMAT_IDX;
    uint8_t word[4];
    KITH_TRY(kith_array_read_header(reader, sizeof word, word, error));

    kith_array *array = &reader->array;
    *array = (kith_array){.is_big_endian = true, .n_axes = word[3]};
    for (size_t i = 0; i < sizeof item_types / sizeof *item_types; i++)
        if (item_types[i].code == word[2]) {
            array->kind = item_types[i].kind;
            array->item_bytes = item_types[i].item_bytes;
        }
    if (!array->kind || array->n_axes > KITH_MAX_AXES)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: it starts like IDX, but no IDX file has type 0x%02x and %zu axes: it "
                         "is damaged, or needs converting to CSV or NPY",
                         reader->table->info.source, word[2], array->n_axes);

    for (size_t axis = 0; axis < array->n_axes; axis++) {
        KITH_TRY(kith_array_read_header(reader, sizeof word, word, error));
        array->shape[axis] = kith_load_unsigned(word, sizeof word, true);
    }
    if (array->n_axes >= 3) {
        reader->table->info.image_height = array->shape[1];
        reader->table->info.image_width = array->shape[2];
    }
    return kith_array_start(reader, error);
}
