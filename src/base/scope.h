/* Variables that are released when they go out of scope, so that a function may return anywhere. */
#ifndef KITH_BASE_SCOPE_H
#define KITH_BASE_SCOPE_H

#include <stdlib.h>
#include <string.h>

#include <kith/core.h>

/* Calls `release` with the variable's address:
 *
 *     KITH_SCOPED(kith_arena_release) kith_arena scratch = {0};
 */
#define KITH_SCOPED(release) __attribute__((cleanup(release)))

/* Takes the value of a scoped pointer and leaves it NULL, to hand it on. */
static inline void *kith_steal(void *address)
{
    void *pointer, *none = NULL;
    memcpy(&pointer, address, sizeof pointer);
    memcpy(address, &none, sizeof none);
    return pointer;
}

static inline void kith_block_release(void *address)
{
    free(kith_steal(address));
}

static inline void kith_result_release(void *address)
{
    kith_result_free(kith_steal(address));
}

/* For a pointer to a block from malloc(), and to a result. */
#define KITH_SCOPED_BLOCK  KITH_SCOPED(kith_block_release)
#define KITH_SCOPED_RESULT KITH_SCOPED(kith_result_release)

/* Defines type_release, for a scoped pointer to an object that type_free releases. */
#define KITH_DEFINE_RELEASE(type)                                                                  \
    static inline void type##_release(void *address)                                               \
    {                                                                                              \
        type##_free(kith_steal(address));                                                          \
    }

#endif
