/* Model files on disk, or in a pipe. */
#include "io/model_file.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/system/pipes.h"
#include "io/unpack/unpack.h"
#include "model/file/container.h"
#include "model/file/file.h"

#include <kith/model.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Copies the next bytes of a file or a pipe, and leaves them there for its reader. */
static ssize_t peek(int file, char bytes[KITH_SIGNATURE_BYTES])
{
    off_t position = lseek(file, 0, SEEK_CUR);
    return position >= 0 ? pread(file, bytes, KITH_SIGNATURE_BYTES, position)
                         : kith_pipe_peek(file, bytes, KITH_SIGNATURE_BYTES);
}

static kith_status open_unpacked(const char *path, const char *name, kith_source **source,
                                 kith_error *error)
{
    KITH_TRY(kith_source_open(path, name, source, error));
    return kith_unpack(*source, &(kith_packing){0}, error);
}

/* Looks through compression, as the reading will. */
static bool is_model_on_disk(const char *path)
{
    KITH_SCOPED(kith_source_release) kith_source *from = NULL;
    kith_span start;
    return open_unpacked(path, path, &from, NULL) == KITH_OK &&
           kith_source_peek(from, KITH_SIGNATURE_BYTES, &start, NULL) == KITH_OK &&
           kith_container_starts(start.start, start.n_bytes);
}

bool kith_is_model_file(const char *path)
{
    struct stat about;
    bool is_input = strcmp(path, "-") == 0;
    /* A named pipe's writer would take our visit for that of its reader. */
    if (!is_input && strncmp(path, "/dev/", strlen("/dev/")) != 0)
        return stat(path, &about) == 0 && S_ISREG(about.st_mode) && is_model_on_disk(path);
    int file = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char bytes[KITH_SIGNATURE_BYTES];
    ssize_t n_bytes = peek(file, bytes);
    close(file);
    return n_bytes > 0 && kith_container_starts(bytes, (size_t)n_bytes);
}

/* Memory grows with what the file delivers, whatever its header claims. */
static kith_status read_up_to(kith_source *from, uint64_t limit, kith_writer *file,
                              kith_error *error)
{
    enum { STEP_BYTES = 1 << 20 };
    for (size_t n_read = 1; n_read > 0 && file->n_bytes < limit; file->n_bytes += n_read) {
        size_t n_wanted = kith_min(limit - file->n_bytes, STEP_BYTES);
        if (!kith_reserve(&file->bytes, &file->capacity, file->n_bytes + n_wanted, 1))
            return kith_fail(error, KITH_ERR_MEMORY, "no memory to read the model");
        KITH_TRY(kith_source_read(from, n_wanted, file->bytes + file->n_bytes, &n_read, error));
    }
    return KITH_OK;
}

static kith_status read_file(const char *path, const char *name, kith_writer *file,
                             kith_error *error)
{
    KITH_SCOPED(kith_source_release) kith_source *from = NULL;
    KITH_TRY(open_unpacked(path, name, &from, error));
    KITH_TRY(read_up_to(from, KITH_HEADER_BYTES, file, error));
    if (file->n_bytes < KITH_HEADER_BYTES || !kith_container_starts(file->bytes, file->n_bytes))
        return KITH_OK;
    /* A byte more shows a file that goes on past its end. */
    uint64_t length = kith_container_stated_length(file->bytes);
    return read_up_to(from, kith_max(length, length + 1), file, error);
}

/* Leaves the model NULL unless the file is a plain one, and can be mapped. */
static kith_status map_file(const char *path, const kith_load_options *options, kith_model **model,
                            kith_error *error)
{
    struct stat about;
    if (!options->may_map || strcmp(path, "-") == 0 || stat(path, &about) != 0 ||
        !S_ISREG(about.st_mode))
        return KITH_OK;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return KITH_OK;
    const kith_status status = kith_model_map(file, options, model, error);
    close(file);
    return status;
}

kith_status kith_model_read(const char *path, const kith_load_options *options, kith_model **model,
                            kith_error *error)
{
    *model = NULL;
    kith_load_options load = options ? *options : (kith_load_options){0};
    if (!load.source)
        load.source = strcmp(path, "-") == 0 ? "standard input" : path;

    KITH_TRY(map_file(path, &load, model, error));
    if (*model)
        return KITH_OK;
    kith_writer file = {0};
    kith_status status = read_file(path, load.source, &file, error);
    if (!status)
        status = kith_model_load(file.bytes, file.n_bytes, &load, model, error);
    free(file.bytes);
    return status;
}
