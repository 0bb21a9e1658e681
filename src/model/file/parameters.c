/* The settings in a model file. Choices are stored by name, so that enums are free to change. */
#include "model/snapshot.h"
#include "table/place.h"

#include <string.h>

static void pack_options(const kith_model_options *options, kith_packer *out)
{
    kith_pack_integer(out, options->choose, 1);
    kith_pack_integer(out, options->balanced, 1);
    kith_pack_integer(out, options->k, 8);
    kith_pack_integer(out, options->seed, 8);
    kith_pack_double(out, options->radius);
    kith_pack_double(out, options->p);
    kith_pack_name(out, kith_metric_name(options->metric));
    kith_pack_name(out, kith_scale_name(options->scale));
    kith_pack_name(out, kith_weighting_name(options->weighting));
    kith_pack_name(out, kith_ties_name(options->ties));
    kith_pack_name(out, kith_outside_name(options->outside));
    kith_pack_name(out, kith_algorithm_name(options->algorithm));
}

void kith_settings_pack(const kith_snapshot *snapshot, kith_packer *sections)
{
    kith_packer *section = &sections[KITH_SECTION_SETTINGS];
    kith_pack_name(section, kith_task_name(snapshot->task));
    pack_options(&snapshot->asked, section);
    pack_options(&snapshot->applied, section);
    if (snapshot->asked.recall != 0 || snapshot->applied.recall != 0) {
        kith_pack_double(&sections[KITH_SECTION_RECALL], snapshot->asked.recall);
        kith_pack_double(&sections[KITH_SECTION_RECALL], snapshot->applied.recall);
    }
}

typedef struct {
    kith_unpacker *in;
    kith_name unknown; /* a name that no value has, if there was one */
} reading;

/* Each of the name functions takes an enum of its own. */
#define DEFINE_UNPACK(noun, type)                                                                  \
    static type unpack_##noun(reading *r)                                                          \
    {                                                                                              \
        kith_name name = kith_unpack_name(r->in);                                                  \
        for (type value = 0; kith_##noun##_name(value); value++)                                   \
            if (strcmp(kith_##noun##_name(value), name.text) == 0)                                 \
                return value;                                                                      \
        r->unknown = name;                                                                         \
        r->in->failed |= !*name.text;                                                              \
        return 0;                                                                                  \
    }
DEFINE_UNPACK(algorithm, kith_algorithm)
DEFINE_UNPACK(metric, kith_metric)
DEFINE_UNPACK(outside, kith_outside)
DEFINE_UNPACK(projection, kith_projection_kind)
DEFINE_UNPACK(pruning, kith_pruning)
DEFINE_UNPACK(scale, kith_scale)
DEFINE_UNPACK(task, kith_task)
DEFINE_UNPACK(ties, kith_ties)
DEFINE_UNPACK(weighting, kith_weighting)

static void unpack_options(reading *r, kith_model_options *options)
{
    options->choose = (unsigned)kith_unpack_integer(r->in, 1);
    options->balanced = kith_unpack_integer(r->in, 1) != 0;
    options->k = kith_unpack_integer(r->in, 8);
    options->seed = kith_unpack_integer(r->in, 8);
    options->radius = kith_unpack_double(r->in);
    options->p = kith_unpack_double(r->in);
    options->metric = unpack_metric(r);
    options->scale = unpack_scale(r);
    options->weighting = unpack_weighting(r);
    options->ties = unpack_ties(r);
    options->outside = unpack_outside(r);
    options->algorithm = unpack_algorithm(r);
    r->in->failed |= options->choose > KITH_CHOOSE_ALL || !(options->radius >= 0) ||
                     (options->metric == KITH_MINKOWSKI && !(options->p > 0));
}

static kith_status check_names(const reading *r, const char *source, kith_error *error)
{
    if (*r->unknown.text && !r->in->failed)
        return kith_fail(error, KITH_ERR_DATA,
                         "%s has a setting %s that Kith %s does not know: it needs a newer Kith",
                         source, kith_quote(r->unknown.text).text, KITH_VERSION);
    return KITH_OK;
}

static double unpack_recall(kith_unpacker *in)
{
    double recall = in->at ? kith_unpack_double(in) : 0;
    in->failed |= !(recall >= 0 && recall <= 1);
    return recall;
}

kith_status kith_settings_unpack(kith_unpacker *sections, const char *source,
                                 kith_snapshot *snapshot, kith_error *error)
{
    reading r = {.in = &sections[KITH_SECTION_SETTINGS]};
    snapshot->task = unpack_task(&r);
    unpack_options(&r, &snapshot->asked);
    unpack_options(&r, &snapshot->applied);
    snapshot->asked.recall = unpack_recall(&sections[KITH_SECTION_RECALL]);
    snapshot->applied.recall = unpack_recall(&sections[KITH_SECTION_RECALL]);
    kith_status status = check_names(&r, source, error);
    r.in->failed |= snapshot->applied.choose || snapshot->applied.scale == KITH_SCALE_AUTO;
    return status;
}

kith_status kith_methods_unpack(kith_unpacker *section, const char *source,
                                kith_shrinkage *shrinkage, kith_error *error)
{
    reading r = {.in = section};
    shrinkage->projection = unpack_projection(&r);
    shrinkage->pruning = unpack_pruning(&r);
    return check_names(&r, source, error);
}
