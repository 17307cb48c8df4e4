#include "translate/document/shared.h"

#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"
#include "translate/guards/keep.h"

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

sl_status sl_shared_prepare(sl_document_options *options, sl_arena *arena, sl_error *error) {
    const sl_request *request = options->request;
    sl_phrases *keep = options->shared.keep;
    settle_limits(options);
    SL_TRY(check_prompt(options, error));
    SL_TRY(sl_keep_create(request->keep, request->keep_count, true, arena, &keep[SL_SOURCE], error));
    return has_forced_text(request)
               ? sl_keep_create(request->keep, request->keep_count, false, arena, &keep[SL_TARGET], error)
               : SL_OK;
}
