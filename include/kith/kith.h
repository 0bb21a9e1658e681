/* Kith: exact k-nearest neighbours. Programs include this header alone.
 *
 * Functions take inputs, then outputs, then the error, which may be NULL. A zeroed options
 * struct, or NULL, means the defaults. Every _free accepts NULL. The library never prints,
 * exits or changes the locale. */
#ifndef KITH_KITH_H
#define KITH_KITH_H

#include <kith/core.h>
#include <kith/model.h>
#include <kith/search.h>
#include <kith/table.h>
#include <kith/tasks.h>

#endif
