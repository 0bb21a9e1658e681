/* Rows that are all at a query's k-th distance share the places that nearer rows leave. There may
 * be any number of them, so they vote as tallies: one for each class, or one for all values. */
#ifndef KITH_MODEL_TIES_TIE_H
#define KITH_MODEL_TIES_TIE_H

#include "schema/rows.h"

typedef struct {
    int64_t row; /* one of them, which stands for their class */
    size_t n_rows;
    /* Of their values: one of them, and the sums of the scaled differences from it. */
    double origin, sum, sum_sq;
} kith_tally;

kith_tally kith_tally_of_row(const kith_targets *targets, size_t row);
void kith_tally_merge(kith_tally *tally, const kith_tally *other);
double kith_tally_mean(const kith_tally *tally);

/* Starts zeroed. It holds one tally a class from `first` on, so it can serve many ties in turn. */
typedef struct {
    kith_tally *items;
    size_t n_items, capacity, first;
    size_t *slots; /* where each class last was among the items */
    bool failed;   /* for want of memory; stays set */
} kith_tallies;

void kith_tallies_add(kith_tallies *tallies, const kith_targets *targets, kith_tally tally);
void kith_tallies_release(kith_tallies *tallies);

/* One query's nearest rows, in order. */
typedef struct {
    size_t n_listed;
    const int64_t *rows;
    const double *distances;
    bool shares_ties; /* if not, the first k vote and no other */
    /* If the list may end within a tie: all rows at its last distance, listed or not. */
    size_t n_tallies;
    const kith_tally *tallies;
} kith_neighbourhood;

/* One query's list, in which ties share no places. */
kith_neighbourhood kith_neighbourhood_of(const kith_neighbours *lists, size_t query);

/* Whether more rows are at the k-th distance than there are places left. */
static inline bool kith_has_tie(const kith_neighbourhood *near, size_t k)
{
    return near->shares_ties && k > 0 && k < near->n_listed &&
           near->distances[k - 1] == near->distances[k];
}

/* Starts zeroed, and is reused from query to query. */
typedef struct {
    size_t n_nearer; /* rows that have a place of their own */
    size_t n_places; /* that are left; 0 if there is no tie */
    size_t n_rows;   /* that share those */
    size_t n_tallies;
    const kith_tally *tallies;
    kith_tallies own;
} kith_tie;

/* Deals out k places, or one for each listed row if k is 0. False if there is no memory. */
bool kith_tie_find(kith_tie *tie, const kith_neighbourhood *near, size_t k,
                   const kith_targets *targets);

static inline void kith_tie_release(kith_tie *tie)
{
    kith_tallies_release(&tie->own);
}

/* A row with a place of its own, or some of the rows of a tie. */
typedef struct {
    int64_t row;
    double value;    /* in regression */
    double n_places; /* 1 for a row of its own */
    double rank;     /* from 0; if ties share places, the middle one of those at its distance */
    size_t n_taken, level_end;
} kith_neighbour_part;

/* Steps through a neighbourhood, from a zeroed part, for statistics other than the vote. Tied
 * values come as three parts with their mean and their variance. False at the end. */
bool kith_tie_next_part(const kith_tie *tie, const kith_neighbourhood *near,
                        const kith_targets *targets, kith_neighbour_part *part);

#endif
