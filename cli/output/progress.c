#include "output/progress.h"

#include "base/message.h"
#include "base/parallel.h"
#include "output/log.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MAX_CELLS = 30, TEXT_COLUMNS = 36, USUAL_COLUMNS = 80 };

/* A bar that flashes by tells nobody anything. */
static const double delay_seconds = 0.3;
static const double redraw_seconds = 0.1;

static struct {
    bool enabled;
    const char *activity;
    double start_seconds, next_draw_seconds;
    double from, to;
    int n_columns_drawn;
} bar;

int terminal_columns(int descriptor, int otherwise)
{
    struct winsize size;
    bool known = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : otherwise;
}

/* Uses only carriage returns and spaces, which every terminal understands. */
static void draw(double share, double elapsed_seconds)
{
    int n_columns = terminal_columns(STDERR_FILENO, USUAL_COLUMNS) - 1; /* a full line would wrap */
    int n_cells = n_columns - TEXT_COLUMNS;
    n_cells = n_cells > MAX_CELLS ? MAX_CELLS : n_cells;
    char cells[MAX_CELLS + 1] = "";
    for (int i = 0; i < n_cells; i++)
        cells[i] = i < (int)(share * n_cells) ? '#' : '.';

    kith_phrase line = kith_phrase_of("%s [%s] %3d%%", bar.activity, cells, (int)(100 * share));
    if (share > 0) {
        long seconds = 1 + (long)(elapsed_seconds * (1 - share) / share);
        kith_phrase_append(&line, "  %ld:%02ld left", seconds / 60, seconds % 60);
    }
    int n_covered = bar.n_columns_drawn < n_columns ? bar.n_columns_drawn : n_columns;
    bar.n_columns_drawn = fprintf(stderr, "\r%-*.*s", n_covered, n_columns, line.text) - 1;
    (void)fflush(stderr);
}

void progress_begin(const char *activity)
{
    progress_erase();
    bar.enabled = log_least_level <= LOG_CHOICE && isatty(STDERR_FILENO);
    bar.activity = activity;
    progress_narrow(0, 1);
    bar.start_seconds = kith_seconds_now();
    bar.next_draw_seconds = bar.start_seconds + delay_seconds;
}

void progress_narrow(double from, double to)
{
    bar.from = from;
    bar.to = to;
}

static bool show_progress(void *context, size_t n_done, size_t n_total)
{
    (void)context;
    double now = kith_seconds_now();
    if (bar.enabled && n_total > 0 && bar.to > 0 && now >= bar.next_draw_seconds) {
        draw(bar.from + (bar.to - bar.from) * (double)n_done / (double)n_total,
             now - bar.start_seconds);
        bar.next_draw_seconds = now + redraw_seconds;
    }
    return true;
}

const kith_run with_progress = {.progress = show_progress};

void progress_erase(void)
{
    if (bar.n_columns_drawn <= 0)
        return;
    (void)fprintf(stderr, "\r%*s\r", bar.n_columns_drawn, "");
    (void)fflush(stderr);
    bar.n_columns_drawn = 0;
}
