#include "commands/steps/steps.h"

#include "base/memory.h"
#include "base/system/limits.h"

enum {
    PLENTY_BYTES = 256 << 20, /* for all but the index */
    USUAL_PART_BYTES = 8 << 20,
    MIN_PART_BYTES = 1 << 10,
    PARTS_IN_BUDGET = 16, /* a part is held as text, as cells and as a matrix */
    /* In blocks, each part costs an indexing of all rows, so a pipe is given longer to fill it. */
    BLOCKS_PATIENCE_MS = 2000,
};

void budget_limit_threads(const settings *asked)
{
    size_t n_threads = kith_threads_within_limits();
    if (asked->n_threads || n_threads >= kith_threads_get())
        return;
    kith_threads_set(n_threads);
    log_choice("using %zu thread%s, as the stacks of more would not fit the limit on memory "
               "(--threads)",
               n_threads, kith_plural(n_threads));
}

static size_t find_budget(const settings *asked)
{
    return asked->memory_bytes ? asked->memory_bytes : kith_memory_budget();
}

/* Errs high: only the index knows. The width of sparse rows says little of their size. */
static bool may_need_blocks(const session *work, size_t budget)
{
    const kith_table_info *table = kith_table_describe(work->second.like);
    size_t n_rows = table->n_rows, n_columns = table->is_sparse ? 0 : table->n_columns;
    if (work->is_loaded) {
        kith_model_info model = kith_model_describe(work->model);
        n_rows = model.n_rows;
        n_columns = model.shrinkage.holds_points ? model.n_columns : n_columns;
    }
    return n_rows > budget / (128 + 10 * n_columns);
}

size_t budget_for_index(const session *work)
{
    size_t budget = find_budget(work->asked);
    bool is_plenty = budget >= PLENTY_BYTES && !may_need_blocks(work, budget);
    return is_plenty ? work->asked->memory_bytes : budget;
}

kith_stream_options budget_for_stream(const session *work)
{
    size_t budget = find_budget(work->asked);
    size_t part_bytes = kith_max(budget / PARTS_IN_BUDGET, MIN_PART_BYTES);
    if (may_need_blocks(work, budget))
        return (kith_stream_options){.part_bytes = part_bytes, .patience_ms = BLOCKS_PATIENCE_MS};
    return (kith_stream_options){.part_bytes = kith_min(part_bytes, USUAL_PART_BYTES)};
}
