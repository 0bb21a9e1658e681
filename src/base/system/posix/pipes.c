#include "base/system/pipes.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__

ssize_t kith_pipe_peek(int pipe, void *bytes, size_t n_bytes)
{
    int copy[2];
    if (pipe2(copy, O_CLOEXEC) != 0)
        return -1;
    const ssize_t n_copied =
        tee(pipe, copy[1], n_bytes, 0) > 0 ? read(copy[0], bytes, n_bytes) : -1;
    close(copy[0]);
    close(copy[1]);
    return n_copied;
}

int kith_scratch_file(void)
{
    return memfd_create("kith", MFD_CLOEXEC);
}

#else

ssize_t kith_pipe_peek(int pipe, void *bytes, size_t n_bytes)
{
    (void)pipe, (void)bytes, (void)n_bytes;
    return -1;
}

int kith_scratch_file(void)
{
    FILE *file = tmpfile();
    if (!file)
        return -1;
    const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    (void)fclose(file);
    return descriptor;
}

#endif
