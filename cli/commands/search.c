#include "commands/command.h"
#include "output/records.h"

typedef struct {
    session *work;
    bool has_ids; /* the model */
    records rows;
    size_t n_queries, n_outside;
} listing;

/* Rows are named by their ids, or else by their numbers. */
static void write_model_row(listing *self, size_t row)
{
    char buffer[2 * KITH_CELL_BYTES];
    kith_named_row name = kith_model_row(self->work->model, row, buffer);
    if (self->has_ids)
        records_text(&self->rows, name.id);
    else
        records_count(&self->rows, name.number);
}

static void write_query(listing *self, size_t row)
{
    const kith_table *part = self->work->second.table;
    char buffer[KITH_CELL_BYTES];
    if (!part)
        write_model_row(self, row);
    else if (self->work->id_column != KITH_NO_COLUMN)
        records_text(&self->rows, kith_table_text(part, row, self->work->id_column, buffer));
    else
        records_count(&self->rows, kith_table_describe(part)->first_row + row + 1);
}

static bool write_lists(void *context, size_t first_query, const kith_neighbours *lists)
{
    listing *self = context;
    records *rows = &self->rows;
    for (size_t query = 0; query < lists->n_queries && !rows->out->failure; query++) {
        size_t start = kith_neighbours_start(lists, query);
        size_t end = kith_neighbours_start(lists, query + 1);
        for (size_t i = start; i < end; i++) {
            write_query(self, first_query + query);
            records_count(rows, i - start + 1);
            write_model_row(self, (size_t)lists->rows[i]);
            records_number(rows, lists->distances[i]);
        }
        self->n_queries++;
        self->n_outside += start == end;
    }
    return !rows->out->failure;
}

static kith_status search_part(void *context, const kith_table *part)
{
    session *work = ((listing *)context)->work;
    kith_query_options searching = {.on_batch = write_lists,
                                    .context = context,
                                    .diagnostics = &work->diagnostics,
                                    .run = with_progress};
    return kith_model_search(work->model, part, &searching, NULL, &work->error);
}

static void run_search(session *work)
{
    work->streams = true;
    session_load(work, TO_SEARCH);
    kith_fit_options fitting = fit_options_of(work, true);
    default_search_k(work, &fitting.parameters);
    if (work->is_loaded && !settings_fix_neighbours(work->asked))
        fitting.parameters.k = limit_k(work, kith_model_describe(work->model).applied.k);
    fit_model(work, fitting);

    static const char *const fields[] = {"query", "rank", "neighbor", "distance"};
    listing self = {.work = work, .has_ids = kith_model_describe(work->model).has_ids};
    self.rows = records_begin(work->out, work->as_json, fields, sizeof fields / sizeof *fields);
    progress_begin("searching");
    stream_queries(work, search_part, &self);
    records_end(&self.rows);
    if (self.n_outside > 0)
        log_warning("%s of %s queries had no row inside the radius, and are not listed",
                    kith_with_commas(self.n_outside).text, kith_with_commas(self.n_queries).text);
}

const command_spec search_command = {
    .name = "search",
    .bit = FOR_SEARCH,
    .operands = "SOURCE [QUERIES]",
    .second_file = IS_OPTIONAL,
    .summary = "list neighbours and their distances",
    .description =
        "Lists the nearest rows of SOURCE for each row of QUERIES, as "
        "query,rank,neighbor,distance. Without QUERIES, each row is searched against "
        "the others. Rows are named by their ids, or numbered from 1. By default k is "
        "5, and distances are in the file's own units unless it has dates or categories; "
        "a model file brings its own k, metric and scaling.",
    .examples = "  kith search vectors.npy queries.npy -k 10 --metric cosine\n"
                "  kith search cities.csv --id name --metric haversine --radius 50\n",
    .run = run_search,
};
