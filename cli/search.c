#include "command.h"
#include "progress.h"
#include "records.h"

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

static void write_neighbours(const session *work, const kith_neighbours *found, output *out)
{
    row_names source = {work->training, kith_dataset_describe(work->training)}, queries = source;
    if (work->queries)
        queries = (row_names){work->queries, kith_dataset_describe(work->queries)};

    static const char *const fields[] = {"query", "rank", "neighbor", "distance"};
    records rows =
        records_begin(out, work->asked->given[OPTION_JSON], fields, sizeof fields / sizeof *fields);
    for (size_t query = 0; query < found->n_queries && !out->failure; query++) {
        size_t start = kith_neighbours_start(found, query);
        for (size_t i = start; i < kith_neighbours_start(found, query + 1); i++) {
            write_row_name(&rows, &queries, query);
            records_count(&rows, i - start + 1);
            write_row_name(&rows, &source, (size_t)found->rows[i]);
            records_number(&rows, found->distances[i]);
        }
    }
    records_end(&rows);
}

static void tell_lonely_queries(const kith_neighbours *found)
{
    size_t n_lonely = 0;
    for (size_t query = 0; query < found->n_queries; query++)
        n_lonely += kith_neighbours_start(found, query) == kith_neighbours_start(found, query + 1);
    if (n_lonely > 0)
        tell_warning("%s of %s queries had no row inside the radius, and are not listed",
                     numeral_with_commas(n_lonely).text,
                     numeral_with_commas(found->n_queries).text);
}

static exit_code run_search(session *work, output *out)
{
    exit_code code = session_load(work, TO_SEARCH);
    if (!code)
        code = session_fit(work);
    if (code)
        return code;

    progress_begin("searching");
    kith_neighbours found;
    kith_error error;
    code = tell_status(kith_model_search(work->model, work->queries, &found, &error), &error);
    if (code)
        return code;
    tell_lonely_queries(&found);
    write_neighbours(work, &found, out);
    kith_neighbours_free(&found);
    return SUCCESS;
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
