#include "base/numbers.h"
#include "support/suite.h"
#include "text/unicode.h"
#include "translate/guards/facts/facts.h"

#include <pthread.h>
#include <stdlib.h>
#include <unicode/unum.h>
#include <unicode/ustring.h>

static sl_arena arena;

static void free_arena(void) {
    sl_arena_free(&arena);
}

static sl_passage passage(const char *language, const char *text) {
    return (sl_passage){{text, strlen(text)}, language};
}

static const char *quote(const char *text, sl_span span) {
    return span.start < 0 ? "" : sl_arena_copy(&arena, text + span.start, (size_t)(span.end - span.start));
}

/* Each as "kind:source>target>best wording". */
static const char *faults_of(const char *from, const char *source, const char *into, const char *target) {
    sl_fact_faults faults;
    ck_assert(sl_facts_compare(passage(from, source), passage(into, target), &arena, &faults));
    const char *all = "";
    for (const sl_fact_fault *f = faults.items; faults.count--; f++)
        all = sl_arena_printf(&arena, "%s%s%s:%s>%s>%s", all, *all ? " " : "", sl_fact_names[f->kind],
                              quote(source, f->source), quote(target, f->target),
                              f->wording_count ? f->wordings[0].bytes : "");
    return all;
}

static const char *const faithful[][4] = {
    {"en", "It rose by 2.417 billion to 1,500.5.", "fr", "Il a augmenté de 2,417 milliards à 1 500,5."},
    {"en", "In 1999 there were 12,345.", "ar", "في عام ١٩٩٩ كان هناك ١٢٬٣٤٥."},
    {"en", "It costs 2.5 million rupees.", "hi", "इसकी कीमत 25 लाख रुपये है।"},
    {"en", "Some 1,50,000 came, or 1.5 lakh.", "de", "Etwa 150.000 kamen."},
    {"en", "The city has 1.5 million people.", "zh", "该市有150万人。"},
    {"en", "The city has 1.5 million people.", "zh", "该市有一百五十万人。"},
    {"en", "120 million yen", "ja", "1億2000万円"},
    {"en", "about 3.7 million", "ko", "약 3백 7십만"},
    {"en", "5 million people", "sw", "watu milioni 5"},
    {"en", "from 1 to 2 million", "zh", "从100万到200万"},
    {"en", "five and a half million", "fr", "5,5 millions"},
    {"en", "half a million", "ja", "50万"},
    {"en", "two point four", "de", "2,4"},
    {"en", "between two hundred and three hundred", "de", "zwischen 200 und 300"},
    {"en", "a 4-month-old mouse", "ru", "четырёхмесячная мышь"},
    {"en", "for 40 years", "ar", "طيلة الأربعين عاماً"},
    {"en", "in March", "zh", "在3月"},
    {"en", "on Wednesday, November 16, 2005", "zh", "二〇〇五年11月16日星期三"},
    {"en", "in 2017", "th", "ในปี 2560"},
    {"en", "in the 1980s and the 19th century", "fr", "dans les années 80 et au XIXe siècle"},
    {"en", "in 1995-96", "de", "von 1995 bis 1996"},
    {"en", "both countries", "ja", "2つの国"},
    {"en", "46 cents", "fr", "46 cents"},
    {"en", "The wall is 10 feet high.", "de", "Die Mauer ist 3 Meter hoch."},
    {"en", "He is 5 feet 10 inches tall.", "fr", "Il mesure 1,78 m."},
    {"en", "It is 50 °F.", "fr", "Il fait 10 °C."},
    {"en", "at 35 mph (56 km/h)", "pt", "a 56 km/h"},
    {"en", "for a decade, or two weeks", "fr", "pendant 10 ans, ou quinze jours"},
    {"en", "8 tons", "fr", "8 tonnes"},
    {"en", "It killed 10 in Paris.", "de", "In Paris starben 10."},
    {"en", "It costs $5 million.", "ru", "Это стоит 5 млн долларов."},
    {"en", "It costs ¥2,500.", "ko", "2,500엔입니다."},
    {"en", "five million new voters", "fr", "cinq millions de nouveaux électeurs"},
    {"en", "some 3.7 million people", "pt", "cerca de 3,7 milhões de pessoas"},
    {"en", "800,000 soldiers", "pt", "mais de 800 mil soldados"},
    {"en", "sixty-eight people", "ro", "şaizeci şi opt de persoane"},
    {"en", "the last 16 in the league", "pt", "os últimos 16 da liga"},
    {"en", "3 books", "fr", "3 livres"},
    {"en", "at 11:35 pm", "fr", "à 23 h 35"},
    {"en", "at 12:30 a.m.", "de", "um 12.30 Uhr nachts"},
    {"en", "at 12 AM", "fr", "à minuit"},
    {"en", "from 2-4 pm", "pt", "das 14 às 16 horas"},
    {"en", "between 7 and 9 p.m.", "ru", "с 19 до 21"},
    {"en", "at 8 in the evening", "fr", "à 20 heures"},
    {"en", "Dinner is at 7.", "pt", "O jantar é às 19h."},
    {"en", "open 24/7", "de", "rund um die Uhr geöffnet"},
    {"en", "It costs $3m.", "fr", "Il coûte 3 millions de dollars."},
    {"en", "It weighs 44 lbs.", "de", "Es wiegt 20 Kilo."},
    {"en", "at 8:30 p.m.", "ja", "午後8時半に"},
    {"en", "at 1200 GMT", "pt", "às 12h GMT"},
    {"en", "It is -5 °C.", "zh", "气温为零下5°C。"},
    {"en", "3 cats and 5 million mice", "xx", "tri kato kaj 5 miliono"},
    {NULL, "1,000 and 2.5", NULL, "1.000 y 2,5"},
};

START_TEST(another_way_to_say_a_fact_is_no_fault) {
    for (int i = 0; i < SL_COUNT(faithful); i++) {
        const char *const *pair = faithful[i];
        ck_assert_str_eq(faults_of(pair[0], pair[1], pair[2], pair[3]), "");
        ck_assert_str_eq(faults_of(pair[2], pair[3], pair[0], pair[1]), "");
    }
}

static const char *const changed[][5] = {
    {"en", "It reached 919.774 billion.", "fr", "Il a atteint 919 774 milliards.",
     "number:919.774>919 774>919,774"},
    {"en", "2.417 billion", "de", "2.417 Milliarden", "number:2.417>2.417>2,417"},
    {"en", "It is 2.0004 metres.", "fr", "Il fait 2 0004 mètres.", "number:2.0004>2 0004>2,0004"},
    {"en", "It is 10 m high.", "fr", "Il fait 12 m de haut.", "number:10>12>10"},
    {"zh", "该市有150万人。", "en", "The city has 150,000 people.", "number:150万>150,000>1.5 million"},
    {"en", "1.5 million people", "zh", "15万人", "number:1.5 million>15万>150万"},
    {"zh", "三个人", "en", "four people", "number:三>four>three"},
    {"en", "5 billion", "de", "5 Billionen", "number:5 billion>5 Billionen>5 Milliarden"},
    {"en", "Seventy-two came.", "fr", "Soixante-deux sont venus.",
     "number:Seventy-two>Soixante-deux>Soixante-douze"},
    {"en", "She is ninety-four.", "de", "Sie ist neunundvierzig.",
     "number:ninety-four>neunundvierzig>vierundneunzig"},
    {"zh", "3月5日", "en", "April 5", "number:3>April>March"},
    {"en", "a tie at 6-6", "pt", "um empate em 6-7", "number:6>7>6"},
    {"en", "card 4111111111111111111", "de", "Karte 4111111111111111112",
     "number:4111111111111111111>4111111111111111112>4111111111111111111"},
    {"en", "It is -5 °C.", "fr", "Il fait 5 °C.", "number:-5>5>-5"},
    {"en", "100 m (328 feet)", "de", "100 m (338 Fuß)", "number:328>338>328"},
    {"en", "It ended in 1945.", "ja", "それは終わった。", "number:1945>>1945"},
    {"en", "Do not exceed 3 litres", "fr", "2.2 Ne pas dépasser 3 litres", "number:>2.2>"},
    {"en", "10 feet high", "de", "10 Meter hoch", "unit:feet>Meter>Fuß"},
    {"en", "at 30,000 feet", "ro", "la 30.000 de metri", "unit:feet>de metri>de picioare"},
    {"en", "5 miles", "ru", "5 километров", "unit:miles>километров>миль"},
    {"en", "It weighs 20 lbs.", "fr", "Il pèse 20 kilos.", "unit:lbs>kilos>livres"},
    {"en", "1,200 people", "de", "1,200 Leute", "number:1,200>1,200>1.200"},
    {"en", "10 feet high", "de", "7 Meter hoch", "number:10>7>10 unit:feet>Meter>Fuß"},
    {"en", "200 square feet", "de", "200 qm", "unit:square feet>qm>Quadratfuß"},
    {"en", "It cost $3m.", "de", "Es kostete 3 Dollar.", "number:3m>3>3 Millionen"},
    {"en", "Take 5 mg.", "fr", "Prenez 5 g.", "unit:mg>g>mg"},
    {"en", "It weighs 50 kg.", "fr", "Il pèse 50.", "unit:kg>>kg"},
    {"en", "The loan is 338 million.", "fr", "Le prêt est de 338 millions d'euros.", "currency:> d'euros>"},
    {"en", "I put 2.5 million into it.", "fr", "J'y ai mis 2,5 millions de dollars.",
     "currency:> de dollars>"},
    {"en", "10:00-11:00 pm", "de", "10:00-23:00", "time:10:00>10:00>22:00"},
    {"en", "10:00-11:00 pm", "pt", "10:00-11:00", "time:10:00-11:00 pm>10:00-11:00>22:00-23:00"},
    {"en", "87.4 million", "de", "87,4 Mio. EUR", "currency:> EUR>"},
    {"en", "5 million dollars", "zh", "500万欧元", "currency:dollars>欧元>美元"},
    {"en", "It costs £5.", "fr", "Il coûte 5 €.", "currency:£>€>£"},
    {"en", "It costs $5 million.", "fr", "Il coûte 5 millions.", "currency:$>>$"},
    {"en", "at 12:15 a.m.", "fr", "à 12 h 15.", "time:12:15 a.m.>12 h 15>0 h 15"},
    {"en", "at midnight", "fr", "à midi", "time:midnight>midi>minuit"},
    {"en", "at 8 p.m.", "de", "um 8 Uhr", "time:8 p.m.>8 Uhr>20 Uhr"},
    {"en", "at 8 p.m.", "ja", "午前8時に", "time:8 p.m.>午前8時>20:00"},
    {"en", "at 10:00", "de", "um 10:07", "time:10:00>10:07>10:00"},
};

START_TEST(a_changed_fact_is_found_with_its_right_wording) {
    for (int i = 0; i < SL_COUNT(changed); i++) {
        const char *const *pair = changed[i];
        ck_assert_str_eq(faults_of(pair[0], pair[1], pair[2], pair[3]), pair[4]);
    }
}

static const char *const spelling_languages[] = {"ar", "de", "es", "fa", "fi", "fr", "he", "hi", "hu", "it",
                                                 "ja", "ko", "nl", "pl", "sw", "th", "tr", "vi", "zh"};

START_TEST(a_number_in_words_has_its_value) {
    const char *language = spelling_languages[_i];
    UErrorCode status = U_ZERO_ERROR;
    UNumberFormat *format = unum_open(UNUM_SPELLOUT, NULL, 0, language, NULL, &status);
    unsigned seed = 1;
    for (int trial = 0; trial < 12; trial++) {
        int value = 13 + rand_r(&seed) % (trial < 4 ? 80 : trial < 8 ? 900 : 9000);
        UChar wide[200];
        char words[600];
        int32_t length = unum_format(format, value, wide, SL_COUNT(wide), NULL, &status);
        u_strToUTF8(words, sizeof words, NULL, wide, length, &status);
        ck_assert(U_SUCCESS(status));
        ck_assert_msg(!*faults_of(language, sl_arena_printf(&arena, "%d", value), language, words), "%d: %s",
                      value, words);
        ck_assert_msg(*faults_of(language, sl_arena_printf(&arena, "%d", value + 7), language, words), "%s",
                      words);
    }
    unum_close(format);
}

static void *count_faults(void *count) {
    sl_arena own = {0};
    sl_fact_faults faults;
    bool ok =
        sl_facts_compare(passage("cs", "dvacet metrů"), passage("uk", "тридцять метрів"), &own, &faults);
    *(int *)count = ok ? faults.count : -1;
    sl_arena_free(&own);
    return NULL;
}

START_TEST(threads_may_ask_for_a_new_language_at_once) {
    pthread_t threads[4];
    int counts[SL_COUNT(threads)];
    for (int i = 0; i < SL_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_faults, &counts[i]), 0);
    for (int i = 0; i < SL_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(counts[i], 1);
    }
}

void sl_test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, another_way_to_say_a_fact_is_no_fault);
    tcase_add_test(tests, a_changed_fact_is_found_with_its_right_wording);
    tcase_add_loop_test(tests, a_number_in_words_has_its_value, 0, SL_COUNT(spelling_languages));
    tcase_add_test(tests, threads_may_ask_for_a_new_language_at_once);
}
