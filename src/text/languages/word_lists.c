#include "text/languages/word_lists.h"

#include "text/unicode.h"

#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

enum {
    LONGEST_WORD = 24 /* bytes */
};

/* A text's language is often unknown or mixed, so every list applies to every text. */
static const char *const lists[SL_WORD_LIST_COUNT] = {
    [SL_ALWAYS_FOLLOWED] =
        " mr mrs ms mx dr drs prof messrs mt ft gen col maj lt sgt cpl capt cmdr adm sen rep gov pres rev hon"
        " fr supt insp vs cf viz e.g i.e mme mmes mlle mm mgr ste hr hrn bzw vgl ggf z.b d.h sog inkl sra"
        " srta dna dl dhr mevr ing inż doc doç ul mudr judr"
        " проф доц акад ген св ул вул пр просп пер бул пл им ім тов см ср напр καθ δρ"
        " प्रो श्री सुश्री श्रीमती திரு திருமதி ",
    [SL_BEFORE_NUMBER] = " no nos nr num fig figs vol vols p pp art sec sect ch chap para eq ref tab tel ext"
                         " op ver approx ca c est sept tues thur thurs rs abs рис табл стр ст гл ",
    [SL_MAY_END] =
        " co corp inc ltd bros jr sr st ave blvd rd dept univ assn govt al ed eds esp incl misc approx ph.d"
        " jan feb apr aug sept oct nov dec calif fla usw evtl ",
    [SL_MAY_GO_ON] = " etc min max sec hrs lbs oz yrs avg temp resp env orig excl ibid appt ",
    [SL_OPENERS] =
        " a an the this that these those there here i you he she it we they my your his her its our their "
        "who "
        "what"
        " when where why how which but and or so then however yet if as in on at for after before now is are "
        "was"
        " were do does did can could will would please no not some many most all everyone nobody one let"
        " le la les un une il elle ils elles nous vous je ce cette mais der die das ein eine er sie es wir "
        "ich"
        " aber dann el los las ",
    [SL_SHORT_VERBS] = " है हैं था थी थे थीं हो हों हूं हूँ की कीं दी दीं ली लीं लें दें दो लो छ छन् હો છે છો છું ਹੈ ਸੀ ",
    [SL_TITLE_OR_UNIT] = " ms mm ft hr ",
    [SL_CONJUNCTIONS] = " but because while which when although so mais aber ",
    [SL_ELIDED] = " c d j l m n s t qu jusqu lorsqu puisqu quoiqu all dall dell nell sull un quest ",
    [SL_CONTRACTED] = " s t d m ll re ve ",
};

bool sl_is_in_list(sl_text word, sl_word_list list) {
    char small[LONGEST_WORD + U8_MAX_LENGTH];
    int32_t length = 0;
    for (int32_t at = 0; at < (int32_t)word.length;) {
        if (length >= LONGEST_WORD)
            return false;
        UChar32 c = u_tolower(sl_char_next(word, &at));
        U8_APPEND_UNSAFE(small, length, c);
    }
    return sl_is_listed((sl_text){small, (size_t)length}, lists[list]);
}

bool sl_only_dates_lack_stop(const char *language) {
    return strcmp(language, "pl") == 0 || strcmp(language, "tr") == 0;
}

bool sl_is_vowel(int32_t c) {
    UChar parts[8];
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *forms = unorm2_getNFCInstance(&status);
    if (U_SUCCESS(status) && unorm2_getDecomposition(forms, c, parts, 8, &status) > 0)
        c = parts[0];
    return c > 0 && u_strchr32(u"aeiouyæøœıəаеиоуыэюяієъәөүұαεηιουω", u_tolower(c));
}

bool sl_starts_with_particle(sl_text text) {
    UChar32 c = sl_char_at(text, 0);
    return c > 0 && u_strchr32(u"とっがをのはにもで", c);
}

bool sl_is_script_stop(int32_t letter, int32_t mark) {
    UScriptCode script =
        letter < 0x370 ? USCRIPT_COMMON : uscript_getScript(letter, &(UErrorCode){U_ZERO_ERROR});
    return (script == USCRIPT_GREEK && mark == ';') || (script == USCRIPT_ARMENIAN && mark == ':');
}

bool sl_capitalises_nouns(const char *language) {
    return language && sl_is_listed((sl_text){language, strlen(language)}, " de gsw lb nds ");
}
