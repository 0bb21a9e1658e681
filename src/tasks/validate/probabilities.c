#include "tasks/validate/probabilities.h"

#include <float.h>
#include <math.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "base/select.h"

enum {
    /* Up to so many probabilities, or so many for each row, all are kept and the scores are exact.
     */
    MAX_KEPT = 1 << 22,
    MAX_KEPT_A_ROW = 4,
    MAX_CURVES = 6,
    CURVE_STEPS = 100, /* along each axis */
    MAX_POINTS = 2 * CURVE_STEPS + 3,
    N_BINS = 10,
};

kith_status kith_kept_probabilities_start(kith_kept_probabilities *kept, size_t n_rows,
                                          size_t n_classes, kith_error *error)
{
    size_t n_most = kith_max(MAX_KEPT, MAX_KEPT_A_ROW * n_rows);
    kept->n_classes = n_classes;
    kept->stride = kith_max(kith_divide_up(kith_product(n_rows, n_classes), n_most), 1);
    kept->truth = kith_arena_take(&kept->memory, n_rows, sizeof *kept->truth);
    kept->of_truth = kith_arena_take(&kept->memory, n_rows, sizeof *kept->of_truth);
    kept->sampled = kith_arena_take(&kept->memory, kith_divide_up(n_rows, kept->stride),
                                    n_classes * sizeof *kept->sampled);
    kept->n_covered = kith_arena_zeroed(&kept->memory, n_classes, sizeof *kept->n_covered);
    return kept->memory.failed ? kith_fail_memory(error, "to score %zu rows", n_rows) : KITH_OK;
}

void kith_kept_probabilities_add(kith_kept_probabilities *kept, const int32_t *truth,
                                 const kith_predictions *predicted)
{
    const size_t n_classes = kept->n_classes;
    for (size_t i = 0; i < predicted->n_rows; i++) {
        const double *probabilities = predicted->probabilities + i * n_classes;
        const size_t own = (size_t)truth[i];
        if (predicted->sets && own < n_classes)
            kept->n_covered[own] += predicted->sets[i * n_classes + own];
        if (predicted->classes[i] == KITH_NO_CLASS)
            continue;
        if (kept->n_rows % kept->stride == 0)
            memcpy(kept->sampled + kept->n_sampled++ * n_classes, probabilities,
                   n_classes * sizeof *probabilities);
        kept->truth[kept->n_rows] = truth[i];
        kept->of_truth[kept->n_rows++] = own < n_classes ? probabilities[own] : 0;
    }
}

/* The probabilities of the rows for which a claim was true, and of the others, to be taken from the
 * highest down. */
typedef struct {
    double *hits, *misses; /* ascending */
    size_t n_hits, n_misses;
    double miss_weight; /* above 1 if they are a sample */

    double threshold;
    size_t n_hits_taken, n_misses_taken; /* those at the threshold or above */
} ranking;

static bool lower_threshold(ranking *r)
{
    size_t n_hits = r->n_hits - r->n_hits_taken, n_misses = r->n_misses - r->n_misses_taken;
    if (n_hits + n_misses == 0)
        return false;
    r->threshold = fmax(n_hits ? r->hits[n_hits - 1] : 0, n_misses ? r->misses[n_misses - 1] : 0);
    while (n_hits > 0 && r->hits[n_hits - 1] >= r->threshold)
        n_hits--;
    while (n_misses > 0 && r->misses[n_misses - 1] >= r->threshold)
        n_misses--;
    r->n_hits_taken = r->n_hits - n_hits;
    r->n_misses_taken = r->n_misses - n_misses;
    return true;
}

typedef struct {
    const kith_kept_probabilities *kept;
    uint32_t *starts, *by_class; /* the kept rows */
    double *hits, *misses;       /* room */
    kith_arena *memory;          /* the result's */
} ranker;

static ranking sorted(ranking r)
{
    kith_sort_doubles(r.hits, r.n_hits);
    kith_sort_doubles(r.misses, r.n_misses);
    return r;
}

/* The claim is that a row has this class. */
static ranking rank_class(const ranker *self, size_t c)
{
    const kith_kept_probabilities *kept = self->kept;
    ranking r = {self->hits, .misses = self->misses};
    for (size_t i = self->starts[c]; i < self->starts[c + 1]; i++)
        r.hits[r.n_hits++] = kept->of_truth[self->by_class[i]];
    for (size_t i = 0; i < kept->n_sampled; i++)
        if ((size_t)kept->truth[i * kept->stride] != c)
            r.misses[r.n_misses++] = kept->sampled[i * kept->n_classes + c];
    r.miss_weight = (double)(kept->n_rows - r.n_hits) / (double)kith_max(r.n_misses, 1);
    return sorted(r);
}

/* The claim is that a row has its likeliest class. */
static ranking rank_likeliest(const ranker *self)
{
    const kith_kept_probabilities *kept = self->kept;
    ranking r = {self->hits, self->misses, .miss_weight = 1};
    for (size_t i = 0; i < kept->n_sampled; i++) {
        const double *probabilities = kept->sampled + i * kept->n_classes;
        size_t best = 0;
        for (size_t c = 1; c < kept->n_classes; c++)
            best = probabilities[c] > probabilities[best] ? c : best;
        bool is_hit = (size_t)kept->truth[i * kept->stride] == best;
        *(is_hit ? &r.hits[r.n_hits++] : &r.misses[r.n_misses++]) = probabilities[best];
    }
    return sorted(r);
}

static kith_curve allocate_curve(size_t n_points, kith_arena *memory)
{
    return (kith_curve){.x = kith_arena_take(memory, n_points, sizeof(double)),
                        .y = kith_arena_take(memory, n_points, sizeof(double))};
}

static void add_point(kith_curve *curve, double x, double y)
{
    curve->x[curve->n_points] = x;
    curve->y[curve->n_points++] = y;
}

/* As scikit-learn's roc_auc_score and average_precision_score. `curves` may be NULL. */
static void score_ranking(ranking r, kith_class_ranking *out, kith_class_curves *curves)
{
    out->roc_auc = out->average_precision = r.n_hits && r.n_misses ? 0 : NAN;
    double recall = 0, fallout = 0, drawn = 0;
    if (curves)
        add_point(&curves->roc, 0, 0);
    while (r.n_hits && r.n_misses && lower_threshold(&r)) {
        const double n_hits = (double)r.n_hits_taken, n_misses = (double)r.n_misses_taken;
        const double next_recall = n_hits / (double)r.n_hits,
                     next_fallout = n_misses / (double)r.n_misses;
        const double precision = n_hits / (n_hits + n_misses * r.miss_weight);
        out->roc_auc += (next_fallout - fallout) * (next_recall + recall) / 2;
        out->average_precision += (next_recall - recall) * precision;
        recall = next_recall;
        fallout = next_fallout;
        if (!curves || (recall + fallout < drawn + 1.0 / CURVE_STEPS && recall + fallout < 2))
            continue;
        drawn = recall + fallout;
        if (curves->precision_recall.n_points == 0)
            add_point(&curves->precision_recall, 0, precision);
        add_point(&curves->roc, fallout, recall);
        add_point(&curves->precision_recall, recall, precision);
    }
}

/* In bins of about equal size, which suits a rare class as even ranges would not. */
static void trace_calibration(ranking r, kith_curve *curve)
{
    const double n_all = (double)r.n_hits + (double)r.n_misses * r.miss_weight;
    double n_taken = 0, n_before = 0, n_hits_before = 0, sum = 0;
    while (lower_threshold(&r)) {
        double n = (double)r.n_hits_taken + (double)r.n_misses_taken * r.miss_weight;
        sum += (n - n_taken) * r.threshold;
        n_taken = n;
        if (n - n_before < n_all / N_BINS && n < n_all)
            continue;
        add_point(curve, sum / (n - n_before),
                  ((double)r.n_hits_taken - n_hits_before) / (n - n_before));
        n_before = n;
        n_hits_before = (double)r.n_hits_taken;
        sum = 0;
    }
}

static int32_t positive_class(const kith_evaluation *evaluation)
{
    const kith_targets classes = {.n_classes = evaluation->n_training_classes,
                                  .class_names = evaluation->class_names};
    int32_t given = kith_find_positive(&classes, &evaluation->parameters);
    if (given != KITH_NO_CLASS || classes.n_classes != 2)
        return given;
    return evaluation->per_class[1].n_true <= evaluation->per_class[0].n_true;
}

/* The class with the lowest average precision that has no curves yet, or KITH_NO_CLASS. */
static int32_t next_to_draw(const kith_probability_score *score, size_t n_classes)
{
    int32_t worst = KITH_NO_CLASS;
    for (int32_t c = 0; (size_t)c < n_classes; c++) {
        const double own = score->per_class[c].average_precision;
        bool is_open =
            !isnan(own) && (score->positive_class == KITH_NO_CLASS || c == score->positive_class);
        for (size_t i = 0; i < score->n_curves; i++)
            is_open &= score->curves[i].class_number != c;
        if (is_open && (worst == KITH_NO_CLASS || own < score->per_class[worst].average_precision))
            worst = c;
    }
    return worst;
}

static void trace_curves(const ranker *self, kith_probability_score *score)
{
    score->calibration = allocate_curve(N_BINS + 1, self->memory);
    score->curves = kith_arena_take(self->memory, MAX_CURVES, sizeof *score->curves);
    while (score->curves && score->n_curves < MAX_CURVES) {
        int32_t c = next_to_draw(score, self->kept->n_classes);
        if (c == KITH_NO_CLASS)
            break;
        kith_class_curves *curves = &score->curves[score->n_curves++];
        *curves = (kith_class_curves){c, allocate_curve(MAX_POINTS, self->memory),
                                      allocate_curve(MAX_POINTS, self->memory)};
        if (!self->memory->failed)
            score_ranking(rank_class(self, (size_t)c), &score->per_class[c], curves);
    }
    if (!self->memory->failed)
        trace_calibration(score->positive_class == KITH_NO_CLASS
                              ? rank_likeliest(self)
                              : rank_class(self, (size_t)score->positive_class),
                          &score->calibration);
}

static void score_classes(const ranker *self, kith_evaluation *out)
{
    const kith_kept_probabilities *kept = self->kept;
    kith_probability_score *score = &out->probabilities;
    double n_averaged = 0;
    for (size_t c = 0; c < out->n_classes; c++) {
        kith_class_ranking *own = &score->per_class[c];
        const size_t n_true = out->per_class[c].n_true,
                     n_covered = c < kept->n_classes ? kept->n_covered[c] : 0;
        *own = (kith_class_ranking){NAN, NAN, NAN};
        if (out->coverage.level > 0 && n_true > 0)
            own->coverage = (double)n_covered / (double)n_true;
        if (c < kept->n_classes && n_true > 0)
            score_ranking(rank_class(self, c), own, NULL);
        if (isnan(own->roc_auc) ||
            (score->positive_class != KITH_NO_CLASS && c != (size_t)score->positive_class))
            continue;
        score->roc_auc += own->roc_auc;
        score->average_precision += own->average_precision;
        n_averaged++;
    }
    score->roc_auc /= n_averaged > 0 ? n_averaged : NAN;
    score->average_precision /= n_averaged > 0 ? n_averaged : NAN;
}

kith_status kith_score_probabilities(const kith_kept_probabilities *kept, kith_evaluation *out,
                                     kith_error *error)
{
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    const ranker self = {kept,
                         kith_arena_take(&scratch, out->n_classes + 1, sizeof(uint32_t)),
                         kith_arena_take(&scratch, kept->n_rows, sizeof(uint32_t)),
                         kith_arena_take(&scratch, kept->n_rows, sizeof(double)),
                         kith_arena_take(&scratch, kept->n_sampled, sizeof(double)),
                         kith_result_arena(out)};
    kith_probability_score *score = &out->probabilities;
    *score = (kith_probability_score){
        .positive_class = positive_class(out),
        .per_class = kith_arena_take(self.memory, out->n_classes, sizeof *score->per_class)};
    if (scratch.failed || !score->per_class)
        return kith_fail_memory(error, "to score %zu rows", kept->n_rows);
    kith_sort_by_bucket((const uint32_t *)kept->truth, kept->n_rows, out->n_classes, self.starts,
                        self.by_class);
    for (size_t row = 0; row < kept->n_rows; row++)
        score->log_loss -= kith_log(fmax(kept->of_truth[row], DBL_EPSILON));
    score->log_loss /= kept->n_rows ? (double)kept->n_rows : NAN;
    score_classes(&self, out);
    trace_curves(&self, score);
    return self.memory->failed ? kith_fail_memory(error, "to score %zu rows", kept->n_rows)
                               : KITH_OK;
}
