/* Joining is serializing and deserializing, so that a model in memory and its file cannot differ.
 */
#include "table/join.h"

#include "table/serialize.h"

kith_status kith_table_join(const kith_table_part *parts, size_t n_parts, const char *source,
                            kith_table **out, kith_error *error)
{
    *out = NULL;
    kith_writer writer = {0};
    kith_status status = kith_parts_serialize(parts, n_parts, &writer, error);
    KITH_SCOPED_BLOCK uint8_t *bytes = writer.bytes;
    return status ? status
                  : kith_table_deserialize(&(kith_reader){bytes, .n_left = writer.n_bytes}, source,
                                           out, error);
}
