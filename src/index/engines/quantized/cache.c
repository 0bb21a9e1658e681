/* The quantized engine in a cache. */
#include "index/engines/quantized/quantized.h"

void kith_vectorizer_transfer(kith_transfer *transfer, const kith_distance *dist,
                              kith_vectorizer *self)
{
    kith_transfer_size(transfer, &self->n_one_hots, 0,
                       dist->category_weights ? dist->n_columns : 0);
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, self->one_hots, self->n_one_hots);
    size_t n_used = dist->n_columns;
    for (size_t i = 0; !transfer->failed && i < self->n_one_hots; i++) {
        const kith_one_hot hot = self->one_hots[i];
        kith_transfer_expect(transfer, hot.column < dist->n_columns && hot.first_slot == n_used &&
                                           hot.n_slots > 0 && hot.n_slots <= KITH_MAX_SLOTS);
        n_used += hot.n_slots;
    }
    if (transfer->is_opening) {
        self->n_used = n_used;
        self->width = kith_padded(n_used);
    }
    /* Whatever these hold, a vector that is not finite or too long is never coded. */
    KITH_TRANSFER_VALUE(transfer, self->scale);
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, self->centre, dist->n_padded);
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, self->gains, dist->n_padded);
}

static void transfer_projection(kith_transfer *transfer, const kith_quantized *quantized,
                                kith_code_projection *self)
{
    const size_t depth = quantized->vectorizer.width;
    const bool may_project =
        quantized->dist->metric->norm == KITH_NORM_2 && depth <= KITH_MAX_PROJECTED_DEPTH;
    kith_transfer_size(transfer, &self->width, 0, may_project ? depth : 0);
    if (!kith_transfer_expect(transfer, self->width % KITH_PROJECTION_STEP == 0) ||
        self->width == 0)
        return;
    if (transfer->is_opening)
        self->depth = depth;
    KITH_TRANSFER_VALUE(transfer, self->norm);
    KITH_TRANSFER_VALUE(transfer, self->tail_centre);
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, self->basis, depth * self->width);
    /* Whatever the basis holds, components then stay finite. */
    kith_transfer_expect(transfer,
                         self->norm >= 1 && self->tail_centre >= 0 && self->tail_centre < 0x1p41F);
}

static void transfer_column_order(kith_transfer *transfer, kith_quantized *self)
{
    const size_t width = self->vectorizer.width;
    bool has_order = self->column_order;
    kith_transfer_flag(transfer, &has_order);
    if (!has_order || !kith_transfer_expect(transfer, self->dist->metric->norm == KITH_NORM_1))
        return;
    KITH_TRANSFER_ARRAY(transfer, KITH_COPIED, self->column_order, width);
    for (size_t j = 0; !transfer->failed && j < width; j++)
        kith_transfer_expect(transfer, self->column_order[j] < width);
}

static void transfer_boxes(kith_transfer *transfer, kith_quantized *self)
{
    KITH_TRANSFER_VALUE(transfer, self->axes);
    for (size_t axis = 0; axis < KITH_BOX_AXES; axis++)
        kith_transfer_expect(transfer, self->projection.width ? self->axes[axis] == axis
                                                              : self->axes[axis] < self->width);
    kith_splits_transfer(transfer, KITH_BOX_AXES, &self->splits);
    KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, self->boxes, 2 * self->splits.n_leaves - 1);
}

void kith_coded_rows_transfer(kith_transfer *transfer, const kith_segment *segment, size_t width,
                              kith_coded_rows *rows)
{
    if (transfer->is_opening)
        rows->width = kith_round_up(width, KITH_CODE_PAD);
    KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, rows->headers, segment->n_points);
    KITH_TRANSFER_ARRAY(transfer, KITH_LAZY, rows->codes, segment->n_points * rows->width);
}

void kith_quantized_transfer(kith_transfer *transfer, kith_segment *segment)
{
    kith_quantized *self = segment->state =
        kith_transfer_state(transfer, segment->state, sizeof *self);
    if (!self)
        return;
    if (transfer->is_opening) {
        self->dist = segment->dist;
        self->projection.is_product = segment->dist->metric->traits.is_signed;
        self->splits = kith_splits_of(segment->n_points, KITH_BLOCK_POINTS);
    }
    bool needs_floats = !self->panels;
    kith_transfer_flag(transfer, &needs_floats);
    kith_transfer_flag(transfer, &segment->is_ordered);
    kith_vectorizer_transfer(transfer, segment->dist, &self->vectorizer);
    transfer_projection(transfer, self, &self->projection);
    transfer_column_order(transfer, self);
    const bool is_signed = segment->dist->metric->traits.is_signed;
    kith_transfer_expect(transfer, !is_signed || !(needs_floats || segment->is_ordered));
    if (!kith_transfer_expect(transfer, !needs_floats || !self->projection.width))
        return;
    if (transfer->is_opening)
        kith_quantized_set_coding(segment, needs_floats);
    if (segment->is_ordered)
        transfer_boxes(transfer, self);
    if (is_signed)
        KITH_TRANSFER_ARRAY(transfer, KITH_MAPPED, self->block_lengths, self->splits.n_leaves);
    if (self->coding < KITH_CODING_FLOAT_2)
        kith_transfer_array(transfer, KITH_LAZY, &self->panels,
                            kith_divide_up(segment->n_points, self->shape.rows), self->panel_bytes);
    if (self->projection.width)
        kith_coded_rows_transfer(transfer, segment, self->vectorizer.width, &self->whole);
}
