#include "fuzz.h"

/* The first two bytes choose the options; "@@" leaves them all alone. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t n_bytes)
{
    static const char *const date_formats[] = {NULL, "%d/%m/%Y", "%Y%m%d", "%a %b %d %I:%M %p %z"};
    static const char *const encodings[] = {NULL, NULL, "windows-1252", "utf-16"};
    static const char *const missing[] = {"-", "0", "-200"};
    if (n_bytes < 2)
        return 0;
    unsigned first = bytes[0], second = bytes[1];
    kith_table_options options = {.delimiter = "\0,\t "[first & 3],
                                  .decimal = "\0\0.,"[first >> 2 & 3],
                                  .header = (kith_header)((first >> 4 & 3) % 3),
                                  .n_skipped_lines = first >> 7,
                                  .date_format = date_formats[second & 3],
                                  .encoding = encodings[second >> 2 & 3],
                                  .missing = missing,
                                  .n_missing = second >> 4 & 3,
                                  .has_plain_quotes = second >> 7};
    fuzz_read("", 0, bytes + 2, n_bytes - 2, options);
    return 0;
}
