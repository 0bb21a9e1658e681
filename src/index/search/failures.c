/* What may turn out to be wrong with a search that has run to its end. */
#include "index/search/search.h"

#include "base/system/mapping.h"

#include <math.h>

/* A view of one row, in time linear in its segment's size. */
static kith_matrix find_row(const kith_index *index, size_t row)
{
    const kith_segment *segment = index->segments;
    while (row >= segment->first_row + segment->n_rows)
        segment++;
    size_t position = 0;
    for (size_t i = 0; kith_segment_row(segment, i) != row; i++)
        position += i + 1 == kith_segment_start(segment, position + 1);
    return kith_matrix_slice(&segment->storage, kith_segment_storage_row(segment, position), 1);
}

/* Blames the larger of the pair's two values in the column where they differ most, or for a dot
 * product where their product is largest. */
static kith_status report_overflow(const kith_results *results, const kith_index *index,
                                   const kith_search_request *request, kith_error *error)
{
    const kith_queued_query query = results->overflow;
    const size_t number = request->first_query + query.number;
    const kith_matrix row = find_row(index, (size_t)results->overflow_row);
    const size_t row_number = (size_t)kith_index_number(index, results->overflow_row);
    kith_cause cause = {0};
    double largest = -1;
    for (size_t j = 0; j < row.n_columns; j++) {
        double of_query = kith_matrix_value(query.matrix, query.matrix_row, j),
               of_row = kith_matrix_value(&row, 0, j);
        const kith_distance *dist = &index->dist;
        double difference =
            dist->metric->traits.is_signed
                ? sqrt(fabs(of_query)) * sqrt(fabs(of_row)) * kith_distance_weight(dist, j)
                : kith_distance_difference(dist, j, of_query, of_row);
        if (!(difference > largest))
            continue;
        largest = difference;
        cause = KITH_CAUSE(KITH_CODE_ROW_OVERFLOWS, row_number + 1, .column = j + 1);
        if (fabs(of_row) > fabs(of_query))
            continue;
        cause.code = query.own_row >= 0 ? KITH_CODE_ROW_OVERFLOWS : KITH_CODE_QUERY_OVERFLOWS;
        cause.row =
            (query.own_row >= 0 ? (size_t)kith_index_number(index, query.own_row) : number) + 1;
    }
    return kith_fail_because(
        error, KITH_ERR_DATA, cause,
        "the distance from query %zu to row %zu overflows float64: scale the values down", number,
        row_number);
}

/* Rows or queries may be borrowed from a mapped file, which must not have changed. */
static kith_status check_files(const kith_index *index, const kith_search_request *request,
                               kith_error *error)
{
    KITH_TRY(kith_checksums_status(index->file, error));
    for (size_t i = 0; i < index->n_segments; i++)
        KITH_TRY(kith_mapping_check(index->segments[i].storage.values, error));
    if (index->file)
        KITH_TRY(kith_mapping_check(index->file->bytes, error));
    return request->queries ? kith_mapping_check(request->queries->values, error) : KITH_OK;
}

/* Only rows or codes that no index would write can leave a list short for no reason. */
static kith_status check_lengths(const kith_results *results, const kith_index *index,
                                 const kith_search_request *request, kith_error *error)
{
    const size_t n_wanted = results->neighbours.k + (request->are_own || !request->queries);
    if (!index->is_opened || index->dist.metric->traits.takes_gaps || !results->has_short_list ||
        request->is_capped || !kith_row_filter_is_empty(&request->filter) ||
        n_wanted > index->n_rows - index->n_removed)
        return KITH_OK;
    return kith_fail_unsound(index->file, error);
}

kith_status kith_results_check(const kith_results *results, const kith_index *index,
                               const kith_search_request *request, kith_error *error)
{
    KITH_TRY(check_files(index, request, error));
    KITH_TRY(check_lengths(results, index, request, error));
    return results->overflow.matrix ? report_overflow(results, index, request, error) : KITH_OK;
}
