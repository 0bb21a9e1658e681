#include "commands/steps/steps.h"

#include "base/error.h"

column_list fields_find(session *work, const kith_table *table, option_id option,
                        const char *const *list)
{
    column_list found = {0};
    if (!list)
        return found;
    const kith_table *named = table ? table : kith_model_describe(work->model).like;
    found.columns = allocate(kith_table_describe(named)->n_columns, sizeof *found.columns);
    const kith_status status =
        table ? kith_table_find_columns(table, list, found.columns, &found.n_columns, &work->error)
              : kith_model_find_columns(work->model, list, found.columns, &found.n_columns,
                                        &work->error);
    check(work, kith_error_locate(status, options[option].flag, &work->error));
    return found;
}

static bool is_taken(const char *const *names, size_t n_fields, const char *name)
{
    for (size_t i = 0; i < n_fields; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return true;
    return false;
}

void fields_name(const char **names, size_t n_fields, size_t first, const kith_table *table,
                 column_list list, const char *prefix)
{
    for (size_t i = 0; i < list.n_columns; i++) {
        const char *own = kith_column_heading(table, list.columns[i], NULL);
        const char *name = own ? text_of("%s", own) : text_of("column_%zu", list.columns[i] + 1);
        while (is_taken(names, n_fields, name))
            name = text_of("%s%s", prefix, name);
        names[first + i] = name;
    }
}
