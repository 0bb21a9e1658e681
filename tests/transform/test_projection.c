#include "base/random.h"
#include "transform/axes.h"
#include "transform/transform.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { N_ROWS = 64, N_COLUMNS = 20 };

static double values[N_ROWS][N_COLUMNS];
static float points[N_ROWS * (N_COLUMNS + 4)];
static const kith_matrix rows = {values, KITH_FLOAT64, N_ROWS, .n_columns = N_COLUMNS};

/* Columns of a Hadamard matrix are uncorrelated, so with these sizes the variances are known: each
 * is a quarter of the last. A reflection then mixes the columns, and an offset hides them. */
static void make_known_spectrum(double size)
{
    for (unsigned row = 0; row < N_ROWS; row++) {
        double sum = 0;
        for (unsigned c = 0; c < N_COLUMNS; c++)
            sum += values[row][c] = ldexp(__builtin_parity(row & (c + 1)) ? 1 : -1, -(int)c);
        for (size_t c = 0; c < N_COLUMNS; c++)
            values[row][c] = size * (values[row][c] - 2 * sum / N_COLUMNS + 1e6);
    }
}

static void make_random(void)
{
    kith_random random = {1};
    for (size_t row = 0; row < N_ROWS; row++)
        for (size_t c = 0; c < N_COLUMNS; c++)
            values[row][c] = c == 1 ? (double)(row % 5) : kith_random_unit(&random);
}

typedef struct {
    kith_space space;
    kith_projection_kind kind;
    size_t n_dims;
    double variance;
    uint64_t seed;
    kith_run run;
} request;

static kith_status fit(request asked, kith_transforms *list, kith_error *error)
{
    kith_size size = {asked.n_dims, asked.variance, .projection = asked.kind};
    kith_fitting fitting = {&(kith_rows){.matrix = rows}, asked.space,
                            &(kith_parameters){.seed = asked.seed}, &size, .run = &asked.run};
    kith_status status = kith_transforms_fit(list, &kith_project, &fitting, error);
    kith_fitting_end(&fitting);
    return status;
}

/* Writes `points`. Only the sizes of the result may be read. */
static kith_projection project(request asked)
{
    kith_transforms list = {0};
    kith_matrix made;
    kith_arena memory = {0};
    assert_int_equal(fit(asked, &list, NULL), KITH_OK);
    assert_int_equal(
        kith_transforms_apply(&list, &(kith_rows){.matrix = rows}, NULL, &made, &memory, NULL),
        KITH_OK);
    memcpy(points, made.values, N_ROWS * made.n_columns * sizeof *points);
    kith_projection sizes = *(const kith_projection *)list.items[0];
    kith_arena_release(&memory);
    kith_transforms_clear(&list);
    return sizes;
}

static void components_come_strongest_first_at_any_magnitude(void **state)
{
    (void)state;
    const double sizes[] = {1, 1e25, 1e-25};
    for (size_t s = 0; s < 3; s++) {
        make_known_spectrum(sizes[s]);
        kith_projection info = project((request){.n_dims = 3});
        assert_true(fabs(info.variance - 63.0 / 64) < 1e-5);
        for (size_t i = 0; i < (size_t)N_ROWS * 3; i++)
            assert_true(fabs(fabsf(points[i]) / sizes[s] - ldexp(1, -(int)(i % 3))) < 1e-4);
    }
}

static void a_share_of_the_variance_takes_the_fewest_dimensions(void **state)
{
    (void)state;
    make_known_spectrum(1);
    assert_int_equal(project((request){.variance = 0.75}).n_dims, 1);
    assert_int_equal(project((request){.variance = 0.95}).n_dims, 3);
}

/* The distance from each row to its nearest other. */
static void measure(const kith_matrix *matrix, kith_space space, double *distances)
{
    kith_index *index;
    int64_t found[N_ROWS];
    assert_int_equal(kith_index_create(matrix, &(kith_index_options){.space = space}, &index, NULL),
                     KITH_OK);
    assert_int_equal(kith_index_search(index, NULL, 1, NULL, found, distances, NULL), KITH_OK);
    kith_index_free(index);
}

static void with_all_dimensions_distances_stay(void **state)
{
    (void)state;
    make_random();
    double weights[N_COLUMNS], expected[N_ROWS], distances[N_ROWS];
    for (size_t c = 0; c < N_COLUMNS; c++)
        weights[c] = 0.25 * (double)(c % 4);
    const bool is_category[N_COLUMNS] = {[1] = true};
    const kith_space spaces[] = {{.weights = weights, .is_category = is_category},
                                 {.metric = KITH_COSINE, .weights = weights}};
    const size_t n_axes[] = {N_COLUMNS + 4, N_COLUMNS};
    for (size_t s = 0; s < 2; s++)
        for (kith_projection_kind kind = 0; kind < KITH_N_PROJECTION_KINDS; kind++) {
            kith_projection info = project((request){spaces[s], kind, .n_dims = n_axes[s]});
            assert_int_equal(info.n_axes, n_axes[s]);
            measure(&rows, spaces[s], expected);
            measure(&(kith_matrix){points, KITH_FLOAT32, N_ROWS, .n_columns = info.n_dims},
                    (kith_space){.metric = spaces[s].metric}, distances);
            for (size_t row = 0; row < N_ROWS; row++)
                assert_true(fabs(distances[row] - expected[row]) < 1e-4 * expected[row]);
        }
}

static void points_are_the_same_on_every_machine(void **state)
{
    (void)state;
    make_random();
    for (size_t i = 0; i < kith_n_isas; i++) {
        setenv("KITH_ISA", kith_isas[i].name, true);
        project((request){.n_dims = 5, .seed = 7, .run.n_threads = i + 1});
        uint64_t digest = 0;
        for (size_t j = 0; j < (size_t)N_ROWS * 5; j++) {
            uint32_t bits;
            memcpy(&bits, &points[j], sizeof bits);
            digest = kith_mix(digest ^ bits);
        }
        assert_int_equal(digest, 0x548a8bce6a1355ed);
    }
    unsetenv("KITH_ISA");
}

static void refuse(request options, const char *part_of_message)
{
    kith_transforms list = {0};
    kith_error error;
    assert_int_not_equal(fit(options, &list, &error), KITH_OK);
    assert_int_equal(list.n_items, 0);
    assert_non_null(strstr(error.message, part_of_message));
}

static void what_cannot_be_projected_is_named(void **state)
{
    (void)state;
    make_random();
    refuse((request){.n_dims = 21}, "more than the 20");
    refuse((request){.variance = 1.5}, "at most 1");
    refuse((request){.kind = KITH_PROJECT_RANDOM, .variance = 0.5}, "random");
    values[3][4] = 1e200;
    refuse((request){.n_dims = 2}, "float32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(components_come_strongest_first_at_any_magnitude),
        cmocka_unit_test(a_share_of_the_variance_takes_the_fewest_dimensions),
        cmocka_unit_test(with_all_dimensions_distances_stay),
        cmocka_unit_test(points_are_the_same_on_every_machine),
        cmocka_unit_test(what_cannot_be_projected_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
