/* The steps that commands share, from files to a model and back to files. Each step logs its
 * choices, and ends the program on an error. */
#ifndef KITH_CLI_COMMANDS_STEPS_STEPS_H
#define KITH_CLI_COMMANDS_STEPS_STEPS_H

#include "args/options.h"
#include "io/rewrite.h"
#include "output/progress.h"
#include "output/results/results.h"

/* A file that a command reads. */
typedef struct {
    /* Set these before reading. */
    bool is_second;            /* so that it takes the second of each pair of values */
    const kith_table *like;    /* the training table, for any other */
    const char *const *unused; /* columns, as in kith_table_options */

    kith_table_stream *stream;
    kith_table *table;        /* or the present part */
    kith_table *labels, *ids; /* NULL unless they have files of their own */
} input;

/* Owns what the steps have made so far. */
typedef struct {
    const settings *asked;
    output *out; /* for the results */
    bool as_json;
    bool streams;    /* set it before loading to get only the first part of QUERIES */
    bool keeps_text; /* likewise, to get the text of SOURCE in `text` */
    bool is_loaded;  /* SOURCE is a model file, so `source` is empty */
    input source, second;
    kith_table_text_copy text;
    size_t id_column;    /* of the second file, once it is matched; or KITH_NO_COLUMN */
    size_t memory_bytes; /* for the model's index */
    kith_model *model;
    output model_file, report_file;
    kith_diagnostics diagnostics; /* these two are for the present call of the library */
    kith_error error;
} session;

/* The end of a call of the library: logs its diagnostics, and its error if it failed. */
void check(session *work, kith_status status);
void log_diagnostic(const kith_diagnostic *item);

static inline bool is_none(const char *column)
{
    return column && strcmp(column, "none") == 0;
}

/* ---- session.c: from the files to a model ---- */

typedef enum { TO_EVALUATE, TO_PREDICT, TO_SEARCH, TO_LEARN } purpose;

/* Reads the files, makes a model of SOURCE unless it is one, and checks the flags and the second
 * file against that. */
void session_load(session *work, purpose goal);

/* The first steps of that, for commands that go their own way. The last is left to be checked. */
void session_read_model(session *work);
void session_read_files(session *work, purpose goal);
kith_status session_create_model(session *work, bool for_search);

void session_free(session *work);

/* ---- input.c ---- */

/* Reads file->table from `path`: in parts, unless `pace` is NULL. */
void input_read(session *work, const char *path, const kith_stream_options *pace, input *file);

/* Reads the labels of file->table from `path`, which `option` gives. If that is NULL, looks for
 * them beside an array that is named like MNIST's. */
void input_read_labels(session *work, option_id option, const char *path, input *file);

/* Reads the ids of file->table, if --ids-from gives them. */
void input_read_ids(session *work, input *file);

/* Refuses those ids if one of the file's columns, which have these roles, names the rows too. */
void input_check_ids(const input *file, const kith_table *columns, const kith_role *roles);

/* A usage error if -o would replace the file. */
void input_protect(const settings *asked, const char *path);

bool input_has_text_file(const input *file);
bool input_has_workbook(const input *file);

/* Answers one part, or the model's own rows if that is NULL. It may cancel if the output fails. */
typedef kith_status answer_fn(void *context, const kith_table *part);

/* For a session that streams, once it is fitted. Writes out each part's answers before it waits for
 * the next. The diagnostics are logged at the end, with the counts of all parts. */
void stream_queries(session *work, answer_fn *answer, void *context);

/* ---- fields.c: the fields of a table of results ---- */

typedef struct {
    size_t n_columns;
    size_t *columns;
} column_list;

/* The columns that `list`, the value of `option`, names; none if it is NULL. They are the table's,
 * or without one those whose cells the model keeps. */
column_list fields_find(session *work, const kith_table *table, option_id option,
                        const char *const *list);

/* Gives the fields from `first` on the names of these columns. One that another field has gets the
 * prefix, as readers of CSV and JSON keep only one of two that share a name. */
void fields_name(const char **names, size_t n_fields, size_t first, const kith_table *table,
                 column_list list, const char *prefix);

/* ---- budget.c: --memory, or else half of what the command may still allocate ---- */

/* Stacks count against the limits on memory. Unless --threads is given, uses no more than fit. */
void budget_limit_threads(const settings *asked);

/* For kith_fit_options.memory_bytes; 0 if there is plenty for the rows of SOURCE. */
size_t budget_for_index(const session *work);

/* How to read the queries for those rows. */
kith_stream_options budget_for_stream(const session *work);

/* ---- fitting.c ---- */

/* The flags as the library takes them. They are laid over a model file's fit if `keeps_fit`, and
 * otherwise over what it was asked for. */
kith_fit_options fit_options_of(const session *work, bool keeps_fit);

/* As many of k neighbours as there can be. Without queries, a row is not among its own. */
size_t limit_k(const session *work, size_t k);

/* For a model without labels: sets k, unless the flags or a model file do. */
void default_search_k(const session *work, kith_parameters *parameters);

void fit_model(session *work, kith_fit_options fitting);

/* For a split, whose models the library fits by itself. */
void log_fit_of_split(const session *work, const kith_evaluation *evaluation);

void log_outside(const session *work, const kith_parameters *applied, size_t n_outside,
                 size_t n_queries);
void log_rejected(const kith_parameters *applied, size_t n_rejected, size_t n_queries);

/* ---- report.c: --report FILE, and the pictures of --image ---- */

/* The shape of the rows, by --image or by their file. */
kith_images report_images(const session *work);

/* A usage error if --image does not fit the features. */
void report_check_images(const session *work);

/* Without --report, these two do nothing. Open it after loading, before the long work: that checks
 * the images, and refuses a path that would destroy a file. `page` needs only its result and its
 * words. */
void report_open(session *work);
void report_write(session *work, kith_report_options page);

/* ---- target.c ---- */

/* Usage errors if the file of -o is of another kind, by its content or by its name. */
void target_check_results(const settings *asked, bool is_table);
void target_check_model(const settings *asked);

/* For a table that is written again, once it has been read. True if ARFF is to become CSV. */
bool target_check_table(const settings *asked, const kith_table_info *table);

/* What is written holds values of the inputs, and so must be as private as they are. */
void target_hide_like_inputs(const settings *asked, output *file);

/* ---- save.c: the model file of -o, or else SOURCE, which is written whole or not at all ---- */

void model_file_open(session *work);

/* Also reads the model SOURCE. Other kiths that would write the file wait until this one is done.
 */
void model_file_open_to_edit(session *work);

void model_file_write(session *work, const kith_model *model);

/* Writes the session's model, and with --json describes it. */
void save_model(session *work);

#endif
