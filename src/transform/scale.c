/* From the columns' statistics to their weights. */
#include <kith/prepare.h>

#include "base/error.h"
#include "base/matrix.h"
#include "base/memory.h"
#include "schema/examples.h"
#include "transform/relevance.h"
#include "transform/column_stats.h"

typedef struct {
    const kith_examples *examples;
    kith_columns columns;
    kith_summary *summaries;
    kith_job job;
    kith_preparation *out;
} fitting;

const char *kith_scale_name(kith_scale scale)
{
    static const char *const names[] = {"auto", "none", "standard", "minmax", "relevance"};
    return (unsigned)scale < KITH_N_SCALES ? names[scale] : NULL;
}

static bool is_category(const fitting *f, size_t column)
{
    return f->examples->is_category && f->examples->is_category[column];
}

static kith_status explain(const fitting *f, kith_status status, kith_error *error)
{
    if (status == KITH_ERR_CANCELLED)
        return kith_fail(error, status, "scaling was cancelled");
    return kith_fail(error, status, "no memory to scale %zu columns", f->examples->rows.n_columns);
}

static bool ranges_are_alike(const kith_summary *summaries, size_t n_columns)
{
    double widest = 0;
    for (size_t c = 0; c < n_columns; c++)
        widest = fmax(widest, summaries[c].high - summaries[c].low);
    size_t n_varying = 0, n_wide = 0;
    for (size_t c = 0; c < n_columns; c++)
        if (summaries[c].high > summaries[c].low) {
            n_varying++;
            n_wide += 2 * (summaries[c].high - summaries[c].low) >= widest;
        }
    return 4 * n_wide >= 3 * n_varying;
}

static kith_scale resolve_scale(const fitting *f, kith_scale scale)
{
    const kith_space *space = &f->out->space;
    const kith_matrix *rows = &f->examples->rows;
    if (space->metric == KITH_HAMMING)
        return KITH_SCALE_NONE;
    if (scale != KITH_SCALE_AUTO)
        return scale;
    bool is_left_alone = space->metric == KITH_COSINE || space->metric == KITH_HAVERSINE ||
                         kith_matrix_is_sparse(rows) ||
                         (!space->is_category && ranges_are_alike(f->summaries, rows->n_columns));
    return is_left_alone ? KITH_SCALE_NONE : KITH_SCALE_STANDARD;
}

/* A two-valued column stays a number, stretched until its values are a mismatch apart. Those rows
 * get a category's distances, and a third value, such as the mean, still lands where it should. */
static double weight_of(const fitting *f, size_t column)
{
    const kith_summary *summary = &f->summaries[column];
    const kith_space *space = &f->out->space;
    if (summary->high == summary->low)
        return 0;
    if (is_category(f, column))
        return 1;
    double unit = kith_summary_unit(summary);
    double inverse_range = unit / (summary->high * unit - summary->low * unit);
    if (f->out->scale == KITH_SCALE_MINMAX)
        return inverse_range;
    if (summary->has_middle || space->metric == KITH_COSINE)
        return summary->inverse_deviation;
    bool is_euclidean =
        space->metric == KITH_EUCLIDEAN || (space->metric == KITH_MINKOWSKI && space->p == 2);
    return is_euclidean ? M_SQRT2 * inverse_range : inverse_range;
}

static kith_status read_centres(fitting *f, kith_error *error)
{
    kith_status status = kith_summarise_centres(&f->columns, &f->job, f->summaries);
    if (status)
        return explain(f, status, error);
    for (size_t c = 0; c < f->examples->rows.n_columns; c++) {
        const kith_summary *summary = &f->summaries[c];
        bool is_infinite = isinf(summary->low) || isinf(summary->high);
        if (is_infinite || (is_category(f, c) && summary->n_missing)) {
            f->out->bad_column = c;
            return kith_fail(error, KITH_ERR_DATA, "column %zu holds %s", c,
                             is_infinite ? "infinity" : "NaN, which is no category's code");
        }
        f->out->weights[c] = 1;
        f->out->means[c] = summary->mean;
        f->out->n_missing += summary->n_missing;
        if (is_category(f, c))
            f->out->space.is_category = f->examples->is_category;
    }
    return KITH_OK;
}

static kith_status scale_columns(fitting *f, kith_error *error)
{
    kith_preparation *out = f->out;
    kith_status status = KITH_OK;
    if (out->scale != KITH_SCALE_MINMAX)
        status = kith_summarise_spreads(&f->columns, &f->job, f->summaries);
    for (size_t c = 0; !status && c < f->examples->rows.n_columns; c++) {
        out->weights[c] = weight_of(f, c);
        if (isinf(out->weights[c])) {
            out->bad_column = c;
            return kith_fail(error, KITH_ERR_DATA,
                             "column %zu (from 0) spans only %g, too little to scale in float64", c,
                             f->summaries[c].high - f->summaries[c].low);
        }
    }
    if (!status && out->scale == KITH_SCALE_RELEVANCE)
        status =
            kith_weigh_by_relevance(f->examples, &f->columns, out->means, &f->job, out->weights);
    out->space.weights = out->weights;
    return status ? explain(f, status, error) : KITH_OK;
}

static kith_status check(const kith_examples *examples, const kith_recipe *recipe,
                         kith_error *error)
{
    if (!kith_scale_name(recipe->scale))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no kind of scaling", (int)recipe->scale);
    if (!kith_metric_name(recipe->metric))
        return kith_fail(error, KITH_ERR_ARGUMENT, "%d is no metric", (int)recipe->metric);
    if (recipe->metric == KITH_HAVERSINE && recipe->scale > KITH_SCALE_NONE)
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "haversine measures angles, which cannot take %s scaling",
                         kith_scale_name(recipe->scale));
    if (examples->rows.n_rows == 0)
        return kith_fail(error, KITH_ERR_DATA, "there are no rows to scale");
    kith_status status = kith_examples_check_rows(&examples->rows, error);
    if (status || recipe->scale != KITH_SCALE_RELEVANCE)
        return status;
    if (!examples->targets.classes && !examples->targets.values)
        return kith_fail(error, KITH_ERR_ARGUMENT, "relevance scaling needs labels");
    return kith_targets_check(&examples->targets, examples->rows.n_rows, error);
}

kith_status kith_prepare(const kith_examples *examples, const kith_recipe *recipe,
                         const kith_run *run, kith_preparation *preparation, kith_error *error)
{
    *preparation = (kith_preparation){.space = {.metric = recipe->metric,
                                                .p = recipe->p,
                                                .on_earth = recipe->metric == KITH_HAVERSINE},
                                      .bad_column = SIZE_MAX};
    kith_status status = check(examples, recipe, error);
    if (status)
        return status;

    size_t n_columns = examples->rows.n_columns;
    fitting f = {examples, .summaries = kith_allocate(n_columns, sizeof(kith_summary)),
                 .out = preparation};
    kith_job_start(&f.job, run, examples->rows.n_rows);
    preparation->weights = kith_allocate(n_columns, sizeof(double));
    preparation->means = kith_allocate(n_columns, sizeof(double));
    if (f.summaries && preparation->weights && preparation->means &&
        kith_columns_open(&examples->rows, &f.columns))
        status = read_centres(&f, error);
    else
        status = explain(&f, KITH_ERR_MEMORY, error);
    if (!status)
        preparation->scale = resolve_scale(&f, recipe->scale);
    if (!status && preparation->scale != KITH_SCALE_NONE)
        status = scale_columns(&f, error);
    kith_columns_close(&f.columns);
    free(f.summaries);
    if (status)
        kith_preparation_free(preparation);
    return status;
}

void kith_preparation_free(kith_preparation *preparation)
{
    if (!preparation)
        return;
    free(preparation->weights);
    free(preparation->means);
    *preparation = (kith_preparation){.bad_column = preparation->bad_column};
}
