#include "server/api/routes.h"

#include "server/api/libretranslate/parse.h"
#include "server/api/libretranslate/reply.h"
#include "server/api/request/parse.h"

#include <string.h>

enum {
    PICTURE = 1 << SL_MEDIA_SVG,
    TENSORS = 1 << SL_MEDIA_SAFETENSORS
};

#define POST(path) path, SL_POST, SL_KEY_BEARER, &sl_problem_form
#define GET(path) path, SL_GET, SL_KEY_NONE, &sl_problem_form
#define LIBRE_POST(path) path, SL_POST, SL_KEY_FIELD, &sl_libre_error_form
#define LIBRE_GET(path) path, SL_GET, SL_KEY_NONE, &sl_libre_error_form

const sl_route_row sl_routes[SL_ROUTE_COUNT] = {
    [SL_ROUTE_TRANSLATE] = {POST("/v1/translate"), sl_parse_texts, SL_TRANSLATE, sl_write_items,
                            .media = PICTURE},
    [SL_ROUTE_ALIGN] = {POST("/v1/align"), sl_parse_texts, SL_ALIGN, sl_write_items, .media = PICTURE},
    [SL_ROUTE_ATTENTION] = {POST("/v1/attention"), sl_parse_steps, SL_INSPECT, sl_write_items,
                            .media = PICTURE | TENSORS},
    [SL_ROUTE_CONTEXT] = {POST("/v1/context"), sl_parse_steps, SL_INSPECT, sl_write_items,
                          .media = PICTURE | TENSORS},
    [SL_ROUTE_TOKENIZE] = {POST("/v1/tokenize"), sl_parse_texts, SL_TOKENIZE, .write = sl_write_items},
    [SL_ROUTE_ATTEND] = {POST("/v1/attend"), sl_parse_fields, .write = sl_write_attended,
                         .without_model = true},
    [SL_ROUTE_EXPLAIN] = {POST("/v1/explain"), sl_parse_texts, SL_EXPLAIN, sl_write_items,
                          .media = PICTURE | TENSORS},
    [SL_ROUTE_HEADS] = {POST("/v1/heads"), sl_parse_texts, SL_HEADS, .write = sl_write_heads},
    [SL_ROUTE_MODELS] = {GET("/v1/models"), .describe = sl_draft_models, .needs_models = true},
    [SL_ROUTE_HEALTH] = {GET("/health"), .describe = sl_draft_health},
    [SL_ROUTE_READY] = {GET("/ready"), .describe = sl_draft_readiness, .needs_models = true},

    [SL_ROUTE_LIBRE_TRANSLATE] = {LIBRE_POST("/translate"), sl_parse_libre_translation, SL_TRANSLATE,
                                  sl_write_libre_translations, .form_fields = sl_libre_fields},
    [SL_ROUTE_LIBRE_DETECT] = {LIBRE_POST("/detect"), sl_parse_libre_detection,
                               .write = sl_write_libre_detection, .without_model = true,
                               .form_fields = sl_libre_fields},
    [SL_ROUTE_LIBRE_FILE] = {LIBRE_POST("/translate_file"),
                             .switched_off = "files are not translated here; send their text to /translate"},
    [SL_ROUTE_LIBRE_SUGGEST] = {LIBRE_POST("/suggest"), .switched_off = "suggestions are not kept here"},
    [SL_ROUTE_LIBRE_LANGUAGES] = {LIBRE_GET("/languages"), .describe = sl_draft_libre_languages,
                                  .needs_models = true},
    [SL_ROUTE_LIBRE_SETTINGS] = {LIBRE_GET("/frontend/settings"), .describe = sl_draft_libre_settings,
                                 .needs_models = true},

    /* The transport answers these itself. */
    [SL_ROUTE_METRICS] = {GET("/metrics"), .describe = NULL},
    [SL_ROUTE_ASSET] = {GET("static"), .describe = NULL},
    [SL_ROUTE_UNKNOWN] = {GET("unknown"), .describe = NULL},
};

sl_route sl_route_find(const char *path, const sl_asset **asset) {
    for (sl_route route = 0; route < SL_ROUTE_ASSET; route++)
        if (!strcmp(path, sl_routes[route].path))
            return route;
    for (*asset = sl_assets; (*asset)->path; ++*asset)
        if (!strcmp(path, (*asset)->path))
            return SL_ROUTE_ASSET;
    return SL_ROUTE_UNKNOWN;
}

const char *sl_route_name(sl_route route) {
    return sl_routes[route].path;
}
