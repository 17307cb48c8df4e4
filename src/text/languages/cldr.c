#include "text/languages/cldr.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unicode/ures.h>

typedef struct {
    sl_cldr_visit *visit;
    void *context;
    sl_cldr_string string;
} walker;

static bool descend(walker *w, const UResourceBundle *bundle) {
    UErrorCode status = U_ZERO_ERROR;
    UResType type = ures_getType(bundle);
    if (type == URES_STRING) {
        char bytes[SL_CLDR_LONGEST];
        int32_t length = sizeof bytes - 1;
        ures_getUTF8String(bundle, bytes, &length, true, &status);
        if (U_SUCCESS(status)) {
            bytes[length] = 0;
            w->string.text = (sl_text){bytes, (size_t)length};
            w->visit(w->context, &w->string);
            w->string.text = (sl_text){0};
        }
        return true;
    }
    if ((type != URES_TABLE && type != URES_ARRAY) || w->string.depth == SL_CLDR_DEPTH)
        return true;
    bool ok = true;
    UResourceBundle *child = NULL;
    for (int i = 0; ok && i < ures_getSize(bundle); i++) {
        status = U_ZERO_ERROR;
        child = ures_getByIndex(bundle, i, child, &status);
        ok = status != U_MEMORY_ALLOCATION_ERROR;
        if (U_FAILURE(status))
            continue;
        w->string.keys[w->string.depth++] = type == URES_TABLE ? ures_getKey(child) : "";
        w->string.index = i;
        ok = descend(w, child);
        w->string.depth--;
    }
    ures_close(child);
    return ok;
}

static bool walk(walker *w, const char *format, va_list arguments) {
    char path[160], package[32];
    vsnprintf(path, sizeof path, format, arguments);
    char *rest = path;
    bool is_main = !strchr(path, ':');
    if (!is_main)
        snprintf(package, sizeof package, "ICUDATA-%s", strsep(&rest, ":"));
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *bundle = ures_openDirect(is_main ? NULL : package, strsep(&rest, "/"), &status);
    for (char *key; (key = strsep(&rest, "/"));) {
        bundle = ures_getByKey(bundle, key, bundle, &status);
        if (status == U_USING_FALLBACK_WARNING || status == U_USING_DEFAULT_WARNING)
            status = U_MISSING_RESOURCE_ERROR;
    }
    bool ok = U_SUCCESS(status) ? descend(w, bundle) : status != U_MEMORY_ALLOCATION_ERROR;
    ures_close(bundle);
    return ok;
}

bool sl_cldr_walk(sl_cldr_visit *visit, void *context, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    bool ok = walk(&(walker){.visit = visit, .context = context}, path, arguments);
    va_end(arguments);
    return ok;
}

static void copy_string(void *text, const sl_cldr_string *string) {
    memcpy(text, string->text.bytes, string->text.length + 1);
}

bool sl_cldr_get(char text[SL_CLDR_LONGEST], const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    *text = 0;
    bool ok = walk(&(walker){.visit = copy_string, .context = text}, path, arguments);
    va_end(arguments);
    return ok;
}
