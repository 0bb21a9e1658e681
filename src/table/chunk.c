#include "table/chunk.h"

#include "base/memory.h"
#include "io/csv/scanner.h"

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

kith_entry kith_chunk_entry(const kith_chunk *chunk, size_t row, size_t column)
{
    kith_number cell = kith_chunk_cell(chunk, row, column);
    if (!kith_style_keeps_text(cell.style))
        return (kith_entry){
            cell, cell.style < KITH_STYLE_MISSING ? NULL : kith_missing_spelling(cell.style)};
    double value = cell.style == KITH_STYLE_VERBATIM ? kith_chunk_number(chunk, row, column) : 0;
    return (kith_entry){{value, cell.style}, chunk->texts + (size_t)cell.value};
}

const char *kith_chunk_text(const kith_chunk *chunk, size_t row, size_t column,
                            char buffer[KITH_CELL_BYTES])
{
    kith_entry entry = kith_chunk_entry(chunk, row, column);
    return entry.text ? entry.text : kith_number_spell(entry.number, buffer);
}
