/* Rows that are images, drawn in characters. */
#ifndef KITH_CLI_OUTPUT_RESULTS_SKETCH_H
#define KITH_CLI_OUTPUT_RESULTS_SKETCH_H

#include "output/output.h"
#include "report/images.h"

/* Draws the query beside its nearest `n_neighbours`, from their values. */
void sketch_write(const kith_images *shape, const kith_explanation *why, size_t n_neighbours,
                  output *out);

#endif
