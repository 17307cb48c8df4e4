#include "translate/document/shared.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/guards/keep.h"
#include "translate/guards/spelling.h"

static const float LEAST_GAZE = 0.2f; /* of a profile's weight */

static void settle_limits(sl_document_options *options) {
    const sl_limits *limits = options->limits;
    const sl_model_info *info = &options->model->info;
    /* Counting tokens is how a caller learns that a text is too long. */
    bool counts = options->request->task == SL_TOKENIZE;
    options->shared.source_limit = (int)(counts ? SL_MIN(limits->request_tokens, INT32_MAX / 64)
                                                : SL_MIN(limits->sequence_tokens, info->max_source_tokens));
    options->shared.target_limit = (int)SL_MIN(limits->sequence_tokens, info->max_target_tokens);
}

static sl_status count_prompt(const sl_document_options *options, int *count, sl_error *error) {
    sl_arena scratch = {.budget = options->budget};
    sl_tokens tokens = {0};
    sl_status status = sl_tokenizer_encode(options->model->tokenizers[SL_SOURCE], options->frame.prompt,
                                           &scratch, &tokens, error);
    *count = tokens.count;
    sl_arena_free(&scratch);
    return status;
}

/* It is tokenised again with each sentence, so one of many bytes and few tokens counts by its bytes. */
static sl_status check_prompt(sl_document_options *options, sl_error *error) {
    sl_text prompt = options->frame.prompt;
    int limit = options->shared.source_limit, count;
    if (!options->request->prompt.length || !prompt.length)
        return SL_OK;
    if (prompt.length > (size_t)SL_LONGEST_TOKEN * (size_t)limit)
        return sl_fail(
            error, SL_TOO_LARGE,
            "prompt has %zu bytes, far more than the limit of %d tokens in one sequence; shorten it",
            prompt.length, limit);
    if (!sl_is_utf8(prompt))
        return sl_fail(error, SL_INVALID, "prompt is not valid UTF-8");
    SL_TRY(count_prompt(options, &count, error));
    if (count + options->frame.before_count + options->frame.after_count > limit)
        return sl_fail(error, SL_TOO_LARGE,
                       "prompt has %d tokens, and the limit is %d in one sequence with its text; shorten it",
                       count, limit);
    options->shared.prompt_padding = SL_MAX((int)(prompt.length / SL_LONGEST_TOKEN) - count, 0);
    return SL_OK;
}

static bool has_forced_text(const sl_request *request) {
    for (int i = 0; i < request->item_count; i++)
        if (request->items[i].target.bytes || request->items[i].prefix.bytes ||
            request->items[i].contrast.bytes)
            return true;
    return request->edit_count > 0; /* a patch may have one */
}

/* A shifted head looks at the word that was just written, which is too late to steer by. Where a profile
 * has little else, the last layer but one serves (Garg et al. 2019). */
static sl_status settle_gaze(sl_document_options *options, sl_arena *arena, sl_error *error) {
    if (!options->own_profile)
        return SL_OK;
    const sl_model_info *info = &options->model->info;
    sl_alignment_method own = options->own_profile->method;
    sl_alignment_head *heads = SL_NEW(arena, sl_alignment_head, SL_MAX(own.head_count, info->heads));
    if (!heads)
        return sl_no_memory(error);
    int count = 0;
    float total = 0;
    for (int i = 0; i < own.head_count; i++)
        if (!own.heads[i].shift)
            total += (heads[count++] = own.heads[i]).weight;
    if (total < LEAST_GAZE) {
        for (count = 0; count < info->heads; count++)
            heads[count] =
                (sl_alignment_head){.layer = SL_MAX(info->layers - 2, 0), .head = count, .weight = 1};
        total = (float)count;
    }
    for (int i = 0; i < count; i++)
        heads[i].weight /= total;
    options->shared.gaze = (sl_alignment_method){.heads = heads, .head_count = count};
    return SL_OK;
}

/* Models write curly quotes themselves, so a forced target keeps its own. */
static sl_status settle_form(sl_document_options *options, sl_side_name side, sl_error *error) {
    const sl_tokenizer *tokenizer = options->model->tokenizers[side];
    bool has_dashes = true;
    if (options->guards)
        SL_TRY(sl_spelling_survives((sl_vocabulary){tokenizer, tokenizer, options->budget, NULL},
                                    SL_TEXT("1 – 2 — 3"), &has_dashes, error));
    options->shared.forms[side] = (sl_normal_form){.characters = true,
                                                   .quotes = side == SL_SOURCE,
                                                   .spacing = SL_SPACES_IN_LINES,
                                                   .dashes = !has_dashes};
    return SL_OK;
}

static sl_status prepare_side(sl_document_options *options, sl_side_name side, sl_arena *arena,
                              sl_error *error) {
    const sl_request *request = options->request;
    SL_TRY(settle_form(options, side, error));
    return sl_keep_create(request->keep, request->keep_count, options->shared.forms[side], arena,
                          &options->shared.keep[side], error);
}

sl_status sl_shared_prepare(sl_document_options *options, sl_arena *arena, sl_error *error) {
    const sl_request *request = options->request;
    sl_shared *shared = &options->shared;
    settle_limits(options);
    SL_TRY(check_prompt(options, error));
    SL_TRY(settle_gaze(options, arena, error));
    SL_TRY(prepare_side(options, SL_SOURCE, arena, error));
    if (has_forced_text(request))
        SL_TRY(prepare_side(options, SL_TARGET, arena, error));
    if (request->glossary_count && (!options->frame.translates || request->task > SL_ALIGN))
        return sl_fail(error, SL_INVALID, "glossary is of use only to a translation; leave it out");
    return sl_glossary_create(request->glossary, request->glossary_count, shared->forms[SL_SOURCE], arena,
                              &shared->glossary, error);
}
