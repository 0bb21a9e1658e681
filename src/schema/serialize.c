/* A schema as bytes:
 *
 *     1       the task
 *     1       flags
 *     table   the head
 *     1 each  the role of each of its columns
 *     1       whether folds are plain (1), and whether no date is the rows' time (2)
 *     1       0 if the rows descend in time, 2 if they ascend, or else 1
 *     8       the column that orders them in time, from 1; or 0
 *     string  the label's name, if flagged
 *     1 each  if flagged, the kith_matching of the classes, and of each category
 *     8 each  if flagged, each column's sentinel or NaN
 *     levels  if flagged, for each category: an 8-byte count, then each level's key and name
 */
#include "table/serialize.h"
#include "base/memory.h"
#include "schema/schema.h"

enum {
    HAS_COORDINATES = 1,
    IS_LONGITUDE_FIRST = 2,
    HAS_LABEL_NAME = 4,
    HAS_LEVELS = 8,
    HAS_MATCHINGS = 16,
    HAS_SENTINELS = 32,
    IS_GROUP_INFERRED = 64,
    ACCEPTS_ROUNDING = 128,
};

static void write_structure(const kith_row_structure *structure, kith_writer *writer)
{
    kith_write_unsigned(writer, 1, structure->plain_folds + 2U * structure->is_timeless);
    kith_write_unsigned(writer, 1, (uint64_t)structure->row_order + 1);
    kith_write_unsigned(writer, 8, structure->time_column);
}

static kith_row_structure read_structure(kith_reader *reader, size_t n_columns)
{
    const uint64_t flags = kith_read_unsigned(reader, 1);
    const uint64_t order = kith_read_unsigned(reader, 1);
    const uint64_t time_column = kith_read_unsigned(reader, 8);
    reader->failed |= flags > 3 || order > 2 || time_column > n_columns;
    return (kith_row_structure){flags & 1, flags & 2, time_column, (int)order - 1};
}

static void write_levels(const kith_levels *levels, kith_writer *writer)
{
    kith_write_unsigned(writer, 8, kith_levels_count(levels));
    for (size_t i = 0; i < kith_levels_count(levels); i++) {
        kith_write_string(writer, kith_dictionary_key(&levels->keys, i));
        kith_write_string(writer, levels->names[i]);
    }
}

static bool has_matchings(const kith_schema *schema)
{
    return schema->matchings || schema->class_matching;
}

static void write_rules(const kith_schema *schema, kith_writer *writer)
{
    if (has_matchings(schema))
        kith_write_unsigned(writer, 1, schema->class_matching);
    for (size_t i = 0; i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i))
            kith_write_unsigned(writer, 1, schema->matchings[i]);
    for (size_t c = 0; schema->sentinels && c < kith_table_describe(schema->head)->n_columns; c++)
        kith_write_double(writer, schema->sentinels[c]);
}

kith_status kith_schema_serialize(const kith_schema *schema, bool with_levels, kith_writer *writer,
                                  kith_error *error)
{
    kith_write_unsigned(writer, 1, schema->task);
    kith_write_unsigned(writer, 1,
                        (schema->coordinates ? HAS_COORDINATES : 0U) |
                            (kith_schema_is_longitude_first(schema) ? IS_LONGITUDE_FIRST : 0U) |
                            (schema->label_name ? HAS_LABEL_NAME : 0U) |
                            (with_levels ? HAS_LEVELS : 0U) |
                            (has_matchings(schema) ? HAS_MATCHINGS : 0U) |
                            (schema->sentinels ? HAS_SENTINELS : 0U) |
                            (schema->is_group_inferred ? IS_GROUP_INFERRED : 0U) |
                            (schema->accepts_rounding ? ACCEPTS_ROUNDING : 0U));
    KITH_TRY(kith_table_serialize(&(kith_table_part){.table = schema->head}, writer, error));
    const size_t n_columns = kith_table_describe(schema->head)->n_columns;
    uint8_t *roles = kith_writer_extend(writer, n_columns);
    for (size_t c = 0; roles && c < n_columns; c++)
        roles[c] = (uint8_t)schema->roles[c];
    write_structure(&schema->structure, writer);
    if (schema->label_name)
        kith_write_string(writer, schema->label_name);
    write_rules(schema, writer);
    for (size_t i = 0; with_levels && i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i))
            write_levels(&schema->levels[i], writer);
    return writer->failed ? kith_fail_memory(error, "to save %s", kith_schema_source(schema))
                          : KITH_OK;
}

/* False if there is no memory. Unsound bytes fail the reader. */
static bool read_levels(kith_reader *reader, kith_levels *levels)
{
    size_t n_levels = kith_read_count(reader, 2);
    for (size_t i = 0; i < n_levels && !reader->failed; i++) {
        const char *key = kith_read_string(reader);
        const char *name = kith_read_string(reader);
        if (key && name && kith_levels_add(levels, key, name) < 0)
            return false;
    }
    reader->failed |= kith_levels_count(levels) != n_levels;
    return true;
}

static kith_matching read_matching(kith_reader *reader)
{
    uint64_t matching = kith_read_unsigned(reader, 1);
    reader->failed |= matching >= KITH_N_MATCHINGS;
    return reader->failed ? KITH_MATCH_LOOSE : (kith_matching)matching;
}

static void read_rules(kith_reader *reader, uint64_t flags, kith_schema *schema)
{
    schema->is_group_inferred = flags & IS_GROUP_INFERRED;
    schema->accepts_rounding = flags & ACCEPTS_ROUNDING;
    if (flags & HAS_MATCHINGS)
        schema->class_matching = read_matching(reader);
    for (size_t i = 0; (flags & HAS_MATCHINGS) && i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i))
            schema->matchings[i] = read_matching(reader);
    if ((flags & HAS_SENTINELS) && kith_schema_reserve_sentinels(schema))
        for (size_t c = 0; c < kith_table_describe(schema->head)->n_columns; c++)
            schema->sentinels[c] = kith_read_double(reader);
}

kith_status kith_schema_deserialize(kith_reader *reader, const char *source, kith_schema **out,
                                    kith_error *error)
{
    *out = NULL;
    const kith_task task = (kith_task)kith_read_unsigned(reader, 1);
    const uint64_t flags = kith_read_unsigned(reader, 1);
    KITH_SCOPED(kith_table_release) kith_table *head = NULL;
    KITH_TRY(kith_table_deserialize(reader, source, &head, error));
    const kith_table_info *info = kith_table_describe(head);
    KITH_SCOPED_BLOCK kith_role *roles = kith_allocate(info->n_columns, sizeof *roles);
    if (!roles)
        return kith_fail_memory(error, "to load %s", source);
    for (size_t c = 0; c < info->n_columns; c++)
        roles[c] = (kith_role)kith_read_unsigned(reader, 1);
    const kith_row_structure structure = read_structure(reader, info->n_columns);
    if (reader->failed || info->n_rows > 0)
        return kith_fail_parts(source, error);
    KITH_TRY(kith_schema_create(head, roles, task, flags & HAS_COORDINATES,
                                flags & IS_LONGITUDE_FIRST, out, error));

    kith_schema *schema = *out;
    schema->structure = structure;
    if (flags & HAS_LABEL_NAME)
        schema->label_name = kith_arena_text(&schema->memory, kith_read_string(reader));
    read_rules(reader, flags, schema);
    bool has_memory = !schema->memory.failed;
    for (size_t i = 0; has_memory && (flags & HAS_LEVELS) && i < schema->n_features; i++)
        if (kith_schema_is_category(schema, i))
            has_memory = read_levels(reader, &schema->levels[i]);
    if (!has_memory)
        return kith_fail_memory(error, "to load %s", source);
    return reader->failed ? kith_fail_parts(source, error) : KITH_OK;
}
