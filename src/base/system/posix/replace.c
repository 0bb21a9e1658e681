#include "base/system/replace.h"

#include "base/system/hidden_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_folder(const char *path, int flags, mode_t mode)
{
    char folder[PATH_MAX];
    errno = ENAMETOOLONG;
    return snprintf(folder, sizeof folder, "%.*s.", kith_folder_length(path), path) < PATH_MAX
               ? open(folder, flags | O_CLOEXEC, mode)
               : -1;
}

static char *hide(const char *path)
{
    return kith_hidden_path(path, (uint64_t)getpid());
}

/* Frees the hidden path without removing any file. It keeps errno, and returns false. */
static bool forget_name(kith_draft *self)
{
    const int failure = errno;
    free(self->hidden_path);
    self->hidden_path = NULL;
    errno = failure;
    return false;
}

static bool create(mode_t mode, kith_draft *self)
{
#ifdef O_TMPFILE
    /* Such a file gets its name through /proc. */
    if (access("/proc/self/fd", X_OK) == 0)
        self->descriptor = open_folder(self->path, O_TMPFILE | O_WRONLY, mode);
#endif
    if (self->descriptor < 0 && (self->hidden_path = hide(self->path)))
        self->descriptor = open(self->hidden_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return self->descriptor >= 0 || forget_name(self);
}

bool kith_draft_open(const char *path, kith_draft *draft)
{
    *draft = (kith_draft){-1, path, NULL};
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && create(0666, draft);
    if (access(path, W_OK) != 0 || !create(0600, draft))
        return false;
    mode_t mode = old.st_mode & 0777;
    /* If the old group cannot be kept, its rights must not pass to ours. */
    if (fchown(draft->descriptor, old.st_uid, old.st_gid) != 0 &&
        fchown(draft->descriptor, (uid_t)-1, old.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    (void)fchmod(draft->descriptor, mode); /* not every file system has permissions */
    return true;
}

static bool link_descriptor(int descriptor, const char *path)
{
    char own[32];
    (void)snprintf(own, sizeof own, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* A link replaces no file, so for that a nameless one takes a hidden name between two calls. */
static bool put_in_place(kith_draft *self)
{
    if (!self->hidden_path) {
        if (link_descriptor(self->descriptor, self->path))
            return true;
        if (errno != EEXIST || !(self->hidden_path = hide(self->path)) ||
            !link_descriptor(self->descriptor, self->hidden_path))
            return forget_name(self);
    }
    if (rename(self->hidden_path, self->path) != 0)
        return false;
    forget_name(self);
    return true;
}

/* On macOS, fsync leaves the data in the drive's cache. Not every file system can empty that. */
static bool flush(int descriptor)
{
#ifdef F_FULLFSYNC
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return true;
#endif
    return fsync(descriptor) == 0;
}

bool kith_draft_commit(kith_draft *draft)
{
    if (!flush(draft->descriptor) || !put_in_place(draft))
        return false;
    /* So that the new name outlasts a power cut, where it can. The file is whole either way. */
    const int folder = open_folder(draft->path, O_RDONLY, 0);
    if (folder >= 0) {
        (void)flush(folder);
        close(folder);
    }
    return true;
}

void kith_draft_close(kith_draft *draft)
{
    close(draft->descriptor);
    if (draft->hidden_path)
        unlink(draft->hidden_path);
    forget_name(draft);
}
