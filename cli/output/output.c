#include "output/output.h"

#include "base/memory.h"
#include "base/system/mapping.h"
#include "base/system/paths.h"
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

/* The drafts that have hidden names, which a signal or an exit removes. They change only while
 * signals are held. */
static const char *volatile temporaries[MAX_OPEN_FILES];

static void remove_temporaries(void)
{
    for (size_t i = 0; i < MAX_OPEN_FILES; i++)
        if (temporaries[i])
            unlink(temporaries[i]);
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

static sigset_t hold_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static int open_draft(output *self, const char *path)
{
    const sigset_t before = hold_signals();
    const bool is_open = kith_draft_open(path, &self->draft);
    if (is_open && self->draft.hidden_path) {
        assert(!temporaries[0] || !temporaries[1]);
        temporaries[temporaries[0] != NULL] = self->draft.hidden_path;
        remove_temporaries_at_end();
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_open ? self->draft.descriptor : -1;
}

/* The descriptor that a path such as /dev/fd/3 stands for, or -1. */
static int descriptor_named(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    if (strncmp(path, "/dev/fd/", 8) != 0 && strncmp(path, "/proc/self/fd/", 14) != 0)
        return -1;
    char *end;
    long descriptor = strtol(kith_file_name(path), &end, 10);
    return *end || end[-1] == '/' || descriptor > INT_MAX ? -1 : (int)descriptor;
}

/* Unlike realpath, this reaches a target that does not exist yet, and stops at a descriptor. */
static const char *follow_links(const char *path)
{
    for (int i = 0; i < MAX_LINKS && descriptor_named(path) < 0; i++) {
        char target[PATH_MAX + 1] = "";
        if (readlink(path, target, PATH_MAX) < 0)
            break;
        path = text_of("%.*s%s", *target == '/' ? 0 : kith_folder_length(path), path, target);
    }
    return path;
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
    return open_draft(self, target);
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
    self->draft.descriptor = self->descriptor;
    self->is_terminal = isatty(self->descriptor);
}

void output_hide_like(output *self, const char *input)
{
    struct stat own, other;
    if (!self->draft.path || !input || fstat(self->descriptor, &own) != 0 ||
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
    while (self->draft.path && !self->lock) {
        int file = move_above_standard_streams(open(self->draft.path, O_RDWR | O_CLOEXEC));
        if (file < 0 && errno == ENOENT)
            break;
        struct stat locked, current;
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &locked) != 0)
            fail("cannot lock %s: %s", self->name, strerror(errno));
        /* Whoever held the lock may have put a new file in its place, which is the one to lock. */
        if (stat(self->draft.path, &current) == 0 && is_same_file(&locked, &current))
            self->lock = file;
        else
            close(file);
    }
}

static void close_draft(output *self)
{
    /* The slow part comes before signals are held, so that an interrupt keeps the old file. */
    keep_failure(self, !self->failure && fsync(self->descriptor) != 0);
    const sigset_t before = hold_signals();
    for (size_t i = 0; i < MAX_OPEN_FILES; i++)
        temporaries[i] = temporaries[i] == self->draft.hidden_path ? NULL : temporaries[i];
    keep_failure(self, !self->failure && !kith_draft_commit(&self->draft));
    kith_draft_close(&self->draft);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void output_close(output *self)
{
    progress_erase();
    output_flush(self);
    if (self->draft.path)
        close_draft(self);
    else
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
