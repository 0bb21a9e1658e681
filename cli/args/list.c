#include "args/list.h"

#include "output/log.h"

#include <stdlib.h>
#include <string.h>

text_list list_split(const char *text)
{
    size_t n_bytes = strlen(text) + 1;
    text_list list = {.items = or_exit(calloc(n_bytes, sizeof *list.items)),
                      .storage = or_exit(malloc(n_bytes))};
    for (char *end = list.storage; *(text += strspn(text, ", "));) {
        char *item = list.items[list.n_items++] = end;
        for (; *text && *text != ','; text++) {
            text += text[0] == '\\' && text[1] == ',';
            *end++ = *text;
        }
        while (end > item && end[-1] == ' ')
            end--;
        *end++ = '\0';
    }
    return list;
}

void list_free(text_list *list)
{
    free(list->items);
    free(list->storage);
}
