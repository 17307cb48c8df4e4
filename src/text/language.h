/* Language codes: ISO 639 in any of its forms, with a script or a region, or a model's own. */
#ifndef SL_TEXT_LANGUAGE_H
#define SL_TEXT_LANGUAGE_H

#include "searchlight/types.h"

#include <unicode/uscript.h>
#include <unicode/uset.h>

typedef struct {
    char own[32];   /* as given, without a token's brackets: "zho_Hant" */
    char iso[12];   /* the shortest ISO 639 code: "zh" */
    char script[8]; /* "Hant", or empty */
    char region[8]; /* "TW", or empty */
    bool aliased;   /* `iso` is not the short form of `own`: "ar" for "arb" */
    int32_t id;     /* of its token, where it has one */
} sl_language;

/* False when `code` cannot be one. */
bool sl_language_parse(const char *code, sl_language *language);
/* How well `offered` serves one who asked for `wanted`: higher is better, and 0 is not at all. */
int sl_language_fit(const sl_language *wanted, const sl_language *offered);
typedef struct {
    char code[8];
} sl_script_code;

/* The one that it names, or else its usual one. */
sl_script_code sl_language_script(const sl_language *language);
/* Where a code names no script, its usual one counts: that of zh-TW is not that of zh. */
bool sl_languages_share_script(const sl_language *one, const sl_language *other);
/* Chinese or Japanese, by its script. `code` may be NULL. */
bool sl_language_writes_ideographs(const char *code);
/* The one that serves best; NULL when none does, or when several do equally. */
const sl_language *sl_language_choose(const char *code, const sl_language *offered, int count);
/* True for the name of a group of languages, such as "roa", "mul" or "ROMANCE". */
bool sl_language_is_group(const char *code);

/* The scripts that a language is usually written in; none for one that ICU does not know. */
typedef struct {
    UScriptCode codes[4];
    int count;
} sl_scripts;

sl_scripts sl_language_scripts(const char *code);
bool sl_scripts_have(sl_scripts scripts, UChar32 c);
/* Its small letters by CLDR, for uset_close. NULL when CLDR lacks them, or with `*failed` set, memory. */
USet *sl_language_alphabet(const char *code, bool *failed);

#endif
