#include "model/scene.h"
#include "schema/column_stats.h"
#include "schema/dataset.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const kith_dataset_options defaults;
static const size_t none = KITH_NO_COLUMN;

/* A table in which each letter of `kinds` makes a column: Counting, Distinct integers, Fractions,
 * Two values, Eleven values or Words. */
static const char *generate(const char *header, const char *kinds, int n_rows)
{
    static char csv[8192];
    char *at = csv + sprintf(csv, "%s\n", header);
    for (int i = 0; i < n_rows; i++)
        for (const char *kind = kinds; *kind; kind++) {
            int value = *kind == 'C' ? i + 1 : *kind == 'T' ? i % 2 : *kind == 'E' ? i % 11 : i * 7;
            at += sprintf(at, "%s%d%s%c", *kind == 'W' ? "w" : "", value, *kind == 'F' ? ".5" : "",
                          kind[1] ? ',' : '\n');
        }
    return csv;
}

static void assert_roles(scene *s, kith_status status, size_t n_features, size_t label, size_t id)
{
    if (status)
        fail_msg("%s", s->error.message);
    kith_dataset_info info = kith_dataset_describe(s->training);
    assert_int_equal(info.n_features, n_features);
    assert_int_equal(info.label_column, label);
    assert_int_equal(info.id_column, id);
}

static void the_label_is_found_or_asked_for(void **state)
{
    scene *s = *state;
    const char *pets = "size,kind,age\n1.5,cat,2.5\n2.5,dog,3.5\n";
    assert_roles(s, scene_train(s, "a,CLASS,b\n1,0,2\n", defaults), 2, 1, none);
    assert_noted(s->training, "'CLASS', by its name (--label");
    assert_refused(s, scene_train(s, pets, defaults), "--label 'kind'");
    kith_dataset_options lacking = {.queries = scene_table(s, "Age,size\n1,1\n")};
    assert_roles(s, scene_train(s, pets, lacking), 2, 1, none);
    assert_roles(s, scene_train(s, pets, (kith_dataset_options){.label = "last"}), 2, 2, none);
    assert_roles(s, scene_train(s, pets, (kith_dataset_options){.label = "2", .drop = "Age"}), 1, 1,
                 none);
    assert_refused(s, scene_train(s, pets, (kith_dataset_options){.label = "4"}), "no column '4'");
    assert_refused(s, scene_train(s, pets, (kith_dataset_options){.label = "1", .drop = "size"}),
                   "another flag");
    assert_refused(s, scene_train(s, "a,label,class\n1,0,0\n", defaults), "cannot tell");

    kith_dataset_options separate = {.labels = scene_table(s, "0\n1\n")};
    assert_roles(s, scene_train(s, pets, separate), 3, none, none);
    assert_refused(s, scene_train(s, "1,2\n", separate), "has 2 labels");
}

static void y_beside_x_is_a_coordinate(void **state)
{
    scene *s = *state;
    assert_roles(s, scene_train(s, "x,y,label\n1,2,0\n", defaults), 2, 2, none);
    assert_roles(s, scene_train(s, "x,y\n1,2\n", defaults), 1, 1, none);
    assert_roles(s, scene_train(s, "x,y\n1,2\n", (kith_dataset_options){.for_search = true}), 2,
                 none, none);
    assert_refused(s, scene_train(s, "x,y,colour\n1,2,red\n", defaults), "--label 'colour'");
}

static void ids_are_no_features(void **state)
{
    scene *s = *state;
    assert_roles(s, scene_train(s, generate("a,rowId,y", "FDT", 5), defaults), 1, 2, 1);
    assert_roles(s, scene_train(s, generate(",a,y", "DFT", 5), defaults), 1, 2, 0);
    assert_roles(s, scene_train(s, generate("a,n,y", "FCT", 20), defaults), 1, 2, 1);
    assert_roles(s, scene_train(s, generate("n,a,y", "DFT", 20), defaults), 1, 2, 0);
    assert_roles(s, scene_train(s, generate("shop_id,n,a,y", "TCFT", 20), defaults), 1, 3, 1);
    assert_roles(s, scene_train(s, generate("name,a,y", "WFT", 30), defaults), 1, 2, none);
    assert_noted(s->training, "mostly distinct: 'name'");

    assert_roles(s, scene_train(s, generate("a,n,y", "FCT", 19), defaults), 2, 2, none);
    assert_roles(s, scene_train(s, generate("a,n,y", "FDT", 20), defaults), 2, 2, none);
    assert_roles(s, scene_train(s, generate("n,y", "CT", 20), defaults), 1, 1, none);
    assert_roles(
        s, scene_train(s, generate("id,a,y", "CFT", 20), (kith_dataset_options){.id = "none"}), 2,
        2, none);
}

static void id_must_be_a_whole_word(void **state)
{
    (void)state;
    const char *ids[] = {"id", "ID", "PassengerId", "userID", "IDNumber", "Sample id", "id_2"};
    const char *others[] = {"acid", "ACID", "idle", "Idle", "width", "IDLE", "i_d", "idée", ""};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        assert_true(kith_name_has_word(ids[i], "id"));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_false(kith_name_has_word(others[i], "id"));
}

static void the_labels_decide_the_task(void **state)
{
    scene *s = *state;
    const struct {
        const char *kinds;
        int n_rows;
        kith_task task;
    } cases[] = {{"FW", 30, KITH_CLASSIFY},
                 {"FE", 10, KITH_CLASSIFY},
                 {"FF", 3, KITH_REGRESS},
                 {"FD", 101, KITH_REGRESS}};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(scene_train(s, generate("a,y", cases[i].kinds, cases[i].n_rows), defaults));
        assert_int_equal(kith_dataset_describe(s->training).task, cases[i].task);
    }
    assert_refused(s, scene_train(s, generate("a,y", "FE", 11), defaults), "--task");
    assert_refused(s, scene_train(s, generate("a,y", "FD", 100), defaults), "--task");
    assert_refused(
        s, scene_train(s, "a,y\n1,2\n2,big\n", (kith_dataset_options){.task = KITH_REGRESS}),
        "line 3, column 2 (y)");
}

static void spellings_of_a_value_share_a_key(void **state)
{
    (void)state;
    const char *groups[][3] = {{"1", "1.0", "+01"},
                               {"100", "1E2", "100."},
                               {"0", "-0.0", "0e5"},
                               {"-0.05", "-5e-2", "-.050"},
                               {"Café", " CAFE\xcc\x81 ", "café"},
                               {"9007199254740992", "9007199254740992.0", "09007199254740992"},
                               {"9007199254740993", "9007199254740993.0", "09007199254740993"}};
    for (size_t i = 0; i < 21; i++)
        for (size_t j = 0; j < 21; j++) {
            char *a = kith_value_key(groups[i / 3][i % 3]),
                 *b = kith_value_key(groups[j / 3][j % 3]);
            assert_int_equal(strcmp(a, b) == 0, i / 3 == j / 3);
            free(a);
            free(b);
        }
}

static void classes_are_ordered_and_unlabelled_rows_counted(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "a,y\n1,10\n2,\n3,2\n4,2.0\n", defaults));
    kith_dataset_info info = kith_dataset_describe(s->training);
    assert_true(info.n_rows == 3 && info.n_classes == 2);
    assert_string_equal(info.class_names[0], "2");
    assert_string_equal(info.class_names[1], "10");
    assert_noted(s->training, "left out 1 row without a label");
    assert_refused(s, scene_test_set(s, "a,y\n1,3\n2,4\n"), "nor any other of its labels");
    assert_refused(s, scene_test_set(s, "a,b\n1,3\n"), "without the label");
}

static void damaged_numbers_do_not_become_categories(void **state)
{
    scene *s = *state;
    const char *slip = "a,y\n1,0\n2,0\nx3,1\n";
    assert_refused(s, scene_train(s, slip, defaults), "line 4, column 1 (a): 'x3'");
    assert_ok(scene_train(s, slip, (kith_dataset_options){.categorical = "a"}));
    assert_refused(s, scene_train(s, "a,y\n$1.50,0\n$2.50,1\n", defaults), "line 2, column 1 (a)");
    assert_ok(scene_train(s, "a,y\n1,0\n,1\n", defaults));
    assert_noted(s->training, "1 missing number");
}

static void assert_query(scene *s, const char *csv, const char *features)
{
    assert_ok(scene_queries(s, csv));
    assert_int_equal(s->other->matrix.type, KITH_UINT8);
    assert_memory_equal(s->other->matrix.values, features, strlen(features));
}

static void columns_match_by_name_or_position(void **state)
{
    scene *s = *state;
    assert_ok(scene_train(s, "id,T,label,t,Größe\n7,1,0,2,3\n", defaults));
    assert_query(s, "extra,GRÖSSE,t,T\n9,3,2,1\n", "\1\2\3");
    assert_query(s, "8,1,0,2,3\n", "\1\2\3");
    assert_query(s, "8,1,2,3\n", "\1\2\3");
    assert_int_equal(kith_dataset_describe(s->other).id_column, 0);
    assert_query(s, "1,2,3\n", "\1\2\3");
    assert_refused(s, scene_queries(s, "1,2\n"), "has 2 columns");
    assert_refused(s, scene_queries(s, "T,t\n1,2\n"), "lacks the column 'Größe'");
    assert_refused(s, scene_queries(s, "T,Größe\n1,2\n"), "cannot tell which column is 't'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(the_label_is_found_or_asked_for),
        scene_test(y_beside_x_is_a_coordinate),
        scene_test(ids_are_no_features),
        scene_test(id_must_be_a_whole_word),
        scene_test(the_labels_decide_the_task),
        scene_test(spellings_of_a_value_share_a_key),
        scene_test(classes_are_ordered_and_unlabelled_rows_counted),
        scene_test(damaged_numbers_do_not_become_categories),
        scene_test(columns_match_by_name_or_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
