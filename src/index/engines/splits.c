#include "index/engines/splits.h"

#include "base/matrix.h"
#include "base/scope.h"
#include "base/select.h"

#include <assert.h>
#include <float.h>
#include <math.h>

typedef struct {
    kith_matrix keys;
    const double *weights;
    kith_splits *splits;
    uint64_t *entries; /* a row in the low half, and above it its key on the current axis */
    uint32_t *order;
    size_t depth; /* of the nodes that tasks are working on */
    bool is_last_round;
} splits_builder;

/* With a constant type, reading a key is one load. */
#define TYPED static inline __attribute__((always_inline))

TYPED double key_of(const splits_builder *self, kith_type type, uint64_t entry, size_t axis)
{
    return kith_value_get(kith_matrix_row(&self->keys, (uint32_t)entry), type, axis);
}

typedef struct {
    size_t axis;
    double centre, gain; /* that bring its values to about 1 */
    double score;
    bool is_tied; /* many values are the centre */
} split_axis;

/* By the mean absolute deviation of a sample, which one outlier sways less than it does a range. */
TYPED split_axis score_axis(const splits_builder *self, kith_type type, const uint64_t *entries,
                            size_t n, size_t axis)
{
    enum { MAX_SAMPLED = 64 };
    assert(n > 0);
    const size_t n_sampled = kith_min(kith_min(n, 12 + n / 64), MAX_SAMPLED);
    const size_t step = n / n_sampled;
    double values[MAX_SAMPLED];
    double mean = 0;
    for (size_t i = 0; i < n_sampled; i++) {
        values[i] = key_of(self, type, entries[i * step], axis);
        mean += values[i] * (1.0 / MAX_SAMPLED);
    }
    mean *= (double)MAX_SAMPLED / (double)n_sampled;
    double centre = key_of(self, type, entries[n / 2], axis);
    double spread = 0;
    size_t n_equal = 0;
    for (size_t i = 0; i < n_sampled; i++) {
        spread += fabs(values[i] - mean) * (1.0 / MAX_SAMPLED);
        if (i > 0 && values[i] == values[i - 1]) {
            centre = values[i];
            n_equal++;
        }
    }
    return (split_axis){axis, centre, spread > DBL_MIN ? 1 / spread : 1,
                        self->weights ? spread * self->weights[axis] : spread,
                        3 * n_equal >= n_sampled};
}

TYPED double key_along(const splits_builder *self, kith_type type, uint64_t entry, split_axis along)
{
    return (key_of(self, type, entry, along.axis) - along.centre) * along.gain;
}

/* A column that is mostly 0, say, leaves most points tied at the median. Those are told apart by a
 * second axis, or the halves would cover the same ground. With the row as its low half no two keys
 * are equal, so duplicates split evenly too. */
TYPED void split_typed(const splits_builder *self, kith_type type, kith_node node)
{
    size_t first = kith_splits_position(self->splits, node.first_leaf);
    size_t n = kith_splits_position(self->splits, node.end_leaf) - first;
    size_t rank = kith_splits_position(self->splits, kith_node_middle(node)) - first;
    uint64_t *entries = self->entries + first;

    split_axis best = {.score = -1};
    split_axis untied = best;
    for (size_t axis = 0; axis < kith_min(self->keys.n_columns, UINT16_MAX); axis++) {
        split_axis along = score_axis(self, type, entries, n, axis);
        best = along.score > best.score ? along : best;
        untied = !along.is_tied && along.score > untied.score ? along : untied;
    }
    const bool breaks_ties = best.is_tied && untied.score > 0;
    for (size_t i = 0; i < n; i++) {
        __builtin_prefetch(
            kith_matrix_row(&self->keys, (uint32_t)entries[kith_min(i + 24, n - 1)]));
        double key = key_along(self, type, entries[i], best);
        if (breaks_ties && key == 0)
            key = 0x1p-60 * key_along(self, type, entries[i], untied);
        entries[i] = kith_key((float)key, (uint32_t)entries[i]);
    }
    kith_select(entries, n, rank);
    const double value = key_of(self, type, entries[rank], best.axis);
    const bool is_at_tie = breaks_ties && value == best.centre;
    self->splits->cuts[kith_node_middle(node)] = (kith_cut){
        value, is_at_tie ? (float)key_of(self, type, entries[rank], untied.axis) : -INFINITY,
        (uint16_t)best.axis, (uint16_t)(is_at_tie ? untied.axis : 0)};
}

static void split(const splits_builder *given, kith_node node)
{
    const splits_builder self = *given;
    if (self.keys.type == KITH_FLOAT64)
        split_typed(&self, KITH_FLOAT64, node);
    else if (self.keys.type == KITH_FLOAT32)
        split_typed(&self, KITH_FLOAT32, node);
    else
        split_typed(&self, self.keys.type, node);
}

static void split_down(const splits_builder *self, kith_node node)
{
    if (!kith_node_is_leaf(node)) {
        split(self, node);
        split_down(self, kith_node_child(node, false));
        split_down(self, kith_node_child(node, true));
        return;
    }
    size_t end = kith_splits_position(self->splits, node.end_leaf);
    for (size_t i = kith_splits_position(self->splits, node.first_leaf); i < end; i++)
        self->order[i] = (uint32_t)self->entries[i];
}

/* The bits of `path` lead from the root to the node. */
static void split_at_depth(void *context, size_t path, size_t worker)
{
    (void)worker;
    const splits_builder *self = context;
    kith_node node = kith_splits_root(self->splits);
    for (size_t bit = self->depth; bit-- > 0;)
        node = kith_node_child(node, path >> bit & 1);
    if (self->is_last_round)
        split_down(self, node);
    else
        split(self, node);
}

kith_status kith_splits_build(const kith_matrix *keys, const double *weights, size_t leaf_points,
                              kith_job *job, kith_arena *memory, kith_splits *splits,
                              uint32_t **order)
{
    size_t n = keys->n_rows;
    *splits = kith_splits_of(n, leaf_points);
    splits->cuts = kith_arena_zeroed(memory, splits->n_leaves, sizeof *splits->cuts);
    *order = kith_arena_take(memory, n, sizeof **order);
    KITH_SCOPED_BLOCK uint64_t *entries = kith_allocate(n, sizeof *entries);
    if (memory->failed || !entries)
        return KITH_ERR_MEMORY;
    for (size_t i = 0; i < n; i++)
        entries[i] = i;
    splits_builder self = {*keys, weights, splits, entries, .order = *order};

    /* A level at a time, until the subtrees are short tasks and there are enough to go round. */
    size_t n_threads = kith_job_threads(job, 30.0 * (double)n);
    for (; !self.is_last_round; self.depth++) {
        size_t n_nodes = (size_t)1 << self.depth;
        self.is_last_round = splits->n_leaves / n_nodes < 2 ||
                             (n_nodes >= n_threads && n / n_nodes <= (size_t)1 << 18);
        if (!kith_parallel_for(job, n_threads, n_nodes, split_at_depth, &self))
            return KITH_ERR_CANCELLED;
    }
    return KITH_OK;
}

void kith_splits_transfer(kith_transfer *transfer, size_t n_axes, kith_splits *splits)
{
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, splits->cuts, splits->n_leaves);
    for (size_t i = 0; !transfer->failed && i < splits->n_leaves; i++)
        kith_transfer_expect(transfer,
                             splits->cuts[i].axis < n_axes && splits->cuts[i].tie_axis < n_axes);
}

/* Several points go down together, so that their waits for memory overlap. All leaves are on the
 * last two levels, and a point that has reached one stays. */
TYPED void locate_typed(const kith_splits *splits, const kith_matrix *keys, kith_type type,
                        uint32_t *positions)
{
    enum { AT_ONCE = 8 };
    for (size_t row = 0; row < keys->n_rows; row += AT_ONCE) {
        const size_t n = kith_min(AT_ONCE, keys->n_rows - row);
        size_t firsts[AT_ONCE] = {0}, ends[AT_ONCE];
        for (size_t i = 0; i < n; i++)
            ends[i] = splits->n_leaves;
        for (size_t widest = splits->n_leaves; widest > 1; widest -= widest / 2)
            for (size_t i = 0; i < n; i++) {
                const void *point = kith_matrix_row(keys, row + i);
                const size_t middle = (firsts[i] + ends[i]) / 2;
                const kith_cut *cut = &splits->cuts[middle];
                const double key = kith_value_get(point, type, cut->axis);
                /* By arithmetic, since a branch would be a coin toss. */
                size_t is_right = key > cut->value;
                if (key == cut->value)
                    is_right = kith_value_get(point, type, cut->tie_axis) >= cut->tie_value;
                firsts[i] += (middle - firsts[i]) & -is_right;
                ends[i] -= (ends[i] - middle) & (is_right - 1);
            }
        for (size_t i = 0; i < n; i++)
            positions[row + i] = (uint32_t)(firsts[i] * splits->leaf_points);
    }
}

void kith_splits_locate(const kith_splits *splits, const kith_matrix *keys, uint32_t *positions)
{
    if (keys->type == KITH_FLOAT64)
        locate_typed(splits, keys, KITH_FLOAT64, positions);
    else
        locate_typed(splits, keys, keys->type, positions);
}
