/* LIBSVM: each line is a label, and then index:value for each feature that is not 0. The label is
 * the table's first column, and is stored like any other. */
#include "io/formats/formats.h"
#include "table/matrix/narrow.h"

/* Rows as they arrive. A feature's column is its index plus 1, until it is known where they start.
 */
typedef struct {
    kith_file_reader *reader;
    size_t n_rows, n_values, n_columns;
    bool has_index_zero, may_have_index_zero;
    int64_t *row_starts;
    size_t *lines;
    double *values;
    int32_t *columns;
    size_t start_capacity, line_capacity, value_capacity, column_capacity;
} libsvm_rows;

static bool ends_field(char c)
{
    return c == ' ' || c == '\t' || c == '#' || c == '\0' || kith_is_line_end(c);
}

static const char *skip_field(const char *p)
{
    while (!ends_field(*p))
        p++;
    return p;
}

/* Where the value starts, or NULL if this is no index and colon. A huge index is capped. */
static const char *read_index(const char *start, size_t *index)
{
    const char *p = start;
    for (*index = 0; kith_digit(*p) < 10; p++)
        *index = kith_min(*index * 10 + kith_digit(*p), KITH_MAX_COLUMNS);
    return p > start && *p == ':' ? p + 1 : NULL;
}

/* A number and times, as in "7 9:30 17:45", could pass for a row. */
static bool is_like_time(const char *field, const char *value)
{
    return value - field <= 3 && kith_digit(value[0]) < 6 && kith_digit(value[1]) < 10 &&
           (ends_field(value[2]) || value[2] == ':');
}

/* As in "1,3", where a row may have several. */
static bool is_label_list(const char *field)
{
    size_t length = (size_t)(skip_field(field) - field);
    return strspn(field, "0123456789,") == length && memchr(field, ',', length);
}

kith_text_format kith_libsvm_detect(const char *sample, bool is_expected)
{
    bool has_rows = false, has_several_times = false, is_well_formed = true;
    for (const char *p = sample; *(p += strspn(p, " \t\r\n")); p += strcspn(p, "\r\n")) {
        if (*p == '#')
            continue;
        kith_number label;
        const char *first = p;
        p = skip_field(p);
        bool has_label = kith_number_parse(first, &label) == p || is_label_list(first);
        size_t n_fields = 0, n_pairs = 0, index = 0, n_before = 0;
        for (; !ends_field(*(p = kith_skip_padding(p, ' '))); p = skip_field(p), n_fields++) {
            const char *value = strncmp(p, "qid:", 4) == 0 ? p + 4 : read_index(p, &index);
            if (!value)
                return has_label && n_pairs > 1 ? KITH_TEXT_LIBSVM : KITH_TEXT_DELIMITED;
            bool is_time = !is_expected && is_like_time(p, value);
            n_pairs += !is_time;
            is_well_formed &= !is_time || (index >= n_before && *p != '0' && *value != '0' &&
                                           ends_field(value[2]));
            n_before = index + 1;
        }
        if (!has_label || n_pairs > 0)
            return has_label || n_pairs > 1 ? KITH_TEXT_LIBSVM : KITH_TEXT_DELIMITED;
        has_rows |= !is_label_list(first);
        has_several_times |= n_fields > 1;
    }
    return has_rows && is_expected               ? KITH_TEXT_LIBSVM
           : has_several_times && is_well_formed ? KITH_TEXT_AUTO
                                                 : KITH_TEXT_DELIMITED;
}

static bool reserve_value(libsvm_rows *self)
{
    size_t n = self->n_values + 1;
    return n <= self->value_capacity ||
           (kith_reserve(&self->columns, &self->column_capacity, n, sizeof *self->columns) &&
            kith_reserve(&self->values, &self->value_capacity, n, sizeof *self->values));
}

static bool add_value(libsvm_rows *self, size_t column, double value)
{
    if (value == 0)
        return true;
    if (!reserve_value(self))
        return false;
    self->columns[self->n_values] = (int32_t)column;
    self->values[self->n_values++] = value;
    return true;
}

static kith_status fail_field(const libsvm_rows *self, const char *field, const char *problem,
                              kith_error *error)
{
    return kith_line_fail(error, self->reader, KITH_WHOLE, "%s %s",
                          kith_quote_bytes(field, (size_t)(skip_field(field) - field)).text,
                          problem);
}

/* What is wrong with an index that follows `column`, or NULL. */
static const char *check_index(const libsvm_rows *self, size_t index, size_t column)
{
    _Static_assert(KITH_MAX_COLUMNS == 4194304, "the message states the limit");
    if (index + 2 > KITH_MAX_COLUMNS)
        return "has an index past the limit of 4194304 columns: number the features afresh";
    if (index < column)
        return "is out of order: the indices in a row must rise";
    if (index == 0 && !self->may_have_index_zero)
        return "has index 0, but the training file counts from 1: if that counts from 0 too, add "
               "0:0 after its first label";
    return NULL;
}

static kith_status read_row(libsvm_rows *self, const char *p, kith_error *error)
{
    kith_number number;
    const char *end = kith_number_parse(p, &number);
    if (is_label_list(p))
        return fail_field(self, p,
                          "is a list of labels, but Kith takes one label a row: keep one of them",
                          error);
    if (!end || !ends_field(*end))
        return fail_field(
            self, p, "is not a label: start each row with one number, or 0 if it has none", error);
    for (size_t column = 0; add_value(self, column, number.value);) {
        p = kith_skip_padding(end, ' ');
        if (ends_field(*p)) {
            self->n_columns = kith_max(self->n_columns, column + 1);
            return KITH_OK;
        }
        size_t index;
        const char *value = read_index(p, &index);
        end = value ? kith_number_parse(value, &number) : NULL;
        const char *problem = end && ends_field(*end)
                                  ? check_index(self, index, column)
                                  : "is not an index and a finite number, as 3:0.5 is: remove it";
        if (problem)
            return fail_field(self, p, problem, error);
        self->has_index_zero |= index == 0;
        column = index + 1;
    }
    return kith_table_fail_memory(self->reader->table, error);
}

static kith_status read_rows(libsvm_rows *self, kith_error *error)
{
    const kith_table *table = self->reader->table;
    KITH_SCOPED(kith_lines_release) kith_lines text = {.reader = self->reader};
    for (;;) {
        size_t n = self->n_rows + 1;
        if (!reserve_value(self) || /* so that even a file of zeros has arrays */
            !kith_reserve(&self->row_starts, &self->start_capacity, n, sizeof *self->row_starts) ||
            !kith_reserve(&self->lines, &self->line_capacity, n, sizeof *self->lines))
            return kith_table_fail_memory(table, error);
        self->row_starts[self->n_rows] = (int64_t)self->n_values;
        char *line;
        KITH_TRY(kith_lines_next(&text, '#', &line, error));
        if (!line)
            return KITH_OK;
        if (self->n_rows == KITH_MAX_ROWS)
            return kith_table_fail_rows(table, error);
        self->lines[self->n_rows++] = self->reader->n_lines;
        KITH_TRY(read_row(self, line, error));
    }
}

static kith_status read_table(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    const kith_table *like = reader->options.like;
    const kith_table_info *other = like && like->info.is_sparse ? &like->info : NULL;
    libsvm_rows self = {reader, .may_have_index_zero = !other || other->is_zero_based};
    kith_status status = read_rows(&self, error);
    kith_arena *memory = &table->memory;
    table->array =
        (kith_matrix){kith_arena_adopt(memory, self.values), KITH_FLOAT64, .n_rows = self.n_rows};
    table->array.row_starts = kith_arena_adopt(memory, self.row_starts);
    table->array.columns = kith_arena_adopt(memory, self.columns);
    table->lines = kith_arena_adopt(memory, self.lines);
    KITH_TRY(memory->failed ? kith_table_fail_memory(table, error) : status);

    bool is_zero_based = self.has_index_zero || (other && other->is_zero_based);
    for (size_t i = 0; i < self.n_values && !is_zero_based; i++)
        self.columns[i] -= self.columns[i] > 0;
    size_t n_columns = self.n_columns - (!is_zero_based && self.n_columns > 1);
    n_columns = kith_max(n_columns, other ? other->n_columns : 1);
    table->array.n_columns = kith_max(n_columns, reader->n_used_columns);
    table->info.n_rows = self.n_rows;
    table->info.is_zero_based = is_zero_based;
    const bool is_wanted = other ? other->source_columns || n_columns > other->n_columns : !like;
    if (reader->options.may_narrow && is_wanted &&
        ((other && other->source_columns) || kith_is_worth_narrowing(n_columns, self.n_values)))
        KITH_TRY(kith_table_narrow(table, self.columns, error));
    KITH_TRY(kith_table_add_columns(table, table->array.n_columns, error));
    return kith_table_describe_columns(table, error);
}

kith_status kith_libsvm_start(kith_file_reader *reader, kith_error *error)
{
    (void)error;
    reader->table->info.format = KITH_FORMAT_LIBSVM;
    reader->table->info.is_sparse = true;
    reader->read_rows = read_table;
    return KITH_OK;
}
