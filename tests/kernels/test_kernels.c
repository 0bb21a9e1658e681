/* The codes' kernels against scalar arithmetic. (The exact ones are tested in tests/index.) */
#include "base/memory.h"
#include "base/random.h"
#include "index/engines/quantized/quantized.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MAX_ROWS = 64, N_QUERIES = 9, ROOM = MAX_ROWS + KITH_SHORTLIST_PAD };

typedef enum { FILL_RANDOM, FILL_EXTREMES, FILL_SPIKES } fill;

static const kith_kernels *kernels_of(void **state)
{
    const kith_isa *isa = *state;
    if (!isa->is_supported())
        skip();
    return isa->kernels;
}

/* Extremes make every code its largest or smallest, where narrow sums would saturate. Spikes do so
 * in the first two columns alone. */
static float *make_vectors(size_t n, size_t n_used, size_t width, kith_coding coding, fill how,
                           kith_random *random)
{
    float *values = kith_allocate_zeroed(n * width, sizeof *values);
    assert_non_null(values);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n_used; j++) {
            double unit = how == FILL_RANDOM ? kith_random_unit(random) : (double)(i % 2);
            unit = how == FILL_SPIKES && j >= 1 + i % 4 / 2 ? 0.5 : unit;
            values[i * width + j] = (float)(coding == KITH_CODING_SAD ? 255 * unit : 2 * unit - 1);
        }
    return values;
}

static double distance(kith_coding coding, const float *a, const float *b, size_t n)
{
    bool is_squared = coding == KITH_CODING_DOT || coding == KITH_CODING_FLOAT_2;
    double total = 0;
    for (size_t j = 0; j < n; j++) {
        double d = fabs((double)a[j] - b[j]);
        if (coding == KITH_CODING_FLOAT_MAX)
            total = d > total ? d : total;
        else
            total += is_squared ? d * d : d;
    }
    return is_squared ? sqrt(total) : total;
}

typedef struct {
    float bounds[ROOM];
    uint32_t positions[ROOM];
    kith_shortlist list;
    kith_coded_query coded;
} query;

/* Rows within the limit are kept, with a true bound; rows well past it are not. */
static void check_shortlist(const kith_shortlist *list, const double *distances, size_t n_rows,
                            double looseness)
{
    size_t entry = 0;
    for (size_t row = 0; row < n_rows; row++) {
        if (entry == list->n || list->positions[entry] != row) {
            assert_true(distances[row] > list->limit);
            continue;
        }
        assert_true(list->bounds[entry] <= distances[row]);
        assert_true(list->bounds[entry++] >= distances[row] - looseness);
        assert_true(distances[row] <= list->limit + looseness);
    }
    assert_int_equal(entry, list->n);
}

static double minus_product(const float *a, const float *b, size_t n)
{
    double total = 0;
    for (size_t j = 0; j < n; j++)
        total -= (double)a[j] * b[j];
    return total;
}

static void check_tiles(const kith_kernels *kernels, kith_coding coding, bool is_product,
                        size_t n_rows, size_t n_used, fill how)
{
    kith_random random = {n_rows * 1000 + n_used};
    kith_quantized quantized = {.width = kith_round_up(n_used, KITH_FLOAT_PAD),
                                .coding = coding,
                                .shape = kernels->panel_shape(coding)};
    const size_t width = quantized.width;
    quantized.n_groups = coding >= KITH_CODING_FLOAT_2
                             ? n_used
                             : kith_divide_up(n_used, quantized.shape.group_bytes);
    quantized.panel_bytes =
        quantized.shape.rows *
        (sizeof(kith_code_header) + quantized.n_groups * quantized.shape.group_bytes);
    float *rows = make_vectors(n_rows, n_used, width, coding, how, &random);
    float *points = make_vectors(N_QUERIES, n_used, width, coding, how, &random);
    uint8_t *panel = kith_allocate(quantized.panel_bytes, 1);
    uint8_t *codes = kith_allocate(N_QUERIES, kith_coded_query_bytes(width));
    float error_bounds[MAX_ROWS] = {0};
    kith_code_vectors_pack(kernels, &quantized,
                           &(kith_code_vectors){.values = rows, .error_bounds = error_bounds},
                           n_rows, codes, panel);

    query queries[N_QUERIES];
    const kith_coded_query *coded_queries[N_QUERIES];
    double distances[N_QUERIES][MAX_ROWS];
    for (size_t q = 0; q < N_QUERIES; q++) {
        for (size_t row = 0; row < n_rows; row++)
            distances[q][row] =
                is_product ? minus_product(points + q * width, rows + row * width, width)
                           : distance(coding, points + q * width, rows + row * width, width);
        const double chosen = distances[q][q % n_rows];
        float limit = q == 0 ? INFINITY : (float)(chosen + fabs(chosen) * 0x1p-19);
        queries[q].list = (kith_shortlist){queries[q].bounds, queries[q].positions, 0, limit};
        queries[q].coded = kernels->code_query(coding, points + q * width, width, 0,
                                               codes + q * kith_coded_query_bytes(width));
        queries[q].coded.shortlist = &queries[q].list;
        queries[q].coded.is_product = is_product;
        coded_queries[q] = &queries[q].coded;
    }
    kernels->scan_codes(&(kith_panels){coding, panel, 1, quantized.n_groups, 0, NULL},
                        coded_queries, N_QUERIES);

    /* Twice the two error bounds: at worst half a step a coordinate. */
    double looseness = is_product                  ? 0.08 * (double)n_used
                       : coding == KITH_CODING_DOT ? 0.08 * sqrt((double)n_used)
                       : coding == KITH_CODING_SAD ? 2.1 * (double)n_used
                                                   : 1e-3 * (double)n_used;
    for (size_t q = 0; q < N_QUERIES; q++)
        check_shortlist(&queries[q].list, distances[q], n_rows, looseness);

    /* A pair is kept by the larger of its query's limit and its row's. */
    if (coding == KITH_CODING_DOT && !is_product) {
        float row_limits[MAX_ROWS];
        for (size_t row = 0; row < MAX_ROWS; row++)
            row_limits[row] = queries[1].list.limit;
        for (size_t q = 0; q < N_QUERIES; q++)
            queries[q].list.n = 0;
        kernels->scan_pairs(&(kith_panels){coding, panel, 1, quantized.n_groups, 0, NULL},
                            row_limits, coded_queries, N_QUERIES);
        for (size_t q = 0; q < N_QUERIES; q++) {
            queries[q].list.limit = fmaxf(queries[q].list.limit, row_limits[0]);
            check_shortlist(&queries[q].list, distances[q], n_rows, looseness);
        }
    }
    free(rows);
    free(points);
    free(panel);
    free(codes);
}

static void tiles_bound_distances_around_their_edges(void **state)
{
    const kith_kernels *kernels = kernels_of(state);
    for (kith_coding coding = KITH_CODING_DOT; coding <= KITH_CODING_FLOAT_MAX; coding++)
        for (size_t n_used = 1; n_used <= 130; n_used++) {
            size_t panel_rows = kernels->panel_shape(coding).rows;
            check_tiles(kernels, coding, false, 1 + n_used % panel_rows, n_used, FILL_RANDOM);
            check_tiles(kernels, coding, false, panel_rows, n_used, FILL_EXTREMES);
            for (fill how = FILL_RANDOM; coding == KITH_CODING_DOT && how <= FILL_SPIKES; how++)
                check_tiles(kernels, coding, true, 1 + n_used % panel_rows, n_used, how);
        }
}

/* A tile of differences looks at its sums on the way, from 256 columns on. */
static void wide_tiles_that_stop_early_lose_no_row(void **state)
{
    const kith_kernels *kernels = kernels_of(state);
    for (size_t n_used = 250; n_used < 1300; n_used += 53)
        check_tiles(kernels, KITH_CODING_SAD, false, kernels->panel_shape(KITH_CODING_SAD).rows,
                    n_used, FILL_RANDOM);
}

static void check_rescan(const kith_kernels *kernels, bool is_fine, bool is_product, size_t n_rows,
                         size_t n_used, fill how)
{
    kith_random random = {n_used};
    const size_t width = kith_padded(n_used);
    float *vectors = make_vectors(n_rows + 1, n_used, width, KITH_CODING_WHOLE, how, &random);
    const float *point = vectors + n_rows * width;
    kith_code_header headers[MAX_ROWS];
    kith_coded_rows rows = {NULL, headers, kith_round_up(width, KITH_CODE_PAD)};
    rows.codes = kith_allocate(n_rows, rows.width);
    uint8_t *codes = kith_allocate_zeroed(kith_coded_query_bytes(2 * rows.width), 1);
    double distances[MAX_ROWS];
    query one = {.list = {one.bounds, one.positions, n_rows, 0}};
    for (uint32_t row = 0; row < n_rows; row++) {
        const float *vector = vectors + row * width;
        kith_coded_rows_put(kernels, vector, width, 0, &rows, one.positions[row] = row);
        distances[row] = is_product ? minus_product(point, vector, width)
                                    : distance(KITH_CODING_DOT, point, vector, width);
    }
    one.list.limit = (float)(distances[0] + fabs(distances[0]) * 0x1p-19);
    one.coded = is_fine ? kernels->code_query_finely(point, width, 0, codes)
                        : kernels->code_query(KITH_CODING_WHOLE, point, width, 0, codes);
    one.coded.shortlist = &one.list;
    one.coded.is_product = is_product;
    kernels->rescan_codes(&rows, &one.coded, 0);
    check_shortlist(&one.list, distances, n_rows,
                    (is_fine ? 0.02 : 0.05) * (is_product ? (double)n_used : sqrt((double)n_used)));
    free(vectors);
    free(rows.codes);
    free(codes);
}

static void rescanning_bounds_distances(void **state)
{
    const kith_kernels *kernels = kernels_of(state);
    for (unsigned kind = 0; kind < 4; kind++) {
        for (size_t n_used = 1; n_used <= 130; n_used++)
            check_rescan(kernels, kind & 1, kind & 2, 1 + n_used % 37, n_used, (fill)(n_used % 3));
        check_rescan(kernels, kind & 1, kind & 2, 3, KITH_MAX_CODE_WIDTH, FILL_EXTREMES);
    }
}

static void only_a_query_with_a_spike_is_coded_finely(void **state)
{
    enum { WIDTH = 512 };
    const kith_kernels *kernels = kernels_of(state);
    const kith_coded_rows rows = {.width = WIDTH};
    float *vector =
        make_vectors(1, WIDTH, WIDTH, KITH_CODING_WHOLE, FILL_RANDOM, &(kith_random){1});
    uint8_t codes[3 * WIDTH];
    assert_false(kith_coded_rows_code_query(kernels, &rows, vector, WIDTH, 0, codes).is_fine);
    vector[7] = 100;
    const kith_coded_query coded =
        kith_coded_rows_code_query(kernels, &rows, vector, WIDTH, 0, codes);
    assert_true(coded.is_fine && kith_header_error_bound(coded.header) < 0.05F);
    free(vector);
}

static void projecting_shorts_is_exact(void **state)
{
    enum { N_ROWS = 13, DEPTH = 48, WIDTH = 80, STRIDE = 96 };
    const kith_kernels *kernels = kernels_of(state);
    kith_random random = {1};
    int16_t rows[N_ROWS][DEPTH], basis[DEPTH / 2][STRIDE][2];
    for (size_t row = 0; row < N_ROWS; row++) {
        float y[DEPTH];
        for (size_t j = 0; j < DEPTH; j++)
            y[j] = (float)kith_random_below(&random, 2001) - 1000;
        int64_t length_sq = kernels->round_to_shorts(y, DEPTH, 4.25F, rows[row]);
        for (size_t j = 0; j < DEPTH; j++) {
            assert_true(rows[row][j] == rintf(y[j] * 4.25F));
            length_sq -= (int64_t)rows[row][j] * rows[row][j];
        }
        assert_int_equal(length_sq, 0);
    }
    for (size_t j = 0; j < DEPTH; j++)
        for (size_t i = 0; i < STRIDE; i++)
            basis[j / 2][i][j % 2] = (int16_t)((int)kith_random_below(&random, 9001) - 4500);
    int32_t sums[N_ROWS][STRIDE];
    kernels->project(*rows, N_ROWS, DEPTH, **basis, WIDTH, STRIDE, *sums);
    for (size_t row = 0; row < N_ROWS; row++)
        for (size_t i = 0; i < WIDTH; i++) {
            int64_t sum = 0;
            for (size_t j = 0; j < DEPTH; j++)
                sum += (int64_t)rows[row][j] * basis[j / 2][i][j % 2];
            assert_true(sums[row][i] == sum);
        }
}

static void sums_do_not_overflow_at_the_widest(void **state)
{
    check_tiles(kernels_of(state), KITH_CODING_DOT, false, 2, KITH_MAX_CODE_WIDTH, FILL_EXTREMES);
    check_tiles(kernels_of(state), KITH_CODING_SAD, false, 2, KITH_MAX_CODE_WIDTH, FILL_EXTREMES);
}

static void the_product_of_small_integers_is_exact(void **state)
{
    enum { N_ROWS = 13, DEPTH = 7, WIDTH = 80 };
    float a[DEPTH][N_ROWS];
    float b[DEPTH][WIDTH];
    float product[N_ROWS][WIDTH];
    kith_random random = {1};
    for (size_t j = 0; j < DEPTH; j++)
        for (size_t i = 0; i < WIDTH; i++) {
            a[j][i % N_ROWS] = (float)kith_random_below(&random, 19) - 9;
            b[j][i] = (float)kith_random_below(&random, 19) - 9;
        }
    kernels_of(state)->multiply(&(kith_floats){*a, N_ROWS, DEPTH, 1, N_ROWS}, *b, WIDTH, WIDTH,
                                *product);
    for (size_t row = 0; row < N_ROWS; row++)
        for (size_t column = 0; column < WIDTH; column++) {
            float sum = 0;
            for (size_t j = 0; j < DEPTH; j++)
                sum += a[j][row] * b[j][column];
            assert_true(product[row][column] == sum);
        }
}

static void taking_the_lowest_loses_nothing_within_the_limit(void **state)
{
    for (size_t n = 0; n <= MAX_ROWS; n++) {
        query one = {.list = {one.bounds, one.positions, n, 45}};
        float bounds[MAX_ROWS];
        size_t n_within = 0;
        for (uint32_t i = 0; i < n; i++) {
            one.bounds[i] = bounds[i] = (float)(i * 37 % 61);
            one.positions[i] = i;
            n_within += bounds[i] <= 45;
        }
        uint32_t taken[ROOM];
        size_t n_taken = kernels_of(state)->take_lowest(&one.list, 8, INFINITY, taken);
        assert_in_range(n_taken, kith_min(8, n_within), 2 * 8);
        assert_int_equal(n_taken + one.list.n, n_within);
        for (size_t i = 0; i < one.list.n; i++) {
            assert_true(one.bounds[i] == bounds[one.positions[i]] && one.bounds[i] <= 45);
            for (size_t t = 0; t < n_taken; t++)
                assert_true(bounds[taken[t]] < one.bounds[i]);
        }
    }
}

static void picking_loses_nothing_within_the_limit(void **state)
{
    for (size_t n = 0; n <= KITH_MAX_PICKS; n += 1 + n / 16) {
        double values[KITH_MAX_PICKS];
        size_t n_within = 0;
        for (size_t i = 0; i < n; i++) {
            values[i] = i % 9 == 8 ? NAN : 0.1 * (double)(i * 37 % 61);
            n_within += values[i] <= 0.1 * 20;
        }
        uint32_t picks[KITH_MAX_PICKS];
        assert_int_equal(kernels_of(state)->pick(values, n, 0.1 * 20, true, picks), n_within);
        bool is_picked[KITH_MAX_PICKS] = {0};
        for (size_t i = 0; i < n_within; i++) {
            assert_true(values[picks[i]] <= 0.1 * 20 && !is_picked[picks[i]]);
            assert_true(i == 0 || n_within > 64 || values[picks[i - 1]] <= values[picks[i]]);
            is_picked[picks[i]] = true;
        }
    }
}

/* Codes them all as rows of one panel or more, and the first few as queries. */
static void score_vectors(const kith_kernels *kernels, const float *vectors, size_t width,
                          float *scores)
{
    kith_quantized layout = {.shape = kernels->panel_shape(KITH_CODING_DOT), .n_groups = width / 4};
    const size_t n_rows = layout.shape.rows,
                 panel_bytes = n_rows * (sizeof(kith_code_header) + width);
    KITH_SCOPED_BLOCK uint8_t *bytes = kith_allocate(MAX_ROWS / n_rows, panel_bytes);
    KITH_SCOPED_BLOCK uint8_t *codes = kith_allocate(N_QUERIES, kith_coded_query_bytes(width));
    assert_true(bytes && codes);
    for (size_t i = 0; i < MAX_ROWS; i++)
        kith_panel_put(&layout,
                       kernels->scores.code(vectors + i * width, width, 0, false, codes).header,
                       codes, i % n_rows, bytes + i / n_rows * panel_bytes);
    query queries[N_QUERIES];
    const kith_coded_query *each[N_QUERIES];
    for (size_t q = 0; q < N_QUERIES; q++) {
        queries[q].coded = kernels->scores.code(vectors + q * width, width, 0, true,
                                                codes + q * kith_coded_query_bytes(width));
        queries[q].list = (kith_shortlist){queries[q].bounds, queries[q].positions, 0, INFINITY};
        queries[q].coded.shortlist = &queries[q].list;
        each[q] = &queries[q].coded;
    }
    const kith_panels panels = {KITH_CODING_DOT, bytes, MAX_ROWS / n_rows,
                                .n_groups = layout.n_groups};
    kernels->scores.score(&panels, each, N_QUERIES, scores, MAX_ROWS);
    kernels->scores.scan(&panels, each, N_QUERIES);
    for (size_t q = 0; q < N_QUERIES; q++) {
        kith_shortlist *list = &queries[q].list;
        assert_memory_equal(list->bounds, scores + q * MAX_ROWS, MAX_ROWS * sizeof *scores);
        const float kth = list->limit = kernels->scores.kth_lowest(list, q + 1);
        size_t n_below = 0, n_within = 0;
        for (size_t i = 0; i < MAX_ROWS; i++) {
            n_below += list->bounds[i] < kth;
            n_within += list->bounds[i] <= kth;
        }
        assert_in_range(q + 1, n_below + 1, n_within);
        uint32_t picks[ROOM];
        assert_int_equal(
            kernels->scores.between(scores + q * MAX_ROWS, MAX_ROWS, -INFINITY, kth, picks),
            n_within);
        kernels->scores.trim(list);
        assert_int_equal(list->n, n_within);
        assert_memory_equal(list->positions, picks, n_within * sizeof *picks);
    }
}

static void scores_are_close_and_have_the_same_bits_everywhere(void **state)
{
    const kith_kernels *kernels = kernels_of(state);
    kith_random random = {0};
    for (size_t n_used = 5; n_used < 400; n_used += 29) {
        const size_t width = kith_padded(n_used);
        KITH_SCOPED_BLOCK float *vectors =
            make_vectors(MAX_ROWS, n_used, width, KITH_CODING_DOT,
                         n_used % 3 ? FILL_RANDOM : FILL_EXTREMES, &random);
        float scores[N_QUERIES * MAX_ROWS], portable[N_QUERIES * MAX_ROWS];
        score_vectors(kernels, vectors, width, scores);
        score_vectors(&kith_kernels_portable, vectors, width, portable);
        assert_memory_equal(scores, portable, sizeof scores);
        for (size_t i = 0; i < (size_t)N_QUERIES * MAX_ROWS; i++) {
            const float *own = vectors + i / MAX_ROWS * width,
                        *row = vectors + i % MAX_ROWS * width;
            double score = 0;
            for (size_t j = 0; j < n_used; j++)
                score += row[j] * (row[j] - 2 * own[j]);
            assert_true(fabs(scores[i] - score) < 0.06 * (double)n_used);
        }
    }
}

int main(void)
{
    int n_failed = 0;
    for (size_t i = 0; i < kith_n_isas; i++) {
        void *isa = (void *)&kith_isas[i];
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(tiles_bound_distances_around_their_edges, isa),
            cmocka_unit_test_prestate(wide_tiles_that_stop_early_lose_no_row, isa),
            cmocka_unit_test_prestate(rescanning_bounds_distances, isa),
            cmocka_unit_test_prestate(only_a_query_with_a_spike_is_coded_finely, isa),
            cmocka_unit_test_prestate(projecting_shorts_is_exact, isa),
            cmocka_unit_test_prestate(sums_do_not_overflow_at_the_widest, isa),
            cmocka_unit_test_prestate(the_product_of_small_integers_is_exact, isa),
            cmocka_unit_test_prestate(taking_the_lowest_loses_nothing_within_the_limit, isa),
            cmocka_unit_test_prestate(scores_are_close_and_have_the_same_bits_everywhere, isa),
            cmocka_unit_test_prestate(picking_loses_nothing_within_the_limit, isa),
        };
        n_failed += cmocka_run_group_tests_name(kith_isas[i].name, tests, NULL, NULL);
    }
    return n_failed;
}
