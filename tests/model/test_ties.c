/* Shared places, against a vote that looks at every row. */
#include "base/random.h"
#include "model/ties/neighbourhoods.h"
#include "support/made_up.h"

#include <math.h>

enum { N_ROWS = 360, N_COLUMNS = 3, N_CLASSES = 3 };

typedef struct {
    made_up table;
    kith_model *model;
    size_t groups[N_ROWS];
    double keys[N_ROWS];
    int64_t numbers[N_ROWS];
} fixture;

/* Few levels give runs of equal rows. Many give ties between distinct rows. */
static void start(fixture *f, size_t n_levels, bool with_classes, size_t k, uint64_t seed)
{
    f->table = make_up(N_ROWS, N_COLUMNS, 0.5, seed);
    for (size_t i = 0; i < N_ROWS * N_COLUMNS; i++)
        f->table.features[i] = floor(f->table.features[i] * (double)n_levels);
    kith_random random = {seed};
    for (size_t row = 0; row < N_ROWS; row++) {
        f->groups[row] = kith_random_below(&random, 9);
        f->keys[row] = (double)kith_random_below(&random, 12);
        f->numbers[row] = (int64_t)row;
    }
    f->model = made_up_model(&f->table, with_classes);
    kith_fit_options options = {
        .parameters = {.k = k, .metric = KITH_MANHATTAN, .scale = KITH_SCALE_NONE}};
    assert_int_equal(kith_model_fit(f->model, &options, NULL), KITH_OK);
}

static double distance_between(const made_up *table, size_t a, size_t b)
{
    double sum = 0;
    for (size_t c = 0; c < N_COLUMNS; c++)
        sum += fabs(table->features[a * N_COLUMNS + c] - table->features[b * N_COLUMNS + c]);
    return sum;
}

/* Deals out k places distance by distance. Writes the classes' shares, and then the mean value. */
static void vote_plainly(const made_up *table, const kith_row_filter *filter, size_t query,
                         size_t k, double outcome[N_CLASSES + 1])
{
    double n_dealt = 0;
    for (int distance = 0; distance < 12 * N_COLUMNS && n_dealt < (double)k; distance++) {
        double n_tied = 0, sums[N_CLASSES + 1] = {0};
        for (size_t row = 0; row < N_ROWS; row++)
            if (distance_between(table, query, row) == distance &&
                kith_row_filter_passes(filter, query, row)) {
                n_tied++;
                sums[table->classes[row]]++;
                sums[N_CLASSES] += table->values[row];
            }
        double n_places = fmin(n_tied, (double)k - n_dealt);
        for (size_t i = 0; n_tied > 0 && i <= N_CLASSES; i++)
            outcome[i] += sums[i] * n_places / n_tied;
        n_dealt += n_places;
    }
    for (size_t i = 0; n_dealt > 0 && i <= N_CLASSES; i++)
        outcome[i] /= n_dealt;
}

/* Returns how many queries had a tie that ran past their list. */
static size_t compare_votes(const fixture *f, kith_row_filter filter, size_t depth)
{
    const kith_model *model = f->model;
    const kith_queries queries = {model, kith_rows_view(&model->rows), .points = model->points};
    kith_job job;
    kith_job_start(&job, NULL, N_ROWS);
    KITH_SCOPED_NEIGHBOURHOODS near = kith_queries_neighbourhoods(&queries, depth, false, &job);
    near.search.filter = filter;
    KITH_SCOPED_VOTING voting = {0};
    kith_status status = kith_model_start_voting(model, false, &voting, NULL);
    size_t n_tallied = 0;
    while (kith_neighbourhoods_next(&near, &status, NULL))
        for (size_t i = 0; i < near.n_items; i++) {
            double expected[N_CLASSES + 1] = {0}, shares[N_CLASSES];
            vote_plainly(&f->table, &filter, near.first + i, model->vote.k, expected);
            assert_int_equal(kith_voting_take(&voting, &near.items[i], NULL, i, NULL), KITH_OK);
            n_tallied += near.items[i].n_tallies > 0;
            kith_voting_class_shares(&voting, shares);
            for (size_t c = 0; c < voting.targets.n_classes; c++)
                assert_true(fabs(shares[c] - expected[c]) < 1e-12);
            if (voting.targets.values && voting.voters.n > 0)
                assert_true(fabs(kith_voters_mean(&voting.voters, voting.targets.values, 1) -
                                 expected[N_CLASSES]) < 1e-12);
        }
    assert_int_equal(status, KITH_OK);
    return n_tallied;
}

static void ties_share_their_places_under_any_filter(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        static fixture f;
        const bool repeats = seed & 1;
        const size_t k = seed & 4 ? 90 : 4;
        start(&f, repeats ? 2 : 12, seed & 2, k, seed);
        assert_int_equal(f.model->distinct.index != NULL, repeats);
        const kith_row_filter filters[] = {
            {0},
            {.excluded = f.numbers},
            {.excluded = f.numbers, .row_groups = f.groups, .query_groups = f.groups},
            {.row_groups = f.groups, .query_groups = f.groups, .within_group = true},
            {.excluded = f.numbers, .row_keys = f.keys, .query_keys = f.keys},
            {.row_groups = f.groups,
             .query_groups = f.groups,
             .row_keys = f.keys,
             .query_keys = f.keys},
        };
        size_t n_tallied = 0;
        for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
            n_tallied += compare_votes(&f, filters[i], k) + compare_votes(&f, filters[i], k + 30);
        assert_true(n_tallied > N_ROWS);
        kith_model_free(f.model);
        made_up_free(&f.table);
    }
}

static int32_t winner_of(size_t k, size_t n, const double *distances, const int32_t *classes)
{
    static const int64_t rows[] = {0, 1, 2, 3, 4, 5};
    const kith_neighbourhood near = {n, rows, distances, .shares_ties = true};
    KITH_SCOPED_VOTING voting = {{classes, .n_classes = 3}, .n_rows = n};
    assert_int_equal(kith_voting_start(&voting, &(kith_vote_options){.k = k}, NULL), KITH_OK);
    assert_int_equal(kith_voting_take(&voting, &near, NULL, 0, NULL), KITH_OK);
    assert_true(kith_voting_is_even(&voting));
    return voting.lead.winner;
}

static void an_even_vote_drops_a_tie_as_a_whole(void **state)
{
    (void)state;
    assert_int_equal(winner_of(3, 4, (double[]){1, 2, 3, 3}, (int32_t[]){2, 1, 1, 2}), 2);
    assert_int_equal(winner_of(4, 5, (double[]){1, 3, 3, 3, 3}, (int32_t[]){2, 0, 0, 1, 1}), 0);
    assert_int_equal(winner_of(2, 4, (double[]){1, 3, 3, 3}, (int32_t[]){2, 0, 0, 0}), 2);
    assert_int_equal(winner_of(1, 2, (double[]){1, 1}, (int32_t[]){2, 1}), 1);
}

static void a_tally_keeps_extreme_values(void **state)
{
    (void)state;
    const kith_targets targets = {.values = (double[]){1.5e308, -1.5e308, 1.5e308, 0.1, 0.1}};
    kith_tally wide = kith_tally_of_row(&targets, 0), even = kith_tally_of_row(&targets, 3);
    for (size_t row = 1; row < 5; row++) {
        kith_tally one = kith_tally_of_row(&targets, row);
        kith_tally_merge(row < 3 ? &wide : &even, &one);
    }
    assert_true(fabs(kith_tally_mean(&wide) / 0.5e308 - 1) < 1e-15);
    assert_true(kith_tally_mean(&even) == 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_share_their_places_under_any_filter),
        cmocka_unit_test(an_even_vote_drops_a_tie_as_a_whole),
        cmocka_unit_test(a_tally_keeps_extreme_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
