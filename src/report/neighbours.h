/* A query beside its neighbours: as pictures if the rows are images, or else as a table. */
#ifndef KITH_CLI_REPORT_NEIGHBOURS_H
#define KITH_CLI_REPORT_NEIGHBOURS_H

#include "pictures.h"

typedef struct {
    const session *work;
    pictures pictures;
    size_t max_neighbours, max_columns;
    /* The query's label is known, so that a neighbour's is good or bad. Otherwise a label has the
     * colour of its place in the vote. */
    bool is_judged;
} neighbour_view;

void neighbours_write(output *out, const neighbour_view *view, const kith_explanation *explanation);

/* The class in the style sheet that goes with the neighbour's place in the vote. */
const char *neighbours_colour(const kith_explanation *explanation,
                              const kith_explained_neighbour *neighbour);

#endif
