/* How explain, audit and the reports speak of files, rows and labels. */
#ifndef KITH_CLI_NAMES_H
#define KITH_CLI_NAMES_H

#include "json.h"

#include <string.h>

/* Without its folder. */
static inline const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strcmp(path, "-") == 0 ? "standard input" : slash ? slash + 1 : path;
}

static inline const char *source_name(const kith_dataset_info *dataset)
{
    return file_name(kith_table_describe(dataset->table)->source);
}

/* The header of a column, or `otherwise` if there is no such column or it has no name. */
static inline const char *column_heading(const kith_dataset_info *dataset, size_t column,
                                         const char *otherwise)
{
    const char *name =
        column == KITH_NO_COLUMN ? NULL : kith_table_describe(dataset->table)->columns[column].name;
    return name && *name ? name : otherwise;
}

static inline const char *id_heading(const kith_dataset_info *dataset)
{
    return column_heading(dataset, dataset->id_column,
                          dataset->id_column == KITH_NO_COLUMN ? "row" : "id");
}

static inline const char *label_heading(const kith_dataset_info *dataset)
{
    return column_heading(dataset, dataset->label_column, "label");
}

static inline json_t *named_row_json(const kith_named_row *name)
{
    json_t *object = json_object();
    json_put(object, "row", json_count(name->row + 1));
    json_put(object, "id", json_text(name->id));
    json_put(object, "label", json_text(name->label));
    return object;
}

#endif
