#include "table/builder.h"
#include "table/infer/inference.h"
#include "table/lookup.h"

kith_status kith_infer_take_options(kith_table *table, const kith_table_options *options,
                                    kith_error *error)
{
    if (options->decimal && options->decimal != '.' && options->decimal != ',')
        return kith_fail_because(error, KITH_ERR_ARGUMENT,
                                 KITH_CAUSE(.setting = KITH_SETTING_DECIMAL),
                                 "the decimal mark must be a point or a comma");
    const char *format = options->date_format;
    if (format && (!kith_date_format_is_valid(format) || kith_cell_check(kith_span_of(format))))
        return kith_fail_because(
            error, KITH_ERR_ARGUMENT, KITH_CAUSE(.setting = KITH_SETTING_DATE_FORMAT),
            "a date format is a pattern such as %%d/%%m/%%Y, made of %%Y %%y %%q %%m %%V "
            "%%b %%d %%a %%H %%M %%S %%f %%z %%X and %%I with %%p, but not %s",
            kith_quote(format).text);
    const kith_table *like = options->n_missing == 0 ? options->like : NULL;
    return kith_table_set_missing(table, like ? like->info.missing : options->missing,
                                  like ? like->info.n_missing : options->n_missing, error);
}

static kith_status start_columns(const kith_type_inference *self, const kith_cell_stats *stats,
                                 kith_error *error)
{
    const kith_table *table = self->table, *like = self->options->like,
                     *named = like ? like : table;
    KITH_SCOPED_BLOCK size_t *listed = kith_allocate(named->info.n_columns, sizeof *listed);
    KITH_SCOPED_BLOCK bool *is_listed = kith_allocate_zeroed(named->info.n_columns, sizeof(bool));
    if (!listed || !is_listed || !self->columns)
        return kith_table_fail_memory(table, error);
    /* A list that is wrong marks none: it is refused when the columns get their roles. */
    size_t n_listed;
    if (kith_table_find_columns(named, self->options->unused, listed, &n_listed, NULL) ==
        KITH_ERR_MEMORY)
        return kith_table_fail_memory(table, error);
    for (size_t i = 0; i < n_listed; i++)
        is_listed[listed[i]] = true;

    KITH_SCOPED_BLOCK size_t *partners = NULL;
    if (like)
        KITH_TRY(kith_columns_pair(table, like, &partners, error));
    for (size_t i = 0; i < table->info.n_columns; i++) {
        size_t place = like ? partners[i] : i;
        bool is_named = place < named->info.n_columns;
        const kith_column *partner = like && is_named ? &like->columns[place] : NULL;
        self->columns[i] = (kith_inferred_column){
            .has_styles = stats[i].has_styles,
            .partner = partner,
            .is_unused = is_named ? is_listed[place] || named->columns[place].is_unused
                                  : table->info.has_header && named->info.has_header,
            .keeps_words = table->columns[i].is_declared || (partner && partner->is_text)};
    }
    return KITH_OK;
}

static bool may_change(const kith_type_inference *self, size_t column)
{
    const kith_column *about = &self->table->columns[column];
    const kith_inferred_column *inferred = &self->columns[column];
    return self->table->info.n_missing > 0 || inferred->decimal || inferred->has_flags ||
           about->date_format || about->has_na_level;
}

/* A filled cell, in the light of its column. */
static kith_cell reinterpret(const kith_type_inference *self, size_t column, kith_cell cell,
                             char buffer[KITH_CELL_BYTES])
{
    const kith_column *about = &self->table->columns[column];
    const kith_inferred_column *inferred = &self->columns[column];
    const bool is_word = cell.number.style == KITH_STYLE_WORD;
    if (inferred->has_flags && is_word)
        return (kith_cell){{kith_flag_value(cell.text), KITH_STYLE_VERBATIM}, cell.text};
    if (!about->date_format &&
        !(inferred->decimal && (cell.number.style != 0 || inferred->needs_unit)))
        return cell;

    const char *text = kith_cell_text(cell, buffer);
    const kith_cell word = {{.style = KITH_STYLE_WORD}, text};
    kith_formatted_number number = {0};
    if (about->date_format) /* a bare number among dates is not seconds */
        return kith_date_parse(kith_span_of(text), about->date_format, &number.value)
                   ? (kith_cell){{number.value, KITH_STYLE_VERBATIM}, text}
                   : word;
    number = kith_quantity_parse(kith_span_of(text), inferred->decimal, about->unit);
    if (!number.is_number)
        return cell;
    if (inferred->needs_unit && number.value != 0 &&
        kith_quantity_parse(kith_span_of(text), inferred->decimal, NULL).is_number)
        return word;
    return (kith_cell){{number.value, KITH_STYLE_VERBATIM}, text};
}

/* Whatever a cell becomes, it keeps its spelling. */
static kith_cell read_again(const kith_type_inference *self, size_t column, kith_cell cell,
                            char buffer[KITH_CELL_BYTES])
{
    const kith_table *table = self->table;
    if (cell.number.style == KITH_STYLE_NA && table->columns[column].has_na_level)
        cell.number.style = KITH_STYLE_WORD;
    if (cell.number.style >= KITH_STYLE_MISSING)
        return cell;
    bool is_missing = kith_is_called_missing(table, column, cell);
    if (!is_missing) {
        cell = reinterpret(self, column, cell, buffer);
        is_missing =
            !table->columns[column].date_format && kith_is_called_missing(table, column, cell);
    }
    return is_missing ? (kith_cell){{.style = KITH_STYLE_GAP}, kith_cell_text(cell, buffer)} : cell;
}

static bool rewrite_chunk(const void *context, const kith_chunk *chunk, kith_builder *builder)
{
    const kith_type_inference *self = context;
    char buffer[KITH_CELL_BYTES];
    for (size_t row = 0; row < chunk->n_rows; row++)
        for (size_t column = 0; column < builder->n_columns; column++) {
            kith_cell cell = kith_chunk_cell(chunk, row, column);
            if (may_change(self, column))
                cell = read_again(self, column, cell, buffer);
            kith_span text = cell.text ? kith_span_of(cell.text) : (kith_span){"", 0};
            if (!kith_builder_put(builder, row, column, cell.number, text))
                return false;
        }
    return true;
}

kith_status kith_infer_types(kith_table *table, const kith_table_options *options,
                             const kith_cell_stats *stats, kith_column_state *states, kith_job *job,
                             kith_error *error)
{
    KITH_SCOPED_BLOCK kith_inferred_column *columns =
        kith_allocate(table->info.n_columns, sizeof *columns);
    const kith_type_inference self = {table, options, job, columns, states};
    kith_cell_stats_describe(stats, table);
    KITH_TRY(start_columns(&self, stats, error));
    KITH_TRY(kith_table_scope_missing(table, options->like, error));
    KITH_TRY(kith_infer_dates(&self, error));
    KITH_TRY(kith_infer_words(&self, error));
    KITH_TRY(kith_infer_decimals(&self, error));

    bool has_changes = false;
    for (size_t column = 0; column < table->info.n_columns; column++)
        has_changes |= may_change(&self, column);
    if (!has_changes || table->n_chunks == 0)
        return KITH_OK;
    KITH_TRY(kith_table_build_chunks(table, job, rewrite_chunk, &self, error));
    return kith_table_describe_columns(table, error);
}
