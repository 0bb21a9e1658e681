/* Rows that are images, drawn in characters. */
#ifndef KITH_CLI_SKETCH_H
#define KITH_CLI_SKETCH_H

#include "report/pictures.h"

/* Draws the query beside its nearest `n_neighbours`. */
void sketch_write(const session *work, const pictures *shape, const kith_explanation *about,
                  size_t n_neighbours, output *out);

#endif
