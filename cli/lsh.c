#include "lsh.h"

#include "tell.h"

/* The limits that docs/search.md gives. */
enum { LEAST_ROWS = 32768, LEAST_COLUMNS = 32 };

static const char *why_exact(const kith_model_info *model)
{
    const kith_model_options *options = &model->options;
    if (!options->k)
        return "LSH serves -k, not --radius";
    if (options->metric != KITH_EUCLIDEAN && options->metric != KITH_COSINE)
        return "LSH serves only --metric euclidean and cosine";
    if (options->recall == 1)
        return "--recall 1 allows no miss";
    if (model->index.is_sparse)
        return "LSH does not serve sparse rows";
    if (model->index.n_columns < LEAST_COLUMNS)
        return "LSH would be no faster with under 32 features";
    if (model->index.n_rows < LEAST_ROWS)
        return "LSH would be no faster with under 32,768 rows";
    if (model->index.is_in_blocks)
        return "the tables of LSH would not fit in memory (--memory)";
    return "LSH would be no faster on these rows at this k and --recall";
}

void lsh_tell(const kith_model_info *model)
{
    if (model->options.algorithm != KITH_LSH)
        return;
    if (model->index.algorithm == KITH_LSH && model->options.k)
        tell_choice("the search is approximate: on held-out rows, LSH had a recall of %.3f at k = "
                    "%zu (--recall)",
                    model->index.recall, model->options.k);
    else
        tell_warning("the search is exact, with a recall of 1: %s", why_exact(model));
}
