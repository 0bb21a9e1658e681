/* A file that is written in place, as by NumPy's save, shows through its mappings. A changed size
 * or time tells of that. But it is cut short first, and a page past its end raises SIGBUS. So a
 * handler puts zeros in the mapping's place, and the work goes on to its next check. */
#include "base/system/mapping.h"

#include "base/error.h"
#include "base/system/locks.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* A fixed table, which the handler can read without a lock. */
enum { MAX_MAPPINGS = 256 };

static struct mapping {
    _Atomic(char *) start; /* set last and cleared first; NULL if the entry is free */
    atomic_size_t n_bytes;
    atomic_bool has_faulted;
    int descriptor;
    struct timespec modified;
    char *name;
} mappings[MAX_MAPPINGS];

static atomic_size_t n_ever_used;          /* entries, from the first */
static kith_mutex mutex = KITH_MUTEX_INIT; /* guards adding, and all of freeing */
static struct sigaction host_action;

static struct mapping *find(const void *address)
{
    for (struct mapping *entry = mappings; entry < mappings + n_ever_used; entry++) {
        const char *start = entry->start;
        if (start && (uintptr_t)address - (uintptr_t)start < entry->n_bytes)
            return entry;
    }
    return NULL;
}

static void survive_fault(int number, siginfo_t *fault, void *context)
{
    struct mapping *entry = fault->si_code > 0 ? find(fault->si_addr) : NULL;
    if (entry) {
        entry->has_faulted = true;
        if (mmap(entry->start, entry->n_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                 -1, 0) != MAP_FAILED)
            return;
    }
    if (host_action.sa_flags & SA_SIGINFO) {
        host_action.sa_sigaction(number, fault, context);
    } else {
        sigaction(SIGBUS, &host_action, NULL);
        (void)raise(SIGBUS);
    }
}

const void *kith_mapping_create(int descriptor, const char *name, size_t *n_bytes)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    *n_bytes = (size_t)file.st_size;
    kith_lock(&mutex);
    size_t i = 0;
    while (i < MAX_MAPPINGS && mappings[i].start)
        i++;
    int own = i < MAX_MAPPINGS ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    char *copy = own < 0 ? NULL : strdup(name);
    char *start = !copy ? MAP_FAILED : mmap(NULL, *n_bytes, PROT_READ, MAP_SHARED, own, 0);
    if (start != MAP_FAILED) {
        const struct sigaction action = {.sa_sigaction = survive_fault, .sa_flags = SA_SIGINFO};
        if (n_ever_used == 0)
            sigaction(SIGBUS, &action, &host_action);
        n_ever_used += i == n_ever_used;
        mappings[i].n_bytes = *n_bytes;
        mappings[i].has_faulted = false;
        mappings[i].descriptor = own;
        mappings[i].modified = file.st_mtim;
        mappings[i].name = copy;
        mappings[i].start = start;
    } else if (own >= 0) {
        close(own);
        free(copy);
    }
    kith_unlock(&mutex);
    return start == MAP_FAILED ? NULL : start;
}

void kith_mapping_free(const void *start)
{
    if (!start)
        return;
    kith_lock(&mutex);
    struct mapping *entry = find(start);
    if (entry) {
        munmap(atomic_exchange(&entry->start, NULL), entry->n_bytes);
        close(entry->descriptor);
        free(entry->name);
    }
    kith_unlock(&mutex);
}

/* Not the time of the last change of status: renaming or removing the file harms nothing. */
static kith_status check(const struct mapping *entry, kith_error *error)
{
    struct stat file;
    if (!entry->has_faulted && fstat(entry->descriptor, &file) == 0 &&
        (size_t)file.st_size == entry->n_bytes && file.st_mtim.tv_sec == entry->modified.tv_sec &&
        file.st_mtim.tv_nsec == entry->modified.tv_nsec)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_IO,
                     "%s: it was changed while in use: read it again, and to replace a file that "
                     "is in use, write another and rename it",
                     entry->name);
}

kith_status kith_mapping_check(const void *address, kith_error *error)
{
    const struct mapping *entry = find(address);
    return entry ? check(entry, error) : KITH_OK;
}

kith_status kith_mappings_check(kith_error *error)
{
    kith_status status = KITH_OK;
    kith_lock(&mutex);
    for (size_t i = 0; i < n_ever_used && !status; i++)
        status = mappings[i].start ? check(&mappings[i], error) : KITH_OK;
    kith_unlock(&mutex);
    return status;
}
