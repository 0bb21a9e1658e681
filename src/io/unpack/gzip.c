/* gzip goes through zlib itself. libarchive's filter does not check the CRC, so that a damaged file
 * would give wrong numbers, and it holds back the rows of a slow pipe until it has 64 KiB. */
#include "io/unpack/unpack.h"

#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef struct {
    z_stream stream;
    bool is_inside_member;
    size_t n_consumed;
} inflater;

/* Only zeros, with which tapes and some writers pad a file, may stand between or after members. */
static size_t count_padding(const inflater *self, kith_span packed)
{
    size_t n = 0;
    while (!self->is_inside_member && n < packed.n_bytes && packed.start[n] == 0)
        n++;
    return n;
}

static kith_status read_inflated(void *state, kith_source *input, size_t n_bytes, void *out,
                                 size_t *n_read, kith_error *error)
{
    inflater *self = state;
    z_stream *stream = &self->stream;
    stream->next_out = out;
    stream->avail_out = (uInt)n_bytes;
    while (stream->avail_out == n_bytes) {
        kith_span packed;
        bool has_paused;
        KITH_TRY(kith_source_peek_ready(input, 1, &packed, &has_paused, error));
        size_t n_used = count_padding(self, packed);
        int result = Z_OK;
        if (n_used == 0) { /* even without input, zlib may have output left over */
            stream->next_in = (Bytef *)packed.start;
            stream->avail_in = (uInt)packed.n_bytes;
            result = inflate(stream, Z_NO_FLUSH);
            if (result == Z_BUF_ERROR && (has_paused || !self->is_inside_member))
                break;
            n_used = packed.n_bytes - stream->avail_in;
            self->is_inside_member = result != Z_STREAM_END;
        }
        kith_source_skip(input, n_used);
        self->n_consumed += n_used;
        if (result == Z_STREAM_END)
            inflateReset(stream);
        else if (result == Z_MEM_ERROR)
            return kith_source_fail_memory(input, error);
        else if (result != Z_OK)
            return kith_fail(error, KITH_ERR_DATA,
                             "%s: the gzip data is %s at byte %zu: copy or download the file again",
                             kith_source_name(input),
                             result == Z_BUF_ERROR ? "truncated" : "damaged", self->n_consumed);
    }
    *n_read = n_bytes - stream->avail_out;
    return KITH_OK;
}

static void free_inflater(void *state)
{
    inflateEnd(&((inflater *)state)->stream);
    free(state);
}

kith_status kith_gunzip(kith_source *source, kith_error *error)
{
    static const kith_source_filter filter = {read_inflated, free_inflater};
    inflater *self = calloc(1, sizeof *self);
    if (self && inflateInit2(&self->stream, GZIP_WINDOW_BITS) != Z_OK)
        kith_block_release(&self);
    return kith_source_push(source, &filter, self, error);
}
