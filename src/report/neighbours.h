/* A query beside its neighbours: as pictures if the rows are images, or else as a table. */
#ifndef KITH_REPORT_NEIGHBOURS_H
#define KITH_REPORT_NEIGHBOURS_H

#include "report/page.h"

typedef struct {
    size_t max_neighbours, max_columns;
    /* The query's label is known, so that a neighbour's is good or bad. Otherwise a label has the
     * colour of its place in the vote. */
    bool has_truth;
} kith_neighbour_view;

void kith_neighbours_write(kith_page *page, const kith_neighbour_view *view,
                           const kith_explanation *explanation);

/* The class in the style sheet that goes with the neighbour's place in the vote. */
const char *kith_neighbours_colour(const kith_explanation *explanation,
                                   const kith_explained_neighbour *neighbour);

#endif
