#include "base/memory.h"
#include "tasks/shrink/shrink.h"

/* The ladder has the model's own dimensions and the first few of these that are fewer, each with
 * all rows and with each share of them. */
static const size_t dims[] = {0, 100, 50, 20, 10, 5, 3, 2};
static const double row_shares[] = {0.3, 0.1, 0.03};
enum {
    N_DIMS = sizeof dims / sizeof *dims,
    N_ROW_SHARES = sizeof row_shares / sizeof *row_shares,
    MAX_PROJECTIONS = 4,
};
_Static_assert((MAX_PROJECTIONS + 1) * (N_ROW_SHARES + 2) <= KITH_MAX_SIZES, "the ladder fits");

typedef struct {
    size_t n_items;
    kith_size items[KITH_MAX_SIZES];
} size_list;

static void add_size(const kith_baseline *baseline, kith_size size, size_list *sizes)
{
    if (kith_size_check(&size, baseline->model, baseline->asked.metric, NULL) == KITH_OK)
        sizes->items[sizes->n_items++] = size;
}

static void add_sizes(const kith_baseline *baseline, size_t n_dims, size_list *sizes)
{
    const kith_size *like = &baseline->options->size;
    const kith_size_cost *full = &baseline->cost;
    kith_size size = {.n_dims = n_dims, .projection = like->projection};
    if (n_dims)
        add_size(baseline, size, sizes);
    for (size.pruning = KITH_PRUNE_EDIT; size.pruning < KITH_N_PRUNINGS; size.pruning++)
        if (like->pruning ? like->pruning == size.pruning : n_dims == 0)
            add_size(baseline, size, sizes);
    size.pruning = KITH_PRUNE_CENTRES;
    for (size_t i = 0; like->pruning <= KITH_PRUNE_CENTRES && i < N_ROW_SHARES; i++) {
        size.row_share = row_shares[i];
        double n_centres = size.row_share * (double)full->n_rows;
        size_t centre_bytes = sizeof(float) * (n_dims ? n_dims : full->n_dims);
        /* Many wide centres are the slowest to find, and can be larger than all the rows. */
        if (n_centres >= (double)baseline->model->rows.targets.n_classes &&
            n_centres * (double)centre_bytes < (double)full->file_bytes)
            add_size(baseline, size, sizes);
    }
}

static kith_status list_sizes(const kith_baseline *baseline, size_list *sizes, kith_error *error)
{
    const kith_matrix *training = &baseline->full->rows.matrix;
    for (size_t i = 0, n_added = 0; i < N_DIMS && n_added <= MAX_PROJECTIONS; i++)
        if (dims[i] < kith_min(training->n_columns, training->n_rows)) {
            add_sizes(baseline, dims[i], sizes);
            n_added++;
        }
    if (sizes->n_items)
        return KITH_OK;
    KITH_TRY(
        kith_size_check(&(kith_size){.n_dims = 1}, baseline->model, baseline->asked.metric, error));
    return kith_fail_because(
        error, KITH_ERR_DATA,
        KITH_CAUSE(.code = KITH_CODE_NO_SIZES_TO_TRY, .setting = KITH_SETTING_DIMS),
        "%s has too few columns to try sizes on", kith_rows_source(&baseline->model->rows));
}

/* Among equals the earlier stays first, which qsort would not promise. */
static void insert_by_bytes(kith_size_table *table, const kith_size_cost *cost)
{
    size_t i = table->n_sizes++;
    for (; i > 0 && table->sizes[i - 1].file_bytes < cost->file_bytes; i--)
        table->sizes[i] = table->sizes[i - 1];
    table->sizes[i] = *cost;
}

/* Sizes with equal dimensions follow each other, and share the projection in `from`. */
static kith_status try_size(kith_baseline *baseline, const size_list *sizes, size_t i,
                            kith_reduction *from, kith_size_table *table, kith_error *error)
{
    const kith_size *size = &sizes->items[i];
    if (!from->projected || size->n_dims != sizes->items[i - 1].n_dims) {
        kith_reduction_end(from);
        KITH_TRY(kith_baseline_prepare(baseline, size, from, error));
    }
    KITH_SCOPED_MODEL *model = NULL;
    kith_size_cost cost;
    KITH_TRY(kith_baseline_measure(baseline, from, size, &model, &cost, error));
    insert_by_bytes(table, &cost);
    return KITH_OK;
}

/* A size that is impossible, as with fewer rows than k, is left out. It fails if all are. */
kith_status kith_ladder_measure(kith_baseline *baseline, kith_size_table *table, kith_error *error)
{
    size_list sizes = {0};
    KITH_TRY(list_sizes(baseline, &sizes, error));
    KITH_SCOPED(kith_reduction_end) kith_reduction from = {0};
    kith_status failure = KITH_OK;
    kith_error last = {0};
    bool is_fatal = false;
    for (size_t i = 0; !is_fatal && i < sizes.n_items; i++) {
        kith_status status = try_size(baseline, &sizes, i, &from, table, &last);
        failure = status ? status : failure;
        is_fatal = status == KITH_ERR_MEMORY || status == KITH_ERR_CANCELLED;
    }
    if (is_fatal || table->n_sizes == 0)
        return kith_fail_because(error, failure, last.cause, "%s", last.message);
    if (failure)
        kith_diagnose(baseline->options->diagnostics, KITH_WARNING, last.cause,
                      "left out %zu of %zu sizes: %s", sizes.n_items - table->n_sizes,
                      sizes.n_items, last.message);
    return KITH_OK;
}

const kith_size_cost *kith_ladder_pick(const kith_size_table *table, double max_loss)
{
    /* A loss of just that many points may have been rounded up. */
    const double limit = max_loss + 1e-9;
    const kith_size_cost *best = &table->full;
    for (const kith_size_cost *one = table->sizes; one < table->sizes + table->n_sizes; one++)
        if (one->loss <= limit && one->file_bytes < best->file_bytes)
            best = one;
    return best == &table->full ? NULL : best;
}
