#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char prefix[] = "\x93NUMPY";
    fuzz_read(prefix, sizeof prefix - 1, bytes, n_bytes, (kith_table_options){0});
    return 0;
}
