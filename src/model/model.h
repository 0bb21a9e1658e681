/* The inside of the model, and what the tasks do with one.
 *
 * A fold, a candidate and a shrunken model are models too. Each is derived from another: it shares
 * that one's schema, and borrows its tables. Whatever makes one here leaves it to be freed, even
 * if it fails. */
#ifndef KITH_MODEL_MODEL_H
#define KITH_MODEL_MODEL_H

#include "index/batches.h"
#include "model/file/file.h"
#include "model/stored/stored.h"
#include "model/ties/distinct.h"
#include "model/vote.h"
#include "transform/learned/learned.h"

struct kith_model {
    kith_schema *schema;
    /* Already applied to `rows`, which are then points, so they are never fitted again. Empty
     * unless the model was projected or holds centres. */
    kith_transforms frozen;
    kith_rows rows;
    kith_table *tables[KITH_N_STORED_TABLES]; /* that it keeps alive for its rows */
    uint64_t next_number;                     /* above every row number that was ever used */
    kith_shrinkage shrinkage;
    unsigned version;
    bool fixes_type;    /* added rows get that of its matrix */
    bool knows_next_id; /* else kith_model_next_id looks */
    int64_t next_id;
    _Atomic(kith_id_map *) ids; /* made when it is first needed */
    kith_changes changes;       /* that are deferred */
    kith_span cache;            /* an index of its rows, in the file that they are mapped from */

    /* Once it is fitted. All that follows belongs to the fit. */
    bool is_fitted, kept_transforms;
    kith_parameters asked, applied;
    kith_choice choice;
    kith_transforms transforms;

    /* Once it is indexed. */
    kith_matrix points; /* the rows after the transforms */
    kith_space space;
    kith_vote_options vote;
    size_t memory_bytes;
    kith_index *index;
    kith_distinct distinct;
    kith_vote_tuning tuning; /* zeroed unless the vote is the one that its space was learned for */
    const double *priors;    /* each class's share of the rows; NULL if votes go as they are */
    int32_t positive;        /* or KITH_NO_CLASS */
    kith_model *plain;       /* in which rejecting measures, if not in this one; else NULL */
    double reject_limit;     /* of a query's mean distance from its neighbours */
    kith_arena memory;       /* of those */
};

/* NULL unless its space is learned. */
static inline const kith_learned_space *kith_model_learned(const kith_model *model)
{
    return (const kith_learned_space *)kith_transforms_find(&model->transforms, &kith_learned);
}

/* Whether rows at the k-th distance share the places that are left. */
static inline bool kith_model_shares_ties(const kith_model *model)
{
    return model->applied.ties == KITH_TIES_NEAREST && !model->applied.is_plain_vote &&
           kith_rows_are_labelled(&model->rows);
}

/* Above every row, with those that deferred changes have added or removed. */
static inline size_t kith_model_row_bound(const kith_model *model)
{
    return model->rows.matrix.n_rows + model->changes.n_added;
}

/* Those that it has once its deferred changes are committed. */
static inline size_t kith_model_count_rows(const kith_model *model)
{
    return kith_model_row_bound(model) - model->changes.n_removed;
}

/* The model's own rows, or an addition's, that hold this one. `row` becomes its place there. */
static inline const kith_rows *kith_model_locate(const kith_model *model, size_t *row)
{
    return *row < model->rows.matrix.n_rows ? &model->rows
                                            : kith_changes_locate(&model->changes, row);
}

/* NULL unless its rows are mapped from its file. */
static inline kith_checksums *kith_model_checksums(const kith_model *model)
{
    return model->rows.columns.table ? model->rows.columns.table->checksums : NULL;
}

/* ---- create.c ---- */

/* kith_model_create itself is in tasks/, as it tries which texts and times are worth keeping. */
kith_status kith_model_from_table(const kith_table *table, const kith_schema_options *options,
                                  kith_trial_roles tried, kith_model **out, kith_error *error);

/* ---- model.c ---- */

/* An unfitted model like `parent`, which must outlive it. It takes over `rows`, which are in the
 * same columns, even if it fails. If they are NULL it has a view of the parent's. */
kith_status kith_model_derive(const kith_model *parent, kith_rows *rows, kith_model **out,
                              kith_error *error);

/* A model around an index that someone else keeps, for the scikit-learn classes. It has no schema
 * and needs no freeing. `rows` are those of the index, removed ones too. */
kith_model kith_model_view(const kith_index *index, const kith_rows *rows, const kith_space *space,
                           const kith_parameters *parameters, const double *row_weights);

/* Whether it has no labels, and its index measures the rows of a dense array just as they are. Such
 * a model takes changes into its index at once, and keeps that in its file. */
bool kith_model_is_of_vectors(const kith_model *model);

/* Fails unless it is fitted and has an index of all its rows. */
kith_status kith_model_check_indexed(const kith_model *model, kith_error *error);

/* Fails if the model has deferred changes. */
kith_status kith_model_check_committed(const kith_model *model, kith_error *error);

/* Checks all of the file that the model is mapped from, if there is one. */
kith_status kith_model_check_file(const kith_model *model, const kith_run *run, kith_error *error);

/* Both, for a call that may read any row. */
kith_status kith_model_require_whole(const kith_model *model, const kith_run *run,
                                     kith_error *error);

/* If the index has refused a value as too large, names its file, line and column. Yields `status`.
 * `queries` may be NULL. */
kith_status kith_locate_overflow(const kith_model *model, const kith_rows *queries,
                                 kith_status status, kith_error *error);

/* The schema's features, before any transform. */
static inline kith_features kith_model_original_features(const kith_model *model)
{
    return (kith_features){.n_columns = model->schema->n_features,
                           .space.is_category = model->schema->is_category};
}

/* ---- describe.c ---- */

/* Where the cells of a training column are, by the table rows of the model's own rows. Fails,
 * blaming the setting, if it does not keep them. */
kith_status kith_model_cells(const kith_model *model, size_t column, kith_setting setting,
                             kith_column_ref *cells, kith_error *error);

/* What the model calls one of its features: such as "age", "pc1", "index 7" or "column 3". */
const char *kith_model_feature_name(const kith_model *model, size_t feature,
                                    char buffer[KITH_NAME_BYTES]);

/* Its number for kith_model_column. */
size_t kith_model_feature_column(const kith_model *model, size_t feature);

/* What stands in for a missing number. */
double kith_model_imputed_value(const kith_model *model, size_t feature);

/* Writes the features of one of the model's rows, or of its queries, as to draw an image: NaN for a
 * missing number, a code for a category, and for centres of numbers the original units. */
void kith_model_row_values(const kith_model *model, const kith_rows *rows, size_t row,
                           double *values);

/* ---- fit.c ----
 *
 * kith_model_fit itself is in tasks/, as it tunes first. A failure of these leaves a model that is
 * only fit to be freed. */

/* That the model's rows can take these parameters. */
kith_status kith_model_check_parameters(const kith_model *model, const kith_parameters *parameters,
                                        kith_error *error);

/* Likewise, but for their k. */
kith_status kith_model_check_settings(const kith_model *model, const kith_parameters *parameters,
                                      kith_error *error);

/* Dates count in seconds, so unscaled they would decide every distance. */
static inline bool kith_model_has_dates(const kith_model *model)
{
    return model->schema && !model->shrinkage.holds_points && kith_schema_has_dates(model->schema);
}

static inline bool kith_model_is_of_texts(const kith_model *model)
{
    return model->rows.vocabulary && kith_schema_is_of_texts(model->schema);
}

/* What auto means for this model, if its values do not matter to that; else `scale`. */
kith_scale kith_model_default_scale(const kith_model *model, kith_scale scale);

/* For a learned space whose k was left to Kith. */
size_t kith_learned_k(const kith_rows *rows);

/* Whether its k is that, and so follows its rows. */
bool kith_model_has_learned_k(const kith_model *model);

/* Applies parameters that leave nothing to be tuned, and fits the transforms to `sample`, or to the
 * model's rows if that is NULL. It leaves `asked` alone. */
kith_status kith_model_fit_transforms(kith_model *model, const kith_parameters *parameters,
                                      const kith_rows *sample, const kith_run *run,
                                      kith_error *error);

/* Likewise, but shares the transforms of `fitted`, whose metric and scale these parameters have. */
kith_status kith_model_keep_transforms(kith_model *model, const kith_parameters *parameters,
                                       const kith_model *fitted, kith_error *error);

/* The last step: transforms the rows and indexes them. */
kith_status kith_model_build_index(kith_model *model, size_t memory_bytes, const kith_run *run,
                                   kith_error *error);

/* Derives an indexed model of standardised columns. A space that was fitted to the targets cannot
 * tell how remote a row is: it hides a value beyond the training range, or in a weak column. */
kith_status kith_model_standardise(const kith_model *model, const kith_run *run, kith_model **out,
                                   kith_error *error);

/* Exchanges the fits and the indexes of a model and of one that has a view of its rows. */
void kith_model_swap_fits(kith_model *model, kith_model *other);

/* ---- points.c ---- */

/* Derives an unfitted model whose rows are the indexed `base`'s as points: projected as `size`
 * says, or else on all of their axes. */
kith_status kith_model_project(const kith_model *base, const kith_size *size, const kith_run *run,
                               kith_model **out, kith_error *error);

/* Turns encoded rows into points like the model's own, if it holds points. */
kith_status kith_model_make_points(const kith_model *model, const kith_run *run, kith_rows *rows,
                                   kith_error *error);

/* Brings the shrinkage up to date with the frozen transforms. */
void kith_model_note_points(kith_model *model);

/* ---- out_of_range.c ---- */

/* Warns of the columns in which encoded queries lie far outside the range of the training rows. */
kith_status kith_diagnose_out_of_range(const kith_model *model, const kith_rows *queries,
                                       const kith_run *run, kith_diagnostics *diagnostics,
                                       kith_error *error);

/* ---- search.c ---- */

/* Matches and encodes another table, and warns of values out of range if the model is fitted and
 * the rows are not to be added. */
kith_status kith_model_encode_values(const kith_model *model, const kith_input *input,
                                     const kith_run *run, kith_rows *rows, kith_error *error);

/* Also applies the frozen transforms. So the rows are like the model's own, though sparse ones may
 * be wider. */
kith_status kith_model_encode(const kith_model *model, const kith_input *input, const kith_run *run,
                              kith_rows *rows, kith_error *error);

/* Rows like the model's own, ready to be searched for. */
typedef struct {
    /* The model to ask. It is a wider copy if sparse queries have features that it lacks. */
    const kith_model *model;
    kith_rows rows; /* a view, whose memory holds the points */
    kith_matrix points;
    kith_model *widened;
    kith_row_filter filter; /* of each of their searches */
} kith_queries;

/* Transforms the rows. Close the queries even after a failure. */
kith_status kith_queries_open(const kith_model *model, const kith_rows *rows, const kith_run *run,
                              kith_queries *queries, kith_error *error);
/* Likewise for all of the model's own rows. Set the search's `are_own`, or a filter. */
kith_status kith_queries_open_own(const kith_model *model, const kith_run *run,
                                  kith_queries *queries, kith_error *error);
void kith_queries_close(kith_queries *queries);
#define KITH_SCOPED_QUERIES KITH_SCOPED(kith_queries_close) kith_queries

/* A view of some of them, which needs no closing. */
kith_queries kith_queries_slice(const kith_queries *queries, size_t first, size_t n_rows);

/* Starts a search for k neighbours, or by the model's radius if k is 0. A filter may be added. */
kith_batches kith_queries_search(const kith_queries *queries, size_t k, kith_job *job);

/* As kith_batches_next, with errors that name the file, the line and the column. */
bool kith_queries_next(const kith_queries *queries, kith_batches *batches, kith_status *status,
                       kith_error *error);

/* As kith_model_search, for a model of vectors and the rows of a dense matrix, which need no
 * matching. A list is short of k if the model has fewer rows, of which it may have none. */
kith_status kith_model_search_vectors(const kith_model *model, const kith_matrix *vectors,
                                      const kith_query_options *options,
                                      kith_neighbours *neighbours, kith_error *error);

/* ---- filter.c ---- */

/* Gives open queries the caller's filter. They are the rows of `table` from their `first_row` on,
 * or if that is NULL the model's own. */
kith_status kith_queries_filter(kith_queries *queries, const kith_table *table,
                                const kith_filter *filter, kith_error *error);

/* The filter for the queries from `first` on. */
kith_row_filter kith_row_filter_from(kith_row_filter filter, size_t first);

/* The filter for the listed queries. Check the arena afterwards. */
kith_row_filter kith_row_filter_gather(kith_row_filter filter, const size_t *list, size_t n,
                                       kith_arena *memory);

/* ---- predict.c ---- */

/* Makes room for predictions of the model's kind; check the arena afterwards. */
kith_predictions kith_predictions_allocate(const kith_model *model, size_t n_rows,
                                           bool with_probabilities, bool with_bounds,
                                           kith_arena *memory);

/* A view of some rows, with counts of 0. */
kith_predictions kith_predictions_slice(const kith_predictions *all, size_t n_classes, size_t first,
                                        size_t n_rows);

/* Starts a zeroed voting by the model's rule, or with `is_fallback` by that of the nearest row. */
kith_status kith_model_start_voting(const kith_model *model, bool is_fallback, kith_voting *voting,
                                    kith_error *error);

/* Writes the outcome of the latest vote as row `query` of `out`. `room` has one value a class. */
void kith_model_write_outcome(const kith_model *model, const kith_voting *voting, double *room,
                              const kith_predictions *out, size_t query);

/* For a query with no row inside the radius, fails if that is the model's rule. */
kith_status kith_queries_check_outside(const kith_queries *queries, size_t query,
                                       kith_error *error);

/* Empties the predictions of the queries that the model rejects, and counts them. */
kith_status kith_queries_reject(const kith_queries *queries, const kith_run *run,
                                kith_predictions *out, kith_error *error);

/* Fills in `out`, but for its bounds, and adds to its counts. Advances the job by one a query. */
kith_status kith_queries_predict(const kith_queries *queries, kith_job *job, kith_predictions *out,
                                 kith_error *error);

/* ---- decide.c ---- */

/* The class that the parameters call positive, or KITH_NO_CLASS. */
int32_t kith_find_positive(const kith_targets *targets, const kith_parameters *parameters);

/* Fails if they name a class that the model's rows do not have. */
kith_status kith_model_check_positive(const kith_model *model, const kith_parameters *parameters,
                                      kith_error *error);

/* Sets the priors and the positive class. Check the model's arena afterwards. */
void kith_model_prepare_decisions(kith_model *model);

/* Turns the classes' shares of a vote into probabilities, in place, given how far the nearest voter
 * is. */
void kith_model_probabilities(const kith_model *model, double nearest, double *shares);

/* The class to predict. Equals go by the tie rule, which gave the vote to `winner`. */
int32_t kith_model_decide(const kith_model *model, const double *probabilities, int32_t winner);

/* ---- reject.c ---- */

/* The model, with the same rows, in whose index remoteness is measured. */
static inline const kith_model *kith_model_for_rejecting(const kith_model *model)
{
    return model->plain ? model->plain : model;
}

/* Writes each point's mean distance from its neighbours, or infinity if it has none. */
kith_status kith_measure_remoteness(const kith_model *model, const kith_matrix *points,
                                    kith_row_filter filter, const kith_run *run, double *means,
                                    kith_error *error);

/* Sets the limit of an indexed model that is to reject queries. */
kith_status kith_model_find_reject_limit(kith_model *model, const kith_run *run, kith_error *error);

KITH_DEFINE_RELEASE(kith_model)
#define KITH_SCOPED_MODEL KITH_SCOPED(kith_model_release) kith_model

#endif
