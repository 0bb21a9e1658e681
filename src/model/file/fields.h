/* Parts of a model file that are the same in every version. Choices are stored by name, so that
 * enums are free to change. Unsound values fail the reader. */
#ifndef KITH_MODEL_FILE_FIELDS_H
#define KITH_MODEL_FILE_FIELDS_H

#include "model/file/container.h"
#include "model/model.h"

/* A file being read. */
typedef struct {
    const char *source;
    kith_name unknown; /* a name that no value has, if there was one */
} kith_file_reading;

/* Fails if a name was unknown. */
kith_status kith_check_names(const kith_file_reading *file, kith_error *error);

kith_task kith_read_task(kith_file_reading *file, kith_reader *reader);

/* Those that were asked for, and then those that were applied; but not their recalls. */
void kith_write_parameters(const kith_model *model, kith_writer *writer);
void kith_read_parameters(kith_file_reading *file, kith_reader *reader, kith_model *model);
void kith_read_recalls(kith_reader *reader, kith_model *model);

/* Likewise, the parameters of what follows the vote, which version 1 lacks. */
void kith_write_decisions(const kith_model *model, kith_writer *writer);
void kith_read_decisions(kith_reader *reader, kith_model *model);

/* Nothing for a model that was not shrunk. */
void kith_write_shrinkage(const kith_shrinkage *shrinkage, kith_writer *writer);
void kith_read_shrinkage(kith_file_reading *file, kith_reader *reader, kith_shrinkage *shrinkage);

void kith_write_numbers(const kith_model *model, kith_writer *writer);

/* For a model that has its table of features. False if there is no memory. */
bool kith_read_numbers(kith_reader *reader, kith_model *model);

/* The sections of the present version. */

enum {
    KITH_SECTION_PARAMETERS,
    KITH_SECTION_SCHEMA,
    KITH_SECTION_SHRINKAGE,
    KITH_SECTION_FROZEN,
    KITH_SECTION_TRANSFORMS,
    KITH_SECTION_VECTORS,
    /* The rest grow with the rows. */
    KITH_SECTION_NUMBERS,
    KITH_SECTION_TABLES, /* one for each stored table */
    /* The arrays of a model of vectors, which has no table of features. */
    KITH_SECTION_VALUES = KITH_SECTION_TABLES + KITH_N_STORED_TABLES,
    KITH_SECTION_INDEX,
    KITH_N_SECTIONS,
};

static inline kith_section_list kith_sections(void)
{
    static const char *const tags[KITH_N_SECTIONS] = {"PARM", "SCHM", "SHRK", "FROZ", "XFRM",
                                                      "VECT", "NUMS", "FEAT", "LABL", "IDEN",
                                                      "GRUP", "TIME", "VALS", "INDX"};
    return (kith_section_list){tags, KITH_N_SECTIONS, KITH_N_SECTIONS - KITH_SECTION_VALUES};
}

/* Fills in an empty model from a file of version 1, ready for kith_model_assemble. */
kith_status kith_read_version_1(const kith_container *file, kith_model *model, kith_error *error);

#endif
