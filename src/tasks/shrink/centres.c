/* k-means within each class: Lloyd's steps, each of which is one search.
 *
 * The seeding draws rows by their squared distance from the centres so far, as k-means++ does
 * (Arthur and Vassilvitskii, 2007), but doubles their number in each round, so that it takes a few
 * searches and not one a centre. The same drawing replaces a centre that has lost all its rows. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "tasks/shrink/prune.h"
#include "tasks/tasks.h"

/* Later steps move few rows, and no longer change how well the centres classify. */
enum { MAX_STEPS = 10 };

/* The work on one class. It writes its centres straight to their place in the result. */
typedef struct {
    kith_matrix rows;
    size_t n_wanted, n_centres;
    double *centres;
    size_t *sizes;
    int64_t *owners;
    double *distances;
    kith_random random;
    kith_run run;
} clustering;

static void add_centre(clustering *self, size_t row)
{
    const size_t width = self->rows.n_columns;
    kith_matrix_read_row(&self->rows, row, width, self->centres + self->n_centres++ * width);
}

static void drop_empty_centres(clustering *self)
{
    const size_t width = self->rows.n_columns;
    size_t *places = memset(self->sizes, 0, self->n_centres * sizeof *places), n_left = 0;
    for (size_t row = 0; row < self->rows.n_rows; row++)
        places[self->owners[row]] = true;
    for (size_t c = 0; c < self->n_centres; c++)
        if (places[c]) {
            memmove(self->centres + n_left * width, self->centres + c * width,
                    width * sizeof(double));
            places[c] = n_left++;
        }
    for (size_t row = 0; row < self->rows.n_rows; row++)
        self->owners[row] = (int64_t)places[self->owners[row]];
    self->n_centres = n_left;
}

static kith_status assign(clustering *self, kith_error *error)
{
    kith_matrix centres =
        kith_matrix_dense(self->centres, KITH_FLOAT64, self->n_centres, self->rows.n_columns);
    kith_neighbours nearest = {.k = 1, .rows = self->owners, .distances = self->distances};
    KITH_TRY(kith_search_once(&centres, (kith_index_options){.run = self->run}, &self->rows,
                              &nearest, error));
    drop_empty_centres(self);
    return KITH_OK;
}

/* Systematic sampling: lays the squared distances end to end, and takes the rows at even steps.
 * False if every row is at a centre already. */
static bool draw_centres(clustering *self)
{
    double farthest = 0, total = 0;
    for (size_t row = 0; row < self->rows.n_rows; row++)
        farthest = self->distances[row] > farthest ? self->distances[row] : farthest;
    if (farthest == 0)
        return false;
    for (size_t row = 0; row < self->rows.n_rows; row++) {
        double share = self->distances[row] / farthest;
        total += self->distances[row] = share * share;
    }
    size_t n_drawn = kith_min(self->n_centres, self->n_wanted - self->n_centres);
    size_t n_most = self->n_centres + n_drawn;
    double spacing = total / (double)n_drawn, gap = spacing * kith_random_unit(&self->random);
    for (size_t row = 0; row < self->rows.n_rows && self->n_centres < n_most; row++) {
        gap -= self->distances[row];
        if (gap < 0 && self->distances[row] > 0) {
            add_centre(self, row);
            gap += spacing;
        }
    }
    return true;
}

static void move_to_means(clustering *self)
{
    const kith_matrix *rows = &self->rows;
    const size_t width = rows->n_columns;
    memset(self->centres, 0, self->n_centres * width * sizeof(double));
    memset(self->sizes, 0, self->n_centres * sizeof *self->sizes);
    for (size_t row = 0; row < rows->n_rows; row++) {
        double *sum = self->centres + (size_t)self->owners[row] * width;
        kith_stored_row stored = kith_matrix_stored(rows, row);
        for (size_t i = 0; i < stored.n; i++)
            sum[kith_stored_column(stored, i)] += kith_stored_value(stored, i);
        self->sizes[self->owners[row]]++;
    }
    for (size_t c = 0; c < self->n_centres; c++)
        for (size_t i = 0; i < width; i++)
            self->centres[c * width + i] /= (double)self->sizes[c];
}

static kith_status cluster(clustering *self, kith_error *error)
{
    self->n_centres = 0;
    add_centre(self, kith_random_below(&self->random, self->rows.n_rows));
    double last_cost = INFINITY;
    for (size_t step = 0; step < MAX_STEPS; step++) {
        do
            KITH_TRY(assign(self, error));
        while (self->n_centres < self->n_wanted && draw_centres(self));
        double cost = 0;
        for (size_t row = 0; row < self->rows.n_rows; row++)
            cost += self->distances[row];
        move_to_means(self);
        if (cost == last_cost || cost == 0)
            break;
        last_cost = cost;
    }
    return KITH_OK;
}

/* One call of kith_find_centres. */
typedef struct {
    const kith_matrix *rows;
    size_t n_classes;
    size_t *starts, *order; /* class c has the rows order[starts[c]] up to order[starts[c + 1]] */
    size_t n_present;       /* classes that have rows */
    clustering one;
    kith_job job;
} centre_search;

static void sort_by_class(centre_search *self, const int32_t *classes)
{
    for (size_t row = 0; row < self->rows->n_rows; row++)
        self->n_present += self->starts[classes[row]]++ == 0;
    for (size_t c = 0; c < self->n_classes; c++)
        self->starts[c + 1] += self->starts[c];
    for (size_t row = self->rows->n_rows; row-- > 0;)
        self->order[--self->starts[classes[row]]] = row;
}

static kith_status cluster_class(centre_search *self, size_t class_number, kith_centres *out,
                                 kith_error *error)
{
    const size_t *members = self->order + self->starts[class_number];
    const size_t n_members = self->starts[class_number + 1] - self->starts[class_number];
    clustering *one = &self->one;
    one->centres = out->values + out->n_centres * self->rows->n_columns;
    KITH_SCOPED(kith_arena_release) kith_arena memory = {0};
    if (!kith_matrix_gather(self->rows, members, n_members, &one->rows, &memory))
        return kith_fail_memory(error, "to cluster %zu rows", n_members);
    KITH_TRY(cluster(one, error));
    for (size_t i = 0; i < n_members; i++)
        out->owners[members[i]] = out->n_centres + (size_t)one->owners[i];
    for (size_t i = 0; i < one->n_centres; i++)
        out->classes[out->n_centres++] = (int32_t)class_number;
    return kith_prune_advance(&self->job, n_members, error);
}

static kith_status cluster_classes(centre_search *self, size_t n_wanted, kith_centres *out,
                                   kith_error *error)
{
    const kith_matrix *rows = self->rows;
    n_wanted = kith_max(n_wanted, self->n_present);
    out->values = kith_allocate(n_wanted, rows->n_columns * sizeof *out->values);
    out->classes = kith_allocate(n_wanted, sizeof *out->classes);
    out->owners = kith_allocate(rows->n_rows, sizeof *out->owners);
    if (!out->values || !out->classes || !out->owners)
        return kith_fail_memory(error, "for %zu centres", n_wanted);

    /* Each class has a centre for its first row, and its part of the rest for its other rows. */
    size_t n_spare = n_wanted - self->n_present, n_others = rows->n_rows - self->n_present;
    for (size_t c = 0; c < self->n_classes; c++) {
        size_t n_members = self->starts[c + 1] - self->starts[c];
        if (n_members == 0)
            continue;
        size_t n_own = (n_spare * (n_members - 1) + n_others / 2) / kith_max(n_others, 1);
        n_spare -= n_own;
        n_others -= n_members - 1;
        self->one.n_wanted = 1 + n_own;
        KITH_TRY(cluster_class(self, c, out, error));
    }
    return KITH_OK;
}

kith_status kith_find_centres(const kith_matrix *rows, const int32_t *classes, size_t n_classes,
                              const kith_centres_options *options, kith_centres *centres,
                              kith_error *error)
{
    *centres = (kith_centres){0};
    if (!options || (!options->n_centres && !(options->share > 0 && options->share <= 1)))
        return kith_fail(error, KITH_ERR_ARGUMENT,
                         "give a number of centres, or a share of the rows above 0 and up to 1");
    KITH_TRY(kith_prune_check(rows, classes, n_classes, error));

    const size_t n_rows = rows->n_rows;
    const size_t n_wanted = options->n_centres ? kith_min(options->n_centres, n_rows)
                                               : (size_t)llround(options->share * (double)n_rows);
    KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
    centre_search self = {.rows = rows, .n_classes = n_classes};
    self.starts = kith_arena_zeroed(&scratch, n_classes + 1, sizeof *self.starts);
    self.order = kith_arena_take(&scratch, n_rows, sizeof *self.order);
    self.one = (clustering){.random = {options->seed}, .run.n_threads = options->run.n_threads};
    self.one.sizes = kith_arena_take(&scratch, n_rows, sizeof *self.one.sizes);
    self.one.owners = kith_arena_take(&scratch, n_rows, sizeof *self.one.owners);
    self.one.distances = kith_arena_take(&scratch, n_rows, sizeof *self.one.distances);
    kith_job_start(&self.job, &options->run, n_rows);
    if (scratch.failed)
        return kith_fail_memory(error, "to cluster %zu rows", n_rows);
    sort_by_class(&self, classes);
    kith_status status = cluster_classes(&self, n_wanted, centres, error);
    if (status)
        kith_centres_free(centres);
    return status;
}

void kith_centres_free(kith_centres *centres)
{
    if (!centres)
        return;
    free(centres->values);
    free(centres->classes);
    free(centres->owners);
    *centres = (kith_centres){0};
}
