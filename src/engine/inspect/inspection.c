#include "engine/inspect/inspection.h"

#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/explain/methods.h"
#include "engine/inspect/patches.h"

#include <string.h>

static sl_status start_record(sl_job *job, sl_job_item *item, const sl_sequence *sequence, sl_error *error) {
    if (sequence) {
        const sl_search_options *options = &sequence->options;
        int least_steps =
            SL_MIN(SL_MAX(SL_MAX(options->forced.count, options->min_tokens), 1), options->max_tokens);
        int64_t numbers = sl_record_numbers(&job->policy, sequence->ids.count, least_steps);
        if (numbers > job->context->limits->reply_numbers)
            return sl_fail_reply_numbers(job, numbers, error);
    }
    return sl_record_start(&item->record, &job->policy, item->result.sentences,
                           sequence ? sequence->options.max_tokens : 0, error);
}

sl_status sl_inspection_start(sl_job *job, int item, sl_run *run, sl_error *error) {
    sl_sequence *sequence = run ? &run->sequence : NULL;
    if (run)
        SL_TRY(sl_fit_edits(job, run, error));
    SL_TRY(job->request.task == SL_INSPECT
               ? start_record(job, &job->items[item], sequence, error)
               : sl_analysis_start(job, item, sl_analyser_for(&job->request), sequence, error));
    if (run)
        sl_run_when_patched(job, run);
    return SL_OK;
}

static bool is_reached(const sl_edit *edit, int steps) {
    for (int at = 0; at < edit->steps.count; at++)
        if (edit->steps.values[at] < steps)
            return true;
    return steps > 0 && !edit->steps.values;
}

static sl_status warn_of_unused_edits(sl_job *job, sl_sentence *sentence, sl_error *error) {
    sl_edits edits = job->policy.edits;
    int steps = sentence->best.target.count, unused = 0;
    for (int at = 0; at < edits.count; at++)
        unused += !is_reached(&edits.list[at], steps);
    if (!unused)
        return SL_OK;
    sl_warning *warnings = SL_NEW(&job->arena, sl_warning, sentence->warning_count + unused);
    if (!warnings)
        return sl_no_memory(error);
    if (sentence->warning_count)
        memcpy(warnings, sentence->warnings, (size_t)sentence->warning_count * sizeof *warnings);
    sentence->warnings = warnings;
    for (int at = 0; at < edits.count; at++) {
        if (is_reached(&edits.list[at], steps))
            continue;
        const char *detail =
            steps ? sl_arena_printf(&job->arena, "edits[%d] reached nothing: the last step is %d.", at,
                                    steps - 1)
                  : sl_arena_printf(&job->arena, "edits[%d] reached nothing: the model did not run.", at);
        if (!detail)
            return sl_no_memory(error);
        warnings[sentence->warning_count++] = (sl_warning){"unused_edit", detail};
    }
    return SL_OK;
}

sl_status sl_inspection_finish(sl_job *job, int index, sl_error *error) {
    sl_job_item *item = &job->items[index];
    SL_TRY(warn_of_unused_edits(job, item->result.sentences, error));
    return item->analysis ? sl_analysis_arrive(item->analysis, error) : SL_OK;
}
