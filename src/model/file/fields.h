/* Parts of a model file that are the same in every version. Choices are stored by name, so that
 * enums are free to change. Unsound values fail the reader. */
#ifndef KITH_MODEL_FILE_FIELDS_H
#define KITH_MODEL_FILE_FIELDS_H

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

/* Nothing for a model that was not shrunk. */
void kith_write_shrinkage(const kith_shrinkage *shrinkage, kith_writer *writer);
void kith_read_shrinkage(kith_file_reading *file, kith_reader *reader, kith_shrinkage *shrinkage);

void kith_write_numbers(const kith_model *model, kith_writer *writer);

/* For a model that has its table of features. False if there is no memory. */
bool kith_read_numbers(kith_reader *reader, kith_model *model);

#endif
