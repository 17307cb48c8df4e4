#include "server/api/routes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const names[SL_ROUTE_COUNT] = {
    [SL_ROUTE_TRANSLATE] = "/v1/translate",
    [SL_ROUTE_ALIGN] = "/v1/align",
    [SL_ROUTE_ATTENTION] = "/v1/attention",
    [SL_ROUTE_CONTEXT] = "/v1/context",
    [SL_ROUTE_TOKENIZE] = "/v1/tokenize",
    [SL_ROUTE_ATTEND] = "/v1/attend",
    [SL_ROUTE_MODELS] = "/v1/models",
    [SL_ROUTE_HEALTH] = "/health",
    [SL_ROUTE_READY] = "/ready",
    [SL_ROUTE_METRICS] = "/metrics",
    [SL_ROUTE_ASSET] = "static",
    [SL_ROUTE_UNKNOWN] = "unknown",
};

sl_route sl_route_find(const char *path, const sl_asset **asset) {
    for (sl_route route = 0; route < SL_ROUTE_ASSET; route++)
        if (!strcmp(path, names[route]))
            return route;
    for (*asset = sl_assets; (*asset)->path; ++*asset)
        if (!strcmp(path, (*asset)->path))
            return SL_ROUTE_ASSET;
    return SL_ROUTE_UNKNOWN;
}

const char *sl_route_name(sl_route route) {
    return names[route];
}

const char *sl_media_type(sl_media media) {
    static const char *const types[] = {"application/json", "text/event-stream", "application/x-safetensors",
                                        "image/svg+xml"};
    return types[media];
}

static double quality(const char *range, size_t length) {
    for (const char *at = range; (at = memchr(at, ';', length - (size_t)(at - range)));) {
        at += 1 + strspn(at + 1, " \t");
        if (!strncasecmp(at, "q=", 2))
            return strtod(at + 2, NULL);
    }
    return 1;
}

sl_media sl_media_accepted(const char *accept) {
    sl_media best = SL_MEDIA_JSON;
    double best_quality = 0;
    for (const char *at = accept; at && *(at += strspn(at, ", \t")); at += strcspn(at, ",")) {
        size_t length = strcspn(at, ",; \t");
        double liking = quality(at, strcspn(at, ","));
        for (sl_media media = 0; media <= SL_MEDIA_SVG; media++) {
            const char *type = sl_media_type(media);
            if (media != SL_MEDIA_EVENTS && liking > best_quality && strlen(type) == length &&
                !strncasecmp(at, type, length)) {
                best = media;
                best_quality = liking;
            }
        }
    }
    return best;
}
