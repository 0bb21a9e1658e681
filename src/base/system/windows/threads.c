#include "base/system/threads.h"

#include <process.h>
#include <windows.h>

double kith_seconds_now(void)
{
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

double kith_seconds_coarse(void)
{
    return 1e-3 * (double)GetTickCount64();
}

uintptr_t kith_thread_id(void)
{
    return GetCurrentThreadId();
}

static unsigned WINAPI run_helper(void *argument)
{
    const kith_thread_work *work = argument;
    work->work(work->context);
    return 0;
}

void kith_run_on_threads(const kith_thread_work *work, size_t n_helpers)
{
    HANDLE helpers[KITH_MAX_THREADS];
    size_t n_started = 0;
    for (; n_started < n_helpers; n_started++) {
        const uintptr_t helper = _beginthreadex(NULL, KITH_STACK_BYTES, run_helper, (void *)work,
                                                STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        if (!helper)
            break;
        helpers[n_started] = (HANDLE)helper; /* NOLINT(performance-no-int-to-ptr) */
    }
    work->work(work->context);
    DWORD milliseconds = work->poll ? (DWORD)(1000 * work->poll_seconds) : INFINITE;
    for (size_t i = 0; i < n_started; i++) {
        while (WaitForSingleObject(helpers[i], milliseconds) == WAIT_TIMEOUT)
            if (!work->poll || !work->poll(work->context))
                milliseconds = INFINITE;
        CloseHandle(helpers[i]);
    }
}
