#include "base/numbers.h"
#include "support/suite.h"
#include "text/detect.h"

#include <stdlib.h>
#include <string.h>

static const char *const served[] = {"en", "pt-BR"};

static sl_guesses detect(const char *bytes, size_t length) {
    sl_guesses guesses;
    sl_error error;
    ck_assert_int_eq(sl_detect((sl_text){bytes, length}, served, SL_COUNT(served), &guesses, &error), SL_OK);
    for (int i = 0; i < guesses.count; i++) {
        ck_assert(guesses.items[i].confidence > 0);
        ck_assert(guesses.items[i].confidence <= (i ? guesses.items[i - 1].confidence : 1));
    }
    return guesses;
}

static const struct {
    const char *language, *text;
} cases[] = {
    {"en", "The train leaves the station at noon."},
    {"en", "We met at a small café near the old bridge."},
    {"de", "Der Zug verlässt den Bahnhof um zwölf Uhr."},
    {"de", "DER ZUG VERLÄSST DEN BAHNHOF UM ZWÖLF UHR."},
    {"ro", "Trenul a plecat din gară la prânz, a spus el."},
    {"pt", "Ele foi internado no Royal North Shore Hospital, em Sydney."},
    {"fr", "L'e\u0301le\u0300ve a de\u0301ja\u0300 re\u0301pe\u0301te\u0301 sa lec\u0327on."},
    {"fr", "Voyez https://example.org/the/best/thing/that/you/have/ever/seen pour tous les détails."},
    {"pt", "A OTAN e os americanos devem seguir no final de 2014."},
    {"fr", "La réserve a augmenté de 2,417 milliards, atteignant 613,882 milliards."},
    {"nb", "Toget går fra stasjonen klokken tolv, og jeg vet ikke når det kommer frem."},
    {"he", "הרכבת יוצאת מהתחנה בצהריים היום."},
    {"uk", "Потяг вирушає зі станції опівдні, і ми вже їдемо."},
    {"zh", "火车中午从车站出发，我们已经买好了票。"},
    {"zh-Hant", "火車中午從車站出發，我們已經買好了票。"},
    {"ja", "電車は正午に駅を出発します。"},
    {"de", "Der Zug \xff\xc3 verlässt \x01\xef\xbf\xbf den Bahn\u00adhof um zwölf Uhr.\xe2\x82"},
    /* Under five words a served language is preferred, but not against the script or plain evidence. */
    {"pt", "Cancelar"},
    {"zh", "你好"},
    {"ru", "Привет"},
    {"de", "Guten Tag"},
};

START_TEST(the_language_is_told) {
    sl_guesses guesses = detect(cases[_i].text, strlen(cases[_i].text));
    ck_assert_int_gt(guesses.count, 0);
    ck_assert_str_eq(guesses.items[0].language, cases[_i].language);
}
END_TEST

START_TEST(a_doubtful_sentence_is_not_called_sure) {
    const char *doubtful = "A parte superior é azul e a inferior, verde.", *plain = cases[0].text;
    ck_assert(detect(doubtful, strlen(doubtful)).items[0].confidence < 0.7f);
    ck_assert(detect(plain, strlen(plain)).items[0].confidence > 0.9f);
    bool rules_out;
    sl_error error;
    const char *french = "Passer le test ou non?";
    ck_assert(sl_detect_rules_out((sl_text){french, strlen(french)}, "fr", &rules_out, &error) == SL_OK);
    ck_assert(!rules_out);
}
END_TEST

START_TEST(a_text_without_words_has_none) {
    const char *texts[] = {"", " \n", "12:30 – 14%", "😀", "https://example.org/about"};
    for (int i = 0; i < SL_COUNT(texts); i++)
        ck_assert_int_eq(detect(texts[i], strlen(texts[i])).count, 0);
}
END_TEST

START_TEST(a_long_text_is_read_throughout) {
    const char opening[] = "This is the title of the book, and a note for all who read it. ";
    const char rest[] = "Потяг вирушає зі станції опівдні, і ми вже їдемо. ";
    size_t length = 1 << 20;
    char *text = malloc(length);
    ck_assert_ptr_nonnull(text);
    for (size_t at = 0; at < length; at++)
        text[at] = at < 20000 ? opening[at % strlen(opening)] : rest[at % strlen(rest)];
    sl_guesses guesses = detect(text, length);
    ck_assert_str_eq(guesses.items[0].language, "uk");
    ck_assert_str_eq(guesses.items[1].language, "en");
    memset(text, '\n', length);
    memcpy(text + 30000, rest, sizeof rest - 1);
    ck_assert_str_eq(detect(text, length).items[0].language, "uk");
    const char refrain[] = "Já está. ";
    for (size_t at = 0; at < length; at++)
        text[at] = refrain[at % strlen(refrain)];
    ck_assert_str_eq(detect(text, length).items[0].language, "pt");
    free(text);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, the_language_is_told, 0, SL_COUNT(cases));
    tcase_add_test(tests, a_doubtful_sentence_is_not_called_sure);
    tcase_add_test(tests, a_text_without_words_has_none);
    tcase_add_test(tests, a_long_text_is_read_throughout);
}
