#include "translate/format/message/plurals.h"

#include "text/unicode.h"

#include <unicode/upluralrules.h>
#include <unicode/ustring.h>

enum {
    LARGEST_SAMPLE = 120,
    LONGEST_NAME = 8
};

const char *const sl_plural_form_names[SL_PLURAL_FORMS] = {"zero", "one", "two", "few", "many", "other"};

int sl_plural_form_find(sl_text name) {
    for (int form = 0; form < SL_PLURAL_FORMS; form++)
        if (sl_text_equal(name, (sl_text){sl_plural_form_names[form], strlen(sl_plural_form_names[form])}))
            return form;
    return -1;
}

bool sl_plural_forms_of(const char *language, bool ordinal, sl_plural_forms *forms) {
    UErrorCode status = U_ZERO_ERROR;
    UPluralRules *rules = uplrules_openForType(
        language ? language : "en", ordinal ? UPLURAL_TYPE_ORDINAL : UPLURAL_TYPE_CARDINAL, &status);
    for (int form = 0; form < SL_PLURAL_FORMS; form++)
        forms->samples[form] = -1;
    /* From 3 up, and then 2, 1 and 0, for which languages often have words of their own. */
    for (int turn = 0; turn <= LARGEST_SAMPLE && U_SUCCESS(status); turn++) {
        int number = turn <= LARGEST_SAMPLE - 3 ? turn + 3 : (LARGEST_SAMPLE - turn);
        UChar wide[LONGEST_NAME];
        char name[LONGEST_NAME];
        int32_t length = uplrules_select(rules, number, wide, LONGEST_NAME, &status);
        u_strToUTF8(name, LONGEST_NAME, &length, wide, length, &status);
        int form = U_SUCCESS(status) ? sl_plural_form_find((sl_text){name, (size_t)length}) : -1;
        bool is_named = number < 3 && form == number; /* the plainest sample of "one" is 1, not 21 */
        if (form >= 0 && (forms->samples[form] < 0 || is_named))
            forms->samples[form] = number;
    }
    uplrules_close(rules);
    return U_SUCCESS(status);
}
