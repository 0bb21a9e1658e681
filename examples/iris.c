/* Trains on 70% of the flowers, and classifies the others by their 10 nearest neighbours. */
#include <kith/kith.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "iris.csv";
    kith_evaluate_options options = {.parameters.k = 10, .split.holdout = 0.3};

    kith_table *table = NULL;
    kith_model *model = NULL;
    kith_evaluation *result = NULL;
    kith_error error;

    kith_status status = kith_table_read(path, NULL, &table, &error);
    if (status == KITH_OK)
        status = kith_model_create(table, NULL, &model, &error);
    if (status == KITH_OK)
        status = kith_model_evaluate(model, &options, &result, &error);

    if (status == KITH_OK)
        printf("%zu of %zu correct\n", result->classification.n_correct, result->n_test);
    else
        fprintf(stderr, "iris: %s\n", error.message);

    kith_result_free(result);
    kith_model_free(model);
    kith_table_free(table);
    return status != KITH_OK;
}
