#include "fuzz.h"

#include "base/memory.h"
#include "io/reader.h"
#include "table/serialize.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* A few bytes of LIBSVM can describe millions of columns. */
enum { MAX_CHECKED_COLUMNS = 200 };

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "false: %s\n", condition);
    abort();
}

/* Once serialized, a number in a column of text is a word. */
static void require_alike(const kith_table *a, const kith_table *b)
{
    REQUIRE(a->info.n_rows == b->info.n_rows && a->info.n_columns == b->info.n_columns);
    for (size_t column = 0; column < kith_min(a->info.n_columns, MAX_CHECKED_COLUMNS); column++) {
        const kith_column *x = &a->columns[column], *y = &b->columns[column];
        REQUIRE(x->is_text == y->is_text && x->n_missing == y->n_missing);
        REQUIRE(x->n_levels == y->n_levels && (x->is_text || x->type == y->type));
        for (size_t row = 0; row < a->info.n_rows; row++) {
            char first[KITH_CELL_BYTES], second[KITH_CELL_BYTES];
            REQUIRE(strcmp(kith_table_text(a, row, column, first),
                           kith_table_text(b, row, column, second)) == 0);
            double u = kith_table_number(a, row, column), v = kith_table_number(b, row, column);
            REQUIRE(x->is_text || u == v || (isnan(u) && isnan(v)));
        }
    }
}

static void use_column(const kith_table *table, size_t column)
{
    const kith_column *about = &table->columns[column];
    size_t n_missing = 0;
    for (size_t row = 0; row < table->info.n_rows; row++) {
        double value = kith_table_number(table, row, column);
        n_missing += about->is_text ? about->codes[row] < 0 : isnan(value) != 0;
        union {
            double wide;
            float single;
            uint16_t half;
        } room = {0}, *stored = &room;
        if (isfinite(value))
            kith_value_set(stored, about->type, 0, value);
        REQUIRE(isnan(value) || kith_value_get(stored, about->type, 0) == value);
    }
    REQUIRE(n_missing == about->n_missing);

    kith_matrix matrix;
    void *storage;
    kith_error error;
    kith_selection selection = {.columns = &column, .n_columns = 1};
    kith_status status = kith_table_matrix(table, &selection, &(kith_run){.n_threads = 1}, &matrix,
                                           &storage, &error);
    REQUIRE((status == KITH_OK) == (!about->is_text && n_missing == 0));
    free(storage);
}

void fuzz_use(const kith_table *table)
{
    REQUIRE(table->info.n_rows > 0 && table->info.n_columns > 0);
    if (table->info.n_columns > MAX_CHECKED_COLUMNS)
        return;
    for (size_t column = 0; column < table->info.n_columns; column++)
        use_column(table, column);
    kith_table *copy;
    REQUIRE(kith_table_join(&(kith_table_part){.table = table}, 1, "copy", &copy, NULL) == KITH_OK);
    require_alike(table, copy);
    kith_table_free(copy);
}

void fuzz_read(const char *prefix, size_t n_prefix_bytes, const uint8_t *bytes, size_t n_bytes,
               kith_table_options options)
{
    int file = memfd_create("fuzz", 0);
    REQUIRE(write(file, prefix, n_prefix_bytes) == (ssize_t)n_prefix_bytes);
    REQUIRE(write(file, bytes, n_bytes) == (ssize_t)n_bytes);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);

    options.run.n_threads = 1;
    kith_table *table, *other;
    kith_error error;
    kith_status status = kith_table_read_blocks(path, &options, 1 << 12, &table, &error);
    if (!table || table->info.n_columns <= MAX_CHECKED_COLUMNS) {
        REQUIRE(kith_table_read_blocks(path, &options, 7, &other, &error) == status);
        if (table) {
            require_alike(table, other);
            fuzz_use(table);
        }
        kith_table_free(other);
        kith_table *head = NULL;
        REQUIRE(!table || kith_table_head(table, NULL, 0, "head", &head, NULL) == KITH_OK);
        options.like = head;
        if (head && kith_table_read_blocks(path, &options, 1 << 12, &other, &error) == KITH_OK)
            kith_table_free(other);
        kith_table_free(head);
    }
    kith_table_free(table);
    close(file);
}
