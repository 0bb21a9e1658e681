#include "fuzz.h"

#include "table/serialize.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char query[] = "x;day\n1,234;03/04/2020\n";
    kith_table *table;
    kith_reader reader = {.at = bytes, .n_left = n_bytes};
    if (kith_table_deserialize(&reader, "model", &table, &(kith_error){0}) != KITH_OK)
        return 0;
    if (table->info.n_rows > 0)
        fuzz_use(table);
    fuzz_read(query, sizeof query - 1, bytes, 0, (kith_table_options){.like = table});
    kith_table_free(table);
    return 0;
}
