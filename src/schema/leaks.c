/* Features that give the label away: alone, each fixes it in nearly every row. A category does so
 * if each of its levels has one class, and a number if a few thresholds part the classes, or if the
 * target rises or falls with it. Columns are tried on growing samples of their rows, and most fail
 * the first. */
#include <math.h>

#include "base/matrix.h"
#include "base/memory.h"
#include "schema/column_stats.h"
#include "schema/schema.h"
#include "table/place.h"

enum {
    SAMPLE_ROWS = 200,
    SAMPLE_GROWTH = 10,
    MAX_SAMPLES = 9, /* the last has all rows of the longest table */
    /* With few rows for a class, or outside the largest class, some column fits by chance. */
    MIN_ROWS_PER_CLASS = 5,
    MIN_MINORITY = 8,
    /* A leak leaves one in this many of the mistakes that the largest class alone would make, as a
     * rounded threshold does. The best honest columns of well-known tables leave one in 30. */
    LEAK_DIVISOR = 50,
    SAMPLE_DIVISOR = 4,
};

typedef struct {
    double value, target; /* a gap is an infinite value, since it may leak too */
} pair;

static int compare_pairs(const void *left, const void *right)
{
    const pair *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

/* Of sorted pairs, in which those of one value are a level. */
typedef struct {
    size_t n_levels, n_distinct; /* the latter counts pairs */
    size_t n_mistakes;           /* rows without their level's commonest target */
    size_t n_changes;            /* of that target, from one level to the next */
    size_t n_lone;               /* levels of one row */
    size_t n_rises, n_falls;     /* levels with a target above, or below, one of the last level */
} level_counts;

static level_counts count_levels(const pair *pairs, size_t n_pairs)
{
    level_counts out = {0};
    double last_commonest = 0;
    for (size_t first = 0, last_first = 0, end = 0; first < n_pairs;
         last_first = first, first = end) {
        double commonest = 0;
        size_t n_commonest = 0;
        for (size_t run = first; end < n_pairs && pairs[end].value == pairs[first].value; end++) {
            run = pairs[end].target == pairs[run].target ? run : end;
            out.n_distinct += run == end;
            commonest = end - run >= n_commonest ? pairs[end].target : commonest;
            n_commonest = kith_max(n_commonest, end - run + 1);
        }
        out.n_mistakes += end - first - n_commonest;
        out.n_lone += end - first == 1;
        if (out.n_levels++ > 0) {
            out.n_changes += commonest != last_commonest;
            out.n_rises += pairs[end - 1].target > pairs[last_first].target;
            out.n_falls += pairs[first].target < pairs[first - 1].target;
        }
        last_commonest = commonest;
    }
    return out;
}

typedef struct {
    const kith_rows *rows;
    pair *pairs;
    level_counts baselines[MAX_SAMPLES]; /* of each sample as one level, once it is needed */
} leak_search;

/* Of evenly spaced rows. Without a feature, all are one level. */
static level_counts count_sample(const leak_search *self, size_t feature, size_t n_rows)
{
    const kith_rows *rows = self->rows;
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = i * rows->matrix.n_rows / n_rows;
        double value =
            feature == KITH_NO_COLUMN ? 0 : kith_matrix_value(&rows->matrix, row, feature);
        self->pairs[i] =
            (pair){isnan(value) ? INFINITY : value,
                   rows->targets.values ? rows->targets.values[row] : rows->targets.classes[row]};
    }
    qsort(self->pairs, n_rows, sizeof *self->pairs, compare_pairs);
    return count_levels(self->pairs, n_rows);
}

typedef enum { NO_LEAK, PARTS_CLASSES, RESTATES_TARGET } leak_kind;

/* `all` counts the same rows as one level. A sample's levels may have a single row. */
static leak_kind judge(const leak_search *self, size_t feature, size_t n_rows, level_counts all)
{
    const kith_rows *rows = self->rows;
    const bool is_sample = n_rows < rows->matrix.n_rows;
    const bool is_category = rows->is_category && rows->is_category[feature];
    const size_t n_allowed = all.n_mistakes / (is_sample ? SAMPLE_DIVISOR : LEAK_DIVISOR);
    if (all.n_mistakes < MIN_MINORITY) /* a larger sample may show more */
        return is_sample ? PARTS_CLASSES : NO_LEAK;
    const level_counts own = count_sample(self, feature, n_rows);
    /* Where rows have copies, each value of any column has a few rows with one label. */
    const bool may_be_code =
        is_category || (is_sample ? own.n_lone < own.n_levels * 3 / 4
                                  : own.n_levels * MIN_ROWS_PER_CLASS <= n_rows);
    if (may_be_code && own.n_mistakes + (is_sample ? 0 : own.n_lone) <= n_allowed)
        return own.n_levels == all.n_distinct ? RESTATES_TARGET : PARTS_CLASSES;
    if (is_category)
        return NO_LEAK;
    if (rows->targets.values) {
        size_t n_turns = kith_min(own.n_rises, own.n_falls);
        bool is_monotone = n_turns <= own.n_levels / (is_sample ? SAMPLE_DIVISOR : LEAK_DIVISOR);
        bool is_fine = 2 * own.n_levels >= own.n_distinct && 2 * all.n_distinct >= own.n_distinct;
        return is_monotone && (is_fine || is_sample) ? RESTATES_TARGET : NO_LEAK;
    }
    /* A class may lie on both sides of the others. Each row that strays adds two changes. */
    size_t n_thresholds = kith_min(own.n_changes, all.n_distinct);
    return own.n_mistakes + kith_divide_up(own.n_changes - n_thresholds, 2) <= n_allowed
               ? PARTS_CLASSES
               : NO_LEAK;
}

static leak_kind find_leak(leak_search *self, size_t feature)
{
    const size_t n_rows = self->rows->matrix.n_rows;
    level_counts *all = self->baselines;
    for (size_t size = SAMPLE_ROWS;; size *= SAMPLE_GROWTH, all++) {
        size = kith_min(size, n_rows);
        if (all->n_levels == 0)
            *all = count_sample(self, KITH_NO_COLUMN, size);
        leak_kind kind = judge(self, feature, size, *all);
        if (!kind || size == n_rows)
            return kind;
    }
}

typedef struct {
    kith_list names;
    size_t first_column;
} leak_list;

static void add_leak(leak_list *list, const kith_column_map *map, size_t feature)
{
    if (list->names.n_items == 0)
        list->first_column = map->features[feature];
    kith_list_add(&list->names, kith_column_phrase(map->table, map->features[feature]));
}

kith_status kith_diagnose_leaks(const kith_rows *rows, kith_diagnostics *diagnostics,
                                kith_error *error)
{
    const kith_column_map *map = &rows->columns;
    const size_t n_rows = rows->matrix.n_rows;
    if (!diagnostics || !kith_rows_are_labelled(rows) || n_rows < KITH_ROWS_TO_JUDGE ||
        map->n_features < 2 || rows->targets.n_classes > n_rows / MIN_ROWS_PER_CLASS ||
        kith_column_at(map->table, map->features[0])->is_measurement)
        return KITH_OK;
    KITH_SCOPED_BLOCK pair *pairs = kith_allocate(n_rows, sizeof *pairs);
    if (!pairs)
        return kith_rows_fail_memory(rows, error);
    leak_search self = {rows, .pairs = pairs};
    leak_list leaks = {0}, restating = {0};
    for (size_t i = 0; i < map->n_features; i++) {
        leak_kind kind = find_leak(&self, i);
        if (kind)
            add_leak(&leaks, map, i);
        if (kind == RESTATES_TARGET)
            add_leak(&restating, map, i);
    }
    /* Where most columns part the classes, those are simply far apart. */
    const bool is_easy = leaks.names.n_items > 1 && 2 * leaks.names.n_items > map->n_features;
    const leak_list *named = is_easy ? &restating : &leaks;
    if (named->names.n_items)
        kith_diagnose(diagnostics, KITH_WARNING,
                      KITH_CAUSE(KITH_CODE_LEAK, .column = named->first_column + 1,
                                 .setting = KITH_SETTING_DROP),
                      "the label is given away by column%s %s, which new rows may not have",
                      kith_plural(named->names.n_items), named->names.phrase.text);
    return KITH_OK;
}
