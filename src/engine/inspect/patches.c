#include "engine/inspect/patches.h"

#include "base/status.h"
#include "engine/inspect/aside.h"
#include "engine/request/edits.h"
#include "engine/turns.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct sl_patches {
    sl_action action;
    sl_edit *edits; /* the policy's, in which each patch gains its `rows` and then its `values` */
    int read;       /* of those */
    int running;
    int64_t tokens;
} sl_patches;

typedef struct {
    sl_run run;
    sl_edit *edit;
} donor;

sl_status sl_fit_edits(sl_job *job, sl_run *run, sl_error *error) {
    sl_sequence *sequence = &run->sequence;
    sl_edits edits = job->policy.edits;
    edits.list = job->patches ? job->patches->edits : edits.list;
    sl_job_item *item = &job->items[run->action.item];
    SL_TRY(sl_edits_fit(edits, sequence->ids.count,
                        sequence->options.whole ? sequence->options.forced.count : 0, &job->arena,
                        &item->edits, error));
    sequence->probe.edits = item->edits;
    return SL_OK;
}

void sl_run_when_patched(sl_job *job, sl_run *run) {
    if (job->patches)
        job->items[run->action.item].held = run;
    else
        sl_job_run(job, run);
}

static sl_status release_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)action;
    int index = job->patches->read++;
    *more = index < job->request.item_count;
    sl_run *run = *more ? job->items[index].held : NULL;
    if (run && sl_fit_edits(job, run, error) != SL_OK)
        sl_job_fail(job, index, error);
    else if (run)
        sl_job_run(job, run);
    return SL_OK;
}

static sl_status keep_states(sl_job *job, sl_edit *edit, const sl_trace *trace, sl_error *error) {
    const sl_model_info *info = &trace->model->info;
    bool encoder = edit->attention == SL_ENCODER;
    int layers = edit->layers.values ? edit->layers.count : encoder ? info->encoder_layers : info->layers;
    edit->rows = encoder ? trace->source->length : trace->steps;
    size_t width = (size_t)info->width;
    float *states = SL_NEW(&job->arena, float, (size_t)layers *(size_t)edit->rows *width);
    if (!states)
        return sl_no_memory(error);
    edit->values.values = states;
    for (int at = 0; at < layers; at++) {
        int depth = 1 + (edit->layers.values ? edit->layers.values[at] : at);
        for (int token = 0; token < edit->rows; token++, states += width)
            memcpy(states, trace->model->architecture->layers->state(trace, edit->attention, depth, token),
                   width * sizeof *states);
    }
    return SL_OK;
}

static sl_status read_donor(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)more;
    donor *from = SL_CONTAINER(action, donor, run.action);
    sl_patches *patches = job->patches;
    sl_trace trace;
    if (!sl_sequence_trace(&from->run.sequence, &from->run.scratch, &trace))
        return sl_no_memory(error);
    SL_TRY(keep_states(job, from->edit, &trace, error));
    if (--patches->running)
        return SL_OK;
    patches->read = 0;
    patches->action.perform = release_some;
    sl_job_defer(job, &patches->action);
    return SL_OK;
}

static sl_status start_donor(sl_job *job, sl_edit *edit, const char *field, sl_error *error) {
    const sl_model *model = job->policy.text.model;
    int64_t limit = job->context->limits->request_tokens;
    bool encoder = edit->attention == SL_ENCODER;
    sl_sequence_plan plan;
    SL_TRY(sl_aside_read(job, &edit->from, field, &plan, error));
    if (!plan.source.values)
        return sl_fail(error, SL_INVALID,
                       "%s.text has nothing to translate, so the model would not run; set guards to false",
                       field);
    if ((job->patches->tokens += plan.source.count + plan.forced.count) > limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "%s: the patches' texts have more tokens than the limit of %" PRId64
                       " in a request (limits.request_tokens); send fewer",
                       field, limit);
    if (encoder) /* one step is the least that a sequence takes */
        plan =
            (sl_sequence_plan){.source = plan.source, .forced = {&model->generation.end, 1}, .whole = true};
    edit->rows = encoder ? plan.source.count : plan.whole ? plan.forced.count : 0;
    donor *from = SL_NEW(&job->arena, donor, 1);
    if (!from)
        return sl_no_memory(error);
    *from = (donor){.run.action = {.perform = read_donor, .item = SL_WHOLE_JOB},
                    .run.sequence = {.model = model,
                                     .ids = plan.source,
                                     .probe = {.encoder_hidden = encoder, .decoder_hidden = !encoder}},
                    .edit = edit};
    SL_TRY(sl_policy_search(&job->policy, &plan, &from->run.sequence.options, error));
    job->patches->running++;
    sl_job_run(job, &from->run);
    return SL_OK;
}

static sl_status read_some(sl_job *job, sl_action *action, bool *more, sl_error *error) {
    (void)action;
    int index = job->patches->read++;
    *more = index + 1 < job->policy.edits.count;
    sl_edit *edit = &job->patches->edits[index];
    char field[32];
    snprintf(field, sizeof field, "edits[%d].from", index);
    return edit->kind == SL_EDIT_PATCH ? start_donor(job, edit, field, error) : SL_OK;
}

sl_status sl_patches_prepare(sl_job *job, sl_error *error) {
    sl_edits edits = job->policy.edits;
    bool any = false;
    for (int at = 0; at < edits.count; at++)
        any |= edits.list[at].kind == SL_EDIT_PATCH;
    if (!any)
        return SL_OK;
    sl_patches *patches = job->patches = SL_NEW(&job->arena, sl_patches, 1);
    if (!patches || !(patches->edits = (sl_edit *)sl_arena_copy(&job->arena, edits.list,
                                                                (size_t)edits.count * sizeof(sl_edit))))
        return sl_no_memory(error);
    patches->action = (sl_action){.perform = read_some, .item = SL_WHOLE_JOB};
    sl_job_defer(job, &patches->action);
    return SL_OK;
}
