#include "model/scene.h"

#include "model/snapshot.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char *const training = "id,size,colour,y\na,1,red,cat\nb,,red,cat\nc,8,blue,dog\n";

static bool append(void *context, const void *bytes, size_t n_bytes)
{
    kith_pack_bytes(context, bytes, n_bytes);
    return true;
}

static kith_packer pack(scene *s, const kith_snapshot *snapshot)
{
    kith_packer file = {0};
    assert_ok(kith_snapshot_write(snapshot, append, &file, &s->error));
    return file;
}

static kith_packer save(scene *s)
{
    kith_snapshot *snapshot;
    assert_ok(scene_train(s, training, (kith_dataset_options){0}));
    assert_ok(scene_fit(s, (kith_model_options){.k = 2, .balanced = true}));
    assert_ok(kith_snapshot_create(s->model, "m", &snapshot, &s->error));
    kith_packer file = pack(s, snapshot);
    kith_snapshot_free(snapshot);
    return file;
}

static void seal(kith_packer *file)
{
    size_t n_covered = file->n_bytes - KITH_CHECKSUM_BYTES;
    kith_put_little_endian(file->bytes + n_covered, crc32_z(0, file->bytes, n_covered),
                           KITH_CHECKSUM_BYTES);
}

/* Parses a copy of exactly that size, so that a sanitizer sees any read past it. */
static kith_status load(scene *s, const kith_packer *file, size_t n_bytes)
{
    void *copy = malloc(n_bytes ? n_bytes : 1);
    memcpy(copy, file->bytes, n_bytes);
    kith_snapshot *snapshot;
    kith_model *model = NULL;
    kith_status status = kith_snapshot_parse(copy, n_bytes, "m", &snapshot, &s->error);
    free(copy);
    if (!status)
        status = kith_model_restore(snapshot, NULL, &model, &s->error);
    kith_model_free(model);
    kith_snapshot_free(snapshot);
    return status;
}

static void a_file_reads_back_to_the_same_bytes(void **state)
{
    scene *s = *state;
    kith_packer file = save(s);
    kith_snapshot *snapshot;
    assert_ok(kith_snapshot_parse(file.bytes, file.n_bytes, "m", &snapshot, &s->error));
    kith_packer again = pack(s, snapshot);
    assert_int_equal(again.n_bytes, file.n_bytes);
    assert_memory_equal(again.bytes, file.bytes, file.n_bytes);
    kith_snapshot_free(snapshot);
    free(file.bytes);
    free(again.bytes);
}

static void every_cut_and_every_flipped_bit_is_refused(void **state)
{
    scene *s = *state;
    kith_packer file = save(s);
    assert_ok(load(s, &file, file.n_bytes));
    for (size_t n_bytes = 1; n_bytes < file.n_bytes; n_bytes++)
        assert_refused(s, load(s, &file, n_bytes), "truncated");
    for (size_t bit = 0; bit < 8 * file.n_bytes; bit++) {
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_refused(s, load(s, &file, file.n_bytes), bit / 8 < 5 ? "no model file" : "damaged");
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    free(file.bytes);
}

static void damage_under_a_right_checksum_gives_an_error_or_a_model(void **state)
{
    scene *s = *state;
    kith_packer file = save(s);
    size_t n_refused = 0, n_accepted = 0;
    for (size_t at = KITH_HEADER_BYTES; at < file.n_bytes - KITH_CHECKSUM_BYTES; at++) {
        const uint8_t own = file.bytes[at], values[] = {0, (uint8_t)(own + 1), 0x7f, 0xff};
        for (size_t i = 0; i < sizeof values; i++) {
            file.bytes[at] = values[i];
            seal(&file);
            kith_status status = load(s, &file, file.n_bytes);
            assert_int_not_equal(status, KITH_ERR_MEMORY);
            ++*(status ? &n_refused : &n_accepted);
        }
        file.bytes[at] = own;
    }
    assert_true(n_refused > 100 && n_accepted > 100);
    free(file.bytes);
}

static void what_a_later_kith_may_write_is_named(void **state)
{
    static const struct {
        const char *old, *new, *message;
    } changes[] = {
        {"\x1a\x01", "\x1a\x02", "format version 2, but"},
        {"SCAL", "PLAN", "a section 'PLAN' that Kith"},
        {"euclidean", "spherical", "a setting 'spherical' that Kith"},
    };
    scene *s = *state;
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        kith_packer file = save(s);
        size_t length = strlen(changes[i].old);
        void *at = memmem(file.bytes, file.n_bytes, changes[i].old, length);
        assert_non_null(at);
        memcpy(at, changes[i].new, length);
        seal(&file);
        assert_refused(s, load(s, &file, file.n_bytes), changes[i].message);
        assert_non_null(strstr(s->error.message, "it needs a newer Kith"));
        free(file.bytes);
    }
}

static bool refuse_bytes(void *context, const void *bytes, size_t n_bytes)
{
    (void)context, (void)bytes, (void)n_bytes;
    return false;
}

static void a_snapshot_keeps_its_space_and_tells_of_a_failed_write(void **state)
{
    scene *s = *state;
    free(save(s).bytes);
    kith_snapshot *snapshot;
    assert_ok(kith_snapshot_create(s->model, "m", &snapshot, &s->error));
    assert_int_equal(kith_snapshot_write(snapshot, refuse_bytes, NULL, &s->error), KITH_ERR_IO);
    kith_model_options options = kith_snapshot_describe(snapshot).applied;
    options.metric = KITH_MANHATTAN;
    kith_model *model;
    assert_refused(s, kith_model_restore(snapshot, &options, &model, &s->error), "fitted afresh");
    kith_snapshot_free(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(a_file_reads_back_to_the_same_bytes),
        scene_test(every_cut_and_every_flipped_bit_is_refused),
        scene_test(damage_under_a_right_checksum_gives_an_error_or_a_model),
        scene_test(what_a_later_kith_may_write_is_named),
        scene_test(a_snapshot_keeps_its_space_and_tells_of_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
