/* Nothing may depend on where blocks end, on the threads, or on the path that reads a cell. */
#include "support/files.h"

#include "base/random.h"
#include "io/csv/csv.h"

enum { N_ROWS = 40, MAX_COLUMNS = 12, TEXT_BYTES = 1 << 15 };

/* As written, and as meant; from the narrowest to the wildest. */
static const char *const cells[][2] = {
    {"0", "0"},
    {"7", "7"},
    {"42", "42"},
    {"255", "255"},
    {" 9 ", "9"},
    {"007", "007"},
    {"256", "256"},
    {"1000", "1000"},
    {"-2.50", "-2.50"},
    {"0.1", "0.1"},
    {"NA", "NA"},
    {"\"\"", ""},
    {"a\"b", "a\"b"},
    {"\"\"\"\n\"\"\"", "\"\n\""},
    {"\xc3\xa9", "\xc3\xa9"},
    {" \"x,; \r\ny\"", "x,; \r\ny"},
};

typedef struct {
    char text[TEXT_BYTES];
    size_t length, n_columns;
    size_t choices[N_ROWS][MAX_COLUMNS], lines[N_ROWS];
    kith_table_options options;
} sample;

static void append(sample *self, const char *text)
{
    self->length = (size_t)(stpcpy(self->text + self->length, text) - self->text);
}

static void make_sample(kith_random *random, sample *self)
{
    char delimiter[2] = {",;\t "[kith_random_below(random, 4)]};
    const char *line_end = (const char *[]){"\n", "\r\n", "\r"}[kith_random_below(random, 3)];
    self->options = (kith_table_options){.delimiter = *delimiter, .header = KITH_HEADER_NO};
    self->length = 0;
    self->n_columns = 1 + kith_random_below(random, MAX_COLUMNS);
    size_t n_choices = 1 + kith_random_below(random, COUNT(cells)), line = 1;
    for (size_t row = 0; row < N_ROWS; row++, line++) {
        for (; kith_random_below(random, 8) == 0; line++)
            append(self, line_end);
        self->lines[row] = line;
        for (size_t column = 0; column < self->n_columns; column++) {
            size_t choice = kith_random_below(random, 2) * kith_random_below(random, n_choices);
            self->choices[row][column] = choice;
            append(self, cells[choice][0]);
            append(self, column + 1 < self->n_columns ? delimiter : line_end);
            line += strchr(cells[choice][0], '\n') != NULL;
        }
    }
}

static void check_cells(const kith_table *table, const sample *expected)
{
    assert_int_equal(table->info.n_rows, N_ROWS);
    assert_int_equal(table->info.n_columns, expected->n_columns);
    for (size_t row = 0; row < N_ROWS; row++) {
        assert_int_equal(kith_table_line(table, row), expected->lines[row]);
        for (size_t column = 0; column < expected->n_columns; column++) {
            char buffer[KITH_CELL_BYTES], *end;
            const char *text = cells[expected->choices[row][column]][1];
            assert_string_equal(kith_table_text(table, row, column, buffer), text);
            double value = strtod(text, &end), found = kith_table_number(table, row, column);
            assert_true(end == text ? isnan(found) : found == value);
        }
    }
}

static void assert_same_columns(const kith_table *a, const kith_table *b)
{
    for (size_t i = 0; i < a->info.n_columns; i++) {
        assert_int_equal(a->columns[i].type, b->columns[i].type);
        assert_int_equal(a->columns[i].n_missing, b->columns[i].n_missing);
        assert_int_equal(a->columns[i].n_levels, b->columns[i].n_levels);
        if (a->columns[i].is_text)
            assert_memory_equal(a->columns[i].codes, b->columns[i].codes,
                                a->info.n_rows * sizeof(int32_t));
    }
}

static void any_blocks_and_threads_give_what_was_written(void **state)
{
    (void)state;
    static sample file;
    kith_random random = {1};
    for (size_t trial = 0; trial < 400; trial++) {
        make_sample(&random, &file);
        kith_span text = {file.text, file.length};
        kith_table *whole = read_table(text, &file.options);
        file.options.run.n_threads = 1 + trial % 4;
        kith_table *cut = try_read(text, &file.options, 1 + kith_random_below(&random, 30), NULL);
        assert_true(whole->n_chunks == 1 && cut && cut->n_chunks > 1);
        check_cells(whole, &file);
        check_cells(cut, &file);
        assert_same_columns(whole, cut);
        kith_table_free(whole);
        kith_table_free(cut);
    }
}

/* The table's cells, or else the message without the file's name. */
static char *outcome(const sample *file, size_t block_bytes)
{
    kith_error error;
    kith_table *table =
        try_read((kith_span){file->text, file->length}, &file->options, block_bytes, &error);
    char *text = table ? spell_table(table) : strdup(error.message + strcspn(error.message, ":"));
    kith_table_free(table);
    return text;
}

static void damaged_text_has_one_outcome(void **state)
{
    (void)state;
    static sample file;
    static const char damage[] = "\"\"\",;\t \r\n.e-0\xff";
    kith_random random = {2};
    for (size_t trial = 0; trial < 1500; trial++) {
        make_sample(&random, &file);
        file.length -= kith_random_below(&random, 8);
        for (size_t i = 0; i < trial % 4; i++)
            file.text[kith_random_below(&random, file.length)] =
                damage[kith_random_below(&random, sizeof damage)];
        if (trial % 3 == 0)
            file.options = (kith_table_options){0};
        char *whole = outcome(&file, USUAL_BLOCK_BYTES);
        file.options.run.n_threads = 3;
        char *cut = outcome(&file, 1 + kith_random_below(&random, 60));
        assert_string_equal(whole, cut);
        free(whole);
        free(cut);
    }
}

static kith_chunk *parse(const char *row, size_t n_byte_cells, size_t n_general_cells)
{
    kith_parser parser;
    kith_chunk *chunk = kith_result_create(sizeof *chunk);
    assert_true(kith_parser_start(&parser, &(kith_table_info){.delimiter = ',', .n_columns = 8}));
    assert_true(kith_parser_load(&parser, kith_span_of(row)));
    assert_int_equal(kith_parser_run(&parser, chunk), KITH_OK);
    assert_int_equal(parser.n_byte_cells, n_byte_cells);
    assert_int_equal(parser.n_general_cells, n_general_cells);
    kith_parser_release(&parser);
    return chunk;
}

static void fused_paths_run_and_match_the_general_one(void **state)
{
    (void)state;
    for (int n = 0; n < 1100; n++) {
        char bare[96], quoted[96];
        snprintf(bare, sizeof bare, "0,0,0,0,0,%d,%d.25,%d", n, n, n);
        snprintf(quoted, sizeof quoted, "\"0\",\"0\",\"0\",\"0\",\"0\",\"%d\",\"%d.25\",\"%d\"", n,
                 n, n);
        kith_chunk *fused = parse(bare, n <= UINT8_MAX ? 6 : 5, 0), *general = parse(quoted, 0, 8);
        for (size_t column = 0; column < 8; column++)
            assert_true(kith_chunk_number(fused, 0, column) ==
                        kith_chunk_number(general, 0, column));
        assert_int_equal(fused->n_wide, n <= UINT8_MAX ? 1 : 3);
        kith_result_free(fused);
        kith_result_free(general);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_blocks_and_threads_give_what_was_written),
        cmocka_unit_test(damaged_text_has_one_outcome),
        cmocka_unit_test(fused_paths_run_and_match_the_general_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
