#include "text/detect/cld2.h"

#include <cstdio> // CLD2's header needs it first
// clang-format off
#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>
#include <cld2/internal/cld2tablesummary.h>
#include <cld2/internal/getonescriptspan.h>
#include <cld2/internal/scoreonescriptspan.h>
// clang-format on
#include <cstring>
#include <dlfcn.h>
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

// Both sets of tables have the same names, so only one can be linked. They come in one package.
CLD2::ScoringTables load_full_tables() {
    void *library = dlopen("libcld2_full.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        throw std::bad_alloc();
    auto table = [library](const char *name) {
        return static_cast<const CLD2::CLD2TableSummary *>(dlsym(library, name));
    };
    return {static_cast<const CLD2::UTF8PropObj *>(dlsym(library, "_ZN4CLD224cld_generated_CjkUni_objE")),
            table("_ZN4CLD214kCjkCompat_objE"),
            table("_ZN4CLD215kCjkDeltaBi_objE"),
            table("_ZN4CLD220kDistinctBiTable_objE"),
            table("_ZN4CLD29kQuad_objE"),
            table("_ZN4CLD210kQuad_obj2E"),
            table("_ZN4CLD214kDeltaOcta_objE"),
            table("_ZN4CLD217kDistinctOcta_objE"),
            static_cast<const short *>(dlsym(library, "_ZN4CLD218kAvgDeltaOctaScoreE"))};
}

// Returns the bytes of letters that it read.
int score_with_full_tables(sl_text text, CLD2::DocTote *tote) {
    static const CLD2::ScoringTables tables = load_full_tables();
    CLD2::ScriptScanner scanner(text.bytes, static_cast<int>(text.length), true);
    CLD2::ScoringContext context = {};
    context.prior_chunk_lang = CLD2::UNKNOWN_LANGUAGE;
    context.scoringtables = &tables;
    context.scanner = &scanner;
    int bytes = 0;
    for (CLD2::LangSpan span = {}; scanner.GetOneScriptSpanLower(&span); bytes += span.text_bytes) {
        context.ulscript = span.ulscript;
        CLD2::ScoreOneScriptSpan(span, &context, tote, nullptr);
    }
    return bytes;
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

bool sl_cld2_detect_again(sl_text text, sl_cld2_verdict *verdict) {
    *verdict = {};
    CLD2::DocTote tote;
    int bytes = 0;
    try {
        bytes = score_with_full_tables(text, &tote);
    } catch (const std::bad_alloc &) {
        return false;
    }
    tote.Sort(SL_CLD2_LANGUAGES);
    for (int i = 0; i < SL_CLD2_LANGUAGES && tote.Key(i) != CLD2::DocTote::kUnusedKey; i++) {
        auto language = static_cast<CLD2::Language>(tote.Key(i));
        if (is_language(language) && tote.Value(i) > 0 && bytes > 0)
            verdict->languages[i] = {CLD2::LanguageCode(language), 100 * tote.Value(i) / bytes,
                                     1024.0 * tote.Score(i) / tote.Value(i)};
    }
    return true;
}
