#include "model/file/fields.h"

#include "model/parameters.h"

/* Each of the name functions takes an enum of its own. */
#define DEFINE_READER(linkage, noun, type)                                                         \
    linkage type kith_read_##noun(kith_file_reading *file, kith_reader *reader)                    \
    {                                                                                              \
        kith_name name = kith_read_name(reader);                                                   \
        for (type value = 0; kith_##noun##_name(value); value++)                                   \
            if (strcmp(kith_##noun##_name(value), name.text) == 0)                                 \
                return value;                                                                      \
        reader->failed |= !*name.text;                                                             \
        file->unknown = reader->failed ? file->unknown : name;                                     \
        return 0;                                                                                  \
    }
DEFINE_READER(extern, task, kith_task)
DEFINE_READER(static, algorithm, kith_algorithm)
DEFINE_READER(static, metric, kith_metric)
DEFINE_READER(static, outside, kith_outside)
DEFINE_READER(static, projection, kith_projection_kind)
DEFINE_READER(static, pruning, kith_pruning)
DEFINE_READER(static, scale, kith_scale)
DEFINE_READER(static, ties, kith_ties)
DEFINE_READER(static, weighting, kith_weighting)

kith_status kith_check_names(const kith_file_reading *file, kith_error *error)
{
    if (!*file->unknown.text)
        return KITH_OK;
    return kith_fail(error, KITH_ERR_DATA,
                     "%s has a setting %s that Kith %s does not know: it needs a newer Kith",
                     file->source, kith_quote(file->unknown.text).text, KITH_VERSION);
}

/* What the bits of a parameter set's first byte leave to be tuned. */
static const kith_setting tunable[] = {KITH_SETTING_K, KITH_SETTING_METRIC, KITH_SETTING_SCALE,
                                       KITH_SETTING_WEIGHTING};
enum { N_TUNABLE = sizeof tunable / sizeof *tunable };

static void write_set(const kith_parameters *parameters, kith_writer *writer)
{
    unsigned open = 0;
    for (unsigned i = 0; i < N_TUNABLE; i++)
        open |= kith_parameters_open(parameters) & KITH_GIVEN(tunable[i]) ? 1U << i : 0;
    kith_write_unsigned(writer, 1, open);
    kith_write_unsigned(writer, 1, parameters->balanced);
    kith_write_unsigned(writer, 8, parameters->k);
    kith_write_unsigned(writer, 8, parameters->seed);
    kith_write_double(writer, parameters->radius);
    kith_write_double(writer, parameters->p);
    kith_write_name(writer, kith_metric_name(parameters->metric));
    kith_write_name(writer, kith_scale_name(parameters->scale));
    kith_write_name(writer, kith_weighting_name(parameters->weighting));
    kith_write_name(writer, kith_ties_name(parameters->ties));
    kith_write_name(writer, kith_outside_name(parameters->outside));
    kith_write_name(writer, kith_algorithm_name(parameters->algorithm));
}

static void read_set(kith_file_reading *file, kith_reader *reader, kith_parameters *parameters)
{
    uint64_t open = kith_read_unsigned(reader, 1);
    parameters->balanced = kith_read_unsigned(reader, 1) != 0;
    parameters->k = kith_read_unsigned(reader, 8);
    parameters->seed = kith_read_unsigned(reader, 8);
    parameters->radius = kith_read_double(reader);
    parameters->p = kith_read_double(reader);
    parameters->metric = kith_read_metric(file, reader);
    parameters->scale = kith_read_scale(file, reader);
    parameters->weighting = kith_read_weighting(file, reader);
    parameters->ties = kith_read_ties(file, reader);
    parameters->outside = kith_read_outside(file, reader);
    parameters->algorithm = kith_read_algorithm(file, reader);
    reader->failed |=
        open >> N_TUNABLE || (open && !(open & 1)) || kith_parameters_check(parameters, NULL);

    uint64_t bits = 0;
    for (unsigned i = 0; i < N_TUNABLE; i++)
        bits |= open >> i & 1 ? KITH_GIVEN(tunable[i]) : 0;
    parameters->given = KITH_ALL_GIVEN;
    kith_parameters_reopen(parameters, bits);
}

void kith_write_parameters(const kith_model *model, kith_writer *writer)
{
    write_set(&model->asked, writer);
    write_set(&model->applied, writer);
}

void kith_read_parameters(kith_file_reading *file, kith_reader *reader, kith_model *model)
{
    read_set(file, reader, &model->asked);
    read_set(file, reader, &model->applied);
    reader->failed |= kith_parameters_open(&model->applied) ||
                      (model->applied.scale == KITH_SCALE_AUTO && !*file->unknown.text);
}

void kith_read_recalls(kith_reader *reader, kith_model *model)
{
    model->asked.recall = kith_read_double(reader);
    model->applied.recall = kith_read_double(reader);
    reader->failed |=
        kith_parameters_check(&model->asked, NULL) || kith_parameters_check(&model->applied, NULL);
}

void kith_write_decisions(const kith_model *model, kith_writer *writer)
{
    const kith_parameters *sets[] = {&model->asked, &model->applied};
    for (size_t i = 0; i < 2; i++) {
        kith_write_unsigned(writer, 1, sets[i]->is_plain_vote);
        kith_write_double(writer, sets[i]->smoothing);
        kith_write_double(writer, sets[i]->threshold);
        kith_write_double(writer, sets[i]->reject);
        kith_write_name(writer, sets[i]->positive);
    }
}

void kith_read_decisions(kith_reader *reader, kith_model *model)
{
    kith_parameters *sets[] = {&model->asked, &model->applied};
    for (size_t i = 0; i < 2; i++) {
        sets[i]->is_plain_vote = kith_read_unsigned(reader, 1) != 0;
        sets[i]->smoothing = kith_read_double(reader);
        sets[i]->threshold = kith_read_double(reader);
        sets[i]->reject = kith_read_double(reader);
        const kith_name positive = kith_read_name(reader);
        memcpy(sets[i]->positive, positive.text, sizeof sets[i]->positive);
        reader->failed |= kith_parameters_check(sets[i], NULL);
    }
}

void kith_write_shrinkage(const kith_shrinkage *shrinkage, kith_writer *writer)
{
    if (!shrinkage->is_shrunken)
        return;
    kith_write_name(writer, kith_projection_name(shrinkage->projection));
    kith_write_name(writer, kith_pruning_name(shrinkage->pruning));
    kith_write_unsigned(writer, 8, shrinkage->n_rows_before);
    kith_write_unsigned(writer, 8, shrinkage->n_features_before);
}

void kith_read_shrinkage(kith_file_reading *file, kith_reader *reader, kith_shrinkage *shrinkage)
{
    if (!reader->at)
        return;
    shrinkage->is_shrunken = true;
    shrinkage->projection = kith_read_projection(file, reader);
    shrinkage->pruning = kith_read_pruning(file, reader);
    shrinkage->n_rows_before = kith_read_unsigned(reader, 8);
    shrinkage->n_features_before = kith_read_unsigned(reader, 8);
}

void kith_write_numbers(const kith_model *model, kith_writer *writer)
{
    size_t n_rows = model->rows.matrix.n_rows;
    kith_write_unsigned(writer, 8, model->next_number);
    kith_write_unsigned(writer, 8, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        kith_write_unsigned(writer, 8, kith_rows_number(&model->rows, row));
}

bool kith_read_numbers(kith_reader *reader, kith_model *model)
{
    const kith_table *features = model->tables[KITH_STORED_FEATURES];
    model->next_number = kith_read_unsigned(reader, 8);
    size_t n_rows = kith_read_count(reader, 8);
    uint64_t *numbers = kith_arena_take(&model->rows.memory, n_rows, sizeof *numbers), last = 0;
    for (size_t row = 0; numbers && row < n_rows; row++) {
        numbers[row] = kith_read_unsigned(reader, 8);
        reader->failed |= numbers[row] <= last;
        last = numbers[row];
    }
    reader->failed |= (features && n_rows != kith_table_describe(features)->n_rows) ||
                      model->next_number <= last || model->next_number > INT64_MAX;
    model->rows.columns.numbers = numbers;
    return numbers;
}
