/* The sections of the present version. */
#ifndef KITH_MODEL_FILE_SECTIONS_H
#define KITH_MODEL_FILE_SECTIONS_H

#include "model/file/container.h"
#include "model/model.h"

enum {
    KITH_SECTION_PARAMETERS,
    KITH_SECTION_SCHEMA,
    KITH_SECTION_SHRINKAGE,
    KITH_SECTION_FROZEN,
    KITH_SECTION_TRANSFORMS,
    /* The rest grow with the rows. */
    KITH_SECTION_NUMBERS,
    KITH_SECTION_TABLES, /* one for each stored table */
    KITH_N_SECTIONS = KITH_SECTION_TABLES + KITH_N_STORED_TABLES,
};

static inline kith_section_list kith_sections(void)
{
    static const char *const tags[KITH_N_SECTIONS] = {"PARM", "SCHM", "SHRK", "FROZ", "XFRM",
                                                      "NUMS", "FEAT", "LABL", "IDEN", "GRUP"};
    return (kith_section_list){tags, KITH_N_SECTIONS};
}

#endif
