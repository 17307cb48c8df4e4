#include "base/numbers.h"
#include "support/suite.h"
#include "text/languages/letters.h"
#include "text/normalise.h"
#include "text/offsets.h"
#include "text/sentences.h"
#include "text/spacing.h"
#include "text/unicode.h"
#include "text/words.h"
#include "translate/guards/coverage.h"
#include "translate/guards/foreign.h"
#include "translate/guards/keep.h"
#include "translate/guards/length.h"
#include "translate/guards/restore.h"

static sl_arena arena;
static sl_error error;

static void free_arena(void) {
    sl_arena_free(&arena);
}

static sl_text text_of(const char *string) {
    return (sl_text){string, strlen(string)};
}

static const char *string_of(sl_text text) {
    return sl_arena_copy(&arena, text.bytes, text.length);
}

/* The spans' texts, with a bar between them. */
static const char *joined(sl_text text, const sl_span *spans, int count) {
    const char *all = "";
    for (int i = 0; i < count; i++)
        all = sl_arena_printf(&arena, "%s%s%s", all, i ? "|" : "", string_of(sl_slice(text, spans[i])));
    return all;
}

static sl_text without_bars(const char *string, const char *gap) {
    const char *all = "";
    for (const char *bar; (bar = strchr(string, '|')); string = bar + 1)
        all = sl_arena_printf(&arena, "%s%.*s%s", all, (int)(bar - string), string, gap);
    return text_of(sl_arena_printf(&arena, "%s%s", all, string));
}

static const char *carried_in(sl_text text, sl_carried_list list) {
    sl_carried_sort(&list);
    sl_span *spans = SL_NEW(&arena, sl_span, list.count);
    for (int i = 0; i < list.count; i++)
        spans[i] = list.items[i].span;
    return joined(text, spans, list.count);
}

START_TEST(words_are_unicode_words_and_marks) {
    sl_text text = text_of("\xef\xbb\xbfL'eau, don't  jusqu’ici 3.14 👩‍👩‍👧 aujourd'hui!");
    sl_words words;
    ck_assert_int_eq(sl_words_find(text, &arena, &words, &error), SL_OK);
    ck_assert_str_eq(joined(text, words.spans, words.count),
                     "L'|eau|,|don't|jusqu’|ici|3.14|👩‍👩‍👧|aujourd'hui|!");
}

START_TEST(offsets_count_in_each_unit) {
    sl_text text = text_of("é😍出aé😍出aé😍出aé😍出aé😍出a");
    const int32_t each[] = {[SL_CODEPOINTS] = 4, [SL_UTF8] = 10, [SL_UTF16] = 5};
    sl_ruler ruler;
    ck_assert(sl_ruler_create(text, (sl_offsets)_i, 100, &arena, &ruler));
    sl_span span = sl_ruler_measure(&ruler, (sl_span){30, 50});
    ck_assert_int_eq(span.start, 100 + 3 * each[_i]);
    ck_assert_int_eq(span.end, 100 + 5 * each[_i]);
    ck_assert_int_eq(sl_ruler_measure(&ruler, SL_NO_SPAN).start, -1);
}

START_TEST(a_rewrite_maps_spans_both_ways) {
    sl_rewriter writer = {.origin = text_of("--ab {name} cd--")};
    sl_rewriter_replace(&writer, (sl_span){0, 2}, SL_TEXT(""));
    sl_rewriter_replace(&writer, (sl_span){5, 11}, SL_TEXT("X1"));
    sl_rewriter_replace(&writer, (sl_span){14, 16}, SL_TEXT(""));
    sl_rewrite rewrite;
    ck_assert(sl_rewriter_finish(&writer, &arena, &rewrite));
    ck_assert_str_eq(string_of(rewrite.text), "ab X1 cd");
    sl_span back[] = {{0, 2}, {3, 4}, {4, 5}, {6, 8}}, forward[] = {{0, 4}, {6, 7}, {12, 16}};
    for (int i = 0; i < SL_COUNT(back); i++)
        back[i] = sl_rewrite_back(&rewrite, back[i]);
    for (int i = 0; i < SL_COUNT(forward); i++)
        forward[i] = sl_rewrite_forward(&rewrite, forward[i]);
    ck_assert_str_eq(joined(rewrite.origin, back, SL_COUNT(back)), "ab|{name}|{name}|cd");
    ck_assert_str_eq(joined(rewrite.text, forward, SL_COUNT(forward)), "ab|X1|cd");
}

static const struct {
    sl_spacing spacing;
    const char *given, *normal;
} normal_forms[] = {
    {SL_SPACES_IN_LINES, "\xef\xbb\xbf“It’s”\u00a0 cafe\u0301 hos\u00adpi\x01tal", "\"It's\" café hospital"},
    {SL_SPACES_IN_LINES, "👩‍👩‍👧 ❤️ 1️⃣ می\u200cروم a\u200db",
     "👩‍👩‍👧 ❤️ 1️⃣ می\u200cروم ab"},
    {SL_SPACES_IN_LINES, "a \r\n b\r\n\r\nc \t d", "a\nb\n\nc\td"},
    {SL_SPACES_IN_PARAGRAPHS, "a\r\nb well-\nknown\n \nc\n- d\n2. e", "a b well-known\n\nc\n- d\n2. e"},
    {SL_SPACES_IN_ONE_LINE, "a\n\nb\tc", "a b c"},
    {SL_SPACES_KEPT, "a  b\n\u1100\u1161", "a  b\n가"},
};

START_TEST(text_is_normalised) {
    sl_rewrite normal;
    sl_normal_form form = {.characters = true, .quotes = true, .spacing = normal_forms[_i].spacing};
    ck_assert(sl_normalise(text_of(normal_forms[_i].given), form, &arena, &normal));
    ck_assert_str_eq(string_of(normal.text), normal_forms[_i].normal);
}

static const char *const splits[][2] = {
    {"en", "Prof. Lee met Mrs. A. B. Roy at 9 a.m. Tuesday.|They agreed."},
    {"en", "We chose plan B.|It failed.|See fig. 3 and no. 5, e.g. Oslo."},
    {"en", "He joined Acme Inc.|The pay was good.|Acme Inc. Europe is small."},
    {"en", "She left.|5 cats stayed.|The wait was 30 ms.|It passed the Act.|Nobody cared."},
    {"en", "hello there.|how are you?|fine, approx. ten min. ago"},
    {"en", "\"Why?\" he asked.|\"Because.\"|She works at Jeopardy! now."},
    {"en", "Wait... what . . . I mean is this.|Well...|No."},
    {"en", "1. Go to step 2.|Then wait."},
    {"en", "a) Red apples|b) Fresh bread"},
    {"en", "Open a.b/c?x=1!Y now.|{name} is here."},
    {"de", "Am 3. Oktober kam Hr. Weber, z.B. Montag.|Er blieb."},
    {"fr", "M. Roy a dit : « Non. »|Mme. Roy est partie."},
    {"fr", "Il aime la mer.|Paul vient le 3 janv. 2020."},
    {"de", "Es kostet 5 Mio. Euro für 2 Mrd. Menschen.|Es waren 3 Mio.|Das ist viel."},
    {"ru", "Это 3 млрд. USD или 5 тыс.|Много."},
    {"de", "»Komm!«|Er blieb bei Dipl.-Ing. Weber."},
    {"es", "Habló la Dra. Gómez.|Salió el sol.|Todos rieron."},
    {"it", "Parla il dott. Rossi.|Vedi pag. 5."},
    {"cs", "Přijel 3. května Mgr. Novák.|Zůstal."},
    {"ru", "Проф. Иванов живёт на ул. Ленина.|Это стоит 5 руб.|Длина 5 см.|Всё."},
    {"uk", "Це вул. Шевченка.|Так."},
    {"el", "Πώς είσαι;|Καλά."},
    {"hi", "डॉ. शर्मा और एम.के. सिंह आए।|वह घर पर है.|हम गए।"},
    {"bn", "ডা. রহমান এসেছেন।|তিনি ভালো।"},
    {"ar", "وصل د. أحمد.|هل هو هنا؟|نعم."},
    {"th", "ดร. สมชายเกิดปี พ.ศ. 2510 ที่กรุงเทพฯ"},
    {"ko", "네.|알겠습니다."},
};

START_TEST(sentences_are_split) {
    sl_splitter splitter = {.text = without_bars(splits[_i][1], " "), .language = splits[_i][0]};
    sl_spans found = {0};
    sl_carried_list carried = {0};
    ck_assert(sl_carried_add_patterns(&carried, &arena, splitter.text));
    for (int i = 0; i < carried.count; i++)
        ck_assert(sl_spans_add(&splitter.whole, &arena, carried.items[i].span));
    ck_assert(sl_split_sentences(&splitter, sl_whole(splitter.text), 100, &arena, &found));
    ck_assert_str_eq(joined(splitter.text, found.spans, found.count), splits[_i][1]);
}

static const char *const unspaced_splits[] = {
    "「行こう。」と彼は言った。|彼女は笑った。|「本当？」って聞いた。",
    "他说：“你好。”|她走了。|“再见！”|好。", "他说:\"你好。\"|她走了。|\"再见!\"|好。"};

START_TEST(a_quote_stays_with_its_own_sentence) {
    sl_splitter splitter = {.text = without_bars(unspaced_splits[_i], "")};
    sl_spans found = {0};
    ck_assert(sl_split_sentences(&splitter, sl_whole(splitter.text), 100, &arena, &found));
    ck_assert_str_eq(joined(splitter.text, found.spans, found.count), unspaced_splits[_i]);
}

static const struct {
    const char *before, *gap, *written, *language;
    sl_gap_change change;
} gap_changes[] = {{"他说：“你好。”", "", "He said: \"Hello.\"", "en", SL_GAP_ADDED},
                   {"你好。", "", "नमस्ते।", "hi", SL_GAP_ADDED},
                   {"你好？", "", "هل أنت بخير؟", "ar", SL_GAP_ADDED},
                   {"「はい。」", "", "« Oui. »", NULL, SL_GAP_ADDED},
                   {"你好。", "", "สวัสดี", "th", SL_GAP_ADDED},
                   {"你好。", "", "こんにちは。", "ja", SL_GAP_KEPT},
                   {"はい。", "", "OK.", "zh", SL_GAP_KEPT},
                   {"你好。", "", "你好。", "fr", SL_GAP_KEPT},
                   {"Hello.\\n", "", "Salut.\\n", "fr", SL_GAP_KEPT},
                   {"Hello.", " ", "“你好。”", "zh", SL_GAP_DROPPED},
                   {"Hello.", "\n", "你好。", "zh", SL_GAP_KEPT},
                   {"Hello.", " ", "안녕하세요.", "ko", SL_GAP_KEPT}};

START_TEST(sentences_are_spaced_as_the_target_language_has_it) {
    sl_text source = text_of(sl_arena_printf(&arena, "%s%sX", gap_changes[_i].before, gap_changes[_i].gap));
    sl_span gap = {(int32_t)strlen(gap_changes[_i].before), (int32_t)source.length - 1};
    ck_assert_int_eq(sl_change_gap(source, gap, text_of(gap_changes[_i].written), gap_changes[_i].language),
                     gap_changes[_i].change);
}

START_TEST(length_is_judged_by_script) {
    const char *pairs[][2] = {
        {"Right to left", "오른쪽에서 왼쪽으로"}, {"Properties", "คุณสมบัติของแฟ้มนี้"}, {"حفظ", "Save the file"}};
    for (int i = 0; i < SL_COUNT(pairs); i++) {
        ck_assert_int_eq(sl_plausible_length(text_of(pairs[i][0]), text_of(pairs[i][1])),
                         strlen(pairs[i][1]));
        ck_assert_int_eq(sl_compare_lengths(text_of(pairs[i][0]), text_of(pairs[i][1])), 0);
    }
    ck_assert(sl_stammers(text_of("Open"), text_of("Открыть открыть")));
    ck_assert(!sl_stammers(text_of("Slowly"), text_of("धीरे धीरे")));
    ck_assert_int_eq(
        sl_compare_lengths(text_of("委员会再次开会讨论预算和新学校的问题。"), text_of("The committee.")), -1);
}

static const char *const cuts[] = {
    "one two three;| four, five six seven eight", "one two three four| and a five six seven",
    "one two three four five| sixteen seventeen", "eeeeeeeeeeeeeeeeeeeeeee|e\u0301eeee"};

START_TEST(a_cut_falls_at_the_best_boundary) {
    sl_splitter splitter = {.text = without_bars(cuts[_i], "")};
    int32_t expected = (int32_t)(strchr(cuts[_i], '|') - cuts[_i]);
    ck_assert_int_eq(sl_split_clause(&splitter, sl_whole(splitter.text), 24), expected);
}

static const char *const patterns[][2] = {
    {"%s, %1$s, %-5.2f %lld %(n)s %{a} %@ %1 %% %PATH%.", "%s|%1$s|%-5.2f|%lld|%(n)s|%{a}|%@|%1|%%|%PATH%"},
    {"{0} {} {{ a }} ${x} #{y} $HOME $(z) [[w]] :user {a {b} c}",
     "{0}|{}|{{ a }}|${x}|#{y}|$HOME|$(z)|[[w]]|:user|{a {b} c}"},
    {"a</s>b <a href=\"x\"> &amp; one\\ntwo `ls -l` --force",
     "</s>|<a href=\"x\">|&amp;|\\n|`ls -l`|--force"},
    {"(see https://a.org/b_(c)?d=1), www.a.fr. Or a.b@c.org!", "https://a.org/b_(c)?d=1|www.a.fr|a.b@c.org"},
    {"In /usr/bin, ~/a, ../b, src/a.c or read.me.txt.", "/usr/bin|~/a|../b|src/a.c|read.me.txt"},
    {"Run C:\\Program Files (x86)\\A\\b.exe Now or \\\\host\\c.",
     "C:\\Program Files (x86)\\A\\b.exe|\\\\host\\c"},
    {"Set max_size, __init__, v1.2.3 and 10.0.0.1 for @ann.", "max_size|__init__|v1.2.3|10.0.0.1|@ann"},
    {"50% of $5, 5%-7%, and/or km/h, 1/2, 1.000.000 on 31.12.2020 at 5:30 p.m., e.g. R&D", ""},
    {"请访问https://example.com了解更多信息。", "https://example.com"},
    {"请看https://example.com/了解更多。或https://zh.example.org/wiki/北京 吧",
     "https://example.com/|https://zh.example.org/wiki/北京"},
    {"https://example.com에서 a한.com 보세요", "https://example.com|한.com"},
    {"5元/kg的价格很便宜，文件在/etc/app/a里", "/etc/app/a"},
    {"@张三请明天把报告发给我。请问@欧阳修 在吗", "@张三|@欧阳修"},
    {"multiple `p' options to `s' command", ""},
    {"a < b and c > d, a <b or c> d, { open, _stress_, #1, it`s Bob`s -- yes: no", ""},
};

START_TEST(patterns_are_found) {
    sl_carried_list list = {0};
    ck_assert(sl_carried_add_patterns(&list, &arena, text_of(patterns[_i][0])));
    ck_assert_str_eq(carried_in(text_of(patterns[_i][0]), list), patterns[_i][1]);
}

START_TEST(the_longest_whole_word_is_kept) {
    sl_text keep[] = {SL_TEXT("Blue"),    SL_TEXT("Blue Garden"), SL_TEXT("Art"),
                      SL_TEXT(" Joe’s "), SL_TEXT("C++"),         SL_TEXT("出")};
    sl_text text = text_of("Blue Garden, Blue Gardens, Article, Joe's C++11 blue 出口");
    sl_carried_list list = {0};
    sl_phrases phrases;
    ck_assert_int_eq(sl_keep_create(keep, SL_COUNT(keep),
                                    (sl_normal_form){.characters = true, .quotes = true}, &arena, &phrases,
                                    &error),
                     SL_OK);
    ck_assert(sl_keep_find(phrases, text, &arena, &list));
    ck_assert_str_eq(carried_in(text, list), "Blue Garden|Blue|Joe's|C++|出");
}

START_TEST(words_fold_to_ascii) {
    char folded[16];
    ck_assert(sl_spelling_fold(text_of("Łódźßễ"), folded, sizeof folded));
    ck_assert_str_eq(folded, "Lodzsse");
    ck_assert(!sl_spelling_fold(text_of("aʃ"), folded, sizeof folded));
    ck_assert(!sl_spelling_fold(text_of("ññññññññññññññññ"), folded, sizeof folded));
}

/* What the model wrote for "a %s b%d c", and what the caller gets. */
static const struct {
    const char *written, *restored;
    int lost, doubled;
    bool reordered;
} restorations[] = {
    {"A X1 B X2 C", "A %s B%d C", 0, 0, false},
    {"A x1 X12 B X2 X1 C", "A %s X12 B%d C", 0, 1, false},
    {"A X1e B X2 C", "A %s B%d C", 0, 1, false},
    {"A X2 B X1 C", "A%d B %s C", 0, 0, true},
    {"Aaa Bbb X2 Ccc", "Aaa %s Bbb%d Ccc", 1, 0, false},
};

START_TEST(stand_ins_are_restored) {
    sl_stand_in stand_ins[] = {
        {.carried = {.span = {2, 4}, .ordered = true}, .original = SL_TEXT("%s"), .text = "X1"},
        {.carried = {.span = {6, 8}, .ordered = true},
         .original = SL_TEXT("%d"),
         .text = "X2",
         .glued = {'b'}}};
    sl_mask mask = {
        .rewrite = sl_unchanged(text_of("a %s b%d c")), .stand_ins = stand_ins, .count = 2, .body = {0, 10}};
    sl_written written = {.text = text_of(restorations[_i].written), .unknown = -1, .complete = true};
    sl_restored restored;
    ck_assert(sl_restore(&mask, NULL, &written, &arena, &restored));
    ck_assert_str_eq(string_of(restored.rewrite.text), restorations[_i].restored);
    ck_assert_int_eq(restored.lost, restorations[_i].lost);
    ck_assert_int_eq(restored.doubled, restorations[_i].doubled);
    ck_assert_int_eq(restored.reordered, restorations[_i].reordered);
}

/* A stand-in beside a Korean particle or an ideograph is spaced as the translation has it. */
START_TEST(a_stand_in_joins_only_a_word_of_the_same_script) {
    sl_stand_in stand_in = {
        .carried = {.span = {0, 2}}, .original = SL_TEXT("%s"), .text = "X1", .glued = {0, u'을'}};
    sl_mask mask = {
        .rewrite = sl_unchanged(text_of("%s을")), .stand_ins = &stand_in, .count = 1, .body = {0, 5}};
    const char *cases[][2] = {{"Open X1 now", "Open %s now"}, {"X1 를", "%s를"}, {"打开", "%s打开"}};
    sl_written written = {.text = text_of(cases[_i][0]), .unknown = -1, .complete = true};
    sl_restored restored;
    ck_assert(sl_restore(&mask, NULL, &written, &arena, &restored));
    ck_assert_str_eq(string_of(restored.rewrite.text), cases[_i][1]);
}

static const struct {
    const char *language, *text;
    bool is_foreign;
} languages[] = {{"en", "Mein Bruder hat den Schlüssel im Garten verloren.", true},
                 {"en", "Спасибо", true},
                 {"en", "我们用iPhone拍了很多照片，然后发给了朋友。", true},
                 {"zh", "The train was late again this morning, so we walked.", true},
                 {"en", "Merci beaucoup", false},
                 {"en", "Jean-Pierre de la Fontaine, Marie-Claire Dubois", false},
                 {"en", "He wrote «Это то самое место, где мы были» there.", false},
                 {"fr", "La copie manuscrite n'a pas survécu à l'incendie.", false},
                 {"sr", "Moj brat je izgubio ključ u bašti jutros.", false},
                 {"lb", "Mäi Brudder huet de Schlëssel am Gaart verluer.", false}};

START_TEST(only_plainly_foreign_text_is_called_so) {
    bool is_foreign;
    ck_assert_int_eq(sl_is_foreign(text_of(languages[_i].text), languages[_i].language, &is_foreign, &error),
                     SL_OK);
    ck_assert_int_eq(is_foreign, languages[_i].is_foreign);
}

static const char *const openings[][3] = {
    {"Window", "2.1 Fenster", "Fenster"},
    {"Best regards", "- Beste Grüße", "Beste Grüße"},
    {"Open the door", "4.3.1 Tür öffnen", "Tür öffnen"},
    {"A thousand people", "1.000 Menschen", "1.000 Menschen"},
    {"Half past ten", "10.30 Uhr", "10.30 Uhr"},
    {"Meeting 3/10/20", "3.10.20 Treffen", "3.10.20 Treffen"},
    {"\"Yes\"", "- Oui", "- Oui"},
};

START_TEST(only_a_made_up_marker_is_left_out) {
    sl_text source = text_of(openings[_i][0]);
    sl_mask mask = {.rewrite = sl_unchanged(source), .body = sl_whole(source)};
    sl_written written = {.text = text_of(openings[_i][1]), .unknown = -1, .mends_edges = true};
    sl_restored restored;
    ck_assert(sl_restore(&mask, NULL, &written, &arena, &restored));
    ck_assert_str_eq(string_of(restored.rewrite.text), openings[_i][2]);
}

START_TEST(attention_places_a_lost_stand_in) {
    sl_stand_in stand_in = {.carried = {.span = {4, 7}}, .original = SL_TEXT("{x}"), .text = "X1"};
    sl_mask mask = {
        .rewrite = sl_unchanged(text_of("red {x} car")), .stand_ins = &stand_in, .count = 1, .body = {0, 11}};
    sl_span source[] = {{0, 3}, {4, 7}, {8, 11}}, spans[] = {{0, 4}, {5, 10}, {11, 13}};
    int32_t ids[] = {1, 2, 3};
    float attention[] = {0, 0, 1, 1, 0, 0, 0, 1, 0};
    const char *cases[][2] = {{"auto rouge Z7", "auto rouge {x}"}, {"auto rouge là", "auto rouge {x} là"}};
    sl_written written = {text_of(cases[_i][0]),
                          {3, ids, spans},
                          -1,
                          source,
                          3,
                          attention,
                          NULL,
                          NULL,
                          true,
                          false,
                          0,
                          NULL,
                          0};
    ck_assert(sl_written_sum_rows(&written, &arena));
    spans[2].end = (int32_t)written.text.length;
    sl_restored restored;
    ck_assert(sl_restore(&mask, NULL, &written, &arena, &restored));
    ck_assert_str_eq(string_of(restored.rewrite.text), cases[_i][1]);
}

static const struct {
    const char *language, *written;
    UChar32 letter;
} gaps[] = {{"fr", "? midi", u'À'},    {"fr", "un ? deux", 0}, {"fr", "le c?ur", u'œ'},
            {"fr", "l'?uvre", u'œ'},   {"fr", "?uvres", u'Œ'}, {"fr", "No?l", u'ë'},
            {"fr", "Tha?lande", u'ï'}, {"fr", "Garc?a", 0},    {"de", "die ?lteste", u'Ä'},
            {"de", "das ?l", u'Ö'},    {"es", "c?ur", 0}};

START_TEST(a_missing_letter_is_told_by_its_word) {
    int32_t at = (int32_t)strcspn(gaps[_i].written, "?");
    ck_assert_int_eq(sl_missing_letter(gaps[_i].language, text_of(gaps[_i].written), (sl_span){at, at + 1}),
                     gaps[_i].letter);
}

START_TEST(growth_is_checked) {
    ck_assert_int_eq(sl_plausible_length(text_of("Add"), text_of("Hinzufügen")), 11);
    ck_assert_int_eq(sl_plausible_length(text_of("home"), text_of("et d'autres mesures")), 11);
    ck_assert_int_eq(sl_plausible_length(text_of("谢谢"), text_of("Thank you very much")), 19);
}

START_TEST(neglected_words_are_found) {
    sl_text sentence = text_of("a b c d e f g h");
    sl_span source[8], span = {0, 1};
    for (int i = 0; i < SL_COUNT(source); i++)
        source[i] = (sl_span){2 * i, 2 * i + 1};
    float gapped[] = {1, 1, 0, 0, 0, 0, 0, 1}, even[] = {1, 0, 0, 1, 0, 1, 0, 1};
    sl_written written = {
        text_of("x"), {1, NULL, &span}, -1, source, 8, gapped, NULL, NULL, true, false, 0, NULL, 0};
    ck_assert_str_eq(string_of(sl_slice(sentence, sl_find_untranslated(sentence, &written))), "c d e f g");
    written.attention = even;
    ck_assert_int_eq(sl_find_untranslated(sentence, &written).start, -1);
}

void sl_test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, words_are_unicode_words_and_marks);
    tcase_add_loop_test(tests, offsets_count_in_each_unit, 0, 3);
    tcase_add_test(tests, a_rewrite_maps_spans_both_ways);
    tcase_add_loop_test(tests, text_is_normalised, 0, SL_COUNT(normal_forms));
    tcase_add_loop_test(tests, sentences_are_split, 0, SL_COUNT(splits));
    tcase_add_loop_test(tests, a_quote_stays_with_its_own_sentence, 0, SL_COUNT(unspaced_splits));
    tcase_add_loop_test(tests, sentences_are_spaced_as_the_target_language_has_it, 0, SL_COUNT(gap_changes));
    tcase_add_test(tests, length_is_judged_by_script);
    tcase_add_loop_test(tests, a_cut_falls_at_the_best_boundary, 0, SL_COUNT(cuts));
    tcase_add_loop_test(tests, patterns_are_found, 0, SL_COUNT(patterns));
    tcase_add_test(tests, the_longest_whole_word_is_kept);
    tcase_add_test(tests, words_fold_to_ascii);
    tcase_add_loop_test(tests, stand_ins_are_restored, 0, SL_COUNT(restorations));
    tcase_add_loop_test(tests, attention_places_a_lost_stand_in, 0, 2);
    tcase_add_loop_test(tests, only_a_made_up_marker_is_left_out, 0, SL_COUNT(openings));
    tcase_add_loop_test(tests, a_missing_letter_is_told_by_its_word, 0, SL_COUNT(gaps));
    tcase_add_test(tests, growth_is_checked);
    tcase_add_loop_test(tests, a_stand_in_joins_only_a_word_of_the_same_script, 0, 3);
    tcase_add_loop_test(tests, only_plainly_foreign_text_is_called_so, 0, SL_COUNT(languages));
    tcase_add_test(tests, neglected_words_are_found);
}
