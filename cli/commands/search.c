#include "commands/command.h"
#include "output/records.h"

typedef struct {
    session *work;
    bool has_ids; /* the model */
    column_list kept, shown;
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

static void write_model_cells(listing *self, size_t row, column_list list)
{
    char buffer[KITH_CELL_BYTES];
    for (size_t i = 0; i < list.n_columns; i++)
        records_text(&self->rows, kith_model_text(self->work->model, row, list.columns[i], buffer));
}

static void write_kept_cells(listing *self, size_t row)
{
    const kith_table *part = self->work->second.table;
    char buffer[KITH_CELL_BYTES];
    if (!part)
        write_model_cells(self, row, self->kept);
    for (size_t i = 0; part && i < self->kept.n_columns; i++)
        records_text(&self->rows, kith_table_text(part, row, self->kept.columns[i], buffer));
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
            write_kept_cells(self, first_query + query);
            records_count(rows, i - start + 1);
            write_model_row(self, (size_t)lists->rows[i]);
            records_number(rows, lists->distances[i]);
            write_model_cells(self, (size_t)lists->rows[i], self->shown);
        }
        self->n_queries++;
        self->n_outside += start == end;
    }
    return !rows->out->failure;
}

static bool is_capped(const settings *asked)
{
    return asked->given[OPTION_K] && asked->given[OPTION_RADIUS];
}

static kith_status search_part(void *context, const kith_table *part)
{
    session *work = ((listing *)context)->work;
    kith_query_options searching = {.has_max_distance = is_capped(work->asked),
                                    .max_distance = work->asked->parameters.radius,
                                    .filter = work->asked->filter,
                                    .on_batch = write_lists,
                                    .context = context,
                                    .diagnostics = &work->diagnostics,
                                    .run = with_progress};
    return kith_model_search(work->model, part, &searching, NULL, &work->error);
}

static void begin_records(listing *self)
{
    session *work = self->work;
    const kith_table *own = kith_model_describe(work->model).like;
    const size_t n_before = 1 + self->kept.n_columns,
                 n_fields = n_before + 3 + self->shown.n_columns;
    const char **names = allocate(n_fields, sizeof *names);
    names[0] = "query";
    names[n_before] = "rank";
    names[n_before + 1] = "neighbor";
    names[n_before + 2] = "distance";
    fields_name(names, n_fields, n_before + 3, own, self->shown, "neighbor_");
    fields_name(names, n_fields, 1, work->second.table ? work->second.table : own, self->kept,
                "query_");
    self->rows = records_begin(work->out, work->as_json, names, n_fields);
}

static void run_search(session *work)
{
    const settings *asked = work->asked;
    work->streams = true;
    session_load(work, TO_SEARCH);
    listing self = {.work = work, .has_ids = kith_model_describe(work->model).has_ids};
    self.shown = fields_find(work, NULL, OPTION_SHOW, asked->show);
    self.kept = fields_find(work, work->second.table, OPTION_KEEP, asked->keep);

    kith_fit_options fitting = fit_options_of(work, true);
    default_search_k(work, &fitting.parameters);
    if (work->is_loaded && !settings_fix_neighbours(asked))
        fitting.parameters.k = limit_k(work, kith_model_describe(work->model).applied.k);
    if (is_capped(asked)) {
        fitting.parameters.given &= ~KITH_GIVEN(KITH_SETTING_RADIUS);
        fitting.parameters.radius = 0;
    }
    fit_model(work, fitting);

    begin_records(&self);
    progress_begin("searching");
    stream_queries(work, search_part, &self);
    records_end(&self.rows);
    if (self.n_outside > 0)
        log_warning(
            "%s of %s queries had no row %s, and are not listed",
            kith_with_commas(self.n_outside).text, kith_with_commas(self.n_queries).text,
            kith_reach_in_words(is_capped(asked) ? 0 : kith_model_describe(work->model).applied.k,
                                settings_filter(asked)));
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
                "  kith search cities.csv --id name --metric haversine --radius 50\n"
                "  kith search houses.csv --label price --same city --before sold --show price\n",
    .run = run_search,
};
