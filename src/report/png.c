/* A PNG file is a signature and three chunks: a header, the deflated lines, and an end mark. */
#include "png.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_HEAD = 8, CHUNK_TAIL = 4, HEADER_BYTES = 13 };

static void put_word(uint8_t *to, size_t word)
{
    for (int i = 0; i < 4; i++)
        to[i] = (uint8_t)(word >> (24 - 8 * i));
}

/* Frames the content that already lies at chunk + CHUNK_HEAD. Returns the next chunk. */
static uint8_t *seal_chunk(uint8_t *chunk, const char *type, size_t n_bytes)
{
    put_word(chunk, n_bytes);
    for (int i = 0; i < 4; i++)
        chunk[4 + i] = (uint8_t)type[i];
    put_word(chunk + CHUNK_HEAD + n_bytes, crc32_z(0, chunk + 4, 4 + n_bytes));
    return chunk + CHUNK_HEAD + n_bytes + CHUNK_TAIL;
}

static void write_base64(output *out, const uint8_t *bytes, size_t n_bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < n_bytes; start += 3) {
        uint32_t bits = 0;
        for (size_t i = start; i < start + 3; i++)
            bits = bits << 8 | (i < n_bytes ? bytes[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            output_bytes(out, start + i <= n_bytes ? &digits[bits >> (18 - 6 * i) & 63] : "=", 1);
    }
}

void png_write_address(output *out, const uint8_t *pixels, size_t width, size_t height,
                       png_colours colours)
{
    /* Each line starts with a zero, which says that it is not filtered. */
    size_t line_bytes = width * (colours == PNG_RGB ? 3 : 1), n_bytes = (1 + line_bytes) * height;
    uint8_t *lines = or_exit(calloc(n_bytes, 1));
    for (size_t y = 0; y < height; y++)
        memcpy(lines + y * (1 + line_bytes) + 1, pixels + y * line_bytes, line_bytes);

    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    uLongf n_deflated = compressBound(n_bytes);
    uint8_t *file = or_exit(
        calloc(sizeof signature + 3 * (CHUNK_HEAD + CHUNK_TAIL) + HEADER_BYTES + n_deflated, 1));
    memcpy(file, signature, sizeof signature);
    uint8_t *chunk = file + sizeof signature, *header = chunk + CHUNK_HEAD;
    put_word(header, width);
    put_word(header + 4, height);
    header[8] = 8; /* bits a sample */
    header[9] = (uint8_t)colours;
    chunk = seal_chunk(chunk, "IHDR", HEADER_BYTES);
    /* With room for the bound, only a lack of memory can fail it. */
    or_exit(compress(chunk + CHUNK_HEAD, &n_deflated, lines, n_bytes) == Z_OK ? file : NULL);
    chunk = seal_chunk(seal_chunk(chunk, "IDAT", n_deflated), "IEND", 0);

    output_string(out, "data:image/png;base64,");
    write_base64(out, file, (size_t)(chunk - file));
    free(file);
    free(lines);
}
