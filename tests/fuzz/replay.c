/* Gives a fuzz target the files that the arguments name. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    struct stat facts;
    size_t n_bytes = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    uint8_t *bytes = malloc(n_bytes + !n_bytes); /* no more, so that a sanitizer sees an overrun */
    bool is_read = bytes && fread(bytes, 1, n_bytes, file) == n_bytes;
    fclose(file);
    if (is_read)
        LLVMFuzzerTestOneInput(bytes, n_bytes);
    free(bytes);
    return is_read;
}

int main(int n_arguments, char **arguments)
{
    LLVMFuzzerTestOneInput((const uint8_t *)"", 0); /* as libFuzzer starts */
    for (int i = 1; i < n_arguments; i++) {
        fprintf(stderr, "%s\n", arguments[i]);
        if (!replay(arguments[i]))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
