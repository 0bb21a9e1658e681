/* What a column's name says about it. A name may be NULL. */
#ifndef KITH_SCHEMA_NAMES_H
#define KITH_SCHEMA_NAMES_H

#include <stdbool.h>

/* Whether `word`, in lower case, is a whole word of the name: "id" is one of "PassengerId" and
 * "ID_no", but not of "acid". */
bool kith_name_has_word(const char *name, const char *word);

/* It has the word "id", or ends in a usual compound such as "userid". */
bool kith_name_is_id(const char *name);

/* "Invoice No" or "sample_number", but not "number_of_staff". */
bool kith_name_is_serial(const char *name);

/* "income", "Sale Price" or "weight_kg". */
bool kith_name_is_amount(const char *name);

/* "patient", "Subject#" or "customer_no", but not "customer_type". */
bool kith_name_is_of_individuals(const char *name);

typedef enum {
    KITH_NAMES_NO_TIME,
    KITH_MENTIONS_TIME, /* "cook_time" or "event_ts" */
    KITH_NAMES_TIME,    /* "Time" or "time_ms" */
    KITH_NAMES_YEAR,
} kith_time_name;

kith_time_name kith_name_of_time(const char *name);

#endif
