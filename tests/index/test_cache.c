/* Saving an index and opening it: the same answers, the same bytes, and no harm from any damage. */
#include "base/bytes.h"
#include "base/memory.h"
#include "index/cache.h"
#include "index/index.h"
#include "index/support.h"

enum { N_QUERIES = 8, K = 5, MAX_PIECES = 64, MAX_ROWS = 36000 };

typedef struct {
    const char *engine;
    data_shape shape;
    kith_type type;
    size_t n_rows, n_columns;
    kith_index_options options;
} cache_case;

/* The rows and then the cache, with their checksums. */
typedef struct {
    kith_arena memory;
    uint8_t *bytes, *sums;
    size_t n_blocks;
    kith_checksums checksums;
    kith_matrix rows;
    kith_span cache, pieces[MAX_PIECES];
    size_t n_pieces;
} saved_file;

static void sum_block(saved_file *file, size_t block)
{
    const size_t first = block * KITH_CHECKED_BYTES;
    const size_t n_bytes = kith_min(file->checksums.n_bytes - first, KITH_CHECKED_BYTES);
    kith_put_unsigned(file->sums + 8 * block, 8, kith_hash(file->bytes + first, n_bytes, block));
}

static void save(const kith_index *index, const kith_matrix *rows, saved_file *file)
{
    *file = (saved_file){.rows = *rows};
    kith_span *pieces;
    assert_int_equal(kith_index_save(index, &file->memory, &pieces, &file->n_pieces, NULL),
                     KITH_OK);
    assert_in_range(file->n_pieces, 1, MAX_PIECES - 1);
    file->pieces[0] = (kith_span){rows->values, rows->n_rows * kith_matrix_stride(rows)};
    memcpy(file->pieces + 1, pieces, file->n_pieces++ * sizeof *pieces);
    size_t n_bytes = 0;
    for (size_t i = 0; i < file->n_pieces; i++)
        n_bytes += kith_round_up(file->pieces[i].n_bytes, KITH_PIECE_ALIGNMENT);
    uint8_t *at = file->bytes = kith_arena_zeroed(&file->memory, n_bytes, 1);
    for (kith_span *piece = file->pieces; piece < file->pieces + file->n_pieces; piece++) {
        piece->start = memcpy(at, piece->start, piece->n_bytes);
        at += kith_round_up(piece->n_bytes, KITH_PIECE_ALIGNMENT);
    }
    file->rows.values = file->bytes;
    file->cache = (kith_span){file->pieces[1].start, (size_t)((char *)at - file->pieces[1].start)};
    file->n_blocks = kith_divide_up(n_bytes, KITH_CHECKED_BYTES);
    file->sums = kith_arena_take(&file->memory, file->n_blocks, 8);
    file->checksums = (kith_checksums){
        "a.kith", file->bytes, n_bytes, file->sums,
        .is_sound = kith_arena_take(&file->memory, file->n_blocks, sizeof(atomic_bool))};
    for (size_t block = 0; block < file->n_blocks; block++)
        sum_block(file, block);
}

static kith_status open_file(saved_file *file, const kith_index_options *options,
                             kith_index **index)
{
    memset(file->checksums.is_sound, 0, file->n_blocks * sizeof(atomic_bool));
    file->checksums.is_damaged = false;
    return kith_index_open(&file->rows, options, file->cache, &file->checksums, index, NULL);
}

/* Spoils one word of each piece in turn. With the old checksums the answer must be right or an
 * error; with new ones it may be anything, but its rows must exist. */
static void check_damage(saved_file *file, const kith_index_options *options,
                         const kith_matrix *queries, const kith_neighbours *expected)
{
    static const uint32_t words[] = {0xffffffff, 0x7f800000, 0xff7fffff, 0,
                                     1,          17,         0x7ff00000, 0xc0000000};
    kith_random random = {file->cache.n_bytes};
    size_t n_refused = 0;
    for (size_t round = 0; round < 4 * file->n_pieces; round++) {
        const kith_span piece = file->pieces[round / 4];
        /* Either a word, or the whole end of a large piece, where padding is. */
        const size_t n_words =
            round % 4 < 2 ? 1 : kith_min(kith_divide_up(piece.n_bytes, 4), 1 << 14);
        const size_t n_spare = kith_divide_up(piece.n_bytes, 4) - n_words;
        const size_t first = (size_t)(piece.start - (char *)file->bytes) +
                             4 * (n_words > 1 ? n_spare : kith_random_below(&random, n_spare + 1));
        KITH_SCOPED_BLOCK void *before =
            memcpy(kith_allocate(n_words, 4), file->bytes + first, 4 * n_words);
        for (size_t i = 0; i < n_words; i++)
            memcpy(file->bytes + first + 4 * i, &words[kith_random_below(&random, 8)], 4);
        const bool is_forged = round % 2;
        const size_t first_block = first / KITH_CHECKED_BYTES,
                     end_block = kith_divide_up(first + 4 * n_words, KITH_CHECKED_BYTES);
        for (size_t block = first_block; is_forged && block < end_block; block++)
            sum_block(file, block);

        kith_index *index;
        int64_t rows[N_QUERIES * K];
        double distances[N_QUERIES * K];
        kith_status status = open_file(file, options, &index);
        assert_true(status || index || is_forged);
        if (index)
            status = kith_index_search(index, queries, K, NULL, rows, distances, NULL);
        assert_true(status == KITH_OK || status == KITH_ERR_DATA);
        n_refused += status != KITH_OK;
        for (size_t i = 0; index && !status && i < (size_t)N_QUERIES * K; i++)
            assert_in_range(rows[i], 0, file->rows.n_rows - 1);
        if (!status && !is_forged)
            assert_true(
                are_identical(&(kith_neighbours){N_QUERIES, K, NULL, rows, distances}, expected));
        kith_index_free(index);
        memcpy(file->bytes + first, before, 4 * n_words);
        for (size_t block = first_block; block < end_block; block++)
            sum_block(file, block);
    }
    assert_true(n_refused > 0);
}

static void assert_same_bytes(const kith_index *index, const saved_file *file)
{
    saved_file again;
    save(index, &file->rows, &again);
    assert_true(kith_span_equals(again.cache, file->cache));
    kith_arena_release(&again.memory);
}

static void check_filtered(const kith_index *built, const kith_index *opened,
                           const kith_matrix *queries)
{
    uint64_t allowed[MAX_ROWS / 64 + 1];
    for (size_t n_halvings = 1; n_halvings < 8; n_halvings += 6) {
        for (size_t i = 0; i <= MAX_ROWS / 64; i++) {
            allowed[i] = UINT64_MAX;
            for (size_t j = 0; j < n_halvings; j++)
                allowed[i] &= kith_mix(8 * i + j + 1);
        }
        const kith_search_options options = {.allowed = allowed};
        kith_neighbours expected = must_search(built, queries, K, options);
        assert_identical(must_search(opened, queries, K, options), &expected);
        kith_neighbours_free(&expected);
    }
}

static void check_case(const cache_case *self, const kith_matrix *all)
{
    const kith_matrix rows = kith_matrix_slice(all, 0, self->n_rows),
                      queries = kith_matrix_slice(all, self->n_rows, N_QUERIES);
    kith_index_options options = self->options;
    options.borrow = true;
    kith_index *built = must_index(&rows, options), *opened;
    assert_string_equal(kith_index_describe(built).engine, self->engine);
    kith_neighbours expected = must_search(built, &queries, K, (kith_search_options){0});
    saved_file file;
    save(built, &rows, &file);
    assert_int_equal(open_file(&file, &options, &opened), KITH_OK);
    assert_non_null(opened);
    for (size_t block = 0; (block + 1) * KITH_CHECKED_BYTES <= file.pieces[0].n_bytes; block++)
        assert_false(file.checksums.is_sound[block]);
    assert_string_equal(kith_index_describe(opened).engine, self->engine);
    assert_true(kith_index_describe(opened).recall == kith_index_describe(built).recall);
    assert_identical(must_search(opened, &queries, K, (kith_search_options){0}), &expected);
    check_filtered(built, opened, &queries);
    assert_same_bytes(opened, &file);
    kith_index_free(opened);
    kith_index_free(built);

    options.run.n_threads = 3;
    built = must_index(&rows, options);
    assert_same_bytes(built, &file);
    kith_index_free(built);
    check_damage(&file, &options, &queries, &expected);
    kith_neighbours_free(&expected);
    kith_arena_release(&file.memory);
}

static void every_engine_opens_as_it_was_saved(void **state)
{
    (void)state;
    static const bool is_category[21] = {true, false, true};
    cache_case cases[] = {
        {"plain scan", BELL, KITH_FLOAT64, 50, 9, {.algorithm = KITH_AUTO}},
        {"plain scan", DUPLICATES, KITH_INT8, 3000, 9, {.algorithm = KITH_AUTO}},
        {"KD-tree", BELL, KITH_FLOAT32, 3001, 3, {.space = {KITH_MINKOWSKI, .p = 3}}},
        {"KD-tree", DUPLICATES, KITH_FLOAT32, 3001, 3, {.algorithm = KITH_KDTREE}},
        {"KD-tree", BELL, KITH_FLOAT64, 3001, 2, {.space.metric = KITH_HAVERSINE}},
        {"8-bit filter", BELL, KITH_FLOAT16, 2501, 21, {.space.metric = KITH_COSINE}},
        {"8-bit filter",
         GRID,
         KITH_UINT8,
         2501,
         21,
         {.space = {KITH_MANHATTAN, .is_category = is_category}}},
        {"8-bit filter", LOW_RANK, KITH_UINT8, 301, 260, {.space.metric = KITH_MANHATTAN}},
        {"8-bit filter", HEAVY_TAILS, KITH_FLOAT32, 2501, 21, {.space.metric = KITH_INNER_PRODUCT}},
        {"projection filter", LOW_RANK, KITH_INT8, 8301, 100, {.space.metric = KITH_INNER_PRODUCT}},
        {"popcount", BELL, KITH_BIT, 2501, 77, {.space.metric = KITH_JACCARD}},
        {"popcount", BELL, KITH_BIT, 2501, 9, {.space.metric = KITH_HAMMING}},
        {"float32 filter", FAR_CLUSTERS, KITH_FLOAT64, 2501, 21, {.algorithm = KITH_FILTER}},
        {"projection filter",
         LOW_RANK,
         KITH_BFLOAT16,
         8301,
         100,
         {.space.metric = KITH_SQEUCLIDEAN}},
    };
    for (cache_case *one = cases; one < cases + sizeof cases / sizeof *cases; one++) {
        kith_matrix all =
            make_matrix(one->shape, one->type, one->n_rows + N_QUERIES, one->n_columns, 1);
        for (size_t isa = 0; isa < kith_n_isas; isa++) {
            one->options.isa = kith_isas[isa].name;
            check_case(one, &all);
        }
        free_matrix(&all);
    }
}

static void approximate_engines_open_as_they_were_saved(void **state)
{
    (void)state;
    enum { N_ROWS = MAX_ROWS, N_COLUMNS = 64, N_CENTRES = 400 };
    kith_matrix all = make_matrix(BELL, KITH_FLOAT32, N_ROWS + N_QUERIES, N_COLUMNS, 1);
    kith_matrix centres = make_matrix(BELL, KITH_FLOAT32, N_CENTRES, N_COLUMNS, 2);
    for (size_t i = 0; i < all.n_rows * N_COLUMNS; i++)
        ((float *)all.values)[i] +=
            3 * ((const float *)centres.values)[i % ((size_t)N_CENTRES * N_COLUMNS)];
    check_case(&(cache_case){"LSH", .n_rows = N_ROWS,
                             .options = {.algorithm = KITH_LSH, .lsh = {0.8, K, 0}}},
               &all);
    check_case(&(cache_case){"IVF", .n_rows = 9000,
                             .options = {.algorithm = KITH_IVF, .approximate = {0.8, K, 0}}},
               &all);
    free_matrix(&centres);
    free_matrix(&all);
}

static void a_cache_for_other_options_is_passed_over(void **state)
{
    (void)state;
    kith_matrix rows = make_matrix(BELL, KITH_FLOAT32, 500, 2, 1);
    const kith_index_options others[] = {{.space.metric = KITH_MANHATTAN},
                                         {.space.weights = (double[]){1, 2}},
                                         {.algorithm = KITH_FILTER},
                                         {.isa = "portable"}};
    kith_index *built = must_index(&rows, (kith_index_options){.borrow = true}), *opened;
    saved_file file;
    save(built, &rows, &file);
    const size_t n_others = strcmp(kith_index_describe(built).isa, "portable") ? 4 : 3;
    for (size_t i = 0; i < n_others; i++) {
        assert_int_equal(open_file(&file, &others[i], &opened), KITH_OK);
        assert_null(opened);
    }
    kith_index *gaps = must_index(&rows, (kith_index_options){.space.skips_gaps = true});
    kith_span *pieces;
    size_t n_pieces;
    assert_int_equal(kith_index_save(gaps, &file.memory, &pieces, &n_pieces, NULL), KITH_OK);
    assert_int_equal(n_pieces, 0);
    kith_index_free(gaps);
    static const float zeros[2][40];
    const kith_matrix pixels = kith_matrix_dense(zeros, KITH_FLOAT32, 2, 40);
    kith_index *narrowed = must_index(&pixels, (kith_index_options){0});
    assert_int_equal(kith_index_save(narrowed, &file.memory, &pieces, &n_pieces, NULL), KITH_OK);
    assert_int_equal(n_pieces, 0);
    kith_index_free(narrowed);
    file.cache.n_bytes /= 2;
    assert_int_equal(open_file(&file, &(kith_index_options){0}, &opened), KITH_ERR_DATA);
    kith_index_free(built);
    kith_arena_release(&file.memory);
    free_matrix(&rows);
}

static void extending_an_opened_index_equals_building_it(void **state)
{
    (void)state;
    kith_matrix all = make_matrix(BELL, KITH_FLOAT32, 3000, 12, 1);
    const kith_matrix first = kith_matrix_slice(&all, 0, 2000);
    const kith_index_options options = {.borrow = true};
    kith_index *index = must_index(&first, options);
    saved_file file;
    save(index, &first, &file);
    kith_index_free(index);
    assert_int_equal(open_file(&file, &options, &index), KITH_OK);
    const int64_t removed[] = {3, 1999};
    assert_int_equal(kith_index_mark_removed(index, removed, 2, NULL), KITH_OK);

    static const struct {
        size_t first_row, end, n_segments;
    } steps[] = {{2000, 2010, 2}, {2010, 2011, 3}, {2000, 2600, 2}, {0, 3000, 1}};
    for (size_t i = 0; i < 4; i++) {
        const kith_matrix run =
            kith_matrix_slice(&all, steps[i].first_row, steps[i].end - steps[i].first_row);
        assert_int_equal(kith_index_extend(index, steps[i].first_row + 1, &run, NULL, NULL),
                         KITH_ERR_ARGUMENT);
        assert_int_equal(kith_index_extend(index, steps[i].first_row, &run, NULL, NULL), KITH_OK);
        assert_int_equal(kith_index_describe(index).n_segments, steps[i].n_segments);
        const kith_matrix rows = kith_matrix_slice(&all, 0, steps[i].end);
        kith_index *fresh = must_index(&rows, options);
        assert_int_equal(kith_index_mark_removed(fresh, removed, 2, NULL), KITH_OK);
        kith_neighbours expected = must_search(fresh, NULL, K, (kith_search_options){0});
        assert_identical(must_search(index, NULL, K, (kith_search_options){0}), &expected);
        kith_neighbours_free(&expected);
        kith_index_free(fresh);
    }
    kith_index_free(index);
    kith_arena_release(&file.memory);
    free_matrix(&all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_engine_opens_as_it_was_saved),
        cmocka_unit_test(approximate_engines_open_as_they_were_saved),
        cmocka_unit_test(a_cache_for_other_options_is_passed_over),
        cmocka_unit_test(extending_an_opened_index_equals_building_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
