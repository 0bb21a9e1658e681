/* Tables written out as text, and all that a test makes from them. */
#ifndef KITH_TESTS_MODEL_SCENE_H
#define KITH_TESTS_MODEL_SCENE_H

#include <kith/model.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { SCENE_TABLES = 64 };

typedef struct {
    kith_table *tables[SCENE_TABLES];
    size_t n_tables;
    kith_dataset *training, *other;
    kith_model *model;
    kith_error error;
} scene;

int scene_set_up(void **state);
int scene_tear_down(void **state);
#define scene_test(test) cmocka_unit_test_setup_teardown(test, scene_set_up, scene_tear_down)

const kith_table *scene_table(scene *s, const char *csv);

/* Each replaces what an earlier call made. */
kith_status scene_train(scene *s, const char *csv, kith_dataset_options options);
kith_status scene_queries(scene *s, const char *csv);
kith_status scene_test_set(scene *s, const char *csv);
kith_status scene_fit(scene *s, kith_model_options options);

void assert_refused(scene *s, kith_status status, const char *part_of_message);
void assert_noted(const kith_dataset *dataset, const char *part_of_note);

#define assert_ok(status) assert_int_equal(status, KITH_OK)

#endif
