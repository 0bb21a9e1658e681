/* A lock that holds no resource, and so needs no release; and running a function once. */
#ifndef KITH_BASE_SYSTEM_LOCKS_H
#define KITH_BASE_SYSTEM_LOCKS_H

#ifdef _WIN32
/* An SRWLOCK and an INIT_ONCE, without <windows.h> in every file. */
typedef struct {
    void *state;
} kith_mutex, kith_once;
#define KITH_MUTEX_INIT                                                                            \
    {                                                                                              \
        0                                                                                          \
    }
#define KITH_ONCE_INIT                                                                             \
    {                                                                                              \
        0                                                                                          \
    }
#else
#include <pthread.h>
typedef pthread_mutex_t kith_mutex;
typedef pthread_once_t kith_once;
#define KITH_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define KITH_ONCE_INIT  PTHREAD_ONCE_INIT
#endif

void kith_lock(kith_mutex *mutex);
void kith_unlock(kith_mutex *mutex);

void kith_call_once(kith_once *once, void (*function)(void));

#endif
