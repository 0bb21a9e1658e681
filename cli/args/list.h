/* Values with commas between them. */
#ifndef KITH_CLI_ARGS_LIST_H
#define KITH_CLI_ARGS_LIST_H

#include <stddef.h>

typedef struct {
    char **items;
    size_t n_items;
    char *storage;
} text_list;

/* Drops empty items and the spaces around each. "\," is a comma within an item. */
text_list list_split(const char *text);
void list_free(text_list *list);

#endif
