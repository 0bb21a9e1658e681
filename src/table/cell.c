#include "table/cell.h"

#include "base/fold.h"
#include "base/utf8.h"
#include "table/limits.h"

/* Matched exactly: "Na" is sodium and "Nan" a name. */
static const char *const missing_spellings[] = {"",    "?",    "NA",   "N/A",  "n/a",  "NaN",
                                                "nan", "#N/A", "NULL", "null", "<NA>", "NaT"};

kith_number kith_cell_interpret(kith_span text)
{
    text = kith_span_trim(text);
    kith_number number;
    if (text.n_bytes > 0 && kith_number_parse(text.start, &number) == text.start + text.n_bytes)
        return number;
    for (size_t i = 0; i < sizeof missing_spellings / sizeof *missing_spellings; i++)
        if (kith_span_equals(text, kith_span_of(missing_spellings[i])))
            return (kith_number){.style = (uint8_t)(KITH_STYLE_MISSING + i)};
    return (kith_number){.style = KITH_STYLE_WORD};
}

const char *kith_missing_spelling(uint8_t style)
{
    return missing_spellings[style - KITH_STYLE_MISSING];
}

int kith_flag_value(const char *text)
{
    return kith_equals_any_case(text, "true") ? 1 : kith_equals_any_case(text, "false") ? 0 : -1;
}

const kith_flaw *kith_cell_check(kith_span text)
{
    _Static_assert(KITH_MAX_CELL_MIB == 1, "the message states the limit");
    static const kith_flaw too_long = {
        .text = "the cell is longer than 1 MiB, the limit: look for a stray quote"};
    static const kith_flaw not_utf8 = {"the text is not UTF-8: save the file as CSV UTF-8",
                                       KITH_CODE_NOT_UTF8, KITH_SETTING_ENCODING};
    if (text.n_bytes > (size_t)KITH_MAX_CELL_MIB << 20)
        return &too_long;
    return kith_utf8_is_valid(text.start, text.n_bytes) ? NULL : &not_utf8;
}
