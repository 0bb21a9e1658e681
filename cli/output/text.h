/* The room that users' text takes in a terminal, once it is made safe to show. */
#ifndef KITH_CLI_OUTPUT_TEXT_H
#define KITH_CLI_OUTPUT_TEXT_H

#include "report/glyph.h"

size_t glyph_width(const kith_glyph *shown);
size_t text_width(const char *text);

#endif
