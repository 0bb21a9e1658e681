/* Kith: exact k-nearest neighbours. Programs include this header alone.
 *
 * Functions take inputs, then outputs, then the error, which may be NULL. A zeroed options
 * struct, or NULL, means the defaults. Every _free accepts NULL. The library never prints,
 * exits or changes the locale. */
#ifndef KITH_KITH_H
#define KITH_KITH_H

#include <kith/core.h>
#include <kith/insight.h>
#include <kith/learn.h>
#include <kith/model.h>
#include <kith/model_insight.h>
#include <kith/model_shrink.h>
#include <kith/prepare.h>
#include <kith/search.h>
#include <kith/shrink.h>
#include <kith/stream.h>
#include <kith/table.h>
#include <kith/tune.h>

#endif
