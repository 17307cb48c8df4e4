/* Which directions a model offers, and what goes around a text for each. */
#include "base/numbers.h"
#include "neural/model/family.h"

#include <string.h>

static sl_status read_side(const char *code, sl_language *language, const char **listed, sl_error *error) {
    *listed = "*";
    if (!strcmp(code, "*"))
        return SL_OK;
    if (!sl_language_parse(code, language))
        return sl_fail(error, SL_BAD_MODEL, "the model's language \"%.40s\" is not a code", code);
    *listed = strlen(language->own) > 3 ? language->own : language->iso;
    return SL_OK;
}

sl_status sl_model_offer(sl_model *model, const char *source, const char *target, const char *prefix,
                         sl_error *error) {
    sl_framing *framing = &model->framing;
    int at = model->info.direction_count;
    if (at == SL_MAX_DIRECTIONS)
        return sl_fail(error, SL_BAD_MODEL, "the model names more than %d directions", SL_MAX_DIRECTIONS);
    sl_language *pair = SL_NEW(&model->arena, sl_language, 2);
    prefix = sl_arena_printf(&model->arena, "%s", prefix ? prefix : "");
    if (!pair || !prefix)
        return sl_no_memory(error);
    SL_TRY(read_side(source, &pair[0], &framing->directions[at].source, error));
    SL_TRY(read_side(target, &pair[1], &framing->directions[at].target, error));
    framing->tasks[at] = (sl_framing_task){pair, prefix};
    model->info.directions = framing->directions;
    model->info.direction_count++;
    model->info.translates = true;
    return SL_OK;
}

sl_status sl_model_offer_tokens(sl_model *model, const char *source, sl_token_place source_place,
                                sl_token_place target_place, sl_error *error) {
    const sl_tokenizer *tokenizer = model->tokenizers[SL_SOURCE];
    sl_ints ids = sl_tokenizer_languages(tokenizer);
    sl_language *languages = SL_NEW(&model->arena, sl_language, ids.count);
    const char **codes = SL_NEW(&model->arena, const char *, ids.count);
    int count = 0;
    if (!languages || !codes)
        return sl_no_memory(error);
    if (ids.count < 1 || ids.count > SL_MAX_LANGUAGES)
        return sl_fail(error, SL_BAD_MODEL, "the tokenizer has %d language tokens; 1 to %d are supported",
                       ids.count, SL_MAX_LANGUAGES);
    for (int i = 0; i < ids.count; i++) {
        if (!sl_language_parse(sl_tokenizer_piece(tokenizer, ids.values[i]), &languages[count]))
            continue;
        if (ids.values[i] >= model->source_vocabulary)
            return sl_fail(error, SL_BAD_MODEL, "language %s has token id %d, past the embedding's %d rows",
                           languages[count].own, ids.values[i], model->source_vocabulary);
        languages[count++].id = ids.values[i];
    }
    for (int i = 0; i < count; i++) {
        const sl_language *one = &languages[i];
        codes[i] = sl_language_choose(one->iso, languages, count) == one ? one->iso : one->own;
        if ((target_place == SL_TOKEN_WRITTEN_FIRST && one->id == model->generation.forced_first) ||
            (target_place == SL_TOKEN_STARTS_DECODER && one->id == model->generation.start) || count == 1)
            model->framing.usual_target = one;
    }
    model->framing.languages = languages;
    model->framing.source_place = source_place;
    model->framing.target_place = target_place;
    model->info.languages = codes;
    model->info.language_count = count;
    return sl_model_offer(model, source, "*", NULL, error);
}

/* As many choices as a message has room for. */
typedef struct {
    char text[520];
} choices;

static choices list_choices(const sl_model_info *info, bool languages) {
    choices list = {""};
    int count = languages ? info->language_count : info->direction_count;
    size_t used = 0;
    for (int i = 0; i < count; i++) {
        char *end = list.text + used;
        size_t room = sizeof list.text - used;
        if (room < 120) {
            snprintf(end, room, " and %d more (see sl_model_describe)", count - i);
            break;
        }
        if (languages)
            snprintf(end, room, "%s%s", i ? ", " : "", info->languages[i]);
        else
            snprintf(end, room, "%s%s to %s", i ? ", " : "", info->directions[i].source,
                     strcmp(info->directions[i].target, "*") ? info->directions[i].target : "several");
        used += strlen(end);
    }
    return list;
}

static sl_status choose_token(const sl_model *model, const char *field, const char *code,
                              const sl_language **chosen, sl_error *error) {
    const sl_model_info *info = &model->info;
    if (code)
        *chosen = sl_language_choose(code, model->framing.languages, info->language_count);
    if (*chosen)
        return SL_OK;
    if (!code)
        return sl_fail(error, SL_INVALID, "%s is needed for %s: one of %s", field, info->id,
                       list_choices(info, true).text);
    return sl_fail(error, SL_INVALID, "%s \"%.40s\" is not one language of %s; choose from %s", field, code,
                   info->id, list_choices(info, true).text);
}

/* A side that was not asked for, or that a token selects, suits any direction. */
static int side_fit(const char *code, const sl_language *offered) {
    sl_language wanted;
    if (!code || !*offered->own)
        return 1;
    return sl_language_parse(code, &wanted) ? sl_language_fit(&wanted, offered) : 0;
}

/* `*task` stays NULL when several suit equally. */
static sl_status choose_task(const sl_model *model, const char *source, const char *target,
                             const sl_framing_task **task, sl_error *error) {
    const sl_framing *framing = &model->framing;
    int best = 0;
    bool source_known = false;
    for (int i = 0; i < model->info.direction_count; i++) {
        const sl_language *pair = framing->tasks[i].pair;
        int source_fit = framing->any_source ? 1 : side_fit(source, &pair[0]);
        int fit = source_fit * (framing->any_target ? 1 : side_fit(target, &pair[1]));
        if (fit >= best)
            *task = fit > best ? &framing->tasks[i] : NULL;
        best = SL_MAX(best, fit);
        source_known |= source_fit > 0;
    }
    if (best > 0)
        return SL_OK;
    return sl_fail(error, SL_INVALID, "%s \"%.40s\" is not offered by %s, which translates %s",
                   source_known ? "target_lang" : "source_lang", source_known ? target : source,
                   model->info.id, list_choices(&model->info, false).text);
}

static void place_token(sl_frame *frame, sl_token_place place, int32_t id) {
    if (place == SL_TOKEN_BEFORE_TEXT)
        frame->before[frame->before_count++] = id;
    else if (place == SL_TOKEN_AFTER_END)
        frame->after[frame->after_count++] = id;
    else if (place == SL_TOKEN_STARTS_DECODER)
        frame->start = id;
    else if (place == SL_TOKEN_WRITTEN_FIRST)
        frame->forced_first = id;
}

static sl_status place_tokens(const sl_model *model, const char *source_lang, const char *target_lang,
                              sl_frame *frame, sl_error *error) {
    const sl_framing *framing = &model->framing;
    const sl_language *source = NULL, *target = framing->usual_target;
    if (framing->source_place != SL_TOKEN_NOWHERE) {
        SL_TRY(choose_token(model, "source_lang", source_lang, &source, error));
        place_token(frame, framing->source_place, source->id);
        frame->source_lang = source->iso;
        frame->source_code = model->info.languages[source - framing->languages];
    }
    if (framing->target_place != SL_TOKEN_NOWHERE) {
        SL_TRY(choose_token(model, "target_lang", target_lang, &target, error));
        place_token(frame, framing->target_place, target->id);
        frame->target_lang = target->iso;
        frame->target_code = model->info.languages[target - framing->languages];
    }
    return SL_OK;
}

static const char *iso_of(const sl_language *language) {
    return *language->own && !sl_language_is_group(language->iso) ? language->iso : NULL;
}

/* Marian's users know its target token as a prefix of the text, so a prompt may be just that. */
static bool is_language_token(sl_text prompt, char *typed, size_t size) {
    sl_language language;
    if (prompt.length < 2 || prompt.length >= size || memcmp(prompt.bytes, ">>", 2) != 0)
        return false;
    snprintf(typed, size, "%.*s", (int)prompt.length, prompt.bytes);
    return sl_language_parse(typed, &language);
}

sl_status sl_model_frame(const sl_model *model, const char *source_lang, const char *target_lang,
                         sl_text prompt, sl_frame *frame, sl_error *error) {
    const sl_framing *framing = &model->framing;
    *frame = (sl_frame){.prompt = prompt,
                        .before = {framing->opening},
                        .before_count = framing->opening >= 0,
                        .after = {framing->closing},
                        .after_count = 1,
                        .start = model->generation.start,
                        .forced_first = model->generation.forced_first};
    if (!model->info.translates && (source_lang || target_lang))
        return sl_fail(error, SL_INVALID, "%s: %s has no translation directions; leave the languages out",
                       target_lang ? "target_lang" : "source_lang", model->info.id);
    if (!model->info.translates)
        return SL_OK;
    frame->translates =
        !prompt.length || !model->quirks.is_translation_prompt || model->quirks.is_translation_prompt(prompt);
    char typed[40];
    if (framing->target_place == SL_TOKEN_BEFORE_TEXT && is_language_token(prompt, typed, sizeof typed)) {
        target_lang = typed;
        frame->prompt.length = 0;
    }
    const sl_framing_task *task = NULL;
    SL_TRY(choose_task(model, source_lang, target_lang, &task, error));
    if (!task && prompt.bytes)
        return SL_OK;
    if (!task)
        return sl_fail(error, SL_INVALID, "%s is needed for %s, which translates %s",
                       target_lang ? "source_lang" : "target_lang", model->info.id,
                       list_choices(&model->info, false).text);
    frame->source_lang = iso_of(&task->pair[0]);
    frame->target_lang = iso_of(&task->pair[1]);
    const sl_direction *listed = &framing->directions[task - framing->tasks];
    frame->source_code = frame->source_lang ? listed->source : NULL;
    frame->target_code = frame->target_lang ? listed->target : NULL;
    if (!prompt.bytes)
        frame->prompt = (sl_text){task->prefix, strlen(task->prefix)};
    return place_tokens(model, source_lang, target_lang, frame, error);
}
