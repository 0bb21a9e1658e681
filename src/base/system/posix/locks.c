#include "base/system/locks.h"

void kith_lock(kith_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void kith_unlock(kith_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void kith_call_once(kith_once *once, void (*function)(void))
{
    pthread_once(once, function);
}
