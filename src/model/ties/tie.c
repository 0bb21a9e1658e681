#include "model/ties/tie.h"

#include <math.h>

#include "base/memory.h"

/* A power of two at which the differences of 2^31 finite values have a finite sum. */
static const double unit = 0x1p-33;

kith_tally kith_tally_of_row(const kith_targets *targets, size_t row)
{
    return (kith_tally){(int64_t)row, 1, .origin = targets->values ? targets->values[row] : 0};
}

void kith_tally_merge(kith_tally *tally, const kith_tally *other)
{
    double shift = other->origin * unit - tally->origin * unit, n = (double)other->n_rows;
    tally->n_rows += other->n_rows;
    tally->sum += other->sum + n * shift;
    tally->sum_sq += other->sum_sq + shift * (2 * other->sum + n * shift);
}

double kith_tally_mean(const kith_tally *tally)
{
    if (tally->sum == 0)
        return tally->origin;
    return (tally->origin * unit + tally->sum / (double)tally->n_rows) / unit;
}

/* The standard deviation, or 0 if its square is out of range. */
static double deviation_of(const kith_tally *tally)
{
    double n = (double)tally->n_rows, mean = tally->sum / n;
    double variance = tally->sum_sq / n - mean * mean;
    return variance > 0 && isfinite(variance) ? sqrt(variance) / unit : 0;
}

void kith_tallies_add(kith_tallies *tallies, const kith_targets *targets, kith_tally tally)
{
    const int32_t *classes = targets->classes;
    if (!tallies->slots)
        tallies->slots = kith_allocate_zeroed(classes ? targets->n_classes : 1, sizeof(size_t));
    if (!tallies->slots ||
        !kith_reserve(&tallies->items, &tallies->capacity, tallies->n_items + 1, sizeof tally)) {
        tallies->failed = true;
        return;
    }
    /* Slots are never cleared, so one counts only if the item there is of its class. */
    size_t *slot = &tallies->slots[classes ? classes[tally.row] : 0];
    if (*slot >= tallies->first && *slot < tallies->n_items &&
        (!classes || classes[tallies->items[*slot].row] == classes[tally.row])) {
        kith_tally_merge(&tallies->items[*slot], &tally);
    } else {
        *slot = tallies->n_items++;
        tallies->items[*slot] = tally;
    }
}

void kith_tallies_release(kith_tallies *tallies)
{
    free(tallies->items);
    free(tallies->slots);
}

kith_neighbourhood kith_neighbourhood_of(const kith_neighbours *lists, size_t query)
{
    size_t start = kith_neighbours_start(lists, query);
    size_t n_listed = kith_neighbours_start(lists, query + 1) - start;
    if (n_listed == 0)
        return (kith_neighbourhood){0};
    return (kith_neighbourhood){n_listed, lists->rows + start,
                                .distances = lists->distances ? lists->distances + start : NULL};
}

bool kith_tie_find(kith_tie *tie, const kith_neighbourhood *near, size_t k,
                   const kith_targets *targets)
{
    tie->n_nearer = k ? kith_min(k, near->n_listed) : near->n_listed;
    tie->n_places = tie->n_rows = tie->n_tallies = 0;
    if (!kith_has_tie(near, k))
        return true;
    const double distance = near->distances[k];
    while (tie->n_nearer > 0 && near->distances[tie->n_nearer - 1] == distance)
        tie->n_nearer--;
    tie->n_places = k - tie->n_nearer;

    if (near->n_tallies && near->distances[near->n_listed - 1] == distance) {
        tie->n_tallies = near->n_tallies;
        tie->tallies = near->tallies;
    } else {
        tie->own.n_items = 0;
        for (size_t i = tie->n_nearer; i < near->n_listed && near->distances[i] == distance; i++)
            kith_tallies_add(&tie->own, targets, kith_tally_of_row(targets, (size_t)near->rows[i]));
        tie->n_tallies = tie->own.n_items;
        tie->tallies = tie->own.items;
    }
    for (size_t i = 0; i < tie->n_tallies; i++)
        tie->n_rows += tie->tallies[i].n_rows;
    return !tie->own.failed;
}

bool kith_tie_next_part(const kith_tie *tie, const kith_neighbourhood *near,
                        const kith_targets *targets, kith_neighbour_part *part)
{
    const size_t at = part->n_taken++;
    if (at < tie->n_nearer) {
        if (at == part->level_end) {
            part->level_end++;
            while (near->shares_ties && part->level_end < tie->n_nearer &&
                   near->distances[part->level_end] == near->distances[at])
                part->level_end++;
            part->rank = (double)(at + part->level_end - 1) / 2;
        }
        part->row = near->rows[at];
        part->value = targets->values ? targets->values[part->row] : 0;
        part->n_places = 1;
        return true;
    }
    const size_t i = at - tie->n_nearer;
    if (i >= tie->n_tallies * (targets->classes ? 1 : 3))
        return false;
    const kith_tally *tally = &tie->tallies[targets->classes ? i : 0];
    double share = targets->classes ? (double)tally->n_rows / (double)tie->n_rows : 1.0 / 3;
    part->row = tally->row;
    part->value = kith_tally_mean(tally) + ((double)i - 1) * sqrt(1.5) * deviation_of(tally);
    part->n_places = share * (double)tie->n_places;
    part->rank = (double)tie->n_nearer + (double)(tie->n_places - 1) / 2;
    return true;
}
