/* NumPy's .npy: a signature, a version, the length of a header, and the values. The header is a
 * Python literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (150, 4), }. */
#include "io/formats/formats.h"

enum { SIGNATURE_BYTES = 6, MAX_HEADER_BYTES = 1 << 20 };

static const char *skip_spaces(const char *p)
{
    return p + strspn(p, " \t\r\n");
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

/* The start of a key's value; an empty string if there is no such key. */
static const char *find_value(const char *header, const char *key)
{
    const char *p = strstr(header, key);
    if (!p || !is_quote(p[strlen(key)]))
        return "";
    p = skip_spaces(p + strlen(key) + 1);
    return *p == ':' ? skip_spaces(p + 1) : "";
}

static bool parse_type(const char *p, kith_array *array)
{
    if (strlen(p) < strlen("'<f4'") || !is_quote(p[0]) || p[4] != p[0] || !strchr("1248", p[3]))
        return false;
    array->is_big_endian = p[1] == '>';
    array->item_bytes = kith_digit(p[3]);
    array->kind = p[2];
    if (array->item_bytes > 1)
        return strchr("<>", p[1]) && strchr("uif", array->kind);
    if (array->kind == 'b')
        array->kind = 'u';
    return strchr("<>|", p[1]) && strchr("ui", array->kind);
}

static bool parse_order(const char *p, kith_array *array)
{
    array->is_first_axis_fastest = strncmp(p, "True", strlen("True")) == 0;
    return array->is_first_axis_fastest || strncmp(p, "False", strlen("False")) == 0;
}

static bool parse_shape(const char *p, kith_array *array)
{
    if (*p != '(')
        return false;
    for (p = skip_spaces(p + 1); *p != ')';) {
        if (kith_digit(*p) > 9 || array->n_axes == KITH_MAX_AXES)
            return false;
        char *end;
        array->shape[array->n_axes++] = strtoull(p, &end, 10);
        p = skip_spaces(end + (*end == 'L')); /* Python 2's long integers */
        if (*p == ',')
            p = skip_spaces(p + 1);
        else if (*p != ')')
            return false;
    }
    return true;
}

static kith_status fail_header(const kith_table *table, kith_error *error)
{
    return kith_fail(error, KITH_ERR_DATA,
                     "%s: its NPY header is damaged: save the array again with numpy.save",
                     table->info.source);
}

kith_status kith_npy_start(kith_file_reader *reader, kith_error *error)
{
    kith_table *table = reader->table;
    table->info.format = KITH_FORMAT_NPY;
    uint8_t start[SIGNATURE_BYTES + 2], length[4] = {0};
    KITH_TRY(kith_array_read_header(reader, sizeof start, start, error));
    int version = start[SIGNATURE_BYTES];
    if (version < 1 || version > 3)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: it is NPY version %d, but Kith reads 1 to 3: save it as one of those",
                         table->info.source, version);
    KITH_TRY(kith_array_read_header(reader, version == 1 ? 2 : 4, length, error));
    size_t n_bytes = kith_load_unsigned(length, sizeof length, false);
    if (n_bytes > MAX_HEADER_BYTES)
        return fail_header(table, error);
    KITH_SCOPED_BLOCK char *header = calloc(n_bytes + 1, 1);
    if (!header)
        return kith_table_fail_memory(table, error);
    KITH_TRY(kith_array_read_header(reader, n_bytes, header, error));

    kith_array *array = &reader->array;
    const char *type = find_value(header, "descr");
    if (*type && !parse_type(type, array))
        return kith_fail(error, KITH_ERR_DATA,
                         "%s: the array's dtype is not bool, integer, or float of up to 64 bits: "
                         "convert it with astype(float), or save strings and records as CSV",
                         table->info.source);
    if (!*type || !parse_order(find_value(header, "fortran_order"), array) ||
        !parse_shape(find_value(header, "shape"), array))
        return fail_header(table, error);
    return kith_array_start(reader, error);
}
