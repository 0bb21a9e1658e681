#include "model/notes.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void kith_notebook_add(kith_notebook *notebook, kith_note_kind kind, const char *format, ...)
{
    kith_notes *notes = &notebook->notes;
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (kith_reserve(&notes->items, &notebook->capacity, notes->n_items + 1, sizeof(kith_note)) &&
        vasprintf(&text, format, arguments) >= 0)
        notes->items[notes->n_items++] = (kith_note){kind, text};
    else
        notebook->lost_note = true;
    va_end(arguments);
}

void kith_notes_free(kith_notes *notes)
{
    if (!notes)
        return;
    for (size_t i = 0; i < notes->n_items; i++)
        free(notes->items[i].text);
    free(notes->items);
    *notes = (kith_notes){0};
}
