#include "server/api/service/languages.h"

#include "base/numbers.h"
#include "text/language.h"
#include "text/spans.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>

sl_plain_code sl_plain_code_of(const char *code) {
    sl_plain_code plain = {""};
    sl_language language, bare;
    if (!code || !sl_language_parse(code, &language) || sl_language_is_group(language.iso) ||
        !sl_language_parse(language.iso, &bare))
        return plain;
    sl_script_code script = sl_language_script(&language);
    bool is_brazilian = !strcmp(language.iso, "pt") && !strcmp(language.region, "BR");
    const char *rest = is_brazilian ? "BR" : sl_languages_share_script(&language, &bare) ? "" : script.code;
    snprintf(plain.text, sizeof plain.text, "%s%s%s", language.iso, *rest ? "-" : "", rest);
    return plain;
}

static int compare_codes(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* -1 when it is not among them. */
static int index_of(const sl_served_languages *served, const char *code) {
    for (int at = 0; at < served->count; at++)
        if (!strcmp(served->codes[at], code))
            return at;
    return -1;
}

/* One side of a direction. */
typedef struct {
    const char *const *codes;
    int count;
} side;

static side side_of(const sl_model_info *model, const char *const *listed) {
    return strcmp(*listed, "*") == 0 ? (side){model->languages, model->language_count} : (side){listed, 1};
}

static bool add_codes(side languages, sl_arena *arena, sl_served_languages *served) {
    for (int at = 0; at < languages.count; at++) {
        sl_plain_code code = sl_plain_code_of(languages.codes[at]);
        if (!*code.text || index_of(served, code.text) >= 0)
            continue;
        if (!(served->codes = sl_grow(arena, served->codes, served->count, sizeof *served->codes)) ||
            !(served->codes[served->count++] = sl_arena_printf(arena, "%s", code.text)))
            return false;
    }
    return true;
}

static void mark(const sl_served_languages *served, side languages, bool *marks) {
    memset(marks, 0, (size_t)served->count);
    for (int at = 0; at < languages.count; at++) {
        int index = index_of(served, sl_plain_code_of(languages.codes[at]).text);
        if (index >= 0)
            marks[index] = true;
    }
}

static void join(int count, const bool *sources, const bool *targets, bool *reaches) {
    for (int source = 0; source < count; source++)
        for (int target = 0; sources[source] && target < count; target++)
            reaches[source * count + target] |= targets[target] && source != target;
}

static bool find_pairs(const sl_model_info *models, int model_count, sl_arena *arena,
                       sl_served_languages *served) {
    int count = served->count, english = index_of(served, "en");
    bool *reaches = SL_NEW(arena, bool, (size_t)count *count);
    bool *sources = SL_NEW(arena, bool, count), *targets = SL_NEW(arena, bool, count);
    if (!reaches || !sources || !targets)
        return false;
    for (const sl_model_info *model = models; model < models + model_count; model++)
        for (int at = 0; at < model->direction_count; at++) {
            mark(served, side_of(model, &model->directions[at].source), sources);
            mark(served, side_of(model, &model->directions[at].target), targets);
            join(count, sources, targets, reaches);
        }
    if (english >= 0) {
        for (int at = 0; at < count; at++)
            sources[at] = reaches[at * count + english];
        join(count, sources, reaches + (ptrdiff_t)english * count, reaches);
    }
    served->reaches = reaches;
    return true;
}

/* A language that CLDR has no name for goes by its code. */
static const char *name_of(const char *code, sl_arena *arena) {
    UChar units[96];
    char name[3 * SL_COUNT(units) + 1];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = uloc_getDisplayName(code, "en", units, SL_COUNT(units), &status);
    u_strToUTF8(name, sizeof name, NULL, units, length, &status);
    return status == U_MEMORY_ALLOCATION_ERROR
               ? NULL
               : sl_arena_printf(arena, "%s", U_SUCCESS(status) ? name : code);
}

bool sl_served_languages_find(sl_engine *engine, int model_count, sl_arena *arena,
                              sl_served_languages *served) {
    *served = (sl_served_languages){0};
    sl_model_info *models = SL_NEW(arena, sl_model_info, model_count);
    if (!models)
        return false;
    for (sl_model_info *model = models; model < models + model_count; model++) {
        sl_engine_describe(engine, (int)(model - models), model);
        for (int at = 0; at < model->direction_count; at++)
            if (!add_codes(side_of(model, &model->directions[at].source), arena, served) ||
                !add_codes(side_of(model, &model->directions[at].target), arena, served))
                return false;
    }
    if (!served->count)
        return true;
    qsort((void *)served->codes, (size_t)served->count, sizeof *served->codes, compare_codes);
    if (!(served->names = SL_NEW(arena, const char *, served->count)))
        return false;
    for (int at = 0; at < served->count; at++)
        if (!(served->names[at] = name_of(served->codes[at], arena)))
            return false;
    return find_pairs(models, model_count, arena, served);
}
