/* A job whose texts do not all go straight through one model. Texts in one language form a group, and the
 * groups run one after another, each as one child job or, through the pivot language, as two. */
#ifndef SL_ENGINE_ROUTE_GROUPS_H
#define SL_ENGINE_ROUTE_GROUPS_H

#include "engine/job.h"
#include "engine/route/choose.h"

typedef struct {
    const char *source_lang, *target_lang;
    sl_model_route route;
    const sl_error *refusal; /* why it has no route, or NULL */
    int *items;              /* indices of the job's */
    int count;
} sl_group;

/* For an action. It defers it all. The job has its items, and `groups` is borrowed. */
sl_status sl_job_run_groups(sl_job *job, sl_group *groups, int count, sl_error *error);

#endif
