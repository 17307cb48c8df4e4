#include "engine/choose.h"

#include "base/status.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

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

static const char *some_language(const sl_model_info *info, const char *listed) {
    return strcmp(listed, "*") == 0 && info->language_count ? info->languages[0] : listed;
}

/* A model offers a direction even when the request leaves its other end open. */
static bool offers(const sl_model *model, const sl_request *request) {
    const sl_model_info *info = &model->info;
    const char *source = request->source_lang, *target = request->target_lang;
    sl_frame frame;
    sl_error ignored;
    if (sl_model_frame(model, source, target, request->prompt, &frame, &ignored) == SL_OK)
        return true;
    for (int at = 0; at < info->direction_count; at++) {
        const sl_direction *direction = &info->directions[at];
        if (sl_model_frame(model, source ? source : some_language(info, direction->source),
                           target ? target : some_language(info, direction->target), request->prompt, &frame,
                           &ignored) == SL_OK)
            return true;
    }
    return false;
}

/* How many of the two languages the model would accept without being known to translate them. */
static int guesses(const sl_model *model, const sl_request *request) {
    return (request->source_lang && model->framing.any_source) +
           (request->target_lang && model->framing.any_target);
}

static sl_status refuse_direction(const sl_model *const *models, int count, const sl_request *request,
                                  sl_error *error) {
    char choices[sizeof error->detail] = "";
    for (int at = 0; at < count; at++)
        for (int index = 0; index < models[at]->info.direction_count; index++) {
            const sl_direction *direction = &models[at]->info.directions[index];
            char choice[128];
            snprintf(choice, sizeof choice, "%s to %s", direction->source, direction->target);
            if (!strstr(choices, choice))
                append(choices, sizeof choices, ", ", choice);
        }
    const char *source = request->source_lang, *target = request->target_lang;
    return sl_fail(error, SL_INVALID, "%s: no loaded model translates%s%.40s%s%.40s; the choices are %s%s",
                   source && target ? "source_lang, target_lang"
                   : source         ? "source_lang"
                                    : "target_lang",
                   source ? " from " : "", source ? source : "", target ? " to " : "", target ? target : "",
                   *choices ? choices : "none, so leave the languages out",
                   strchr(choices, '*') ? ", where * is any of that model's languages in sl_model_describe"
                                        : "");
}

sl_status sl_choose_model(const sl_model *const *models, int count, const sl_request *request, int *chosen,
                          sl_error *error) {
    *chosen = 0;
    if (request->model)
        return choose_by_name(models, count, request->model, chosen, error);
    if (count == 1 || (!request->source_lang && !request->target_lang))
        return SL_OK;
    for (int allowed = 0; allowed <= 2; allowed++)
        for (*chosen = 0; *chosen < count; ++*chosen)
            if (guesses(models[*chosen], request) == allowed && offers(models[*chosen], request))
                return SL_OK;
    return refuse_direction(models, count, request, error);
}
