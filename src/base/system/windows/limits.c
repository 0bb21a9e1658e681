#include "base/system/limits.h"

#include "base/memory.h"
#include "base/system/threads.h"

#include <windows.h>

/* A process that spans several groups of processors has no mask. */
size_t kith_count_cores(void)
{
    DWORD_PTR mask = 0, of_system;
    GetProcessAffinityMask(GetCurrentProcess(), &mask, &of_system);
    return kith_max(mask ? (size_t)__builtin_popcountll(mask)
                         : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS),
                    1);
}

/* ullAvailPageFile is what this process may still commit, within any limit that it is under. */
size_t kith_memory_budget(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory)
               ? kith_min(memory.ullAvailPhys, memory.ullAvailPageFile) / 2 + 1
               : SIZE_MAX / 2;
}

size_t kith_threads_within_limits(void)
{
    return KITH_MAX_THREADS;
}
