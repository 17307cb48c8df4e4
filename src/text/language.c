#include "text/language.h"

#include "text/languages/codes.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unicode/uloc.h>
#include <unicode/ulocdata.h>
#include <unicode/ures.h>
#include <unicode/ustring.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* CLDR's aliases give the code in common use for a bibliographic one (fre), a retired one (iw), and the
 * main member of a macrolanguage (arb, cmn). */
static bool apply_alias(char *iso, int32_t size) {
    if (sl_code_keeps_apart(iso))
        return false;
    UErrorCode status = U_ZERO_ERROR;
    char key[64];
    int32_t length = 0;
    snprintf(key, sizeof key, "alias/language/%s/replacement", iso);
    UResourceBundle *bundle = ures_openDirect(NULL, "metadata", &status);
    for (char *rest = key, *part; (part = strsep(&rest, "/"));)
        bundle = ures_getByKey(bundle, part, bundle, &status);
    const UChar *alias = ures_getString(bundle, &length, &status);
    bool found = U_SUCCESS(status) && length <= 3;
    if (found)
        u_austrncpy(iso, alias, size);
    ures_close(bundle);
    return found;
}

static bool apply_custom(sl_language *language) {
    const sl_custom_code *custom = sl_custom_code_find(language->iso);
    if (!custom)
        return false;
    snprintf(language->iso, sizeof language->iso, "%s", custom->iso);
    snprintf(language->region, sizeof language->region, "%s", custom->region);
    return true;
}

static bool take_own(const char *code, sl_language *language) {
    code += strspn(code, " \t");
    size_t length = strlen(code);
    while (length && strchr(" \t\r\n", code[length - 1]))
        length--;
    if (length > 4 && (!strncmp(code, ">>", 2) || !strncmp(code, "__", 2))) {
        if (strncmp(code + length - 2, *code == '>' ? "<<" : "__", 2) != 0)
            return false;
        code += 2;
        length -= 4;
    }
    if (length >= sizeof language->own)
        return false;
    for (size_t i = 0; i < length; i++)
        language->own[i] = code[i] == '-' ? '_' : code[i];
    return length > 0 && strspn(language->own, LOWER UPPER "0123456789_") == length;
}

bool sl_language_parse(const char *code, sl_language *language) {
    *language = (sl_language){.id = -1};
    if (!take_own(code, language))
        return false;
    UErrorCode status = U_ZERO_ERROR;
    uloc_getLanguage(language->own, language->iso, sizeof language->iso - 1, &status);
    uloc_getScript(language->own, language->script, sizeof language->script - 1, &status);
    uloc_getCountry(language->own, language->region, sizeof language->region - 1, &status);
    if (!*language->iso)
        snprintf(language->iso, sizeof language->iso, "und");
    language->aliased = apply_custom(language) || apply_alias(language->iso, sizeof language->iso - 1);
    return true;
}

sl_script_code sl_language_script(const sl_language *language) {
    char locale[32], likely[64] = "";
    sl_script_code found = {""};
    UErrorCode status = U_ZERO_ERROR;
    if (*language->script) {
        memcpy(found.code, language->script, sizeof found.code);
        return found;
    }
    snprintf(locale, sizeof locale, "%s_%s", language->iso, language->region);
    uloc_addLikelySubtags(locale, likely, sizeof likely - 1, &status);
    uloc_getScript(likely, found.code, sizeof found.code - 1, &status);
    return found;
}

bool sl_languages_share_script(const sl_language *one, const sl_language *other) {
    return !strcmp(one->own, other->own) ||
           !strcmp(sl_language_script(one).code, sl_language_script(other).code);
}

static int script_fit(const sl_language *wanted, const sl_language *offered) {
    if (!*offered->script)
        return 2;
    if (*wanted->script)
        return strcmp(wanted->script, offered->script) == 0 ? 3 : 0;
    return sl_languages_share_script(wanted, offered) ? 3 : 1;
}

int sl_language_fit(const sl_language *wanted, const sl_language *offered) {
    if (!strcasecmp(wanted->own, offered->own))
        return strcmp(wanted->own, offered->own) == 0 ? 101 : 100;
    bool same = !strcmp(wanted->iso, offered->iso);
    if (!same && !sl_codes_are_twins(wanted->iso, offered->iso))
        return 0;
    int script = script_fit(wanted, offered);
    int region = !strcmp(wanted->region, offered->region) ? 2 : !*offered->region;
    return script ? 40 * same + 6 * script + 2 * region + !offered->aliased : 0;
}

const sl_language *sl_language_choose(const char *code, const sl_language *offered, int count) {
    sl_language wanted;
    const sl_language *chosen = NULL;
    if (!sl_language_parse(code, &wanted))
        return NULL;
    for (int i = 0, best = 0; i < count; i++) {
        int fit = sl_language_fit(&wanted, &offered[i]);
        if (fit >= best)
            chosen = fit > best ? &offered[i] : NULL;
        best = fit > best ? fit : best;
    }
    return chosen;
}

bool sl_language_is_group(const char *code) {
    size_t letters = strspn(code, LOWER);
    if (letters < 2 || letters > 3)
        return true;
    if (code[letters]) /* a script or a region may follow, but not a second language */
        return !strchr("_-", code[letters]) || !strspn(code + letters + 1, UPPER) || strchr(code, '+');
    return sl_code_names_group(code);
}

bool sl_language_writes_ideographs(const char *code) {
    sl_language language;
    if (!code || !sl_language_parse(code, &language))
        return false;
    sl_script_code script = sl_language_script(&language);
    return !strcmp(script.code, "Hans") || !strcmp(script.code, "Hant") || !strcmp(script.code, "Jpan");
}

sl_scripts sl_language_scripts(const char *code) {
    sl_scripts scripts = {0};
    UErrorCode status = U_ZERO_ERROR;
    char likely[64] = "";
    uloc_addLikelySubtags(code, likely, sizeof likely - 1, &status);
    int count = uscript_getCode(likely, scripts.codes, sizeof scripts.codes / sizeof *scripts.codes, &status);
    scripts.count = U_SUCCESS(status) ? count : 0;
    return scripts;
}

bool sl_scripts_have(sl_scripts scripts, UChar32 c) {
    for (int i = 0; i < scripts.count; i++)
        if (uscript_hasScript(c, scripts.codes[i]))
            return true;
    return false;
}

USet *sl_language_alphabet(const char *code, bool *failed) {
    UErrorCode status = U_ZERO_ERROR;
    ULocaleData *data = ulocdata_open(code, &status);
    bool known = U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING;
    USet *alphabet = known ? ulocdata_getExemplarSet(data, NULL, 0, ULOCDATA_ES_STANDARD, &status) : NULL;
    *failed |= status == U_MEMORY_ALLOCATION_ERROR;
    ulocdata_close(data);
    return alphabet;
}
