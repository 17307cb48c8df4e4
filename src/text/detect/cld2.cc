#include "text/detect/cld2.h"

#include <cstdio> // CLD2's header needs it first
// clang-format off
#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>
#include <cld2/internal/cld2tablesummary.h>
// clang-format on
#include <cstring>
#include <new>

namespace CLD2 {
extern const CLD2TableSummary kQuad_obj; // the table of the languages that share a script
}

namespace {

// Past X_BORK_BORK_BORK there are only jokes and the names of scripts.
bool is_language(CLD2::Language language) {
    return language != CLD2::UNKNOWN_LANGUAGE && language != CLD2::TG_UNKNOWN_LANGUAGE &&
           language < CLD2::X_BORK_BORK_BORK;
}

} // namespace

const char *sl_cld2_language(int index) {
    return index <= CLD2::MONTENEGRIN ? CLD2::LanguageCode(static_cast<CLD2::Language>(index)) : nullptr;
}

bool sl_cld2_can_tell(const char *code) {
    const char *list = CLD2::kQuad_obj.kRecognizedLangScripts; // "af-Latn ar-Arab ..."
    size_t length = strlen(code);
    for (const char *at = list; length && (at = strstr(at, code)); at += length)
        if ((at == list || at[-1] == ' ') && at[length] == '-')
            return true;
    return false;
}

bool sl_cld2_detect(sl_text text, const char *hint, sl_cld2_verdict *verdict) {
    *verdict = {};
    CLD2::CLDHints hints = {nullptr, nullptr, CLD2::UNKNOWN_ENCODING,
                            hint ? CLD2::GetLanguageFromName(hint) : CLD2::UNKNOWN_LANGUAGE};
    if (hint && !is_language(hints.language_hint))
        return true;
    CLD2::Language languages[SL_CLD2_LANGUAGES];
    int percents[SL_CLD2_LANGUAGES], letter_bytes = 0;
    double scores[SL_CLD2_LANGUAGES];
    try {
        CLD2::ExtDetectLanguageSummary(text.bytes, static_cast<int>(text.length), true, &hints,
                                       CLD2::kCLDFlagBestEffort, languages, percents, scores, nullptr,
                                       &letter_bytes, &verdict->reliable);
    } catch (const std::bad_alloc &) {
        return false;
    }
    for (int i = 0; i < SL_CLD2_LANGUAGES; i++)
        if (is_language(languages[i]))
            verdict->languages[i] = {CLD2::LanguageCode(languages[i]), percents[i], scores[i]};
    return true;
}
