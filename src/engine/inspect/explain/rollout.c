/* Attention rollout (Abnar and Zuidema 2020). Cross-attention is averaged over all layers and heads, and then
 * carried down through the encoder, where a layer counts half as its heads' mean and half as its residual. */
#include "base/numbers.h"
#include "base/status.h"
#include "engine/inspect/explain/explanation.h"
#include "engine/inspect/explain/methods.h"

#include <string.h>

typedef struct {
    int layer;    /* of the encoder, from the top; one above that stands for cross-attention */
    int averaged; /* rows of `mean` */
    int carried;  /* rows of the attribution */
    float *mean;  /* [source][source] */
    float *line;  /* [source] */
} rolling;

static double cost(const sl_analysis *analysis, int length, int steps) {
    const sl_model_info *info = &analysis->model->info;
    return sl_analysis_pass_cost(analysis, length, steps) +
           (double)length * length * info->encoder_layers *
               (info->encoder_heads * info->encoder_head_size + steps) +
           (double)length * steps * info->layers * info->heads * info->head_size;
}

static sl_status begin(sl_analysis *analysis, sl_error *error) {
    size_t length = (size_t)analysis->source.count;
    SL_TRY(sl_explanation_make_room(analysis, error));
    rolling *work = analysis->state = SL_NEW(analysis->scratch, rolling, 1);
    if (!work || !(work->mean = SL_NEW(analysis->scratch, float, length *length)) ||
        !(work->line = SL_NEW(analysis->scratch, float, length)))
        return sl_no_memory(error);
    work->layer = analysis->model->info.encoder_layers;
    return SL_OK;
}

/* Over the heads of `layers` layers from the site's, but for those that are ablated. False if all are. */
static bool average(const sl_analysis *analysis, sl_site site, int layers, int heads, float *mean) {
    const rolling *work = analysis->state;
    int length = analysis->source.count;
    double sum = 0;
    memset(mean, 0, (size_t)length * sizeof *mean);
    for (int end = site.layer + layers; site.layer < end; site.layer++)
        for (site.head = 0; site.head < heads; site.head++) {
            sl_analysis_weights(analysis, site, work->line);
            for (int at = 0; at < length; at++) {
                mean[at] += work->line[at];
                sum += work->line[at];
            }
        }
    for (int at = 0; sum != 0 && at < length; at++)
        mean[at] = (float)(mean[at] / sum);
    return sum != 0;
}

/* One row's worth. */
static void advance(const sl_analysis *analysis, rolling *work) {
    const sl_model_info *info = &analysis->model->info;
    float *attribution = analysis->sentence->explanation->tensors[SL_SOURCE_ATTRIBUTION].values;
    int length = analysis->source.count;
    if (work->layer == info->encoder_layers) {
        average(analysis, (sl_site){.attention = SL_CROSS, .step = work->carried}, info->layers, info->heads,
                attribution + (size_t)work->carried * (size_t)length);
        work->carried++;
    } else if (work->averaged < length) {
        int token = work->averaged++;
        float *mean = work->mean + (size_t)token * (size_t)length;
        if (!average(analysis, (sl_site){SL_ENCODER, token, work->layer, 0}, 1, info->encoder_heads, mean))
            mean[token] = 1;
    } else {
        float *row = attribution + (size_t)work->carried++ * (size_t)length;
        sl_mix_rows(row, length, work->mean, length, work->line);
        for (int at = 0; at < length; at++)
            row[at] = (row[at] + work->line[at]) / 2;
    }
    if (work->carried == analysis->target.count) {
        work->averaged = work->carried = 0;
        work->layer--;
    }
}

static sl_status read_some(sl_analysis *analysis, bool *more, sl_error *error) {
    (void)error;
    rolling *work = analysis->state;
    advance(analysis, work);
    *more = work->layer >= 0;
    return SL_OK;
}

const sl_analyser sl_rollout = {
    .probe = {.cross = true, .encoder = true},
    .cost = cost,
    .check = sl_explanation_start,
    .begin = begin,
    .read = read_some,
    .finish = sl_explanation_finish,
};
