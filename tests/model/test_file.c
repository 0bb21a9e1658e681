#include "seal.h"
#include "support/tables.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_BYTES = 8 };

static const char *const training = "id,size,colour,y\na,1,red,cat\nb,,red,cat\nc,8,blue,dog\n";

static bool append(void *writer, const void *bytes, size_t n_bytes)
{
    kith_write_bytes(writer, bytes, n_bytes);
    return true;
}

/* Frees the model. */
static kith_writer file_of(kith_model *model)
{
    kith_writer file = {0};
    assert_ok(kith_model_save(model, append, &file, &error));
    kith_model_free(model);
    return file;
}

static kith_model *plain_model(void)
{
    return model_of(training, NULL, &(kith_parameters){.k = 2, .balanced = true});
}

static kith_model *projected_model(void)
{
    kith_model *full = plain_model(), *small;
    kith_size_table *cost;
    kith_shrink_options options = {.size.n_dims = 2, .parameters.k = 2};
    assert_ok(kith_model_shrink(full, &options, &small, &cost, &error));
    kith_result_free(cost);
    kith_model_free(full);
    return small;
}

/* Loads a copy of exactly that size, so that a sanitizer sees any read past it. */
static kith_status load(const kith_writer *file, size_t n_bytes, kith_error *error)
{
    void *copy = malloc(n_bytes ? n_bytes : 1);
    memcpy(copy, file->bytes, n_bytes);
    kith_model *model;
    kith_status status = kith_model_load(copy, n_bytes, NULL, &model, error);
    assert_true(!model == (status != KITH_OK));
    free(copy);
    kith_model_free(model);
    return status;
}

static void a_file_reads_back_to_the_same_bytes(void **state)
{
    (void)state;
    for (int is_projected = 0; is_projected < 2; is_projected++) {
        kith_model *model = is_projected ? projected_model() : plain_model();
        kith_writer again = file_of(reloaded(model)), file = file_of(model);
        assert_int_equal(again.n_bytes, file.n_bytes);
        assert_memory_equal(again.bytes, file.bytes, file.n_bytes);
        free(file.bytes);
        free(again.bytes);
    }
}

static void every_cut_and_every_flipped_bit_is_refused(void **state)
{
    (void)state;
    kith_writer file = file_of(plain_model());
    assert_ok(load(&file, file.n_bytes, &error));
    for (size_t n_bytes = 1; n_bytes < file.n_bytes; n_bytes++)
        assert_fails(load(&file, n_bytes, &error), KITH_ERR_DATA, "truncated");
    for (size_t bit = 0; bit < 8 * file.n_bytes; bit++) {
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_fails(load(&file, file.n_bytes, &error), KITH_ERR_DATA,
                     bit / 8 < KITH_SIGNATURE_BYTES ? "not a model file" : "damaged");
        file.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    free(file.bytes);
}

static void damage_under_a_right_checksum_gives_an_error_or_a_model(void **state)
{
    (void)state;
    for (int is_projected = 0; is_projected < 2; is_projected++) {
        kith_writer file = file_of(is_projected ? projected_model() : plain_model());
        size_t n_refused = 0, n_accepted = 0;
        for (size_t at = KITH_HEADER_BYTES; at < file.n_bytes - CHECKSUM_BYTES; at++) {
            const uint8_t own = file.bytes[at], values[] = {0, (uint8_t)(own + 1), 0x7f, 0xff};
            for (size_t i = 0; i < sizeof values; i++) {
                file.bytes[at] = values[i];
                seal_model(file.bytes, file.n_bytes);
                kith_status status = load(&file, file.n_bytes, NULL);
                assert_int_not_equal(status, KITH_ERR_MEMORY);
                ++*(status ? &n_refused : &n_accepted);
            }
            file.bytes[at] = own;
        }
        assert_true(n_refused > 100 && n_accepted > 100);
        free(file.bytes);
    }
}

static void what_a_later_kith_may_write_is_named(void **state)
{
    (void)state;
    static const struct {
        const char *old, *new, *message;
    } changes[] = {
        {"\x1a\x02", "\x1a\x03", "format version 3, but"},
        {"XFRM", "PLAN", "a section 'PLAN' that Kith"},
        {"euclidean", "spherical", "a setting 'spherical' that Kith"},
        {"impute", "whiten", "a transform 'whiten' that Kith"},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        kith_writer file = file_of(plain_model());
        size_t length = strlen(changes[i].old);
        void *at = memmem(file.bytes, file.n_bytes, changes[i].old, length);
        assert_non_null(at);
        memcpy(at, changes[i].new, length);
        seal_model(file.bytes, file.n_bytes);
        assert_fails(load(&file, file.n_bytes, &error), KITH_ERR_DATA, changes[i].message);
        assert_fails(load(&file, file.n_bytes, &error), KITH_ERR_DATA, "it needs a newer Kith");
        free(file.bytes);
    }
}

static void values_that_were_left_out_or_removed_are_not_in_the_file(void **state)
{
    (void)state;
    const char *csv = "id,secret,size,colour,y\na,hunter2,1,red,cat\nb,x,2,mauve,emu\n"
                      "c,x,8,blue,dog\nd,x,9,ochre,\n";
    kith_schema_options schema = {.drop = (const char *[]){"secret", NULL}};
    kith_model *model = model_of(csv, &schema, &(kith_parameters){.k = 1});
    assert_ok(kith_model_remove(model, (const char *[]){"b"}, 1, NULL, &error));
    kith_writer file = file_of(model);
    const char *gone[] = {"hunter2", "mauve", "emu", "ochre"};
    for (size_t i = 0; i < sizeof gone / sizeof *gone; i++)
        assert_null(memmem(file.bytes, file.n_bytes, gone[i], strlen(gone[i])));
    assert_non_null(memmem(file.bytes, file.n_bytes, "blue", strlen("blue")));
    free(file.bytes);
}

static bool refuse_bytes(void *context, const void *bytes, size_t n_bytes)
{
    (void)context, (void)bytes, (void)n_bytes;
    return false;
}

static bool has_hash(const kith_writer *file, const char *word)
{
    uint8_t hash[4];
    kith_put_unsigned(hash, sizeof hash, kith_crc32(0, word, strlen(word)));
    return memmem(file->bytes, file->n_bytes, hash, sizeof hash);
}

static void words_that_are_not_stored_leave_no_hash(void **state)
{
    (void)state;
    const char *csv = "id,size,colour,y\nann,1,red,cat\nbob,2,red,emu\ncy,8,blue,dog\n"
                      "di,9,ochre,\n";
    kith_model *plain = model_of(csv, NULL, &(kith_parameters){.k = 1}), *projected;
    kith_size_table *cost;
    kith_shrink_options options = {.size.n_dims = 2, .parameters.k = 1};
    assert_ok(kith_model_shrink(plain, &options, &projected, &cost, &error));
    kith_result_free(cost);
    assert_ok(kith_model_remove(projected, (const char *[]){"bob"}, 1, NULL, &error));

    kith_writer file = file_of(plain);
    assert_true(has_hash(&file, "blue") && has_hash(&file, "bob") && has_hash(&file, "emu"));
    assert_false(has_hash(&file, "ochre") || has_hash(&file, "di"));
    free(file.bytes);

    file = file_of(projected);
    assert_true(has_hash(&file, "blue") && has_hash(&file, "ann") && has_hash(&file, "cat"));
    assert_false(has_hash(&file, "ochre") || has_hash(&file, "bob") || has_hash(&file, "emu"));
    free(file.bytes);
}

static void a_shrunken_file_has_the_size_that_was_stated(void **state)
{
    (void)state;
    const kith_size sizes[] = {{.pruning = KITH_PRUNE_CENTRES, .n_rows = 2},
                               {.pruning = KITH_PRUNE_CONDENSE}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        kith_model *full = plain_model(), *small;
        kith_size_table *cost;
        kith_shrink_options options = {.size = sizes[i], .parameters.k = 1};
        assert_ok(kith_model_shrink(full, &options, &small, &cost, &error));
        kith_writer file = file_of(small);
        assert_int_equal(file.n_bytes, cost->made.file_bytes);
        free(file.bytes);
        kith_result_free(cost);
        kith_model_free(full);
    }
}

static void saving_needs_a_fit_and_reports_a_failed_write(void **state)
{
    (void)state;
    kith_model *model = model_of(training, NULL, NULL);
    assert_fails(kith_model_save(model, refuse_bytes, NULL, &error), KITH_ERR_ARGUMENT,
                 "fitted first");
    assert_ok(kith_model_fit(model, NULL, &error));
    assert_fails(kith_model_save(model, refuse_bytes, NULL, &error), KITH_ERR_IO,
                 "could not be written");
    kith_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_back_to_the_same_bytes),
        cmocka_unit_test(every_cut_and_every_flipped_bit_is_refused),
        cmocka_unit_test(damage_under_a_right_checksum_gives_an_error_or_a_model),
        cmocka_unit_test(what_a_later_kith_may_write_is_named),
        cmocka_unit_test(values_that_were_left_out_or_removed_are_not_in_the_file),
        cmocka_unit_test(words_that_are_not_stored_leave_no_hash),
        cmocka_unit_test(a_shrunken_file_has_the_size_that_was_stated),
        cmocka_unit_test(saving_needs_a_fit_and_reports_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
