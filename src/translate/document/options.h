/* A checked request, with its defaults settled. It outlives the documents of its job. */
#ifndef SL_TRANSLATE_DOCUMENT_OPTIONS_H
#define SL_TRANSLATE_DOCUMENT_OPTIONS_H

#include "neural/model/model.h"
#include "searchlight/limits.h"
#include "translate/align/profile.h"
#include "translate/guards/glossary.h"

/* Those that report on the inside of one run of a text. */
static inline bool sl_task_looks_inside(sl_task task) {
    return task == SL_INSPECT || task == SL_EXPLAIN || task == SL_HEADS;
}

/* They all read a text into the same tokens, whatever else a request holds, so that a position means one
 * thing. */
static inline bool sl_task_shows_positions(sl_task task) {
    return task == SL_TOKENIZE || sl_task_looks_inside(task);
}

typedef struct {
    int source_limit, target_limit; /* tokens in one sequence */
    int prompt_padding;             /* tokens that the prompt counts for, beyond its own, by its bytes */
    sl_phrases keep[2];             /* by sl_side_name */
    sl_normal_form forms[2];        /* likewise, but for their spacing */
    sl_glossary glossary;
    sl_alignment_method gaze; /* the heads that look at the word about to be written */
} sl_shared;

typedef struct {
    const sl_request *request;
    const sl_limits *limits;
    const sl_model *model;
    sl_frame frame;
    bool guards;
    int beam;                      /* the request's, or the model's own */
    bool samples;                  /* so its search is not to be steered or widened */
    const sl_profile *profile;     /* the request's heads or the model's; NULL without attention */
    const sl_profile *own_profile; /* the model's, whatever the request says; it steers the guards */
    sl_budget *budget;
    sl_shared shared;
} sl_document_options;

#endif
