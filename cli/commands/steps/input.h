/* The files that a command reads. */
#ifndef KITH_CLI_INPUT_H
#define KITH_CLI_INPUT_H

#include "options.h"
#include "tell.h"

typedef struct {
    size_t n_skipped_lines;
    const kith_table *like;          /* the training table, for any other */
    const kith_dataset *saved;       /* whose table that is, if it is a model file's */
    const kith_stream_options *pace; /* if not NULL, the file is read in parts */
    kith_table_stream *stream;
    kith_table *table;  /* or the present part */
    kith_table *labels; /* NULL unless they have a file of their own */
} input;

/* Reads self->table from `path`, and tells how it was read unless more parts are to come. */
exit_code input_read(const settings *asked, const char *path, input *self);

/* Tells how a file was read, up to the end of this table. */
void input_tell(const settings *asked, const kith_table *table);

static inline bool input_has_more(const input *self)
{
    return self->table && kith_table_describe(self->table)->has_more;
}

/* Reads the labels of self->table from `path`, which `option` gives. If that is NULL, looks for
 * them beside an array that is named like MNIST's. */
exit_code input_read_labels(const settings *asked, option_id option, const char *path, input *self);

/* Refuses a file that -o would replace. */
exit_code input_protect(const settings *asked, const char *path);

const char *input_format_name(kith_format format);
bool input_has_text_file(const input *self);
void input_free(input *self);

#endif
