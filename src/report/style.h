/* The CSS of every page. */
#ifndef KITH_REPORT_STYLE_H
#define KITH_REPORT_STYLE_H

extern const char kith_style_sheet[];

#endif
