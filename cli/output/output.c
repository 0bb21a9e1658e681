#include "output/output.h"

#include "base/mapping.h"
#include "base/memory.h"
#include "output/progress.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_OPEN_FILES = 2 };

/* A temporary file has no name until it is whole, so that not even kill -9 leaves it behind. Where
 * the file system has no such files, it has a hidden one, which a signal or an exit removes. */
static struct temporary {
    char path[PATH_MAX];
    volatile sig_atomic_t exists;
} temporaries[MAX_OPEN_FILES];

static void remove_temporaries(void)
{
    for (size_t i = 0; i < MAX_OPEN_FILES; i++)
        if (temporaries[i].exists)
            unlink(temporaries[i].path);
}

static void remove_temporaries_and_stop(int signal_number)
{
    remove_temporaries();
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void remove_temporaries_at_end(void)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++)
        if (signal(stops[i], remove_temporaries_and_stop) == SIG_IGN)
            (void)signal(stops[i], SIG_IGN); /* as under nohup */
    (void)atexit(remove_temporaries);
}

/* Includes the last slash; 0 if there is none. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static sigset_t hold_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

/* Beside `path`. */
static int create_temporary(output *self, const char *path)
{
    /* A nameless file gets its name through /proc. */
    int descriptor = access("/proc/self/fd", X_OK) == 0
                         ? open(text_of("%.*s.", folder_length(path), path), O_TMPFILE | O_WRONLY,
                                S_IRUSR | S_IWUSR)
                         : -1;
    if (descriptor >= 0)
        return descriptor;
    struct temporary *file = self->temporary = &temporaries[temporaries[0].exists];
    assert(!file->exists);
    (void)snprintf(file->path, sizeof file->path, "%.*s.kith-XXXXXX", folder_length(path), path);
    sigset_t before = hold_signals(); /* until their handler knows of the file */
    remove_temporaries_at_end();
    descriptor = mkstemp(file->path);
    file->exists = descriptor >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

static bool link_descriptor(int descriptor, const char *path)
{
    return linkat(AT_FDCWD, text_of("/proc/self/fd/%d", descriptor), AT_FDCWD, path,
                  AT_SYMLINK_FOLLOW) == 0;
}

/* A link replaces no file, so for that it takes a hidden name between two calls. */
static bool put_in_place(const output *self)
{
    const char *path = self->final_path;
    if (self->temporary) {
        self->temporary->exists = rename(self->temporary->path, path) != 0;
        return !self->temporary->exists;
    }
    if (link_descriptor(self->descriptor, path))
        return true;
    struct stat file;
    if (errno != EEXIST || fstat(self->descriptor, &file) != 0)
        return false;
    const char *hidden =
        text_of("%.*s.kith-%jx", folder_length(path), path, (uintmax_t)file.st_ino);
    sigset_t before = hold_signals();
    bool is_linked = link_descriptor(self->descriptor, hidden);
    bool is_placed = is_linked && rename(hidden, path) == 0;
    int failure = errno;
    if (is_linked && !is_placed)
        unlink(hidden);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return is_placed;
}

/* The descriptor that a path such as /dev/fd/3 stands for, or -1. */
static int descriptor_named(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    if (strncmp(path, "/dev/fd/", 8) != 0 && strncmp(path, "/proc/self/fd/", 14) != 0)
        return -1;
    char *end;
    long descriptor = strtol(path + folder_length(path), &end, 10);
    return *end || end[-1] == '/' || descriptor > INT_MAX ? -1 : (int)descriptor;
}

/* Unlike realpath, this reaches a target that does not exist yet, and stops at a descriptor. */
static const char *follow_links(const char *path)
{
    for (int i = 0; i < MAX_LINKS && descriptor_named(path) < 0; i++) {
        char target[PATH_MAX + 1] = "";
        if (readlink(path, target, PATH_MAX) < 0)
            break;
        path = text_of("%.*s%s", *target == '/' ? 0 : folder_length(path), path, target);
    }
    return path;
}

/* Opens a file beside `path`, with the permissions that writing to `path` itself would leave.
 * `old` is the file that is there now, or NULL. */
static int open_temporary(output *self, const char *path, const struct stat *old)
{
    if (old && access(path, W_OK) != 0)
        return -1;
    int descriptor = create_temporary(self, path);
    if (descriptor < 0)
        return -1;

    mode_t mask = umask(0);
    umask(mask);
    mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
    /* If the old group cannot be kept, its rights must not pass to ours. */
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    (void)fchmod(descriptor, mode); /* not every file system has permissions */
    return descriptor;
}

static int open_target(output *self, const char *target)
{
    /* Sharing the descriptor keeps its position, so that `-o /dev/stdout >> log` appends. */
    if (descriptor_named(target) >= 0)
        return dup(descriptor_named(target));
    struct stat old;
    bool exists = stat(target, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && !S_ISREG(old.st_mode))
        return open(target, O_WRONLY);
    self->final_path = target;
    return open_temporary(self, target, exists ? &old : NULL);
}

/* If stderr was closed, a new file takes its number, and would get our messages. */
static int move_above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

void output_open(output *self, const char *path)
{
    /* Have these come back as errors from write. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    *self = (output){.name = path && strcmp(path, "-") != 0 ? path : "standard output"};
    self->descriptor =
        move_above_standard_streams(open_target(self, follow_links(path ? path : "-")));
    if (self->descriptor < 0)
        fail("cannot write to %s: %s", self->name, strerror(errno));
    self->is_terminal = isatty(self->descriptor);
}

void output_hide_like(output *self, const char *input)
{
    struct stat own, other;
    if (!self->final_path || !input || fstat(self->descriptor, &own) != 0 ||
        (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(input, &other)) != 0 ||
        !S_ISREG(other.st_mode) || (other.st_mode & S_IROTH))
        return;
    bool group_may_read = (other.st_mode & S_IRGRP) && other.st_gid == own.st_gid;
    (void)fchmod(self->descriptor, own.st_mode & (S_IRWXU | (group_may_read ? S_IRWXG : 0U)));
}

bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void keep_failure(output *self, bool failed)
{
    if (failed && !self->failure)
        self->failure = errno;
}

void output_lock(output *self)
{
    while (self->final_path && !self->lock) {
        int file = move_above_standard_streams(open(self->final_path, O_RDWR | O_CLOEXEC));
        if (file < 0 && errno == ENOENT)
            break;
        struct stat locked, current;
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &locked) != 0)
            fail("cannot lock %s: %s", self->name, strerror(errno));
        /* Whoever held the lock may have put a new file in its place, which is the one to lock. */
        if (stat(self->final_path, &current) == 0 && is_same_file(&locked, &current))
            self->lock = file;
        else
            close(file);
    }
}

/* Makes a rename outlast a power cut, where the file system can. The file is whole either way. */
static void sync_folder(const char *path)
{
    int descriptor = open(text_of("%.*s.", folder_length(path), path), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)fsync(descriptor);
    close(descriptor);
}

void output_close(output *self)
{
    progress_erase();
    output_flush(self);
    keep_failure(self, self->final_path && fsync(self->descriptor) != 0);
    if (self->final_path && !self->failure) {
        keep_failure(self, !put_in_place(self));
        sync_folder(self->final_path);
    }
    keep_failure(self, close(self->descriptor) != 0);
    if (self->lock)
        close(self->lock);
    /* A reader that has closed the pipe, as head does, has all that it wants. */
    if (self->failure && self->failure != EPIPE)
        fail("cannot write to %s: %s", self->name, strerror(self->failure));
}

bool output_would_replace(const char *path, const char *input)
{
    struct stat written, read;
    if (!path || !input || strcmp(path, "-") == 0 || stat(path, &written) != 0)
        return false;
    int result = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read);
    return result == 0 && S_ISREG(read.st_mode) && is_same_file(&read, &written);
}

void output_flush(output *self)
{
    kith_error changed; /* results from a file that has changed must not get out */
    if (kith_mappings_check(&changed))
        fail("%s", changed.message);
    if (self->is_terminal)
        progress_erase();
    for (size_t n_done = 0; n_done < self->n_buffered && !self->failure;) {
        ssize_t n_written =
            write(self->descriptor, self->buffer + n_done, self->n_buffered - n_done);
        keep_failure(self, n_written < 0 && errno != EINTR);
        n_done += n_written > 0 ? (size_t)n_written : 0;
    }
    self->n_buffered = 0;
}

void output_bytes(output *self, const char *bytes, size_t n_bytes)
{
    while (n_bytes > 0) {
        if (self->n_buffered == sizeof self->buffer)
            output_flush(self);
        size_t n_copied = kith_min(n_bytes, sizeof self->buffer - self->n_buffered);
        memcpy(self->buffer + self->n_buffered, bytes, n_copied);
        self->n_buffered += n_copied;
        bytes += n_copied;
        n_bytes -= n_copied;
    }
}

bool output_take(void *self, const void *bytes, size_t n_bytes)
{
    output_bytes(self, bytes, n_bytes);
    return true;
}

void output_string(output *self, const char *string)
{
    output_bytes(self, string, strlen(string));
}

void output_spaces(output *self, size_t n_spaces)
{
    for (size_t i = 0; i < n_spaces; i++)
        output_string(self, " ");
}

void output_format(output *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    KITH_SCOPED_BLOCK char *text = format_list(format, arguments);
    va_end(arguments);
    output_string(self, text);
}
