/* Why a prediction came out as it did, how sure it is, and which rows look wrong. */
#ifndef KITH_INSIGHT_H
#define KITH_INSIGHT_H

#include <kith/learn.h>

#endif
