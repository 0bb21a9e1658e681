#include "command.h"
#include "progress.h"
#include "records.h"
#include "stream/queries.h"

/* Names rows by their ids, or else by their numbers. */
typedef struct {
    const kith_dataset *dataset;
    kith_dataset_info info;
} row_names;

static void write_row_name(records *rows, const row_names *names, size_t row)
{
    char buffer[KITH_CELL_BYTES];
    if (names->info.id_column == KITH_NO_COLUMN)
        records_count(rows, kith_dataset_row_number(names->dataset, row));
    else
        records_text(rows, kith_table_text(names->info.table, row, names->info.id_column, buffer));
}

typedef struct {
    const session *work;
    records rows;
    size_t n_queries, n_lonely;
} listing;

static bool write_lists(void *context, size_t first_query, const kith_neighbours *found)
{
    listing *self = context;
    const session *work = self->work;
    row_names source = {work->training, kith_dataset_describe(work->training)}, queries = source;
    if (work->queries)
        queries = (row_names){work->queries, kith_dataset_describe(work->queries)};

    records *rows = &self->rows;
    for (size_t query = 0; query < found->n_queries && !rows->out->failure; query++) {
        size_t start = kith_neighbours_start(found, query);
        size_t end = kith_neighbours_start(found, query + 1);
        for (size_t i = start; i < end; i++) {
            write_row_name(rows, &queries, first_query + query);
            records_count(rows, i - start + 1);
            write_row_name(rows, &source, (size_t)found->rows[i]);
            records_number(rows, found->distances[i]);
        }
        self->n_queries++;
        self->n_lonely += start == end;
    }
    return !rows->out->failure;
}

static kith_status search_part(void *context, kith_error *error)
{
    const session *work = ((listing *)context)->work;
    kith_status status =
        kith_model_search_each(work->model, work->queries, write_lists, context, error);
    return status == KITH_ERR_CANCELLED ? KITH_OK : status; /* the output tells its own failure */
}

static exit_code run_search(session *work, output *out)
{
    work->streams = true;
    exit_code code = session_load(work, TO_SEARCH);
    if (!code)
        code = session_fit(work);
    if (code)
        return code;

    static const char *const fields[] = {"query", "rank", "neighbor", "distance"};
    listing self = {work, .rows = records_begin(out, work->asked->given[OPTION_JSON], fields,
                                                sizeof fields / sizeof *fields)};
    progress_begin("searching");
    code = queries_answer(work, out, search_part, &self);
    records_end(&self.rows);
    if (!code && self.n_lonely > 0)
        tell_warning("%s of %s queries had no row inside the radius, and are not listed",
                     numeral_with_commas(self.n_lonely).text,
                     numeral_with_commas(self.n_queries).text);
    return code;
}

const command_spec search_command = {
    .name = "search",
    .bit = FOR_SEARCH,
    .operands = "SOURCE [QUERIES]",
    .min_files = 1,
    .max_files = 2,
    .summary = "list neighbours and their distances",
    .description = "Lists the nearest rows of SOURCE for each row of QUERIES, as "
                   "query,rank,neighbor,distance. Without QUERIES, each row is searched against "
                   "the others. Rows are named by their ids, or numbered from 1. By default k is "
                   "5, and distances are in the file's own units; a model file brings its own k, "
                   "metric and scaling.",
    .examples = "  kith search vectors.npy queries.npy -k 10 --metric cosine\n"
                "  kith search cities.csv --id name --metric haversine --radius 50\n",
    .run = run_search,
};
