/* The model files of IGoR and OLGA. */
#ifndef MODEL_IGOR_H
#define MODEL_IGOR_H

#include <vdjflow/files.h>

#include "recombination/lib/model.h"

/* How the files name an event. The priorities put the tables in the order of `event`. */
typedef struct {
    const char *type, *genes, *side;
    int priority;
    const char *nickname;
} igor_event;

/* NULL for the events that a VJ model lacks. */
const igor_event *igor_event_of(event which, bool has_d);

/* What the marginals file needs to know from the parms file, for each event. */
typedef struct {
    char *nicknames[EVENT_COUNT];
    GArray *columns[EVENT_COUNT]; /* the model's column for each index in the files */
    bool hypermutation;           /* the error model was position-dependent */
} igor_layout;

void igor_layout_clear(igor_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(igor_layout, igor_layout_clear)

/* An allocated model with no probabilities yet. */
model *igor_read_parms(const vf_file *file, igor_layout *layout, vf_error *error);
bool igor_read_marginals(const vf_file *file, const igor_layout *layout, model *m, vf_error *error);
/* Sets the anchors and functions of the alleles that the file lists. */
bool igor_read_anchors(const vf_file *file, model *m, segment part, vf_error *error);

/* Writes the files of both tools into a folder. */
bool igor_write(const model *m, const char *folder, vf_error *error);

#endif
