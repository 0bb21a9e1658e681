#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char prefix[] = "1 1:1\n";
    /* A huge index only asks for many columns, which takes long and reaches nothing new. */
    for (size_t i = 0, n_digits = 0; i < n_bytes; i++) {
        if (bytes[i] == ':' && n_digits > 4 && n_digits < 8)
            return 0;
        n_digits = bytes[i] >= '0' && bytes[i] <= '9' ? n_digits + (n_digits || bytes[i] > '0') : 0;
    }
    fuzz_read(prefix, sizeof prefix - 1, bytes, n_bytes, (kith_table_options){0});
    return 0;
}
