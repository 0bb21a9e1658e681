/* The files that a command reads. */
#ifndef KITH_CLI_COMMANDS_STEPS_INPUT_H
#define KITH_CLI_COMMANDS_STEPS_INPUT_H

#include "args/list.h"
#include "args/options.h"
#include "output/log.h"

typedef struct {
    /* Set these before reading. */
    size_t n_skipped_lines;
    const kith_table *like;          /* the training table, for any other */
    const char *const *unused;       /* columns, as in kith_table_options */
    const kith_stream_options *pace; /* if not NULL, the file is read in parts */

    text_list missing; /* which a stream borrows */
    kith_table_stream *stream;
    kith_table *table;  /* or the present part */
    kith_table *labels; /* NULL unless they have a file of their own */
} input;

/* Reads self->table from `path`, and logs how it was read unless more parts are to come. */
exit_code input_read(const settings *asked, const char *path, input *self);

/* Puts the next part in place of self->table. A failure leaves that as it was. */
kith_status input_read_next(input *self, kith_error *error);

/* Logs how a file was read, up to the end of this table. */
void input_log(const settings *asked, const kith_table *table);

static inline bool input_has_more(const input *self)
{
    return self->table && kith_table_describe(self->table)->has_more;
}

/* Reads the labels of self->table from `path`, which `option` gives. If that is NULL, looks for
 * them beside an array that is named like MNIST's. */
exit_code input_read_labels(const settings *asked, option_id option, const char *path, input *self);

/* A usage error if -o would replace the file. */
exit_code input_protect(const settings *asked, const char *path);

bool input_has_text_file(const input *self);
void input_free(input *self);

#endif
