#include "engine/route/reach.h"

#include "base/numbers.h"
#include "text/spans.h"

#include <string.h>

int sl_language_doubt(const sl_language *wanted, const sl_language *offered) {
    if (!sl_language_fit(wanted, offered))
        return SL_UNSERVED;
    return !strcmp(wanted->iso, offered->iso) && sl_languages_share_script(wanted, offered) ? SL_NO_DOUBT
                                                                                            : SL_AKIN;
}

static bool is_open(const sl_framing *framing, sl_side_name side) {
    return side == SL_SOURCE ? framing->any_source : framing->any_target;
}

static bool has_tokens(const sl_framing *framing, sl_side_name side) {
    return (side == SL_SOURCE ? framing->source_place : framing->target_place) != SL_TOKEN_NOWHERE;
}

static int side_doubt(const sl_model *model, int direction, sl_side_name side, const sl_language *wanted) {
    const sl_framing *framing = &model->framing;
    if (!wanted)
        return SL_NO_DOUBT;
    if (is_open(framing, side))
        return SL_GUESS;
    if (!has_tokens(framing, side))
        return sl_language_doubt(wanted, &framing->tasks[direction].pair[side == SL_TARGET]);
    int least = SL_UNSERVED;
    for (int at = 0; least && at < model->info.language_count; at++) {
        int doubt = sl_language_doubt(wanted, &framing->languages[at]);
        least = SL_MIN(least, doubt);
    }
    return least;
}

int sl_model_doubt(const sl_model *model, const sl_language *source, const sl_language *target) {
    int least = SL_UNSERVED;
    for (int at = 0; at < model->info.direction_count; at++) {
        int doubt = side_doubt(model, at, SL_SOURCE, source) + side_doubt(model, at, SL_TARGET, target);
        least = SL_MIN(least, doubt);
    }
    return least;
}

static bool names_region(const sl_language *offered, const sl_language *wanted) {
    return !wanted || !*wanted->region || !strcmp(wanted->region, offered->region);
}

bool sl_model_names_regions(const sl_model *model, const sl_language *source, const sl_language *target) {
    for (int at = 0; at < model->info.direction_count; at++) {
        const sl_language *pair = model->framing.tasks[at].pair;
        if (names_region(&pair[0], source) && names_region(&pair[1], target))
            return true;
    }
    return names_region(&(sl_language){0}, source) && names_region(&(sl_language){0}, target);
}

static bool add_code(sl_codes *codes, const char *code, sl_arena *arena) {
    for (int at = 0; at < codes->count; at++)
        if (!strcmp(codes->codes[at], code))
            return true;
    if (!(codes->codes = sl_grow(arena, codes->codes, codes->count, sizeof *codes->codes)))
        return false;
    codes->codes[codes->count++] = code;
    return true;
}

bool sl_codes_add(sl_codes *codes, const sl_model *model, sl_side_name side, const sl_language *other,
                  sl_arena *arena) {
    const sl_model_info *info = &model->info;
    bool fits = true;
    for (int at = 0; fits && at < info->direction_count; at++) {
        if (side_doubt(model, at, side == SL_SOURCE ? SL_TARGET : SL_SOURCE, other) >= SL_UNSERVED)
            continue;
        if (has_tokens(&model->framing, side))
            for (int language = 0; fits && language < info->language_count; language++)
                fits = add_code(codes, info->languages[language], arena);
        else if (is_open(&model->framing, side))
            codes->has_others = true;
        else
            fits = add_code(
                codes, side == SL_SOURCE ? info->directions[at].source : info->directions[at].target, arena);
    }
    return fits;
}
