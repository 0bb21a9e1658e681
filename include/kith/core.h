/* What every part of the API shares: errors, matrices, threads and progress. */
#ifndef KITH_CORE_H
#define KITH_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KITH_VERSION "0.1.0"

#ifdef __cplusplus
#define KITH_API extern "C" __attribute__((visibility("default")))
#else
#define KITH_API __attribute__((visibility("default")))
#endif

/* The version of the library that is running, which may differ from KITH_VERSION. */
KITH_API const char *kith_version(void);

typedef enum {
    KITH_OK,
    KITH_ERR_ARGUMENT, /* the call asks for something impossible, such as k = 0 */
    KITH_ERR_DATA,     /* a value or a file's content is unusable */
    KITH_ERR_IO,
    KITH_ERR_MEMORY,
    KITH_ERR_CANCELLED, /* the progress callback returned false */
} kith_status;

/* One sentence for a person, naming the cause and the place. Set only on failure. */
typedef struct {
    char message[1024];
} kith_error;

/* Widest first. */
typedef enum { KITH_FLOAT64, KITH_FLOAT32, KITH_UINT8 } kith_type;

static inline size_t kith_type_size(kith_type type)
{
    return type == KITH_FLOAT64 ? sizeof(double) : type == KITH_FLOAT32 ? sizeof(float) : 1;
}

/* A view of rows that someone else owns. Values are aligned for their type. */
typedef struct {
    const void *values;
    kith_type type;
    size_t n_rows, n_columns;
    size_t stride_bytes; /* from one row to the next; 0 if the rows follow without a gap */
    /* If not NULL, the rows are sparse (CSR): row i has the values from row_starts[i] up to
     * row_starts[i + 1], in the strictly ascending `columns` beside them, and zeros elsewhere. */
    const int64_t *row_starts;
    const int32_t *columns;
} kith_matrix;

/* Told how far a long call has come, about 20 times a second and only on the calling thread.
 * Returning false cancels the call. */
typedef bool kith_progress_fn(void *context, size_t n_done, size_t n_total);

/* How a long call runs. Nothing here changes its result. */
typedef struct {
    size_t n_threads; /* 0 for kith_threads_get() */
    kith_progress_fn *progress;
    void *progress_context;
} kith_run;

/* The threads that a call uses unless it asks for a number: the value last set, else
 * OMP_NUM_THREADS, else the cores in the affinity mask. */
KITH_API size_t kith_threads_get(void);

/* Sets that number for the whole process; 0 unsets it. */
KITH_API void kith_threads_set(size_t n_threads);

#endif
