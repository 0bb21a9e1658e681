#include "table/chunk.h"

#include <stdlib.h>

void kith_chunk_free(kith_chunk *chunk)
{
    if (!chunk)
        return;
    free(chunk->lines);
    free(chunk->bytes);
    free(chunk->slots);
    free(chunk->wide);
    free(chunk->texts);
    free(chunk);
}
