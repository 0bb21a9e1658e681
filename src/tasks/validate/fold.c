#include "tasks/validate/fold.h"

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "base/random.h"

/* Lists are held for one batch of queries at a time. */
enum { BATCH_NEIGHBOURS = 1 << 20 };

/* Relevance is fitted without the rows that it scores, a part of the table at a time. More parts
 * leave it more rows to learn from, but each costs an index. */
enum { N_PARTS = 5 };

/* A group is hidden by searching that much deeper. Past this size it is cheaper to leave its whole
 * part out of the index. */
enum { MAX_HIDDEN = 1000 };

typedef struct {
    const kith_examples *fitted_on, *training;
    kith_examples queries;
    /* If there is a panel, the training rows are its own, and so are these rows of the queries. */
    const kith_panel *panel;
    const size_t *query_rows;
    kith_tally *tally;
    size_t n_reported; /* queries of the current batch that the job has been told of */
} trial;

static bool relay_cancel(void *context, size_t n_done, size_t n_total)
{
    (void)n_done, (void)n_total;
    return kith_job_continues(&((trial *)context)->tally->plan->job);
}

static bool relay_progress(void *context, size_t n_done, size_t n_total)
{
    trial *t = context;
    kith_job_advance(&t->tally->plan->job, n_done - t->n_reported);
    t->n_reported = n_done;
    return relay_cancel(t, n_done, n_total);
}

static kith_run relay(trial *t, kith_progress_fn *progress)
{
    const kith_run *run = &t->tally->plan->job.run;
    return (kith_run){run->n_threads, run->progress ? progress : NULL, t};
}

/* Closes up the lists, to the first n_kept rows of each that are outside the query's group. */
static void hide_groups(const size_t *groups, const size_t *query_rows, size_t n_kept,
                        kith_neighbours *lists)
{
    for (size_t query = 0, to = 0; query < lists->n_queries; query++)
        for (size_t from = query * lists->k; to < (query + 1) * n_kept; from++)
            if (groups[lists->rows[from]] != groups[query_rows[query]]) {
                lists->rows[to] = lists->rows[from];
                lists->distances[to++] = lists->distances[from];
            }
    lists->k = n_kept;
}

static kith_status search_and_vote(trial *t, const kith_index *index, const kith_matrix *queries,
                                   kith_error *error)
{
    const kith_examples *training = t->training;
    size_t n_rows = training->rows.n_rows, n_hidden = t->panel ? t->panel->largest_group : 0;
    size_t n_kept = kith_min(kith_plan_largest_k(t->tally->plan) + 1, n_rows - n_hidden);
    size_t depth = n_kept + n_hidden;
    size_t batch = kith_min(kith_divide_up(BATCH_NEIGHBOURS, depth), queries->n_rows);
    int64_t *rows = kith_allocate(batch, depth * sizeof *rows);
    double *distances = kith_allocate(batch, depth * sizeof *distances), *row_weights;
    kith_status status =
        kith_tally_row_weights(t->tally, &training->targets, n_rows, &row_weights, error);
    if (!status && (!rows || !distances))
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory for %zu neighbours", batch * depth);

    kith_search_options options = {.run = relay(t, relay_progress)};
    for (size_t first = 0; !status && first < queries->n_rows; first += batch) {
        kith_matrix part =
            kith_matrix_slice(queries, first, kith_min(batch, queries->n_rows - first));
        t->n_reported = 0;
        if ((status = kith_index_search(index, &part, depth, &options, rows, distances, error)))
            break;
        relay_progress(t, part.n_rows, part.n_rows); /* the vote notices if this cancels */
        kith_neighbours lists = {part.n_rows, depth, NULL, rows, distances};
        if (t->panel)
            hide_groups(t->panel->groups, t->query_rows + first, n_kept, &lists);
        kith_targets truth = kith_targets_from(&t->queries.targets, first);
        status = kith_tally_add(t->tally, &lists, &training->targets, row_weights, &truth, error);
    }
    free(rows);
    free(distances);
    free(row_weights);
    return status;
}

static kith_status run_trial(const kith_recipe *recipe, trial *t, kith_error *error)
{
    kith_index_options options = {.algorithm = t->tally->plan->options->algorithm,
                                  .borrow = true,
                                  .run = relay(t, relay_cancel)};
    kith_preparation prepared;
    kith_matrix rows, queries;
    void *row_memory = NULL, *query_memory = NULL;
    kith_index *index = NULL;
    kith_status status = kith_prepare(t->fitted_on, recipe, &options.run, &prepared, error);
    options.space = prepared.space;
    if (!status)
        status = kith_fill_in(&t->training->rows, prepared.means, &rows, &row_memory, error);
    if (!status)
        status = kith_fill_in(&t->queries.rows, prepared.means, &queries, &query_memory, error);
    if (!status)
        status = kith_index_create(&rows, &options, &index, error);
    if (!status)
        status = search_and_vote(t, index, &queries, error);
    kith_index_free(index);
    free(row_memory);
    free(query_memory);
    kith_preparation_free(&prepared);
    return status;
}

kith_status kith_trial_held_out(const kith_recipe *recipe, const kith_examples *training,
                                const kith_examples *queries, kith_tally *tally, kith_error *error)
{
    return run_trial(recipe, &(trial){training, training, *queries, .tally = tally}, error);
}

/* Where the part of the queries that starts at `first` ends. Marks its groups. */
static size_t mark_part(const kith_panel *panel, size_t first, bool *is_marked)
{
    size_t room = kith_divide_up(panel->examples->rows.n_rows, N_PARTS);
    size_t end = first;
    for (size_t n_marked = 0; end < panel->queries.examples.rows.n_rows; end++) {
        size_t group = panel->groups[panel->query_rows[end]];
        if (is_marked[group])
            continue;
        n_marked += panel->group_sizes[group];
        if (n_marked > room && end > first)
            break;
        is_marked[group] = true;
    }
    return end;
}

kith_status kith_trial_leave_out(const kith_recipe *recipe, const kith_panel *panel,
                                 kith_tally *tally, kith_error *error)
{
    const kith_examples *all = panel->examples, *queries = &panel->queries.examples;
    trial t = {all, all, *queries, panel, panel->query_rows, .tally = tally};
    size_t n_rows = all->rows.n_rows, n_outside_part = n_rows - kith_divide_up(n_rows, N_PARTS);
    bool holds_parts_out =
        panel->largest_group > MAX_HIDDEN && kith_plan_largest_k(tally->plan) <= n_outside_part;
    if (recipe->scale != KITH_SCALE_RELEVANCE && !holds_parts_out)
        return run_trial(recipe, &t, error);

    size_t *others = kith_allocate(n_rows, sizeof *others);
    bool *is_marked = kith_allocate_zeroed(n_rows, sizeof *is_marked);
    kith_status status = KITH_OK;
    if (!others || !is_marked)
        status = kith_fail(error, KITH_ERR_MEMORY, "no memory to split %zu rows", n_rows);
    for (size_t first = 0, end; !status && first < queries->rows.n_rows; first = end) {
        end = mark_part(panel, first, is_marked);
        size_t n_others = 0;
        for (size_t row = 0; row < n_rows; row++)
            if (!is_marked[panel->groups[row]])
                others[n_others++] = row;
        for (size_t i = first; i < end; i++)
            is_marked[panel->groups[panel->query_rows[i]]] = false;

        kith_sample sample;
        t.fitted_on = &sample.examples;
        t.queries.rows = kith_matrix_slice(&queries->rows, first, end - first);
        t.queries.targets = kith_targets_from(&queries->targets, first);
        t.query_rows = panel->query_rows + first;
        status = kith_sample_take(all, others, n_others, &sample, error);
        if (!status)
            status = holds_parts_out
                         ? kith_trial_held_out(recipe, &sample.examples, &t.queries, tally, error)
                         : run_trial(recipe, &t, error);
        kith_sample_free(&sample);
    }
    free(others);
    free(is_marked);
    return status;
}

kith_status kith_panel_create(const kith_examples *examples, const size_t *groups, size_t n_groups,
                              kith_panel *panel, kith_error *error)
{
    size_t n_rows = examples->rows.n_rows;
    *panel = (kith_panel){examples, kith_allocate(n_rows, sizeof(size_t)),
                          kith_allocate_zeroed(n_rows, sizeof(size_t)),
                          .query_rows = kith_allocate(n_rows, sizeof(size_t))};
    size_t *firsts = kith_allocate_zeroed(groups ? n_groups : 0, sizeof *firsts); /* plus 1 */
    bool has_memory = panel->groups && panel->group_sizes && panel->query_rows && firsts;
    for (size_t row = 0; has_memory && row < n_rows; row++) {
        if (groups && !firsts[groups[row]])
            firsts[groups[row]] = row + 1;
        size_t group = panel->groups[row] = groups ? firsts[groups[row]] - 1 : row;
        panel->largest_group = kith_max(panel->largest_group, ++panel->group_sizes[group]);
    }
    free(firsts);
    return has_memory ? KITH_OK
                      : kith_fail(error, KITH_ERR_MEMORY, "no memory to split %zu rows", n_rows);
}

void kith_panel_free(kith_panel *panel)
{
    free(panel->groups);
    free(panel->group_sizes);
    free(panel->query_rows);
    kith_sample_free(&panel->queries);
}

void kith_draw_rows(size_t n, size_t n_drawn, uint64_t seed, size_t *rows)
{
    kith_random random = {seed};
    for (size_t row = 0, i = 0; i < n_drawn; row++)
        if (kith_random_below(&random, n - row) < n_drawn - i)
            rows[i++] = row;
}

typedef struct {
    uint64_t lot; /* of the row's group */
    size_t row;
} ticket;

static int compare_tickets(const void *left, const void *right)
{
    const ticket *a = left, *b = right;
    if (a->lot != b->lot)
        return a->lot < b->lot ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

kith_status kith_panel_draw(kith_panel *panel, size_t n_queries, uint64_t seed, kith_error *error)
{
    ticket *tickets = kith_allocate(n_queries, sizeof *tickets);
    if (!tickets)
        return kith_fail(error, KITH_ERR_MEMORY, "no memory to draw %zu rows", n_queries);
    size_t *rows = panel->query_rows;
    kith_draw_rows(panel->examples->rows.n_rows, n_queries, seed, rows);
    for (size_t i = 0; i < n_queries; i++)
        tickets[i] = (ticket){kith_mix(kith_mix(seed) + panel->groups[rows[i]]), rows[i]};
    qsort(tickets, n_queries, sizeof *tickets, compare_tickets);
    for (size_t i = 0; i < n_queries; i++)
        rows[i] = tickets[i].row;
    free(tickets);
    kith_sample_free(&panel->queries);
    return kith_sample_take(panel->examples, rows, n_queries, &panel->queries, error);
}
