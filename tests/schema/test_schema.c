#include "base/diagnostics.h"
#include "base/matrix.h"
#include "schema/column_stats.h"
#include "schema/schema.h"
#include "schema/value_key.h"
#include "support/tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const kith_schema_options defaults;
static const size_t none = KITH_NO_COLUMN;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The last training rows, and the last rows that were matched to them. */
typedef struct {
    kith_table *tables[32];
    size_t n_tables;
    kith_schema *schema;
    kith_rows training, other;
    kith_diagnostics diagnostics;
    kith_error error;
} fixture;

static int set_up(void **state)
{
    *state = calloc(1, sizeof(fixture));
    return *state == NULL;
}

static void forget_training(fixture *s)
{
    kith_rows_free(&s->other);
    kith_rows_free(&s->training);
    kith_schema_free(s->schema);
    kith_diagnostics_free(&s->diagnostics);
}

static int tear_down(void **state)
{
    fixture *s = *state;
    forget_training(s);
    while (s->n_tables > 0)
        kith_table_free(s->tables[--s->n_tables]);
    free(s);
    return 0;
}

static const kith_table *keep(fixture *s, kith_table *table)
{
    assert_true(s->n_tables < sizeof s->tables / sizeof(kith_table *));
    return s->tables[s->n_tables++] = table;
}

static const kith_table *read_table(fixture *s, const char *csv)
{
    return keep(s, table_of(csv, NULL));
}

static kith_status train_on(fixture *s, const kith_table *table, kith_schema_options options)
{
    forget_training(s);
    options.diagnostics = &s->diagnostics;
    kith_status status = kith_schema_infer(table, &options, (kith_trial_roles){0}, &s->schema,
                                           &s->training, &s->error);
    return status ? status : kith_schema_fit(s->schema, &s->diagnostics, &s->training, &s->error);
}

static kith_status train(fixture *s, const char *csv, kith_schema_options options)
{
    return train_on(s, read_table(s, csv), options);
}

static kith_status encode(fixture *s, kith_input input)
{
    kith_rows_free(&s->other);
    input.diagnostics = &s->diagnostics;
    kith_status status = kith_schema_match(s->schema, &input, &s->other, &s->error);
    return status ? status : kith_schema_encode(s->schema, &input, &s->other, &s->error);
}

static kith_status encode_text(fixture *s, const char *csv, kith_purpose purpose)
{
    return encode(s, (kith_input){keep(s, table_of(csv, s->schema->head)), .purpose = purpose});
}

static void assert_done(const fixture *s, kith_status status)
{
    if (status)
        fail_msg("%s", s->error.message);
}

static void assert_refused(const fixture *s, kith_status status, const char *words)
{
    assert_int_not_equal(status, KITH_OK);
    assert_contains(s->error.message, words);
}

static void assert_suggests_label(const fixture *s, kith_status status, const char *column)
{
    assert_refused(s, status, "cannot tell which column is the label");
    assert_int_equal(s->error.cause.setting, KITH_SETTING_LABEL);
    assert_string_equal(s->error.cause.suggestion, column);
}

static kith_cause assert_noted(const fixture *s, const char *words)
{
    const kith_diagnostic *item = find_diagnostic(&s->diagnostics, words);
    if (!item)
        fail_msg("no diagnostic has \"%s\"", words);
    return item ? item->cause : (kith_cause){0};
}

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

static void assert_roles(fixture *s, kith_status status, size_t n_features, size_t label, size_t id)
{
    assert_done(s, status);
    assert_int_equal(s->schema->n_features, n_features);
    assert_int_equal(s->schema->label_column, label);
    assert_int_equal(s->schema->id_column, id);
}

static void the_label_is_found_or_asked_for(void **state)
{
    fixture *s = *state;
    const char *pets = "size,kind,age\n1.5,cat,2.5\n2.5,dog,3.5\n";
    assert_roles(s, train(s, "a,CLASS,b\n1,0,2\n", defaults), 2, 1, none);
    assert_int_equal(assert_noted(s, "'CLASS', by its name").setting, KITH_SETTING_LABEL);
    assert_suggests_label(s, train(s, pets, defaults), "kind");
    kith_schema_options lacking = {.queries = read_table(s, "Age,size\n1,1\n")};
    assert_roles(s, train(s, pets, lacking), 2, 1, none);
    assert_roles(s, train(s, pets, (kith_schema_options){.label = "last"}), 2, 2, none);
    assert_roles(s, train(s, pets, (kith_schema_options){.label = "2", .drop = LIST("Age")}), 1, 1,
                 none);
    assert_refused(s, train(s, pets, (kith_schema_options){.label = "4"}), "no column '4'");
    assert_refused(s, train(s, pets, (kith_schema_options){.label = "1", .drop = LIST("size")}),
                   "another setting");
    assert_refused(s, train(s, "a,label,class\n1,0,0\n", defaults), "cannot tell");

    kith_schema_options separate = {.labels = read_table(s, "0\n1\n")};
    assert_roles(s, train(s, pets, separate), 3, none, none);
    assert_refused(s, train(s, "1,2\n", separate), "has 2 labels");
}

static void y_beside_x_is_a_coordinate(void **state)
{
    fixture *s = *state;
    assert_roles(s, train(s, "x,y,label\n1,2,0\n", defaults), 2, 2, none);
    assert_roles(s, train(s, "x,y\n1,2\n", defaults), 1, 1, none);
    assert_roles(s, train(s, "x,y\n1,2\n", (kith_schema_options){.for_search = true}), 2, none,
                 none);
    assert_suggests_label(s, train(s, "x,y,colour\n1,2,red\n", defaults), "colour");
}

static void ids_are_no_features(void **state)
{
    fixture *s = *state;
    assert_roles(s, train(s, generate("a,rowId,y", "FDT", 5), defaults), 1, 2, 1);
    assert_roles(s, train(s, generate(",a,y", "DFT", 5), defaults), 1, 2, 0);
    assert_roles(s, train(s, generate("a,n,y", "FCT", 20), defaults), 1, 2, 1);
    assert_roles(s, train(s, generate("n,a,y", "DFT", 20), defaults), 2, 2, none);
    assert_roles(s, train(s, generate("shop_id,n,a,y", "TCFT", 20), defaults), 2, 3, 1);
    assert_roles(s, train(s, generate("name,a,y", "WFT", 30), defaults), 1, 2, none);
    assert_noted(s, "mostly distinct: 'name'");

    assert_roles(s, train(s, generate("a,n,y", "FCT", 19), defaults), 2, 2, none);
    assert_roles(s, train(s, generate("a,n,y", "FDT", 20), defaults), 2, 2, none);
    assert_roles(s, train(s, generate("n,y", "CT", 20), defaults), 1, 1, none);
    assert_roles(s, train(s, generate("id,a,y", "CFT", 20), (kith_schema_options){.id = "none"}), 2,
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
    fixture *s = *state;
    const struct {
        const char *kinds;
        int n_rows;
        kith_task task;
    } cases[] = {{"FW", 30, KITH_CLASSIFY},
                 {"FE", 10, KITH_CLASSIFY},
                 {"FF", 3, KITH_REGRESS},
                 {"FD", 101, KITH_REGRESS}};
    for (size_t i = 0; i < 4; i++) {
        assert_done(s, train(s, generate("a,y", cases[i].kinds, cases[i].n_rows), defaults));
        assert_int_equal(s->schema->task, cases[i].task);
    }
    assert_refused(s, train(s, generate("a,y", "FE", 11), defaults), "classes or amounts");
    assert_refused(s, train(s, generate("a,y", "FD", 100), defaults), "classes or amounts");
    assert_int_equal(s->error.cause.code, KITH_CODE_AMBIGUOUS_TASK);
    assert_refused(s, train(s, "a,y\n1,2\n2,big\n", (kith_schema_options){.task = KITH_REGRESS}),
                   "line 3, column 2 (y)");
    assert_true(s->error.cause.row == 2 && s->error.cause.column == 2);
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
            char *a = kith_value_key(groups[i / 3][i % 3], KITH_MATCH_LOOSE),
                 *b = kith_value_key(groups[j / 3][j % 3], KITH_MATCH_LOOSE);
            assert_int_equal(strcmp(a, b) == 0, i / 3 == j / 3);
            free(a);
            free(b);
        }
}

static void classes_are_ordered_and_unlabelled_rows_counted(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, "a,y\n1,10\n2,\n3,2\n4,2.0\n", defaults));
    const kith_targets *targets = &s->training.targets;
    assert_true(s->training.matrix.n_rows == 3 && targets->n_classes == 2);
    assert_memory_equal(targets->classes, ((int32_t[]){1, 0, 0}), 3 * sizeof(int32_t));
    assert_string_equal(targets->class_names[0], "2");
    assert_string_equal(targets->class_names[1], "10");
    assert_noted(s, "left out 1 row without a label");
    assert_refused(s, encode_text(s, "a,y\n1,3\n2,4\n", KITH_AS_TEST),
                   "nor any other of its labels");
    assert_refused(s, encode_text(s, "a,b\n1,3\n", KITH_AS_TEST), "without the label");
}

static void damaged_numbers_do_not_become_categories(void **state)
{
    fixture *s = *state;
    const char *slip = "a,y\n1,0\n2,0\nx3,1\n";
    assert_refused(s, train(s, slip, defaults), "line 4, column 1 (a): 'x3'");
    assert_done(s, train(s, slip, (kith_schema_options){.categorical = LIST("a")}));
    assert_refused(s, train(s, "a,y\n$1.50,0\n€2.50,1\n", defaults), "line 3, column 1 (a)");
    assert_done(s, train(s, "a,y\n1,0\n,1\n", defaults));
    assert_noted(s, "1 missing number");
}

static void assert_query(fixture *s, const char *csv, const char *features)
{
    assert_done(s, encode_text(s, csv, KITH_AS_QUERIES));
    assert_int_equal(s->other.matrix.type, KITH_UINT8);
    assert_memory_equal(s->other.matrix.values, features, strlen(features));
}

static void columns_match_by_name_or_position(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, "id,T,label,t,Größe\n7,1,0,2,3\n", defaults));
    assert_query(s, "extra,GRÖSSE,t,T\n9,3,2,1\n", "\1\2\3");
    assert_query(s, "8,1,0,2,3\n", "\1\2\3");
    assert_query(s, "8,1,2,3\n", "\1\2\3");
    assert_true(s->other.columns.id.table && s->other.columns.id.column == 0);
    assert_query(s, "1,2,3\n", "\1\2\3");
    assert_refused(s, encode_text(s, "1,2\n", KITH_AS_QUERIES), "has 2 columns");
    assert_refused(s, encode_text(s, "T,t\n1,2\n", KITH_AS_QUERIES), "lacks the column 'Größe'");
    assert_refused(s, encode_text(s, "T,Größe\n1,2\n", KITH_AS_QUERIES),
                   "cannot tell which column is 't'");
}

static void labels_and_ids_may_come_either_way(void **state)
{
    fixture *s = *state;
    const kith_table *labels = read_table(s, "kind\ncat\ndog\n"), *ids = read_table(s, "70\n80\n");
    assert_done(s,
                train(s, "a,b\n1,2\n3,4\n", (kith_schema_options){.labels = labels, .ids = ids}));
    char buffer[2 * KITH_CELL_BYTES];
    kith_named_row name = kith_rows_name(&s->training, 1, buffer);
    assert_true(name.number == 2 && strcmp(name.id, "80") == 0 && strcmp(name.label, "dog") == 0);
    assert_done(s, encode_text(s, "b,KIND,a\n2,dog,1\n", KITH_AS_TEST));
    assert_int_equal(s->other.targets.classes[0], 1);
    assert_refused(s, encode_text(s, "a,b\n1,2\n", KITH_AS_TEST), "has no labels");
    assert_int_equal(s->error.cause.setting, KITH_SETTING_TEST_LABELS);

    assert_done(s, train(s, "1,2\n3,4\n", (kith_schema_options){.labels = labels}));
    assert_done(
        s, encode(s, (kith_input){read_table(s, "p,kind,q\n5,cat,6\n"), .purpose = KITH_AS_TEST}));
    assert_memory_equal(s->other.matrix.values, "\5\6", 2);

    assert_done(s, train(s, "a,b,y\n1,2,cat\n3,4,eel\n", defaults));
    kith_input input = {read_table(s, "1,2\n3,4\n"), labels, ids, .purpose = KITH_AS_ADDITION};
    assert_done(s, encode(s, input));
    assert_int_equal(s->other.targets.classes[1], 2);
    assert_string_equal(s->other.targets.class_names[2], "dog");
    assert_string_equal(kith_rows_name(&s->other, 0, buffer).id, "70");
}

static void a_search_sets_the_label_aside(void **state)
{
    fixture *s = *state;
    assert_roles(s, train(s, "a,label\n1,\n2,b\n", (kith_schema_options){.for_search = true}), 1, 1,
                 none);
    assert_true(s->training.matrix.n_rows == 2 && s->training.columns.label.table);
    assert_false(kith_rows_are_labelled(&s->training));
    assert_done(s, encode_text(s, "a,b\n3,0\n", KITH_AS_ADDITION));
    assert_refused(s, encode_text(s, "a,label\n3,b\n", KITH_AS_TEST), "read for search");
}

static void measurements_are_borrowed_and_never_ids(void **state)
{
    fixture *s = *state;
    uint8_t values[30][2];
    for (uint8_t row = 0; row < 30; row++)
        values[row][0] = values[row][1] = row;
    kith_matrix matrix = kith_matrix_dense(values, KITH_UINT8, 30, 2);
    kith_table *table = NULL;
    assert_ok(kith_table_from_matrix("X", &matrix, true, &table, &error));
    assert_roles(s, train_on(s, keep(s, table), (kith_schema_options){.for_search = true}), 2, none,
                 none);
    assert_ptr_equal(s->training.matrix.values, values);
    assert_true(kith_schema_is_of_measurements(s->schema));
    assert_refused(s, train_on(s, table, defaults), "X has no labels");
}

static void a_subset_keeps_names_and_renumbers_groups(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, "a,g,y\n1,p,0\n2,q,\n3,q,1\n4,r,0\n5,p,1\n",
                         (kith_schema_options){.group = "g"}));
    assert_memory_equal(s->training.groups, ((size_t[]){0, 1, 2, 0}), 4 * sizeof(size_t));
    assert_ok(kith_rows_take(&s->training, (size_t[]){2, 3, 0}, 3, &s->other, &error));
    assert_memory_equal(s->other.matrix.values, "\4\5\1", 3);
    assert_memory_equal(s->other.groups, ((size_t[]){0, 1, 1}), 3 * sizeof(size_t));

    kith_rows view = kith_rows_slice(&s->other, 1, 2);
    assert_true(!view.groups && view.targets.classes[0] == 1);
    char buffer[2 * KITH_CELL_BYTES];
    assert_string_equal(kith_rows_name(&view, 0, buffer).id, "5");
    kith_cause cause = {0};
    assert_contains(kith_rows_place(&view, 0, 0, &cause).text, "line 6, column 1 (a)");
    assert_true(cause.row == 5 && cause.column == 1);

    kith_rows bare = {.matrix = s->training.matrix}, subset;
    assert_ok(kith_rows_take(&bare, (size_t[]){3}, 1, &subset, &error));
    assert_string_equal(kith_rows_place(&subset, 0, 0, NULL).text, "the data: row 4, column 1");
    kith_rows_free(&subset);
}

static void findings_add_up_over_the_parts_of_a_file(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, "a,b,colour,y\n1,1,red,0\n2,2,blue,1\n", defaults));
    kith_diagnostics_free(&s->diagnostics);
    char path[] = "/tmp/kith-test-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    fputs("a,b,colour\n", file);
    for (int row = 0; row < 40000; row++)
        fprintf(file, "%s,,%s\n", row < 39999 ? "" : "1",
                row == 0  ? "pink"
                : row % 2 ? "RED"
                          : "grey");
    fclose(file);

    kith_table_stream *stream = NULL;
    const kith_table_options options = {.like = s->schema->head};
    assert_ok(kith_table_stream_open(path, &options, &(kith_stream_options){.part_bytes = 4096},
                                     &stream, &error));
    size_t n_parts = 0;
    for (bool has_more = true; has_more; n_parts++) {
        kith_table *part = NULL;
        assert_ok(kith_table_stream_next(stream, &part, &error));
        has_more = kith_table_describe(part)->has_more;
        if (kith_table_describe(part)->n_rows > 0)
            assert_done(s, encode(s, (kith_input){.table = part}));
        kith_table_free(part);
    }
    kith_table_stream_free(stream);
    unlink(path);
    assert_true(n_parts > 2);
    assert_int_equal(s->diagnostics.n_items, 4);
    assert_noted(s, "a final dot: 'RED'");
    assert_noted(s, "20000 rows with a category that no training row has: 'pink', 'grey'");
    assert_noted(s, "79999 missing numbers, in columns 'a', 'b'");
    assert_noted(s, "no number at all in column 'b'");
}

static void a_later_part_can_withdraw_a_warning(void **state)
{
    (void)state;
    kith_diagnostics diagnostics = {0};
    for (size_t column = 0; column < 2; column++)
        kith_occurrences_report(&diagnostics, kith_occurrences_find(&diagnostics, 0, "", column),
                                KITH_WARNING, KITH_CAUSE(0), "column %zu", column);
    kith_occurrences_withdraw(&diagnostics, kith_occurrences_find(&diagnostics, 0, "", 0));
    kith_occurrences_report(&diagnostics, kith_occurrences_find(&diagnostics, 0, "", 1),
                            KITH_WARNING, KITH_CAUSE(0), "again");
    assert_int_equal(diagnostics.n_items, 1);
    assert_string_equal(diagnostics.items[0].message, "again");
    kith_diagnostics_free(&diagnostics);
}

static const char ports[] =
    "id,port,note,age,y\n1,Cobh,,3,a\n2,Oslo,,,b\n3,oslo,,4,a\n4,oslo,,5,a\n";

/* Loads a schema, and fits it to the training rows as a projected model does. */
static kith_status load_as_points(fixture *s, const kith_writer *file, kith_schema **schema)
{
    kith_reader reader = {file->bytes, file->n_bytes, false};
    kith_rows points = {.matrix = s->training.matrix, .columns.label = s->training.columns.label};
    kith_status status = kith_schema_deserialize(&reader, "m.kith", schema, &s->error);
    if (!status)
        status = kith_schema_fit(*schema, NULL, &points, &s->error);
    kith_rows_free(&points);
    return status;
}

static void a_schema_survives_saving_and_copying(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, ports, defaults));
    kith_schema *copy = NULL, *loaded = NULL;
    kith_writer file = {0}, bare = {0};
    assert_ok(kith_schema_copy(s->schema, 0, "copy", &copy, &error));
    assert_ok(kith_schema_serialize(copy, true, &file, &error));
    assert_ok(kith_schema_serialize(copy, false, &bare, &error));
    kith_schema_free(copy);
    assert_refused(s, load_as_points(s, &bare, &loaded), "damaged");
    kith_schema_free(loaded);
    assert_done(s, load_as_points(s, &file, &loaded));
    assert_memory_equal(loaded->roles, s->schema->roles, 5 * sizeof(kith_role));
    assert_string_equal(kith_schema_level_name(loaded, 0, 1), "oslo");
    assert_true(kith_column_at(loaded->head, 2)->is_unused);

    forget_training(s);
    s->schema = loaded;
    assert_done(s, encode_text(s, "age,port,y\n1,OSLO.,b\n", KITH_AS_TEST));
    assert_memory_equal(s->other.matrix.values, "\1\1", 2);
    assert_int_equal(s->other.targets.classes[0], 1);
    free(file.bytes);
    free(bare.bytes);
}

static void sparse_rows_may_gain_features(void **state)
{
    fixture *s = *state;
    assert_roles(s, train(s, "1 1:2 5000:1\n0 2:3\n", defaults), 5000, 0, none);
    assert_done(s, encode_text(s, "1 5003:4\n", KITH_AS_ADDITION));
    assert_true(s->other.matrix.n_columns == 5003 &&
                kith_matrix_value(&s->other.matrix, 0, 5002) == 4);
    kith_schema *wider = NULL;
    assert_ok(kith_schema_copy(s->schema, 5003, "wider", &wider, &error));
    assert_true(wider->n_features == 5003 && kith_schema_is_of_measurements(wider));
    kith_writer file = {0};
    assert_ok(kith_schema_serialize(wider, true, &file, &error));
    assert_true(file.n_bytes < 5004 + 100);
    free(file.bytes);
    kith_schema_free(wider);
}

static void damaged_schemas_fail_or_work(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, ports, defaults));
    kith_writer file = {0};
    assert_ok(kith_schema_serialize(s->schema, true, &file, &error));
    const kith_input input = {s->training.columns.table, .purpose = KITH_AS_ADDITION};
    for (size_t at = 0; at < file.n_bytes; at++) {
        kith_schema *schema = NULL;
        assert_int_equal(load_as_points(s, &(kith_writer){file.bytes, .n_bytes = at}, &schema),
                         KITH_ERR_DATA);
        kith_schema_free(schema);
        for (unsigned bit = 0; bit < 8; bit++) {
            file.bytes[at] ^= (uint8_t)(1 << bit);
            kith_rows rows = {0};
            kith_status status = load_as_points(s, &file, &schema);
            if (!status && !(status = kith_schema_match(schema, &input, &rows, NULL)))
                status = kith_schema_encode(schema, &input, &rows, NULL);
            assert_true(status == KITH_OK || status == KITH_ERR_DATA);
            kith_rows_free(&rows);
            kith_schema_free(schema);
            file.bytes[at] ^= (uint8_t)(1 << bit);
        }
    }
    free(file.bytes);
}

static void stored_tables_must_fit_their_schema(void **state)
{
    fixture *s = *state;
    assert_done(s, train(s, "a,b,y\n1,2,0\n3,4,1\n", defaults));
    const char *const features[] = {"a,b\n1,two\n3,four\n", "a\n1\n3\n", "a,b\n1,2\n"};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        kith_schema *copy = NULL;
        assert_ok(kith_schema_copy(s->schema, 0, "copy", &copy, &error));
        kith_rows rows = {.columns = s->training.columns};
        rows.columns.table = read_table(s, features[i]);
        assert_int_equal(kith_schema_fit(copy, NULL, &rows, NULL), KITH_ERR_DATA);
        kith_rows_free(&rows);
        kith_schema_free(copy);
    }
}

#define fixture_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_label_is_found_or_asked_for),
        fixture_test(y_beside_x_is_a_coordinate),
        fixture_test(ids_are_no_features),
        fixture_test(id_must_be_a_whole_word),
        fixture_test(the_labels_decide_the_task),
        fixture_test(spellings_of_a_value_share_a_key),
        fixture_test(classes_are_ordered_and_unlabelled_rows_counted),
        fixture_test(damaged_numbers_do_not_become_categories),
        fixture_test(columns_match_by_name_or_position),
        fixture_test(labels_and_ids_may_come_either_way),
        fixture_test(a_search_sets_the_label_aside),
        fixture_test(measurements_are_borrowed_and_never_ids),
        fixture_test(a_subset_keeps_names_and_renumbers_groups),
        fixture_test(findings_add_up_over_the_parts_of_a_file),
        fixture_test(a_later_part_can_withdraw_a_warning),
        fixture_test(a_schema_survives_saving_and_copying),
        fixture_test(sparse_rows_may_gain_features),
        fixture_test(damaged_schemas_fail_or_work),
        fixture_test(stored_tables_must_fit_their_schema),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
