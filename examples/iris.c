/* Trains on 70% of the flowers, and classifies the others by their 10 nearest neighbours. */
#include <kith/kith.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "iris.csv";
    kith_model_options options = {.k = 10};
    kith_split split = {.holdout = 0.3};

    kith_table *table = NULL;
    kith_dataset *flowers = NULL;
    kith_evaluation result = {0};
    kith_error error;

    kith_status status = kith_table_read(path, NULL, &table, &error);
    if (status == KITH_OK)
        status = kith_dataset_create(table, NULL, &flowers, &error);
    if (status == KITH_OK)
        status = kith_dataset_evaluate(flowers, &options, &split, &result, &error);

    if (status == KITH_OK)
        printf("%zu of %zu correct\n", result.classification.n_correct, result.n_test);
    else
        fprintf(stderr, "iris: %s\n", error.message);

    kith_evaluation_free(&result);
    kith_dataset_free(flowers);
    kith_table_free(table);
    return status != KITH_OK;
}
