#include "engine/route/choose.h"

#include "base/status.h"
#include "engine/route/reach.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_CHOICES = 520 /* bytes of a message */
};

static void append(char *list, size_t size, const char *separator, const char *text) {
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? separator : "", text);
}

/* How surely `name` means this model; 0: not at all. */
static int name_fit(const sl_model_info *info, const char *name) {
    const char *pin = strrchr(name, '@'), *slash = strrchr(info->id, '/');
    size_t given = strlen(info->name), id = strlen(info->id);
    if (!strcmp(name, info->id))
        return 4;
    if (!strncmp(name, info->name, given) && !name[given + strspn(name + given, "/")])
        return 3;
    if (!strncasecmp(name, info->id, id) &&
        (!name[id] || (pin == name + id && !strcmp(pin + 1, info->revision))))
        return 2;
    return slash && !strcasecmp(name, slash + 1);
}

static sl_status choose_by_name(const sl_model *const *models, int count, const char *name, int *chosen,
                                sl_error *error) {
    int best = 0;
    bool tied = false;
    for (int at = 0; at < count; at++) {
        int fit = name_fit(&models[at]->info, name);
        if (fit > best) {
            best = fit;
            *chosen = at;
            tied = false;
        } else if (fit == best) {
            tied |= strcmp(models[at]->info.id, models[*chosen]->info.id) != 0;
        }
    }
    if (best && !tied)
        return SL_OK;
    char loaded[sizeof error->detail] = "";
    for (int at = 0; at < count; at++)
        append(loaded, sizeof loaded, ", ", models[at]->info.id);
    return sl_fail(error, SL_NOT_FOUND, "model: \"%.100s\" %s; choose from %s", name,
                   best ? "fits several models" : "is not loaded", loaded);
}

sl_status sl_candidates_find(sl_models models, const char *name, sl_candidates *candidates, sl_error *error) {
    *candidates = (sl_candidates){models, 0, models.count, name != NULL};
    if (!name)
        return SL_OK;
    SL_TRY(choose_by_name(models.list, models.count, name, &candidates->start, error));
    candidates->end = candidates->start + 1;
    return SL_OK;
}

static const char *some_language(const sl_model_info *info, const char *listed) {
    return strcmp(listed, "*") == 0 && info->language_count ? info->languages[0] : listed;
}

/* A model offers a direction even when the request leaves its other end open. */
static bool offers(const sl_model *model, const char *source, const char *target, sl_text prompt) {
    const sl_model_info *info = &model->info;
    sl_frame frame;
    sl_error ignored;
    if (sl_model_frame(model, source, target, prompt, &frame, &ignored) == SL_OK)
        return true;
    for (int at = 0; at < info->direction_count; at++) {
        const sl_direction *direction = &info->directions[at];
        if (sl_model_frame(model, source ? source : some_language(info, direction->source),
                           target ? target : some_language(info, direction->target), prompt, &frame,
                           &ignored) == SL_OK)
            return true;
    }
    return false;
}

/* A code that cannot be read stays one that nothing serves. */
static const sl_language *parsed(const char *code, sl_language *language) {
    if (code && !sl_language_parse(code, language))
        *language = (sl_language){.own = "?", .iso = "?"};
    return code ? language : NULL;
}

/* The first of those with the least doubt, if that is below `least`; among them, one made for the
 * regions that were asked for. */
static int choose_direct(sl_models models, const char *source, const char *target, sl_text prompt,
                         int least) {
    sl_language sides[2];
    const sl_language *from = parsed(source, &sides[0]), *to = parsed(target, &sides[1]);
    int chosen = SL_NO_MODEL;
    bool has_regions = true;
    for (int at = 0; (least || !has_regions) && at < models.count; at++) {
        int doubt = sl_model_doubt(models.list[at], from, to);
        bool names_them = doubt <= least && sl_model_names_regions(models.list[at], from, to);
        if ((doubt < least || (names_them && !has_regions)) &&
            offers(models.list[at], source, target, prompt)) {
            least = doubt;
            chosen = at;
            has_regions = names_them;
        }
    }
    return chosen;
}

int sl_choose_exact(sl_models models, const char *source, const char *target) {
    return choose_direct(models, source, target, (sl_text){0}, SL_AKIN);
}

static bool is_pivot_language(const char *code) {
    sl_language language;
    return !strcmp(parsed(code, &language)->iso, SL_PIVOT);
}

/* With too many directions to list, it names the side that is at fault and that side's languages. */
static sl_status refuse_language(sl_models models, const char *source, const char *target, sl_error *error) {
    bool is_read = !source || choose_direct(models, source, NULL, (sl_text){0}, SL_UNSERVED) != SL_NO_MODEL;
    bool is_written =
        !target || choose_direct(models, NULL, target, (sl_text){0}, SL_UNSERVED) != SL_NO_MODEL;
    if (is_read && is_written)
        return sl_fail(error, SL_INVALID,
                       "source_lang, target_lang: no model translates from %.40s to %.40s, and no two do so "
                       "through " SL_PIVOT "; see the directions in sl_model_describe",
                       source, target);
    sl_arena arena = {0};
    sl_codes codes = {0};
    bool fits = true;
    for (int at = 0; fits && at < models.count; at++)
        fits = sl_codes_add(&codes, models.list[at], is_read ? SL_TARGET : SL_SOURCE, NULL, &arena);
    char choices[MOST_CHOICES] = "";
    int listed = 0;
    for (; fits && listed < codes.count && strlen(choices) + sizeof(sl_language){0}.own < sizeof choices;
         listed++)
        append(choices, sizeof choices, ", ", codes.codes[listed]);
    sl_arena_free(&arena);
    if (!fits)
        return sl_no_memory(error);
    return sl_fail(error, SL_INVALID, "%s: no model translates %s \"%.40s\"; the choices are %s%s",
                   is_read ? "target_lang" : "source_lang", is_read ? "to" : "from",
                   is_read ? target : source, choices, listed < codes.count ? " and more" : "");
}

static sl_status refuse_direction(sl_models models, const char *source, const char *target, sl_error *error) {
    char choices[sizeof error->detail] = "";
    for (int at = 0; at < models.count; at++)
        for (int index = 0; index < models.list[at]->info.direction_count; index++) {
            const sl_direction *direction = &models.list[at]->info.directions[index];
            char choice[128];
            snprintf(choice, sizeof choice, "%s to %s", direction->source, direction->target);
            if (!strstr(choices, choice))
                append(choices, sizeof choices, ", ", choice);
        }
    if (strlen(choices) > MOST_CHOICES)
        return refuse_language(models, source, target, error);
    return sl_fail(error, SL_INVALID, "%s: no loaded model translates%s%.40s%s%.40s; the choices are %s%s",
                   source && target ? "source_lang, target_lang"
                   : source         ? "source_lang"
                                    : "target_lang",
                   source ? " from " : "", source ? source : "", target ? " to " : "", target ? target : "",
                   *choices ? choices : "none, so leave the languages out",
                   strchr(choices, '*') ? ", where * is any of that model's languages in sl_model_describe"
                                        : "");
}

sl_status sl_choose_route(const sl_candidates *candidates, const char *source, const char *target,
                          sl_text prompt, sl_model_route *route, sl_error *error) {
    sl_models models = candidates->models;
    *route = (sl_model_route){SL_NO_MODEL, candidates->start};
    if (candidates->end - candidates->start == 1 || (!source && !target))
        return SL_OK;
    if ((route->last = choose_direct(models, source, target, prompt, SL_UNSERVED)) != SL_NO_MODEL)
        return SL_OK;
    if (source && target && !is_pivot_language(source) && !is_pivot_language(target))
        *route = (sl_model_route){choose_direct(models, source, SL_PIVOT, (sl_text){0}, SL_UNSERVED),
                                  choose_direct(models, SL_PIVOT, target, (sl_text){0}, SL_UNSERVED)};
    if (route->first != SL_NO_MODEL && route->last != SL_NO_MODEL)
        return SL_OK;
    return refuse_direction(models, source, target, error);
}
