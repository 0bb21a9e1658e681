/* Saving and loading, beyond the public functions. */
#ifndef KITH_MODEL_FILE_FILE_H
#define KITH_MODEL_FILE_FILE_H

#include <kith/model.h>

/* As kith_model_save, but a model of vectors leaves out its index, which suits one machine. */
kith_status kith_model_save_portably(const kith_model *model, kith_write_fn *write, void *context,
                                     kith_error *error);

/* The length of that file, if the model had `growth` times as many rows. */
kith_status kith_model_file_bytes(const kith_model *model, double growth, size_t *n_bytes,
                                  kith_error *error);

/* As kith_model_load, with `may_map`, from an open file. `*out` is NULL if it cannot be mapped, or
 * does not start like a model. */
kith_status kith_model_map(int descriptor, const kith_load_options *options, kith_model **out,
                           kith_error *error);

#endif
