/* A PNG file is a signature and three chunks: a header, the deflated lines, and an end mark.
 *
 * The lines go into one block with deflate's fixed codes (RFC 1951, section 3.2.6). Matches are
 * looked for only one pixel to the left and one line above. That finds the backgrounds, which are
 * most of a heat map or a scanned digit. */
#include "report/html/pages.h"

enum { MIN_MATCH = 3, MAX_MATCH = 257, END_OF_BLOCK = 256, FIRST_LENGTH_SYMBOL = 257 };

typedef struct {
    kith_writer *file;
    size_t pending, n_pending; /* bits that fill no byte yet */
} bit_writer;

/* Lowest bit first, as deflate packs numbers. */
static void put_bits(bit_writer *out, size_t bits, size_t n_bits)
{
    out->pending |= (bits & ((1U << n_bits) - 1)) << out->n_pending;
    for (out->n_pending += n_bits; out->n_pending >= 8; out->n_pending -= 8, out->pending >>= 8)
        kith_write_unsigned(out->file, 1, out->pending & 0xff);
}

/* Highest bit first, as it packs Huffman codes. */
static void put_code(bit_writer *out, size_t code, size_t n_bits)
{
    while (n_bits-- > 0)
        put_bits(out, code >> n_bits, 1);
}

static void put_symbol(bit_writer *out, size_t symbol)
{
    if (symbol < 144)
        put_code(out, 0x30 + symbol, 8);
    else if (symbol < 256)
        put_code(out, 0x190 + symbol - 144, 9);
    else if (symbol < 280)
        put_code(out, symbol - 256, 7);
    else
        put_code(out, 0xc0 + symbol - 280, 8);
}

/* A length or a distance is a code for its leading bits, and then the other bits as they are. */
static size_t count_extra_bits(size_t value, size_t n_leading)
{
    size_t n_extra = 0;
    while (value >> (n_leading + n_extra))
        n_extra++;
    return n_extra;
}

static void put_match(bit_writer *out, size_t length, size_t distance)
{
    size_t value = length - MIN_MATCH, n_extra = count_extra_bits(value, 3);
    put_symbol(out, FIRST_LENGTH_SYMBOL + 4 * n_extra + (value >> n_extra));
    put_bits(out, value, n_extra);
    value = distance - 1;
    n_extra = count_extra_bits(value, 2);
    put_code(out, 2 * n_extra + (value >> n_extra), 5);
    put_bits(out, value, n_extra);
}

static size_t match_length(const uint8_t *bytes, size_t n_bytes, size_t at, size_t distance)
{
    size_t length = 0, most = at < distance ? 0 : kith_min(n_bytes - at, MAX_MATCH);
    while (length < most && bytes[at + length] == bytes[at + length - distance])
        length++;
    return length;
}

static void deflate_lines(kith_writer *file, const uint8_t *bytes, size_t n_bytes,
                          size_t pixel_bytes, size_t line_bytes)
{
    bit_writer out = {.file = file};
    put_bits(&out, 3, 3); /* the last block, with fixed codes */
    for (size_t at = 0; at < n_bytes;) {
        size_t left = match_length(bytes, n_bytes, at, pixel_bytes);
        size_t above = match_length(bytes, n_bytes, at, line_bytes);
        size_t length = kith_max(left, above);
        if (length < MIN_MATCH) {
            put_symbol(&out, bytes[at++]);
        } else {
            put_match(&out, length, length == left ? pixel_bytes : line_bytes);
            at += length;
        }
    }
    put_symbol(&out, END_OF_BLOCK);
    put_bits(&out, 0, 7); /* fills the last byte */
}

static uint32_t adler32_of(const uint8_t *bytes, size_t n_bytes)
{
    enum { MODULUS = 65521 };
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < n_bytes; i++) {
        low = (low + bytes[i]) % MODULUS;
        high = (high + low) % MODULUS;
    }
    return high << 16 | low;
}

static void put_word(kith_writer *file, size_t word)
{
    kith_write_unsigned(file, 4, __builtin_bswap32((uint32_t)word));
}

/* Uses up the content, and leaves it empty for the next chunk. */
static void put_chunk(kith_writer *file, const char *type, kith_writer *content)
{
    put_word(file, content->n_bytes);
    kith_write_bytes(file, type, 4);
    kith_write_bytes(file, content->bytes, content->n_bytes);
    put_word(file, kith_crc32(kith_crc32(0, type, 4), content->bytes, content->n_bytes));
    file->failed |= content->failed;
    content->n_bytes = 0;
}

static void write_base64(kith_writer *out, const uint8_t *bytes, size_t n_bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < n_bytes; start += 3) {
        uint32_t bits = 0;
        for (size_t i = start; i < start + 3; i++)
            bits = bits << 8 | (i < n_bytes ? bytes[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            kith_write_bytes(out, start + i <= n_bytes ? &digits[bits >> (18 - 6 * i) & 63] : "=",
                             1);
    }
}

void kith_png_write_address(kith_page *page, const uint8_t *pixels, size_t width, size_t height,
                            size_t n_channels)
{
    /* Each line starts with a zero, which says that it is not filtered. */
    size_t line_bytes = 1 + width * n_channels, n_bytes = line_bytes * height;
    uint8_t *lines = kith_arena_zeroed(&page->memory, n_bytes, 1);
    if (!lines)
        return;
    for (size_t y = 0; y < height; y++)
        memcpy(lines + y * line_bytes + 1, pixels + y * (line_bytes - 1), line_bytes - 1);

    enum { BITS_A_SAMPLE = 8, GREY = 0, RGB = 2 };
    kith_writer file = {0}, content = {0};
    kith_write_bytes(&file, "\x89PNG\r\n\x1a\n", 8);
    put_word(&content, width);
    put_word(&content, height);
    kith_write_bytes(&content, (uint8_t[5]){BITS_A_SAMPLE, n_channels == 3 ? RGB : GREY}, 5);
    put_chunk(&file, "IHDR", &content);
    kith_write_bytes(&content, "\x78\x01", 2); /* zlib's header */
    deflate_lines(&content, lines, n_bytes, n_channels, line_bytes);
    put_word(&content, adler32_of(lines, n_bytes));
    put_chunk(&file, "IDAT", &content);
    put_chunk(&file, "IEND", &content);

    kith_page_markup(page, "data:image/png;base64,");
    write_base64(&page->html, file.bytes, file.n_bytes);
    page->html.failed |= file.failed;
    free(file.bytes);
    free(content.bytes);
}
