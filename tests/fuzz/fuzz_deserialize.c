#include "fuzz.h"

#include "table/join.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char query[] = "x;day\n1,234;03/04/2020\n";
    kith_table *table;
    if (kith_table_load(bytes, n_bytes, "model", &table, &(kith_error){""}) != KITH_OK)
        return 0;
    fuzz_use(table);
    fuzz_read(query, sizeof query - 1, bytes, 0, (kith_table_options){.like = table});
    kith_table_free(table);
    return 0;
}
