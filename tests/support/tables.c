#include "support/tables.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

kith_table *table_of(const char *text, const kith_table *like)
{
    char path[] = "/tmp/kith-test-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    kith_table *table = NULL;
    assert_ok(kith_table_read(path, &(kith_table_options){.like = like}, &table, &error));
    unlink(path);
    return table;
}

kith_model *model_of(const char *text, const kith_schema_options *schema,
                     const kith_parameters *parameters)
{
    kith_table *table = table_of(text, NULL);
    kith_model *model = NULL;
    assert_ok(kith_model_create(table, schema, &model, &error));
    kith_table_free(table);
    if (parameters)
        assert_ok(kith_model_fit(model, &(kith_fit_options){.parameters = *parameters}, &error));
    return model;
}

kith_table *queries_of(const kith_model *model, const char *text)
{
    return table_of(text, kith_model_describe(model).like);
}

static bool append(void *writer, const void *bytes, size_t n_bytes)
{
    kith_write_bytes(writer, bytes, n_bytes);
    return true;
}

kith_model *reloaded(const kith_model *model)
{
    kith_writer file = {0};
    kith_model *copy = NULL;
    assert_ok(kith_model_save(model, append, &file, &error));
    assert_ok(kith_model_load(file.bytes, file.n_bytes, NULL, &copy, &error));
    free(file.bytes);
    return copy;
}

const kith_diagnostic *find_diagnostic(const kith_diagnostics *diagnostics, const char *words)
{
    for (size_t i = 0; i < diagnostics->n_items; i++)
        if (strstr(diagnostics->items[i].message, words))
            return &diagnostics->items[i];
    return NULL;
}
