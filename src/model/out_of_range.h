/* The far values that kith_model_note_far_values has found in the parts of a file so far. */
#ifndef KITH_MODEL_OUT_OF_RANGE_H
#define KITH_MODEL_OUT_OF_RANGE_H

typedef struct kith_far_values kith_far_values;

/* NULL if there is no memory. */
kith_far_values *kith_far_values_create(void);
void kith_far_values_free(kith_far_values *far);

#endif
