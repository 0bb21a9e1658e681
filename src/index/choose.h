#ifndef KITH_INDEX_CHOOSE_H
#define KITH_INDEX_CHOOSE_H

#include "index/segment.h"

/* The engine asked for if it can serve the space, else the one likely to be fastest. Those give
 * the same answer, so a poor choice costs only time. */
const kith_engine *kith_choose_engine(const kith_ruler *ruler, const kith_segment *segment);

#endif
