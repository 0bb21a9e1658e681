/* Lloyd's k-means on a sample, in 8 bits. Scores have the same bits on every machine, and each mean
 * adds up its points in one order, so the cells depend only on the seed.
 *
 * A query misses a point most easily if it lies along the point's residual from its centre. So the
 * half of the points that are farthest from their centres go in a second cell too, one that is near
 * but leaves a residual at right angles to the first (Sun, Simcha, Dopson, Guo and Kumar, "SOAR",
 * 2023). */
#include "base/random.h"
#include "base/select.h"
#include "index/engines/ivf/ivf.h"

#include <math.h>

enum { AT_ONCE = KITH_IVF_SCORED_AT_ONCE };

/* More of either makes the build slower, and searches hardly faster. */
enum { SAMPLED_PER_CELL = 48, N_STEPS = 5 };

/* What the second residual costs along the first, beside its squared length. */
static const float parallel_cost = 2;

void kith_ivf_score_centres(const kith_ivf *ivf, const kith_coded_query *queries, size_t n_queries,
                            float *scores)
{
    const kith_quantized *quantized = &ivf->quantized;
    const kith_panels panels = {KITH_CODING_DOT, ivf->centres,
                                ivf->n_padded / quantized->shape.rows,
                                .n_groups = quantized->n_groups};
    const kith_coded_query *each[AT_ONCE];
    for (size_t i = 0; i < n_queries; i++)
        each[i] = &queries[i];
    quantized->dist->kernels->scores.score(&panels, each, n_queries, scores, ivf->n_padded);
}

typedef struct {
    const kith_segment *segment;
    kith_ivf *ivf;
    const kith_score_kernels *kernels;
    size_t width, code_bytes;
    size_t n_sampled;
    uint32_t *sampled; /* rows, in random order */
    kith_coded_query *coded;
    uint8_t *codes;
    uint64_t *residuals;      /* of the sample, as keys of their squared lengths */
    uint32_t *starts, *order; /* the sample, by cell */
    float *centres, *sizes;   /* a size is what a centre scores for a vector of zeros */
    uint32_t *own_cells;      /* of the sample, and at last of every point */
    uint32_t *other_cells;
    uint64_t usual_residual;
} cell_fitting;

static float dot(const float *a, const float *b, size_t width)
{
    float lanes[KITH_FLOAT_PAD] = {0}, sum = 0;
    for (size_t j = 0; j < width; j += KITH_FLOAT_PAD)
        for (size_t lane = 0; lane < KITH_FLOAT_PAD; lane++)
            lanes[lane] += a[j + lane] * b[j + lane];
    for (size_t lane = 0; lane < KITH_FLOAT_PAD; lane++)
        sum += lanes[lane];
    return sum;
}

/* `codes` is scratch. */
static void code_centres(const cell_fitting *self, uint8_t *codes)
{
    const kith_ivf *ivf = self->ivf;
    const size_t n_rows = ivf->quantized.shape.rows;
    for (size_t i = 0; i < ivf->n_padded; i++) {
        kith_code_header header = {.size = INFINITY};
        if (i < ivf->n_cells) {
            header =
                self->kernels->code(self->centres + i * self->width, self->width, 0, false, codes)
                    .header;
            header.size = self->sizes[i];
        }
        kith_panel_put(&ivf->quantized, header, i < ivf->n_cells ? codes : NULL, i % n_rows,
                       ivf->centres + i / n_rows * ivf->quantized.panel_bytes);
    }
}

static kith_coded_query code_point(const cell_fitting *self, size_t row, float *vector,
                                   uint8_t *codes)
{
    const kith_segment *segment = self->segment;
    kith_vectorize(segment->dist, &self->ivf->quantized.vectorizer, &segment->storage, row, vector);
    return self->kernels->code(vector, self->width, 0, true, codes);
}

static bool code_sample(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const cell_fitting *self = context;
    float *vector = kith_arena_take(scratch, self->width, sizeof *vector);
    for (size_t i = first; vector && i < end; i++)
        self->coded[i] =
            code_point(self, self->sampled[i], vector, self->codes + i * self->code_bytes);
    return vector;
}

/* Of centres that tie, the first wins. `picks` is scratch. */
static uint32_t find_lowest(const cell_fitting *self, const float *scores, uint32_t *picks)
{
    const size_t n = self->ivf->n_padded;
    picks[0] = 0;
    self->kernels->between(scores, n, -INFINITY, self->kernels->lowest(scores, n), picks);
    return picks[0];
}

static bool assign_sample(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const cell_fitting *self = context;
    const size_t n_padded = self->ivf->n_padded;
    float *scores = kith_arena_take(scratch, AT_ONCE, n_padded * sizeof *scores);
    uint32_t *picks = kith_arena_take(scratch, n_padded + KITH_FLOAT_PAD, sizeof *picks);
    if (scratch->failed)
        return false;
    kith_ivf_score_centres(self->ivf, self->coded + first, end - first, scores);
    for (size_t i = first; i < end; i++, scores += n_padded) {
        self->own_cells[i] = find_lowest(self, scores, picks);
        self->residuals[i] =
            kith_key(self->coded[i].header.size + scores[self->own_cells[i]], (uint32_t)i);
    }
    return true;
}

/* Adds to the point's scores the cost of each residual along its own. `along` has its residual's
 * scores. */
static void add_parallel_costs(const cell_fitting *self, const float *residual, float point_along,
                               const float *restrict along, float *restrict scores)
{
    const float weight = parallel_cost / fmaxf(dot(residual, residual, self->width), 0x1p-40F);
    const float *restrict sizes = self->sizes;
    for (size_t cell = 0, n = self->ivf->n_cells; cell < n; cell++) {
        const float parallel = point_along + (along[cell] - sizes[cell]) / 2;
        scores[cell] += weight * parallel * parallel;
    }
}

static bool assign_points(void *context, size_t first, size_t end, kith_arena *scratch)
{
    const cell_fitting *self = context;
    const size_t width = self->width, n_padded = self->ivf->n_padded;
    float *vectors = kith_arena_take(scratch, AT_ONCE, width * sizeof *vectors);
    uint8_t *codes = kith_arena_take(scratch, AT_ONCE, self->code_bytes);
    float *scores = kith_arena_take(scratch, AT_ONCE, n_padded * sizeof *scores);
    float *along = kith_arena_take(scratch, AT_ONCE, n_padded * sizeof *along);
    uint32_t *picks = kith_arena_take(scratch, n_padded + KITH_FLOAT_PAD, sizeof *picks);
    if (scratch->failed)
        return false;
    kith_coded_query coded[AT_ONCE];
    for (size_t i = 0; i < end - first; i++)
        coded[i] = code_point(self, first + i, vectors + i * width, codes + i * self->code_bytes);
    kith_ivf_score_centres(self->ivf, coded, end - first, scores);

    size_t far[AT_ONCE], n_far = 0;
    float points_along[AT_ONCE];
    for (size_t i = 0; i < end - first; i++) {
        const uint32_t cell = find_lowest(self, scores + i * n_padded, picks);
        self->own_cells[first + i] = self->other_cells[first + i] = cell;
        if (kith_key(coded[i].header.size + scores[i * n_padded + cell], 0) <= self->usual_residual)
            continue;
        float *residual = vectors + i * width;
        const float *centre = self->centres + cell * width;
        for (size_t j = 0; j < width; j++)
            residual[j] -= centre[j];
        points_along[n_far] = dot(residual, residual, width) + dot(residual, centre, width);
        coded[n_far] = self->kernels->code(residual, width, 0, true, codes + i * self->code_bytes);
        far[n_far++] = i;
    }
    kith_ivf_score_centres(self->ivf, coded, n_far, along);
    for (size_t f = 0; f < n_far; f++) {
        float *own = scores + far[f] * n_padded;
        add_parallel_costs(self, vectors + far[f] * width, points_along[f], along + f * n_padded,
                           own);
        own[self->own_cells[first + far[f]]] = INFINITY;
        self->other_cells[first + far[f]] = find_lowest(self, own, picks);
    }
    return true;
}

static void add_point(kith_coded_query point, float weight, size_t width, float *restrict sum)
{
    const int8_t *restrict codes = point.codes;
    const float step = kith_header_step(point.header) * weight;
    for (size_t j = 0; j < width; j++)
        sum[j] += step * (float)codes[j];
}

/* A cell that is empty keeps its centre. */
static bool move_centres(void *context, size_t first, size_t end, kith_arena *scratch)
{
    (void)scratch;
    const cell_fitting *self = context;
    for (size_t cell = first; cell < end; cell++) {
        const size_t start = self->starts[cell], n = self->starts[cell + 1] - start;
        float *centre = self->centres + cell * self->width;
        memset(centre, 0, n ? self->width * sizeof *centre : 0);
        for (size_t i = start; i < start + n; i++)
            add_point(self->coded[self->order[i]], 1 / (float)n, self->width, centre);
        self->sizes[cell] = dot(centre, centre, self->width);
    }
    return true;
}

static float mean_point_size(const cell_fitting *self, size_t cell)
{
    const size_t start = self->starts[cell], n = self->starts[cell + 1] - start;
    float mean = n ? 0 : self->sizes[cell];
    for (size_t i = start; i < start + n; i++)
        mean += self->coded[self->order[i]].header.size / (float)n;
    return mean;
}

/* The centre of a wide cell is near many vectors that none of its points are. So a part of its
 * variance counts against it. */
static void add_variances(const cell_fitting *self)
{
    for (size_t cell = 0; cell < self->ivf->n_cells; cell++)
        self->sizes[cell] += 0.4F * (mean_point_size(self, cell) - self->sizes[cell]);
}

/* By inner product a centre scores by its direction, with the length of its points. */
static void lengthen_centres(const cell_fitting *self)
{
    for (size_t cell = 0; cell < self->ivf->n_cells; cell++) {
        float *centre = self->centres + cell * self->width;
        const float length = sqrtf(dot(centre, centre, self->width)),
                    wanted = sqrtf(mean_point_size(self, cell));
        for (size_t j = 0; length > 0x1p-30F && j < self->width; j++)
            centre[j] *= wanted / length;
        self->sizes[cell] = 0;
        self->ivf->longest = fmaxf(self->ivf->longest, wanted);
    }
}

/* By a partial shuffle of the other points. The centres would suit a point of the calibration
 * better than they do a new query, if it had helped to place them. */
static void draw_sample(cell_fitting *self, const kith_recall_sample *calibration)
{
    uint32_t *rows = memset(self->own_cells, 0, self->segment->n_points * sizeof *rows);
    for (size_t i = 0; i < KITH_MAX_SAMPLE; i++)
        rows[calibration->positions[i]] = true;
    size_t n = 0;
    for (uint32_t row = 0; row < self->segment->n_points; row++)
        if (!rows[row])
            rows[n++] = row;
    self->n_sampled = kith_min(self->n_sampled, n);
    kith_random random = {self->segment->method.approximate.seed};
    for (size_t i = 0; i < self->n_sampled; i++) {
        const size_t other = i + kith_random_below(&random, n - i);
        self->sampled[i] = rows[other];
        rows[other] = rows[i];
    }
}

static double scoring_nanoseconds(const cell_fitting *self)
{
    return 0.005 * (double)(self->ivf->n_cells * self->width);
}

static kith_status fit_centres(cell_fitting *self, kith_job *job, uint8_t *work)
{
    const size_t n_cells = self->ivf->n_cells, width = self->width;
    KITH_TRY(
        kith_parallel_ranges(job, self->n_sampled, 1024, 2 * (double)width, code_sample, self));
    for (size_t cell = 0; cell < n_cells; cell++) {
        add_point(self->coded[cell], 1, width, self->centres + cell * width);
        self->sizes[cell] = self->coded[cell].header.size;
    }
    for (int step = 0; step < N_STEPS; step++) {
        code_centres(self, work);
        KITH_TRY(kith_parallel_ranges(job, self->n_sampled, AT_ONCE, scoring_nanoseconds(self),
                                      assign_sample, self));
        kith_sort_by_bucket(self->own_cells, self->n_sampled, n_cells, self->starts, self->order);
        KITH_TRY(kith_parallel_ranges(job, n_cells, 16, 0.3 * (double)(SAMPLED_PER_CELL * width),
                                      move_centres, self));
    }
    add_variances(self);
    code_centres(self, work);
    return KITH_OK;
}

kith_status kith_ivf_cluster(const kith_recall_sample *calibration, const kith_segment *segment,
                             uint32_t *own_cells, uint32_t *other_cells)
{
    kith_ivf *ivf = segment->state;
    const size_t n_cells = ivf->n_cells, width = ivf->quantized.width;
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    cell_fitting self = {segment,
                         ivf,
                         &segment->dist->kernels->scores,
                         width,
                         kith_coded_query_bytes(width),
                         SAMPLED_PER_CELL * n_cells,
                         .own_cells = own_cells,
                         .other_cells = other_cells};
    self.sampled = kith_arena_take(&scratch, self.n_sampled, sizeof *self.sampled);
    self.coded = kith_arena_take(&scratch, self.n_sampled, sizeof *self.coded);
    self.codes = kith_arena_take(&scratch, self.n_sampled, self.code_bytes);
    self.residuals = kith_arena_take(&scratch, self.n_sampled, sizeof *self.residuals);
    self.starts = kith_arena_take(&scratch, n_cells + 1, sizeof *self.starts);
    self.order = kith_arena_take(&scratch, self.n_sampled, sizeof *self.order);
    self.centres = kith_arena_zeroed(&scratch, n_cells, width * sizeof *self.centres);
    self.sizes = kith_arena_take(&scratch, n_cells, sizeof *self.sizes);
    uint8_t *work = kith_arena_take(&scratch, width, 1);
    if (scratch.failed)
        return KITH_ERR_MEMORY;

    draw_sample(&self, calibration);
    KITH_TRY(fit_centres(&self, calibration->job, work));
    kith_select(self.residuals, self.n_sampled, self.n_sampled / 2);
    self.usual_residual = self.residuals[self.n_sampled / 2];
    KITH_TRY(kith_parallel_ranges(calibration->job, segment->n_points, AT_ONCE,
                                  2 * scoring_nanoseconds(&self), assign_points, &self));
    if (kith_ivf_is_product(ivf)) {
        lengthen_centres(&self);
        code_centres(&self, work);
    }
    return KITH_OK;
}
