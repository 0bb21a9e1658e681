#include "base/memory.h"
#include "io/formats/arff.h"
#include "table/infer/date_format.h"
#include "table/place.h"

#include <strings.h>

bool kith_is_arff(const char *sample)
{
    while (*(sample += strspn(sample, " \t\r\n")) == '%')
        sample += strcspn(sample, "\r\n");
    size_t length = strlen("@relation");
    return strncasecmp(sample, "@relation", length) == 0 && strchr(" \t\r\n'\"", sample[length]);
}

static char unescape(char c)
{
    return c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
}

static bool append(kith_arff *self, char c)
{
    if (!kith_reserve(&self->word, &self->word_capacity, self->n_word_bytes + 1, 1))
        return false;
    self->word[self->n_word_bytes++] = c;
    return true;
}

kith_status kith_arff_read_word(kith_arff *arff, char **at, size_t column, kith_error *error)
{
    char *p = *at, quote = *p;
    arff->is_quoted = quote == '\'' || quote == '"';
    arff->n_word_bytes = 0;
    bool has_memory = true;
    for (p += arff->is_quoted; arff->is_quoted ? *p && *p != quote : !strchr(" \t,{}%", *p); p++)
        has_memory &= append(arff, arff->is_quoted && *p == '\\' && p[1] ? unescape(*++p) : *p);
    if (!has_memory || !append(arff, '\0'))
        return kith_table_fail_memory(arff->text.reader->table, error);

    if (arff->is_quoted && *p != quote)
        return kith_lines_fail(&arff->text, column, error,
                               "a quote opens here and is never closed: close it or remove it");
    if (p == *at)
        return kith_lines_fail(&arff->text, column, error,
                               "a name or a value is lacking: write ? for a missing one");
    const kith_flaw *flaw = kith_cell_check((kith_span){arff->word, arff->n_word_bytes - 1});
    if (flaw)
        return kith_lines_fail_because(&arff->text, column, error,
                                       KITH_CAUSE(.code = flaw->code, .setting = flaw->setting),
                                       "%s", flaw->text);
    *at = kith_skip_blanks(p + arff->is_quoted);
    return KITH_OK;
}

static bool take_keyword(char **at, const char *keyword)
{
    size_t length = strlen(keyword);
    if (strncasecmp(*at, keyword, length) != 0 || !strchr(" \t%'\"[(", (*at)[length]))
        return false;
    *at = kith_skip_blanks(*at + length);
    return true;
}

static kith_status read_nominal(kith_arff *self, char *p, size_t column, kith_error *error)
{
    for (p = kith_skip_blanks(p); *p != '}'; p = kith_skip_blanks(p + (*p == ','))) {
        if (!*p)
            return kith_lines_fail(&self->text, column, error, "the list of values lacks its }");
        kith_status status = kith_arff_read_word(self, &p, column, error);
        if (status != KITH_OK)
            return status;
        kith_span value = {self->word, self->n_word_bytes - 1};
        if (kith_dictionary_add(&self->attributes[column].values, value) < 0)
            return kith_table_fail_memory(self->text.reader->table, error);
    }
    return KITH_OK;
}

/* From the letters of Java's SimpleDateFormat, each run of which is one field. The result is at
 * most twice as long. A field that we lack makes it invalid. */
static void translate_date_format(const char *java, char *out)
{
    static const char letters[] = "yMdHhmsSaEXZz", directives[] = "YmdHIMSfpazzz";
    for (bool is_literal = false; *java;) {
        size_t n_alike = 1;
        if (*java == '\'') {
            is_literal = !is_literal;
        } else if (is_literal || (unsigned)(*java | ' ') - 'a' >= 26) {
            out = mempcpy(out, *java == '%' ? "%%" : java, 1U + (*java == '%'));
        } else {
            n_alike = strspn(java, (char[]){*java, '\0'});
            const char *letter = strchr(letters, *java);
            *out++ = '%';
            *out++ = *java == 'y' && n_alike == 2  ? 'y'
                     : *java == 'M' && n_alike > 2 ? 'b'
                     : letter                      ? directives[letter - letters]
                                                   : '?';
        }
        java += n_alike;
    }
    *out = '\0';
}

static kith_status read_date_format(kith_arff *self, char *p, size_t column, kith_error *error)
{
    kith_table *table = self->text.reader->table;
    bool is_given = *p && *p != '%';
    kith_status status = is_given ? kith_arff_read_word(self, &p, column, error) : KITH_OK;
    if (status != KITH_OK)
        return status;
    const char *java = is_given ? self->word : "yyyy-MM-dd"; /* which a time may follow */
    char *format = kith_arena_take(&table->memory, 2 * strlen(java) + 1, 1);
    table->columns[column].date_format = format;
    if (!format)
        return kith_table_fail_memory(table, error);
    translate_date_format(java, format);
    if (kith_date_format_is_valid(format) && !kith_cell_check(kith_span_of(format)))
        return KITH_OK;
    return kith_lines_fail(&self->text, column, error,
                           "Kith cannot read the date format %s: declare the attribute a string",
                           kith_quote(java).text);
}

static bool add_column(kith_arff *self)
{
    kith_table *table = self->text.reader->table;
    size_t n = table->info.n_columns;
    if (!kith_reserve(&self->attributes, &self->attribute_capacity, n + 1,
                      sizeof(kith_attribute)) ||
        !kith_reserve(&table->columns, &self->column_capacity, n + 1, sizeof(kith_column)))
        return false;
    self->attributes[n] = (kith_attribute){.kind = KITH_ARFF_NUMERIC};
    table->columns[n] = (kith_column){.name = kith_arena_text(&table->memory, self->word),
                                      .is_declared = true,
                                      .type = KITH_UINT8};
    table->info.columns = table->columns;
    table->info.label_column = table->info.n_columns++;
    return !table->memory.failed;
}

static kith_status read_attribute(kith_arff *self, char *p, kith_error *error)
{
    const kith_table *table = self->text.reader->table;
    size_t column = table->info.n_columns;
    if (column == KITH_MAX_COLUMNS)
        return kith_lines_fail(&self->text, KITH_WHOLE, error, "the limit is %d columns",
                               KITH_MAX_COLUMNS);
    kith_status status = kith_arff_read_word(self, &p, column, error);
    if (status != KITH_OK)
        return status;
    if (!add_column(self))
        return kith_table_fail_memory(table, error);

    kith_attribute *attribute = &self->attributes[column];
    if (*p == '{') {
        attribute->kind = KITH_ARFF_NOMINAL;
        return read_nominal(self, p + 1, column, error);
    }
    if (take_keyword(&p, "date")) {
        attribute->kind = KITH_ARFF_DATE;
        return read_date_format(self, p, column, error);
    }
    if (take_keyword(&p, "string"))
        attribute->kind = KITH_ARFF_STRING;
    else if (!take_keyword(&p, "numeric") && !take_keyword(&p, "real") &&
             !take_keyword(&p, "integer"))
        return kith_lines_fail(&self->text, column, error,
                               "Kith reads the types numeric, string, date and {a,b}, but not %s",
                               kith_quote(p).text);
    return KITH_OK;
}

kith_status kith_arff_read_header(kith_arff *arff, kith_error *error)
{
    const kith_table *table = arff->text.reader->table;
    for (;;) {
        char *line;
        kith_status status = kith_lines_next(&arff->text, '%', &line, error);
        if (status != KITH_OK)
            return status;
        if (!line)
            return kith_fail(error, KITH_ERR_DATA, "%s: it is ARFF, but ends before its @data line",
                             table->info.source);
        if (table->info.n_columns > 0 && take_keyword(&line, "@data")) {
            if (*line && *line != '%')
                return kith_lines_fail(&arff->text, KITH_WHOLE, error,
                                       "the rows must start on the line after @data");
            return KITH_OK;
        }
        if (take_keyword(&line, "@attribute"))
            status = read_attribute(arff, line, error);
        else if (!take_keyword(&line, "@relation"))
            status = kith_lines_fail(&arff->text, KITH_WHOLE, error,
                                     "%s stands where ARFF has @attribute lines and then @data",
                                     kith_quote(line).text);
        if (status != KITH_OK)
            return status;
    }
}
