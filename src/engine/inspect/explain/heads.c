/* Which heads matter over a set of sentences. Each sentence's own run gives every head's entropy and largest
 * weight, and one replay for each head gives what the output loses without it. The sentences' sums are added
 * in their order at the end, so the report does not depend on which finished first. */
#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/explain/methods.h"

#include <string.h>

typedef struct {
    double importance, entropy, max_weight;
} head_sums;

typedef struct {
    head_sums *sums; /* for each head reported, by attention, layer and head */
    int read;        /* of those */
    float *weights;  /* [the longer side] */
    float *encoded;  /* the source's data, for the replays that leave the encoder alone */
} surveying;

typedef struct {
    int layers, heads;
} stack_shape;

/* No layers for an attention that is not reported. */
static stack_shape shape_of(const sl_analysis *analysis, sl_attention_kind attention) {
    const sl_model_info *info = &analysis->model->info;
    if (!(analysis->job->policy.attentions & 1U << attention))
        return (stack_shape){0};
    return attention == SL_ENCODER ? (stack_shape){info->encoder_layers, info->encoder_heads}
                                   : (stack_shape){info->layers, info->heads};
}

static int count_of(const sl_analysis *analysis, sl_attention_kind attention) {
    stack_shape shape = shape_of(analysis, attention);
    return shape.layers * shape.heads;
}

static int head_count(const sl_analysis *analysis) {
    return count_of(analysis, SL_CROSS) + count_of(analysis, SL_ENCODER) + count_of(analysis, SL_DECODER);
}

static sl_site site_of(const sl_analysis *analysis, int index) {
    sl_attention_kind attention = SL_CROSS;
    for (; index >= count_of(analysis, attention); attention++)
        index -= count_of(analysis, attention);
    int heads = SL_MAX(shape_of(analysis, attention).heads, 1);
    return (sl_site){attention, 0, index / heads, index % heads};
}

static double cost(const sl_analysis *analysis, int length, int steps) {
    sl_cost pass = analysis->model->architecture->cost(analysis->model, length, steps);
    return (1 + count_of(analysis, SL_ENCODER)) * pass.encoding + (1 + head_count(analysis)) * pass.decoding;
}

static sl_status check(sl_analysis *analysis, const sl_sequence *sequence, sl_error *error) {
    (void)sequence;
    surveying *work = analysis->state = SL_NEW(&analysis->job->arena, surveying, 1);
    if (!work || !(work->sums = SL_NEW(&analysis->job->arena, head_sums, head_count(analysis))))
        return sl_no_memory(error);
    return SL_OK;
}

static sl_status begin(sl_analysis *analysis, sl_error *error) {
    surveying *work = analysis->state;
    const sl_model *model = analysis->model;
    size_t floats = model->architecture->source_floats(model, &(sl_probe){0}, analysis->source.count);
    work->encoded =
        (float *)sl_arena_copy(analysis->scratch, analysis->trace.source->data, floats * sizeof(float));
    work->weights = SL_NEW(analysis->scratch, float, SL_MAX(analysis->source.count, analysis->target.count));
    analysis->replays = head_count(analysis);
    return work->encoded && work->weights ? SL_OK : sl_no_memory(error);
}

static sl_status read_head(sl_analysis *analysis, bool *more, sl_error *error) {
    (void)error;
    surveying *work = analysis->state;
    head_sums *sums = &work->sums[work->read];
    sl_site site = site_of(analysis, work->read++);
    for (; site.step < (site.attention == SL_ENCODER ? analysis->source : analysis->target).count;
         site.step++) {
        int count = sl_analysis_weights(analysis, site, work->weights);
        float largest = 0;
        for (int at = 0; at < count; at++)
            largest = SL_MAX(largest, work->weights[at]);
        sums->max_weight += largest;
        sums->entropy += sl_entropy(work->weights, count);
    }
    *more = work->read < analysis->replays;
    return SL_OK;
}

static void vary(const sl_analysis *analysis, int index, sl_replay *replay) {
    sl_site site = site_of(analysis, index);
    replay->indices[0] = site.layer;
    replay->indices[1] = site.head;
    replay->is_edited = true;
    replay->edit = (sl_edit){.kind = SL_EDIT_ABLATE,
                             .attention = site.attention,
                             .layers = {replay->indices, 1},
                             .heads = {replay->indices + 1, 1}};
    replay->encoded = site.attention == SL_ENCODER ? NULL : ((const surveying *)analysis->state)->encoded;
}

static void take(sl_analysis *analysis, int index, const sl_search *search) {
    head_sums *sums = &((surveying *)analysis->state)->sums[index];
    const float *logprobs = sl_search_result(search, 0)->logprobs;
    for (int step = 0; step < analysis->target.count; step++)
        sums->importance += (double)analysis->logprobs[step] - logprobs[step];
}

static sl_status make_tables(const sl_analysis *analysis, sl_head_report *report, sl_error *error) {
    for (sl_attention_kind attention = 0; attention < SL_ATTENTION_KINDS; attention++) {
        stack_shape shape = shape_of(analysis, attention);
        sl_head_tables *tables = &report->tables[attention];
        sl_tensor *each[] = {&tables->importance, &tables->entropy, &tables->max_weight};
        for (int at = 0; shape.layers && at < SL_COUNT(each); at++)
            SL_TRY(sl_analysis_tensor(analysis, shape.layers, shape.heads, each[at], error));
    }
    return SL_OK;
}

static void average_head(const sl_analysis *analysis, int index, const sl_head_report *report) {
    const sl_job *job = analysis->job;
    head_sums total = {0};
    for (int item = 0; item < job->request.item_count; item++) {
        head_sums sums = ((const surveying *)job->items[item].analysis->state)->sums[index];
        total = (head_sums){total.importance + sums.importance, total.entropy + sums.entropy,
                            total.max_weight + sums.max_weight};
    }
    sl_site site = site_of(analysis, index);
    const sl_head_tables *tables = &report->tables[site.attention];
    int at = site.layer * tables->importance.shape[1] + site.head;
    int rows = site.attention == SL_ENCODER ? report->source_tokens : report->target_tokens;
    tables->importance.values[at] = (float)(total.importance / report->target_tokens);
    tables->entropy.values[at] = (float)(total.entropy / rows);
    tables->max_weight.values[at] = (float)(total.max_weight / rows);
}

static sl_status warn_of_copies(sl_job *job, sl_head_report *report, sl_error *error) {
    int copied = job->request.item_count - report->texts;
    if (!copied)
        return SL_OK;
    const char *detail =
        sl_arena_printf(&job->arena, "Texts with nothing to translate were left out: %d of them.", copied);
    if (!detail || !(report->warnings = SL_NEW(&job->arena, sl_warning, 1)))
        return sl_no_memory(error);
    report->warnings[report->warning_count++] = (sl_warning){"copied", detail};
    return SL_OK;
}

static sl_status write_report(const sl_analysis *analysis, sl_error *error) {
    sl_job *job = analysis->job;
    sl_head_report *report = SL_NEW(&job->arena, sl_head_report, 1);
    if (!report)
        return sl_no_memory(error);
    for (int item = 0; item < job->request.item_count; item++) {
        const sl_analysis *one = job->items[item].analysis;
        report->texts += one->target.count > 0;
        report->source_tokens += one->source.count;
        report->target_tokens += one->target.count;
        job->items[item].result.head_report = report;
    }
    if (!report->texts)
        return sl_fail(
            error, SL_INVALID,
            "text has nothing to translate, so no head ran; give a sentence, or set guards to false");
    SL_TRY(make_tables(analysis, report, error));
    for (int index = 0; index < head_count(analysis); index++)
        average_head(analysis, index, report);
    return warn_of_copies(job, report, error);
}

static sl_status finish(sl_analysis *analysis, sl_error *error) {
    sl_job *job = analysis->job;
    if (++job->surveyed == job->request.item_count && write_report(analysis, error) != SL_OK)
        sl_job_fail(job, SL_WHOLE_JOB, error);
    return SL_OK;
}

const sl_analyser sl_head_survey = {
    .probe = {.cross = true, .decoder = true, .encoder = true},
    .cost = cost,
    .check = check,
    .begin = begin,
    .read = read_head,
    .vary = vary,
    .take = take,
    .finish = finish,
};
