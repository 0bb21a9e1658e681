/* The learned space: its gradients, its bits, and its failures. tests/python has what it learns. */
#include "base/matrix.h"
#include "transform/learned/learning.h"

#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Allocations that still succeed before one fails; negative for all. Those calls have one thread.
 */
static long n_granted = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_posix_memalign(void **memory, size_t alignment, size_t n_bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t n_bytes);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t n_bytes)
{
    return n_granted >= 0 && n_granted-- == 0 ? ENOMEM
                                              : __real_posix_memalign(memory, alignment, n_bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { N_COLUMNS = 4, MAX_ROWS = KITH_MAX_CANDIDATES + 100 };

/* Regression, and each way of scoring classes. */
static const size_t class_counts[] = {0, 2, 3, KITH_MAX_SCORES + 1};
enum { N_TASKS = sizeof class_counts / sizeof *class_counts };

/* Two numbers that matter together, one with gaps, and a category. They last until the next call.
 */
static kith_rows make_rows(size_t n_rows, size_t n_classes)
{
    static const bool is_category[N_COLUMNS] = {[3] = true};
    static double cells[MAX_ROWS][N_COLUMNS], values[MAX_ROWS];
    static int32_t classes[MAX_ROWS];
    kith_random random = {n_classes};
    for (size_t row = 0; row < n_rows; row++) {
        double *x = cells[row];
        for (size_t c = 0; c < 3; c++)
            x[c] = kith_random_unit(&random);
        x[2] = row % 7 ? x[2] : NAN;
        x[3] = (double)kith_random_below(&random, 3);
        values[row] = (x[0] * x[1] + x[3] / 4 + kith_random_unit(&random) / 4) / 1.75;
        classes[row] = (int32_t)(values[row] * (double)n_classes);
    }
    return (kith_rows){
        .matrix = kith_matrix_dense(cells, KITH_FLOAT64, n_rows, N_COLUMNS),
        .is_category = is_category,
        .targets = {n_classes ? classes : NULL, n_classes, .values = n_classes ? NULL : values}};
}

typedef struct {
    kith_learned_space space;
    kith_rows rows;
    kith_job job;
    kith_learning learning;
    float *parameters, *gradient;
    double (*loss)(void *self);
    /* What the losses need. */
    float *network;
    kith_network_work network_work;
    kith_metric_work *metric_work;
    kith_metric_batch batch;
} problem;

static problem *start_problem(size_t n_classes)
{
    static problem self;
    const kith_isa *isa;
    assert_int_equal(kith_isa_select(NULL, &isa, NULL), KITH_OK);
    self = (problem){.rows = make_rows(150, n_classes)};
    kith_job_start(&self.job, NULL, 0);
    self.learning =
        (kith_learning){&self.space, &self.rows, .kernels = isa->kernels, .job = &self.job};
    assert_int_equal(kith_learning_prepare(&self.learning), KITH_OK);
    for (size_t i = 0; i < KITH_METRIC_BATCH; i++)
        self.batch.queries[i] = 2 * i;
    return &self;
}

static float *random_floats(problem *self, size_t n, double width)
{
    float *values = kith_arena_take(&self->learning.memory, n, sizeof *values);
    for (size_t i = 0; values && i < n; i++)
        values[i] = (float)((kith_random_unit(&self->learning.random) - 0.5) * width);
    return values;
}

/* Compares every `stride`th derivative with a central difference, and ends the problem. */
static void check_gradient(problem *self, size_t n, size_t stride)
{
    const float step = 0x1p-9F;
    double length_sq = 0, error_sq = 0;
    for (size_t i = 0; i < n; i += stride) {
        const float value = self->parameters[i];
        self->parameters[i] = value + step;
        const double above = self->loss(self);
        self->parameters[i] = value - step;
        const double slope = (above - self->loss(self)) / (2 * step);
        self->parameters[i] = value;
        length_sq += slope * slope;
        error_sq += (slope - self->gradient[i]) * (slope - self->gradient[i]);
        /* A step may cross a rectifier's bend, or pass another point. */
        assert_true(fabs(slope - self->gradient[i]) <= 0.002 + 0.05 * fabs(slope));
    }
    assert_true(length_sq > 1e-4 && error_sq < 1e-3 * length_sq);
    kith_learning_end(&self->learning);
    kith_arena_release(&self->space.base.memory);
}

static double network_loss(void *context)
{
    problem *self = context;
    kith_network_expand(&self->learning, self->parameters, self->network);
    return kith_network_loss(&self->learning, self->network, self->batch.queries, KITH_METRIC_BATCH,
                             &self->network_work) /
           KITH_METRIC_BATCH;
}

static void a_networks_gradient_matches_finite_differences(void **state)
{
    (void)state;
    for (size_t task = 0; task < N_TASKS; task++) {
        problem *self = start_problem(class_counts[task]);
        const size_t n = kith_network_size(&self->space);
        self->parameters = random_floats(self, n, 0.5);
        self->gradient = random_floats(self, n, 0);
        self->network = random_floats(self, n, 0);
        self->network_work = kith_network_work_create(&self->space, &self->learning.memory);
        self->loss = network_loss;
        /* The scores' padding has no weights. */
        const size_t n_scores = self->space.n_scores,
                     first = self->space.n_slots * self->space.width;
        for (size_t i = first; i < n; i++)
            self->parameters[i] *= (float)((i - first) % kith_padded(n_scores) < n_scores);
        network_loss(self);
        kith_network_gradient(&self->learning, self->network, self->batch.queries,
                              KITH_METRIC_BATCH, 1.0F / KITH_METRIC_BATCH, &self->network_work,
                              self->gradient);
        check_gradient(self, n, 7);
    }
}

static double metric_loss_and_gradient(problem *self, float *gradient)
{
    double loss = NAN;
    kith_metric_apply(&self->learning, self->parameters);
    assert_int_equal(kith_metric_loss(self->metric_work, &self->batch, 1, &loss, gradient),
                     KITH_OK);
    return loss;
}

static double metric_loss(void *context)
{
    problem *self = context;
    return metric_loss_and_gradient(self, self->network);
}

static void the_metrics_gradient_matches_finite_differences(void **state)
{
    (void)state;
    for (size_t task = 0; task < N_TASKS; task++) {
        problem *self = start_problem(class_counts[task]);
        const size_t n = kith_metric_size(&self->space), n_rows = self->learning.n_rows;
        self->parameters = random_floats(self, n, 1);
        self->gradient = random_floats(self, n, 0);
        self->network = random_floats(self, n, 0); /* for gradients that are not wanted */
        self->learning.scores[0] = random_floats(self, n_rows * self->space.n_scores, 0.5);
        self->metric_work = kith_metric_work_create(&self->learning, &self->learning.memory);
        self->loss = metric_loss;
        for (; self->batch.n_candidates < n_rows; self->batch.n_candidates++)
            self->batch.candidates[self->batch.n_candidates] = self->batch.n_candidates;
        metric_loss_and_gradient(self, self->gradient);
        check_gradient(self, n, 1);
    }
}

/* Gives the checksum of the space's bytes and of the rows' points. */
static kith_status fit(const kith_rows *rows, kith_run run, uint32_t *crc, kith_error *error)
{
    KITH_SCOPED(kith_transforms_clear) kith_transforms list = {0};
    KITH_SCOPED(kith_fitting_end)
    kith_fitting fitting = {rows, .parameters = &(kith_parameters){0}, .run = &run};
    kith_matrix points;
    KITH_TRY(kith_transforms_fit(&list, &kith_learned, &fitting, error));
    KITH_TRY(kith_transforms_apply(&list, rows, &run, &points, &fitting.memory, error));
    kith_writer writer = {0};
    kith_transforms_save(&list, &writer);
    *crc = kith_crc32(0, writer.bytes, writer.n_bytes);
    *crc = kith_crc32(*crc, points.values, points.n_rows * kith_matrix_stride(&points));
    free(writer.bytes);
    return KITH_OK;
}

/* The last case has enough rows to go on to true neighbours. The checksums stand for the other
 * machines that run this test, and change with the method. */
static void every_instruction_set_and_thread_count_gives_the_same_bits(void **state)
{
    (void)state;
    static const struct {
        size_t n_rows, n_classes;
        uint32_t crc;
    } cases[] = {{300, 0, 0x571b8252}, {300, 3, 0x6d3829af}, {MAX_ROWS, 2, 0xe5fc4244}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        const kith_rows rows = make_rows(cases[c].n_rows, cases[c].n_classes);
        size_t n_threads = 1;
        for (size_t i = 0; i < kith_n_isas; i++) {
            if (!kith_isas[i].is_supported())
                continue;
            uint32_t crc = 0;
            assert_int_equal(setenv("KITH_ISA", kith_isas[i].name, 1), 0);
            assert_int_equal(fit(&rows, (kith_run){.n_threads = n_threads}, &crc, NULL), KITH_OK);
            assert_int_equal(crc, cases[c].crc);
            n_threads += 2;
        }
    }
    unsetenv("KITH_ISA");
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    const kith_rows rows = make_rows(16, 2);
    const kith_run run = {.n_threads = 1};
    uint32_t expected = 0, crc = 0;
    assert_int_equal(fit(&rows, run, &expected, NULL), KITH_OK);
    long n = 0;
    for (bool has_failed = true; has_failed; n++) {
        kith_error error;
        n_granted = n;
        const kith_status status = fit(&rows, run, &crc, &error);
        has_failed = n_granted < 0;
        n_granted = -1;
        assert_true(status ? status == KITH_ERR_MEMORY && strstr(error.message, "no memory")
                           : crc == expected);
    }
    assert_true(n > 50);
}

static bool cancel(void *context, size_t n_done, size_t n_total)
{
    *(bool *)context = n_done <= n_total;
    return false;
}

static void a_fit_reports_progress_and_can_be_cancelled(void **state)
{
    (void)state;
    const kith_rows rows = make_rows(MAX_ROWS, 3);
    bool was_told = false;
    uint32_t crc;
    assert_int_equal(fit(&rows, (kith_run){1, cancel, &was_told}, &crc, NULL), KITH_ERR_CANCELLED);
    assert_true(was_told);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_networks_gradient_matches_finite_differences),
        cmocka_unit_test(the_metrics_gradient_matches_finite_differences),
        cmocka_unit_test(every_instruction_set_and_thread_count_gives_the_same_bits),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_fit_reports_progress_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
