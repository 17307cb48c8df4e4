#include "server/api/request/media.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *sl_media_type(sl_media media) {
    static const char *const types[] = {"application/json", "text/event-stream", "application/x-safetensors",
                                        "image/svg+xml"};
    return types[media];
}

bool sl_is_json_type(const char *type) {
    size_t length = strcspn(type, "; \t");
    return length > 5 && strchr("/+", type[length - 5]) && !strncasecmp(type + length - 4, "json", 4);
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
