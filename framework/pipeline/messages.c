#include "pipeline/messages.h"

#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { REFRESH_MICROSECONDS = 100000, TASK_SLOTS = 64 };

static const char *const ERASE_LINE = "\r\033[K";

/* The first sighting of a task, from which its speed is measured. */
typedef struct {
    guint name;
    gint64 time;
    size_t done;
} sighting;

static struct {
    pthread_mutex_t lock;
    bool showing;
    gint64 next_refresh;
    sighting tasks[TASK_SLOTS];
} screen = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char *printable(char *text) {
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n')
            *at = '?';
    return text;
}

void message_print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pthread_mutex_lock(&screen.lock);
    fprintf(stderr, "%s%s\n", screen.showing ? ERASE_LINE : "", printable(text));
    screen.showing = false;
    pthread_mutex_unlock(&screen.lock);
}

bool progress_due(void) {
    const gint64 now = g_get_monotonic_time();
    pthread_mutex_lock(&screen.lock);
    const bool due = now >= screen.next_refresh;
    if (due)
        screen.next_refresh = now + REFRESH_MICROSECONDS;
    pthread_mutex_unlock(&screen.lock);
    return due && isatty(STDERR_FILENO);
}

void progress_show(const char *speaker, const char *task, size_t done, size_t total) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s", speaker, task);
    const sighting now = {g_str_hash(line->str), g_get_monotonic_time(), done};
    g_string_append_printf(line, " %zu/%zu", done, total);
    struct winsize window = {0};
    const int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0
                          ? window.ws_col - 1
                          : 79;
    pthread_mutex_lock(&screen.lock);
    sighting *first = &screen.tasks[now.name % TASK_SLOTS];
    if (first->name != now.name || done < first->done)
        *first = now;
    if (done > first->done && total > done) {
        const double pace = (double)(now.time - first->time) / (double)(done - first->done);
        const long left = (long)(pace * (double)(total - done) / G_USEC_PER_SEC) + 1;
        g_string_append_printf(line, ", %ld:%02ld left", left / 60, left % 60);
    }
    fprintf(stderr, "%s%.*s", ERASE_LINE, width, g_strdelimit(printable(line->str), "\n", ' '));
    screen.showing = true;
    pthread_mutex_unlock(&screen.lock);
}
