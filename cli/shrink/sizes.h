/* The sizes that kith shrink tried, and what each costs. */
#ifndef KITH_CLI_SIZES_H
#define KITH_CLI_SIZES_H

#include "layout.h"

typedef struct {
    kith_task task;
    kith_size_table table;
    bool is_ladder;                /* of many sizes, whose rows and bytes are estimates */
    const kith_size_trial *picked; /* from the ladder, or NULL */
    kith_size_trial made;          /* the size that was asked for or picked; zeroed if none was */
} shrink_outcome;

/* "--dims 50 --rows 10%" */
phrase sizes_as_flags(const kith_size *size);

/* "12.7 MB" */
phrase file_size(size_t n_bytes);

void sizes_write_text(const shrink_outcome *outcome, output *out);
void sizes_write_json(const shrink_outcome *outcome, output *out);

#endif
