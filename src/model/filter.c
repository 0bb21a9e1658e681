/* From a caller's filter, which names columns, to the groups and keys that the index tests. */

#include "base/scope.h"
#include "model/model.h"
#include "schema/column_stats.h"
#include "schema/encoding.h"
#include "schema/infer/inference.h"
#include "table/infer/formats.h"
#include "table/lookup.h"
#include "table/place.h"

#include <inttypes.h>
#include <math.h>

/* One training column, among the model's rows and then among the queries. */
typedef struct {
    size_t column;
    const kith_rows *rows[2];
    kith_column_ref cells[2];
} column_pair;

static size_t count_rows(const column_pair *pair, size_t side)
{
    return pair->rows[side]->matrix.n_rows;
}

static kith_status pair_column(const kith_queries *queries, const kith_table *table, size_t column,
                               kith_setting setting, column_pair *pair, kith_error *error)
{
    const kith_model *model = queries->model;
    kith_column_ref own;
    KITH_TRY(kith_model_cells(model, column, setting, &own, error));
    const kith_phrase name = kith_column_phrase(model->schema->head, column);
    const kith_cause cause = {.setting = setting};
    if (queries->rows.aligned || kith_matrix_is_sparse(&queries->rows.matrix))
        return kith_fail_because(error, KITH_ERR_DATA, cause,
                                 "the rows of %s are sparse, so column %s cannot filter them",
                                 kith_rows_source(&model->rows), name.text);
    *pair = (column_pair){column, {&model->rows, &queries->rows}, {own, own}};
    if (!table)
        return KITH_OK;
    pair->cells[1] = (kith_column_ref){table, queries->rows.columns.partners[column]};
    if (pair->cells[1].column >= kith_table_describe(table)->n_columns)
        return kith_fail_because(error, KITH_ERR_DATA, cause, "%s lacks the column %s of %s",
                                 kith_table_describe(table)->source, name.text,
                                 kith_rows_source(&model->rows));
    return KITH_OK;
}

static const kith_column *about(const column_pair *pair, size_t side)
{
    return kith_column_at(pair->cells[side].table, pair->cells[side].column);
}

/* NaN for a gap or a word. A column of text may spell numbers, as a data frame's categories do. */
static double read_number(const kith_schema *schema, const column_pair *pair, size_t side,
                          size_t row)
{
    const kith_column_ref cells = pair->cells[side];
    row = kith_rows_table_row(pair->rows[side], row);
    if (!about(pair, side)->is_text || about(pair, side)->is_mixed)
        return kith_schema_read_number(schema, pair->column, cells, row);
    char buffer[KITH_CELL_BYTES];
    kith_number number;
    const char *end =
        kith_number_parse(kith_table_text(cells.table, row, cells.column, buffer), &number);
    return end && !*end && !kith_cell_is_missing(cells.table, row, cells.column) ? number.value
                                                                                 : NAN;
}

/* Numbers must be of one kind on both sides. */
static kith_status check_kinds(const column_pair *pair, kith_setting setting, kith_error *error)
{
    const kith_column *own = about(pair, 0), *other = about(pair, 1);
    const bool units_differ =
        other->unit && !(own->unit && kith_units_agree(own->unit, other->unit));
    if (own->is_empty || other->is_empty ||
        (!own->date_format == !other->date_format && !units_differ))
        return KITH_OK;
    return kith_fail_because(
        error, KITH_ERR_DATA, KITH_CAUSE(.setting = setting),
        "%s: its %s differ from those of %s, so they cannot be compared",
        kith_place(pair->cells[1].table, KITH_WHOLE, pair->cells[1].column).text,
        units_differ ? "units" : "dates or numbers", kith_rows_source(pair->rows[0]));
}

/* ---- Equal to the query's ---- */

/* The codes of one side, and then of the other. A gap has -1. False if there is no memory. */
static bool code_numbers(const kith_schema *schema, const column_pair *pair, int32_t *codes)
{
    KITH_SCOPED(kith_dictionary_release) kith_dictionary values = {0};
    for (size_t side = 0; side < 2; side++)
        for (size_t row = 0; row < count_rows(pair, side); row++, codes++) {
            const double value = read_number(schema, pair, side, row) + 0.0; /* no -0 */
            *codes = isnan(value) ? -1 : kith_dictionary_add(&values, KITH_SPAN_OF(value));
            if (*codes < 0 && !isnan(value))
                return false;
        }
    return true;
}

/* Spellings are one value just where they are so to the model, or would be in a category. */
static kith_status matching_of(const kith_schema *schema, const column_pair *pair,
                               kith_matching *matching, kith_error *error)
{
    const size_t column = pair->column, feature = kith_schema_find_feature(schema, column);
    if (feature != KITH_NO_COLUMN && kith_schema_is_category(schema, feature))
        *matching = schema->matchings[feature];
    else if (column == schema->label_column && schema->task == KITH_CLASSIFY)
        *matching = schema->class_matching;
    else if (column == schema->group_column)
        *matching = KITH_MATCH_LOOSE;
    else if (column == schema->id_column || !about(pair, 0)->is_text)
        *matching = KITH_MATCH_EXACT;
    else
        return kith_matching_choose(pair->cells[0],
                                    &(kith_schema_options){.spellings = schema->spellings},
                                    matching, error);
    return KITH_OK;
}

static bool code_levels(const column_pair *pair, kith_matching matching, int32_t *codes)
{
    KITH_SCOPED(kith_levels_release) kith_levels known = {0}, unknown = {0};
    for (size_t side = 0; side < 2; codes += count_rows(pair, side++)) {
        const kith_column_ref cells = pair->cells[side];
        const kith_level_encoder encoder = {cells,
                                            KITH_ROLE_CATEGORY,
                                            .known = side ? &known : NULL,
                                            .added = side ? &unknown : &known,
                                            .matching = matching,
                                            .training = side ? about(pair, 0) : NULL};
        if (!kith_levels_encode(&encoder, pair->rows[side], codes))
            return false;
        const int32_t gap = kith_dictionary_find(&known.keys, kith_span_of(""));
        for (size_t row = 0; row < count_rows(pair, side); row++)
            codes[row] = codes[row] == gap ? -1 : codes[row];
    }
    return true;
}

/* Splits the groups by one more column. SIZE_MAX is no group. */
static kith_status split_groups(const kith_schema *schema, const column_pair *pair, size_t *groups,
                                kith_error *error)
{
    const size_t n = count_rows(pair, 0) + count_rows(pair, 1);
    /* Long integers, such as ids, are told apart only by their text. */
    const bool are_numbers = !about(pair, 0)->is_text && !about(pair, 0)->is_rounded &&
                             schema->roles[pair->column] != KITH_ROLE_CATEGORY;
    kith_matching matching = KITH_MATCH_EXACT;
    KITH_TRY(are_numbers ? check_kinds(pair, KITH_SETTING_SAME, error)
                         : matching_of(schema, pair, &matching, error));
    KITH_SCOPED_BLOCK int32_t *codes = kith_allocate(n, sizeof *codes);
    KITH_SCOPED(kith_dictionary_release) kith_dictionary pairs = {0};
    bool ok = codes && (are_numbers ? code_numbers(schema, pair, codes)
                                    : code_levels(pair, matching, codes));
    for (size_t i = 0; ok && i < n; i++) {
        const int32_t key[] = {(int32_t)groups[i], codes[i]};
        const bool is_gap = groups[i] == SIZE_MAX || codes[i] < 0;
        groups[i] = is_gap ? SIZE_MAX : (size_t)kith_dictionary_add(&pairs, KITH_SPAN_OF(key));
        ok = is_gap || groups[i] != SIZE_MAX;
    }
    return ok ? KITH_OK : kith_fail_memory(error, "to compare %zu rows", n);
}

static kith_status find_groups(kith_queries *queries, const kith_table *table,
                               const char *const *names, kith_error *error)
{
    const kith_schema *schema = queries->model->schema;
    const size_t n_rows = queries->model->rows.matrix.n_rows, n = n_rows + queries->points.n_rows;
    kith_arena *memory = &queries->rows.memory;
    size_t *groups = kith_arena_zeroed(memory, n, sizeof *groups), n_columns, n_groups = 0;
    size_t *columns =
        kith_arena_take(memory, kith_table_describe(schema->head)->n_columns, sizeof *columns);
    if (memory->failed)
        return kith_fail_memory(error, "to compare %zu rows", n);
    KITH_TRY(kith_columns_find(schema->head, KITH_SETTING_SAME, names, columns, &n_columns, error));
    for (size_t i = 0; i < n_columns; i++) {
        column_pair pair;
        KITH_TRY(pair_column(queries, table, columns[i], KITH_SETTING_SAME, &pair, error));
        KITH_TRY(split_groups(schema, &pair, groups, error));
    }
    /* Rows with a gap form one more group, and queries with one another. */
    for (size_t i = 0; i < n; i++)
        n_groups = kith_max(n_groups, groups[i] + 1);
    for (size_t i = 0; i < n; i++)
        groups[i] = groups[i] == SIZE_MAX ? n_groups + (i >= n_rows) : groups[i];
    queries->filter.row_groups = groups;
    queries->filter.query_groups = groups + n_rows;
    queries->filter.within_group = true;
    return KITH_OK;
}

/* ---- Earlier than the query's ---- */

static kith_status read_keys(const kith_schema *schema, const column_pair *pair, size_t side,
                             double *keys, kith_error *error)
{
    const kith_column_ref cells = pair->cells[side];
    for (size_t row = 0; row < count_rows(pair, side); row++) {
        const size_t place = kith_rows_table_row(pair->rows[side], row);
        keys[row] = read_number(schema, pair, side, row);
        if (isnan(keys[row]) && about(pair, side)->is_text &&
            isnan(kith_table_number(cells.table, place, cells.column)) &&
            !kith_cell_is_missing(cells.table, place, cells.column))
            return kith_fail_at(
                error, cells.table, place, cells.column, KITH_CAUSE(.setting = KITH_SETTING_BEFORE),
                "%s is not a number or date that can be read in only one way, so it "
                "cannot order the rows",
                kith_quote_cell(cells.table, place, cells.column).text);
    }
    return KITH_OK;
}

typedef struct {
    double value;
    int excess; /* of a 64-bit integer over that, which is its nearest double */
    double *key;
} exact_key;

static int compare_keys(const void *left, const void *right)
{
    const exact_key *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->excess - b->excess;
}

/* By how much the integer that `text` spells exceeds `key`; 0 for any other number. The largest
 * 64-bit integers round up to 2^64, which is 0 in the arithmetic here. */
static int excess_of(const char *text, double key)
{
    const double size = fabs(key);
    if (!(size >= 0x1p53 && size <= 0x1p64) || text[strspn(text, "+-0123456789")])
        return 0;
    const uint64_t exact = strtoull(text + (*text == '-'), NULL, 10);
    const int excess = (int)(int64_t)(exact - (size < 0x1p64 ? (uint64_t)size : 0));
    return key < 0 ? -excess : excess;
}

/* Long integers, such as times in nanoseconds, lose their last digits as keys. So if there are any,
 * the keys of both sides become their ranks. False if there is no memory. */
static bool rank_keys(const column_pair *pair, double *keys)
{
    const size_t n_own = count_rows(pair, 0), n = n_own + count_rows(pair, 1);
    size_t n_short = 0, n_keys = 0;
    while (n_short < n && !(fabs(keys[n_short]) >= 0x1p53))
        n_short++;
    if (n_short == n)
        return true;
    KITH_SCOPED_BLOCK exact_key *exact = kith_allocate(n, sizeof *exact);
    if (!exact)
        return false;
    for (size_t i = 0; i < n; i++) {
        const size_t side = i >= n_own,
                     row = kith_rows_table_row(pair->rows[side], i - side * n_own);
        char buffer[KITH_CELL_BYTES];
        const char *text =
            kith_table_text(pair->cells[side].table, row, pair->cells[side].column, buffer);
        if (!isnan(keys[i]))
            exact[n_keys++] = (exact_key){keys[i], excess_of(text, keys[i]), &keys[i]};
    }
    qsort(exact, n_keys, sizeof *exact, compare_keys);
    for (size_t i = 0; i < n_keys; i++)
        *exact[i].key =
            i > 0 && compare_keys(&exact[i], &exact[i - 1]) == 0 ? *exact[i - 1].key : (double)i;
    return true;
}

static kith_status find_keys(kith_queries *queries, const kith_table *table, const char *name,
                             kith_error *error)
{
    const kith_schema *schema = queries->model->schema;
    size_t column;
    column_pair pair;
    KITH_TRY(kith_column_find(schema->head, KITH_SETTING_BEFORE, name, &column, error));
    KITH_TRY(pair_column(queries, table, column, KITH_SETTING_BEFORE, &pair, error));
    const size_t n_own = count_rows(&pair, 0), n = n_own + count_rows(&pair, 1);
    double *keys = kith_arena_take(&queries->rows.memory, n, sizeof *keys);
    if (!keys)
        return kith_fail_memory(error, "to order %zu rows", n);
    KITH_TRY(read_keys(schema, &pair, 0, keys, error));
    KITH_TRY(read_keys(schema, &pair, 1, keys + n_own, error));
    KITH_TRY(check_kinds(&pair, KITH_SETTING_BEFORE, error));
    queries->filter.row_keys = keys;
    queries->filter.query_keys = keys + n_own;
    return rank_keys(&pair, keys) ? KITH_OK : kith_fail_memory(error, "to order %zu rows", n);
}

/* ---- The whole filter ---- */

static kith_status check_excluded(const kith_queries *queries, kith_error *error)
{
    const int64_t *starts = queries->filter.excluded_starts, *rows = queries->filter.excluded;
    const size_t n_rows = kith_model_row_bound(queries->model);
    if (!starts)
        return kith_fail(error, KITH_ERR_ARGUMENT, "the excluded rows need their starts");
    for (size_t query = 0; query < queries->points.n_rows; query++)
        for (int64_t i = starts[query]; i < starts[query + 1]; i++)
            if (rows[i] < -1 || rows[i] >= (int64_t)n_rows)
                return kith_fail(error, KITH_ERR_ARGUMENT,
                                 "query %zu excludes row %" PRId64 ", but there are %zu", query,
                                 rows[i], n_rows);
    return KITH_OK;
}

kith_status kith_queries_filter(kith_queries *queries, const kith_table *table,
                                const kith_filter *filter, kith_error *error)
{
    queries->filter.allowed = filter->allowed;
    if (filter->excluded) {
        const size_t first = queries->rows.first_row;
        queries->filter.excluded = filter->excluded;
        queries->filter.excluded_starts =
            filter->excluded_starts ? filter->excluded_starts + first : NULL;
        KITH_TRY(check_excluded(queries, error));
    }
    const bool has_same = filter->same && *filter->same;
    if (has_same || filter->before)
        KITH_TRY(kith_model_require_whole(queries->model, NULL, error));
    if (has_same)
        KITH_TRY(find_groups(queries, table, filter->same, error));
    return filter->before ? find_keys(queries, table, filter->before, error) : KITH_OK;
}

kith_row_filter kith_row_filter_from(kith_row_filter filter, size_t first)
{
    if (filter.excluded_starts)
        filter.excluded_starts += first;
    else if (filter.excluded)
        filter.excluded += first;
    if (filter.query_groups)
        filter.query_groups += first;
    if (filter.query_keys)
        filter.query_keys += first;
    return filter;
}

kith_row_filter kith_row_filter_gather(kith_row_filter filter, const size_t *list, size_t n,
                                       kith_arena *memory)
{
    filter.query_groups = kith_arena_gather(memory, filter.query_groups, sizeof(size_t), list, n);
    filter.query_keys = kith_arena_gather(memory, filter.query_keys, sizeof(double), list, n);
    if (!filter.excluded_starts) {
        filter.excluded = kith_arena_gather(memory, filter.excluded, sizeof(int64_t), list, n);
        return filter;
    }
    const int64_t *old = filter.excluded_starts;
    int64_t *starts = kith_arena_zeroed(memory, n + 1, sizeof *starts);
    for (size_t i = 0; starts && i < n; i++)
        starts[i + 1] = starts[i] + (old[list[i] + 1] - old[list[i]]);
    int64_t *rows = starts ? kith_arena_take(memory, (size_t)starts[n], sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < n; i++)
        memcpy(rows + starts[i], filter.excluded + old[list[i]],
               (size_t)(starts[i + 1] - starts[i]) * sizeof *rows);
    filter.excluded = rows;
    filter.excluded_starts = starts;
    return filter;
}
