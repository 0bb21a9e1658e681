#include "base/system/locks.h"

#include <windows.h>

_Static_assert(sizeof(kith_mutex) == sizeof(SRWLOCK) && sizeof(kith_once) == sizeof(INIT_ONCE),
               "each is one pointer");

void kith_lock(kith_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void kith_unlock(kith_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void kith_call_once(kith_once *once, void (*function)(void))
{
    BOOL is_first = FALSE;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) && is_first) {
        function();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}
