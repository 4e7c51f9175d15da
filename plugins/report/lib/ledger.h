/* Distinct names in order of first appearance, each with a running total. */
#ifndef REPORT_LEDGER_H
#define REPORT_LEDGER_H

#include <glib.h>
#include <vdjflow/base.h>

typedef struct ledger ledger;

ledger *ledger_new(void);
void ledger_free(ledger *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ledger, ledger_free)

/* Adds to a name's total, and returns the name's position. */
size_t ledger_add(ledger *names, vf_text name, double amount);

size_t ledger_size(const ledger *names);
const char *ledger_name(const ledger *names, size_t position);
double ledger_total(const ledger *names, size_t position);
/* 0 for a name that is not there. */
double ledger_total_of(const ledger *names, vf_text name);

/* A new ledger of the names with the largest totals, largest first. */
ledger *ledger_largest(const ledger *names, size_t most);

#endif
