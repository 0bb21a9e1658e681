#include "model/scene.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int scene_set_up(void **state)
{
    *state = calloc(1, sizeof(scene));
    return *state ? 0 : -1;
}

static void clear(scene *s)
{
    kith_model_free(s->model);
    kith_dataset_free(s->other);
    kith_dataset_free(s->training);
    s->model = NULL;
    s->training = s->other = NULL;
}

int scene_tear_down(void **state)
{
    scene *s = *state;
    clear(s);
    for (size_t i = 0; i < s->n_tables; i++)
        kith_table_free(s->tables[i]);
    free(s);
    return 0;
}

const kith_table *scene_table(scene *s, const char *csv)
{
    assert_true(s->n_tables < SCENE_TABLES);
    char path[] = "table-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, csv, strlen(csv)), strlen(csv));
    close(file);
    kith_status status = kith_table_read(path, NULL, &s->tables[s->n_tables], &s->error);
    unlink(path);
    if (status)
        fail_msg("%s", s->error.message);
    return s->tables[s->n_tables++];
}

kith_status scene_train(scene *s, const char *csv, kith_dataset_options options)
{
    clear(s);
    return kith_dataset_create(scene_table(s, csv), &options, &s->training, &s->error);
}

kith_status scene_queries(scene *s, const char *csv)
{
    kith_dataset_free(s->other);
    return kith_dataset_match_queries(s->training, scene_table(s, csv), &s->other, &s->error);
}

kith_status scene_test_set(scene *s, const char *csv)
{
    kith_dataset_free(s->other);
    return kith_dataset_match_test(s->training, scene_table(s, csv), NULL, &s->other, &s->error);
}

kith_status scene_fit(scene *s, kith_model_options options)
{
    kith_model_free(s->model);
    return kith_model_create(s->training, &options, &s->model, &s->error);
}

void assert_refused(scene *s, kith_status status, const char *part_of_message)
{
    assert_int_not_equal(status, KITH_OK);
    if (!strstr(s->error.message, part_of_message))
        fail_msg("\"%s\" lacks \"%s\"", s->error.message, part_of_message);
}

void assert_noted(const kith_dataset *dataset, const char *part_of_note)
{
    kith_notes notes = kith_dataset_describe(dataset).notes;
    for (size_t i = 0; i < notes.n_items; i++)
        if (strstr(notes.items[i].text, part_of_note))
            return;
    fail_msg("no note has \"%s\"", part_of_note);
}
