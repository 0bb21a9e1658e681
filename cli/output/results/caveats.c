/* What bears on a score. It is part of the result, so no flag silences it. */
#include "output/log.h"
#include "output/results/results.h"

static void write_line(const char *heading, const char *text, const char *more, output *out)
{
    output_format(out, "%-10s", heading);
    output_text(out, text);
    output_text(out, more);
    output_string(out, "\n");
}

void caveats_write_split(const kith_caveats *caveats, output *out)
{
    if (caveats->split)
        write_line("Split", caveats->split, "", out);
}

void caveats_write_text(const kith_caveats *caveats, output *out)
{
    if (caveats->n_left_out)
        write_line("Left out", kith_left_out_in_words(caveats).text, "", out);
    for (size_t i = 0; i < caveats->n_warnings; i++)
        write_line("Warning", caveats->warnings[i].message,
                   remedy_for(&caveats->warnings[i].cause).text, out);
}

void json_caveats(json_writer *json, const kith_caveats *caveats, bool is_split)
{
    json_text(json, "target", caveats->target);
    json_open(json, "split", '{');
    json_text(json, "kind", kith_split_kind(caveats, is_split));
    json_text(json, "time", caveats->time);
    json_text(json, "group", caveats->group);
    json_count(json, "n_copies", caveats->n_copies);
    json_text(json, "description", caveats->split);
    json_close(json, '}');

    json_open(json, "left_out", '[');
    for (size_t i = 0; i < caveats->n_left_out; i++) {
        json_open(json, NULL, '{');
        json_text(json, "column", caveats->left_out[i].name);
        json_text(json, "role", kith_role_name(caveats->left_out[i].role));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "warnings", '[');
    for (size_t i = 0; i < caveats->n_warnings; i++)
        json_text(json, NULL, caveats->warnings[i].message);
    json_close(json, ']');
}
