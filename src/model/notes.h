/* Collecting sentences for the user. */
#ifndef KITH_MODEL_NOTES_H
#define KITH_MODEL_NOTES_H

#include <kith/model.h>

/* Zeroed, it is empty. */
typedef struct {
    kith_notes notes;
    size_t capacity;
    bool lost_note; /* for want of memory, which the owner checks once, at the end */
} kith_notebook;

__attribute__((format(printf, 3, 4))) void
kith_notebook_add(kith_notebook *notebook, kith_note_kind kind, const char *format, ...);

#endif
