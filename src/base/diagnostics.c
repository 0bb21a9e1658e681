#include "base/diagnostics.h"

#include "base/dictionary.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct kith_diagnostics_state {
    size_t item_capacity;
    kith_dictionary messages;      /* those of kith_diagnose */
    kith_dictionary findings;      /* keyed by code, column and source */
    kith_occurrences *occurrences; /* of each finding */
    size_t occurrence_capacity;
    bool has_lost; /* something, for want of memory */
} diagnostics_state;

/* Stands for a state that could not be allocated. It is never written. */
static diagnostics_state no_memory = {.has_lost = true};

/* NULL if nothing can be recorded. */
static diagnostics_state *state_of(kith_diagnostics *diagnostics)
{
    if (!diagnostics)
        return NULL;
    if (!diagnostics->state)
        diagnostics->state = calloc(1, sizeof(diagnostics_state));
    if (!diagnostics->state)
        diagnostics->state = &no_memory;
    return diagnostics->state->has_lost ? NULL : diagnostics->state;
}

/* Takes over the item's message, and returns its number from 1; or 0 on failure. */
static size_t append(kith_diagnostics *diagnostics, kith_diagnostic item)
{
    if (!kith_reserve(&diagnostics->items, &diagnostics->state->item_capacity,
                      diagnostics->n_items + 1, sizeof item)) {
        diagnostics->state->has_lost = true;
        free(item.message);
        return 0;
    }
    diagnostics->items[diagnostics->n_items] = item;
    return ++diagnostics->n_items;
}

void kith_diagnose(kith_diagnostics *diagnostics, kith_severity severity, kith_cause cause,
                   const char *format, ...)
{
    diagnostics_state *state = state_of(diagnostics);
    if (!state)
        return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    state->has_lost = vasprintf(&message, format, arguments) < 0;
    va_end(arguments);
    if (state->has_lost)
        return;
    size_t n_known = state->messages.n_keys;
    state->has_lost = kith_dictionary_add(&state->messages, kith_span_of(message)) < 0;
    if (state->messages.n_keys > n_known)
        append(diagnostics, (kith_diagnostic){severity, message, cause});
    else
        free(message);
}

kith_occurrences *kith_occurrences_find(kith_diagnostics *diagnostics, kith_code code,
                                        const char *source, size_t column)
{
    diagnostics_state *state = state_of(diagnostics);
    if (!state)
        return NULL;
    size_t n_known = state->findings.n_keys;
    char *key;
    int32_t finding = -1;
    if (kith_reserve(&state->occurrences, &state->occurrence_capacity, n_known + 1,
                     sizeof *state->occurrences) &&
        asprintf(&key, "%d %zu %s", (int)code, column, source ? source : "") >= 0) {
        finding = kith_dictionary_add(&state->findings, kith_span_of(key));
        free(key);
    }
    state->has_lost = finding < 0;
    if (state->has_lost)
        return NULL;
    if ((size_t)finding == n_known)
        state->occurrences[finding] = (kith_occurrences){0};
    return &state->occurrences[finding];
}

void kith_occurrences_add_example(kith_occurrences *seen, const char *text)
{
    if (!seen || seen->examples.n_items > KITH_LIST_ITEMS)
        return;
    kith_phrase quoted = kith_quote(text);
    if (!strstr(seen->examples.phrase.text, quoted.text))
        kith_list_add(&seen->examples, quoted);
}

void kith_occurrences_report(kith_diagnostics *diagnostics, kith_occurrences *seen,
                             kith_severity severity, kith_cause cause, const char *format, ...)
{
    diagnostics_state *state = state_of(diagnostics);
    if (!state || !seen)
        return;
    kith_diagnostic item = {.severity = severity, .cause = cause};
    va_list arguments;
    va_start(arguments, format);
    state->has_lost = vasprintf(&item.message, format, arguments) < 0;
    va_end(arguments);
    if (state->has_lost)
        return;
    if (seen->item) {
        free(diagnostics->items[seen->item - 1].message);
        diagnostics->items[seen->item - 1] = item;
    } else {
        seen->item = append(diagnostics, item);
    }
}

void kith_occurrences_withdraw(kith_diagnostics *diagnostics, kith_occurrences *seen)
{
    diagnostics_state *state = state_of(diagnostics);
    if (!state || !seen || !seen->item)
        return;
    const size_t item = seen->item;
    seen->item = 0;
    free(diagnostics->items[item - 1].message);
    memmove(&diagnostics->items[item - 1], &diagnostics->items[item],
            (diagnostics->n_items-- - item) * sizeof *diagnostics->items);
    for (size_t i = 0; i < state->findings.n_keys; i++)
        state->occurrences[i].item -= state->occurrences[i].item > item;
}

kith_status kith_diagnostics_check(const kith_diagnostics *diagnostics, kith_status status,
                                   kith_error *error)
{
    if (!status && diagnostics && diagnostics->state && diagnostics->state->has_lost)
        return kith_fail_memory(error, "for a diagnostic");
    return status;
}

void kith_diagnostics_free(kith_diagnostics *diagnostics)
{
    if (!diagnostics)
        return;
    for (size_t i = 0; i < diagnostics->n_items; i++)
        free(diagnostics->items[i].message);
    free(diagnostics->items);
    diagnostics_state *state = diagnostics->state;
    if (state && state != &no_memory) {
        kith_dictionary_release(&state->messages);
        kith_dictionary_release(&state->findings);
        free(state->occurrences);
        free(state);
    }
    *diagnostics = (kith_diagnostics){0};
}
