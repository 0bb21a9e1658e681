/* The sections of a shrunken model. Each unpack_ function fails its section if that is unsound, and
 * returns false only for want of memory. */
#include "tasks/shrink/intake.h"
#include "transform/projection.h"

#include <math.h>

static void pack_projector(const kith_projector *projector, kith_packer *out)
{
    const kith_projector_info info = projector->info;
    kith_pack_integer(out, projector->is_cosine, 1);
    kith_pack_double(out, info.variance);
    kith_pack_integer(out, info.n_dims, 4);
    kith_pack_integer(out, info.n_axes, 4);
    for (size_t c = 0; c < info.n_columns; c++)
        kith_pack_integer(out, projector->n_levels[c], 4);
    for (size_t axis = 0; axis < info.n_axes; axis++) {
        kith_pack_double(out, projector->centre[axis]);
        for (size_t i = 0; projector->basis && i < info.n_dims; i++)
            kith_pack_float(out, projector->basis[axis * kith_padded(info.n_dims) + i]);
    }
}

kith_status kith_shrinkage_pack(const kith_snapshot *snapshot, kith_packer *sections,
                                kith_error *error)
{
    const kith_shrinkage *shrinkage = &snapshot->shrinkage;
    if (!shrinkage->is_shrunken)
        return KITH_OK;
    kith_packer *out = &sections[KITH_SECTION_SHRINKAGE];
    kith_pack_name(out, kith_projection_name(shrinkage->projection));
    kith_pack_name(out, kith_pruning_name(shrinkage->pruning));
    kith_pack_integer(out, shrinkage->n_rows_before, 8);
    kith_pack_integer(out, shrinkage->n_features_before, 8);

    const kith_intake *intake = snapshot->intake;
    if (!intake)
        return KITH_OK;
    out = &sections[KITH_SECTION_PROJECTION];
    kith_roles_pack(intake->original, out);
    kith_scaling_pack(&intake->original->scaling, out);
    for (size_t i = 0; i < 2 * intake->original->scaling.n_features; i++)
        kith_pack_double(out, intake->ranges[i]);
    pack_projector(intake->projector, out);
    return kith_table_pack(intake->original->table, &sections[KITH_SECTION_ORIGINAL], error);
}

static double unpack_finite(kith_unpacker *in)
{
    double value = kith_unpack_double(in);
    in->failed |= !isfinite(value);
    return value;
}

/* A number has one axis, and a category has one for each of some of its levels. */
static void unpack_levels(kith_unpacker *in, const kith_snapshot *original,
                          kith_projector *projector)
{
    size_t axis = 0;
    for (size_t c = 0; c < projector->info.n_columns && !in->failed; c++) {
        const kith_feature *feature = &original->dataset->features[c];
        size_t n_levels = projector->n_levels[c] = kith_unpack_integer(in, 4);
        size_t end = axis + kith_max(n_levels, 1);
        in->failed |= (n_levels > 0) != feature->is_category ||
                      n_levels > feature->levels.n_words || end > projector->info.n_axes;
        while (!in->failed && axis < end)
            projector->gains[axis++] = original->scaling.weights[c];
    }
    in->failed |= axis != projector->info.n_axes;
}

static bool unpack_projector(kith_unpacker *in, kith_projection_kind kind, kith_intake *intake)
{
    const bool has_basis = kind != KITH_PROJECT_NONE, is_cosine = kith_unpack_integer(in, 1);
    const double variance = kith_unpack_double(in);
    const size_t n_dims = kith_unpack_integer(in, 4), n_axes = kith_unpack_integer(in, 4);
    in->failed |=
        n_axes > KITH_MAX_AXES_PROJECTED || n_dims == 0 || n_dims > n_axes ||
        (has_basis ? n_axes * n_dims > in->n_left : n_dims != n_axes) ||
        (kind == KITH_PROJECT_RANDOM ? !isnan(variance) : !(variance >= 0 && variance <= 1));
    if (in->failed)
        return true;
    kith_projector *projector = intake->projector =
        kith_projector_allocate(intake->original->scaling.n_features, n_axes, n_dims, has_basis);
    if (!projector)
        return false;
    projector->is_cosine = is_cosine;
    projector->info.variance = variance;
    unpack_levels(in, intake->original, projector);
    for (size_t axis = 0; axis < n_axes; axis++) {
        projector->centre[axis] = unpack_finite(in);
        for (size_t i = 0; has_basis && i < n_dims; i++) {
            float entry = projector->basis[axis * kith_padded(n_dims) + i] = kith_unpack_float(in);
            in->failed |= !isfinite(entry);
        }
    }
    return true;
}

static bool unpack_ranges(kith_unpacker *in, kith_intake *intake)
{
    size_t n_values = 2 * intake->original->scaling.n_features;
    intake->ranges = kith_allocate(n_values, sizeof *intake->ranges);
    for (size_t i = 0; intake->ranges && i < n_values; i++)
        intake->ranges[i] = unpack_finite(in);
    return intake->ranges != NULL;
}

static kith_status unpack_intake(kith_unpacker *sections, const char *source,
                                 kith_snapshot *snapshot, kith_error *error)
{
    kith_unpacker *in = &sections[KITH_SECTION_PROJECTION];
    kith_intake *intake = snapshot->intake = kith_intake_allocate();
    kith_snapshot *original = intake ? intake->original = calloc(1, sizeof *original) : NULL;
    if (!original)
        return kith_file_no_memory(source, error);
    kith_status status =
        kith_table_unpack(&sections[KITH_SECTION_ORIGINAL], source, &original->table, error);
    sections[KITH_SECTION_ORIGINAL].failed |= !original->table;
    if (status || !original->table) {
        in->n_left = 0; /* it is not to blame */
        return status;
    }
    if (!kith_roles_unpack(in, original) || !kith_scaling_unpack(in, &original->scaling) ||
        !unpack_ranges(in, intake))
        return kith_file_no_memory(source, error);
    in->failed |= original->coordinates != KITH_NO_COORDINATES;
    if (in->failed || (status = kith_snapshot_finish(KITH_OK, &intake->original, error)))
        return status;
    return unpack_projector(in, snapshot->shrinkage.projection, intake)
               ? KITH_OK
               : kith_file_no_memory(source, error);
}

kith_status kith_shrinkage_unpack(kith_unpacker *sections, const char *source,
                                  kith_snapshot *snapshot, kith_error *error)
{
    kith_unpacker *in = &sections[KITH_SECTION_SHRINKAGE];
    bool has_points = sections[KITH_SECTION_PROJECTION].at || sections[KITH_SECTION_ORIGINAL].at;
    if (!in->at && !has_points)
        return KITH_OK;
    kith_shrinkage *shrinkage = &snapshot->shrinkage;
    kith_status status = kith_methods_unpack(in, source, shrinkage, error);
    shrinkage->is_shrunken = true;
    shrinkage->n_rows_before = kith_unpack_integer(in, 8);
    shrinkage->n_features_before = kith_unpack_integer(in, 8);
    has_points |=
        shrinkage->projection != KITH_PROJECT_NONE || shrinkage->pruning == KITH_PRUNE_CENTRES;
    return status || in->failed || !has_points ? status
                                               : unpack_intake(sections, source, snapshot, error);
}
