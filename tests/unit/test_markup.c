/* HTML through a stand-in translator, which reverses each sentence's words and makes them capitals. */
#include "base/numbers.h"
#include "support/suite.h"
#include "text/unicode.h"
#include "text/words.h"
#include "translate/format/format.h"
#include "translate/format/tags.h"

#include <ctype.h>
#include <stdlib.h>

static sl_arena arena;
static sl_error error;

typedef enum {
    REVERSE,   /* with true links */
    SCRAMBLE,  /* with links at random */
    UNALIGNED, /* with no alignment */
    LOSE,      /* without the kept text */
    COPY,
    MANNERS,
} manner;

static uint32_t seed;

static int below(int limit) {
    seed = seed * 1664525 + 1013904223;
    return (int)((seed >> 8) % (uint32_t)limit);
}

static sl_text text_of(const char *text) {
    return (sl_text){text, strlen(text)};
}

static const char *take(sl_buffer *buffer) {
    const char *copy = sl_arena_copy(&arena, buffer->length ? buffer->bytes : "", buffer->length);
    sl_buffer_free(buffer);
    return copy;
}

static sl_markup strip(const char *html) {
    sl_markup markup;
    if (sl_format_strip((sl_strip_options){.format = SL_FORMAT_HTML}, text_of(html), &arena, &markup,
                        &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    return markup;
}

static bool is_kept(const sl_markup *markup, int32_t at) {
    for (int i = 0; i < markup->kept_count; i++)
        if (at >= markup->kept[i].start && at < markup->kept[i].end)
            return true;
    return false;
}

/* `origins` gets the place in the sentence of each byte. */
static sl_text reverse_words(const sl_markup *markup, sl_span sentence, manner how, int32_t *origins) {
    char *out = SL_NEW(&arena, char, sentence.end - sentence.start + 1);
    size_t length = 0;
    for (int32_t end = sentence.end, start; end > sentence.start; end = start - 1) {
        for (start = end;
             start > sentence.start && (markup->text.bytes[start - 1] != ' ' || is_kept(markup, start - 1));)
            start--;
        for (int32_t at = start; at < end; at++) {
            origins[length] = at - sentence.start;
            char c = markup->text.bytes[at];
            out[length++] = !is_kept(markup, at) ? (char)toupper((unsigned char)c) : how == LOSE ? 'Z' : c;
        }
        if (start > sentence.start)
            out[length++] = ' ';
    }
    return (sl_text){out, length};
}

static sl_alignment *link_words(sl_text source, sl_text target, const int32_t *origins, manner how) {
    sl_words from, to;
    if (sl_words_find(source, &arena, &from, &error) != SL_OK ||
        sl_words_find(target, &arena, &to, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    sl_alignment *alignment = SL_NEW(&arena, sl_alignment, 1);
    *alignment = (sl_alignment){.source_word_count = from.count,
                                .target_word_count = to.count,
                                .word_matrix.values = SL_NEW(&arena, float, from.count *to.count),
                                .links = SL_NEW(&arena, sl_link, from.count * to.count)};
    for (int t = 0; t < to.count; t++)
        for (int s = 0; s < from.count; s++)
            if (how == SCRAMBLE ? below(3) == 0 : origins[to.spans[t].start] == from.spans[s].start)
                alignment->links[alignment->link_count++] = (sl_link){s, t, 1};
    return alignment;
}

static void check_spans(const sl_tagged *tagged, sl_text target) {
    for (int32_t at = 0; (size_t)at < target.length; at++) {
        if (!isalnum((unsigned char)target.bytes[at]))
            continue;
        sl_span span = sl_tagged_span(tagged, (sl_span){at, at + 1});
        if (span.start >= span.end || (size_t)span.end > tagged->text.length ||
            (tagged->text.bytes[span.start] != target.bytes[at] && tagged->text.bytes[span.start] != '&'))
            ck_abort_msg("byte %d of %s is not found in %s", at, target.bytes, tagged->text.bytes);
    }
}

static void add_sentence(const sl_markup *markup, sl_span sentence, manner how, sl_buffer *out) {
    sl_text source = sl_slice(markup->text, sentence);
    int32_t *origins = SL_NEW(&arena, int32_t, source.length + 1);
    sl_text target = how == COPY ? source : reverse_words(markup, sentence, how, origins);
    sl_alignment *alignment =
        how == UNALIGNED || how == COPY ? NULL : link_words(source, target, origins, how);
    sl_tagged tagged;
    if (sl_tags_place(markup, sentence, target, alignment, &arena, &tagged, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    check_spans(&tagged, target);
    sl_buffer_append(out, tagged.text.bytes, tagged.text.length);
}

/* " | " stands between sentences. */
static const char *translate(const char *html, manner how) {
    sl_markup markup = strip(html);
    sl_buffer out = {0};
    sl_span before = SL_NO_SPAN;
    for (const sl_span *block = markup.blocks; block < markup.blocks + markup.block_count; block++)
        for (int32_t start = block->start, end; start < block->end; start = end + 1) {
            for (end = start; end < block->end && markup.text.bytes[end] != '|';)
                end++;
            sl_span sentence = sl_trim(markup.text, (sl_span){start, end});
            if (sentence.start == sentence.end)
                continue;
            sl_tags_gap(&markup, markup.body, before, sentence, &out);
            add_sentence(&markup, sentence, how, &out);
            before = sentence;
        }
    sl_tags_gap(&markup, markup.body, before, SL_NO_SPAN, &out);
    return take(&out);
}

static const char *const PLAIN[][2] = {
    {"<p>The <b>red</b>\r\n  car</p><P>Two", "The red car\n\nTwo\n\n"},
    {"a &lt; b &amp;&#x20;&#99; caf&eacute; &copyright &nosuch; R&D &#99999999999;",
     "a < b & c café ©right &nosuch; R&D &#99999999999;"},
    {"&#0;&#x110000;&#xD800;&#150;&semi;&fjlig;", "\uFFFD\uFFFD\uFFFD–;fj"},
    {"a<script>if (x<y) '</p>'</SCRIPT >b<style>p{}</style><!-- <p> -->c<!-->d", "abcd"},
    {"a<script><!--<script></script>--></script>b", "ab"},
    {"<a title='x > y' href=/a/b/>link</a> 1 < 2 <3", "link 1 < 2 <3"},
    {"<!DOCTYPE html><title>a <b> c</title>d", "a <b> c\n\nd"},
    {"<div translate=no>a<p>b<p TRANSLATE=\"Yes\">c</div>d", "c\n\nd"},
    {"<li class='x notranslate'>a<li class=notranslated>b", "b\n\n"},
    {"<pre>code</pre><pre translate=yes>one\n  two</pre>one\ntwo", "one\n\ntwo\n\none two"},
    {"one<br>two<img src=x>three<wbr>four", "one\n\ntwo threefour"},
    {"<a>Home</a><a>About</a>", "Home\n\nAbout"},
    {"the word<sup><a>[1]</a></sup> 1<sup>st</sup> <svg><title>icon</title></svg>", "the word 1st "},
    {"cut <a href=\"x", "cut <a href=\"x"},
};

START_TEST(plain_text_is_what_a_reader_sees) {
    ck_assert_str_eq(strip(PLAIN[_i][0]).text.bytes, PLAIN[_i][1]);
    sl_arena_free(&arena);
}

START_TEST(spans_lead_back_to_the_raw_text) {
    const char *html = "<p>A <b>caf&eacute;</b> <code> x  y </code></p>";
    sl_markup markup = strip(html);
    ck_assert(sl_text_equal(sl_slice(markup.raw, sl_markup_raw_span(&markup, (sl_span){2, 7})),
                            text_of("caf&eacute;")));
    ck_assert_int_eq(markup.kept_count, 1);
    ck_assert(
        sl_text_equal(sl_slice(markup.raw, sl_markup_raw_span(&markup, markup.kept[0])), text_of("x  y")));
    sl_arena_free(&arena);
}

static const char *const PLACED[][2] = {
    {"<p>a <b>b</b> <a href=\"?x&amp;y\">c d</a></p>", "<p><a href=\"?x&amp;y\">D C</a> <b>B</b> A</p>"},
    {"<i><b>a</b> b</i> c", "C <i>B <b>A</b></i>"},
    {"a <b>b | c</b> d", "<b>B A | D C</b>"},
    {"run <code>x  <i>&lt;</i> y</code> now", "NOW <code>x  <i>&lt;</i> y</code> RUN"},
    {"<b>use <span translate=no>x</span></b> x2", "X2 <b><span translate=no>x</span> USE</b>"},
    {"a <img src=x> b c", "C <img src=x> B A"},
    {"a b<sup>1</sup> c<!-- d --> e", "E C<!-- d --> B<sup>1</sup> A"},
    {"a H<sub>2</sub>SO<sub>4</sub>", "H<sub>2</sub>SO<sub>4</sub> A"},
    {"<a>company</a>'s x", "X <a>COMPANY'S</a>"},
    {"a <span></span>b c", "C <span></span>B A"},
    {"x &#60; &copy; y > & z", "Z &amp; &gt; Y &copy; &#60; X"},
    {"a &lt;script&gt;", "&lt;SCRIPT&gt; A"},
    {"a 1&nbsp;km", "1&nbsp;KM A"},
    {"<b>a <i>b</b> c</i>", "C <b><i>B</i> A</b>"},
    {"<p>a <b>b</p>c", "<p><b>B</b> A</p>C"},
    {"<ul><li>a b<li>c</ul>", "<ul><li>B A<li>C</ul>"},
    {"<b><br>a</b> b", "<b><br>B A</b>"},
};

START_TEST(tags_follow_their_words) {
    ck_assert_str_eq(translate(PLACED[_i][0], REVERSE), PLACED[_i][1]);
    sl_arena_free(&arena);
}

START_TEST(lost_code_is_put_back) {
    ck_assert_str_eq(translate("run <code>x</code> now", LOSE), "NOW <code>x</code> Z RUN");
    sl_arena_free(&arena);
}

static const char *const NAMES[] = {"b", "i", "a", "span", "code", "div", "sup", "svg", "x-y", "pre", "h1"};
static const char *const TEXTS[] = {"word",  "é",         "x",      " ", " ", " ",    "\n", " | ",
                                    "&amp;", "&lt;b&gt;", "&nbsp;", ".", "2", "日本", "Up"};

/* Every start tag has a number of its own. */
static const char *random_html(bool well_nested, int *numbered) {
    sl_buffer out = {0};
    int open[64], depth = 0;
    *numbered = 0;
    for (int count = below(40); count > 0; count--) {
        int choice = below(10), name = below(SL_COUNT(NAMES));
        if (choice < 5)
            sl_buffer_puts(&out, TEXTS[below(SL_COUNT(TEXTS))]);
        else if (choice == 5)
            sl_buffer_printf(&out, (const char *[]){"<img n=%d >", "<br n=%d >", "<!-- n=%d -->"}[below(3)],
                             (*numbered)++);
        else if (choice < 8)
            sl_buffer_printf(&out, "<%s n=%d %s>", NAMES[open[depth++] = name], (*numbered)++,
                             (const char *[]){"translate=no", "translate=yes", "", "", "", ""}[below(6)]);
        else if (depth > 0) {
            int which = well_nested ? depth - 1 : below(depth);
            sl_buffer_printf(&out, "</%s>", NAMES[open[which]]);
            open[which] = open[--depth];
        }
    }
    while (well_nested && depth > 0)
        sl_buffer_printf(&out, "</%s>", NAMES[open[--depth]]);
    return take(&out);
}

/* Reads the output in its own way: no "<" in it may be text. */
static bool is_well_nested_with_each_tag_once(const char *html, int numbered) {
    const char *open[64];
    int depth = 0, seen[64] = {0};
    for (const char *at = html; (at = strchr(at, '<')); at++) {
        if (at[1] == '/') {
            if (depth == 0 || strncmp(open[--depth], at + 2, strcspn(at + 2, ">")) != 0)
                return false;
            continue;
        }
        const char *number = strstr(at, " n=");
        if (!number || number > strchr(at, '>') || seen[strtol(number + 3, NULL, 10)]++)
            return false;
        numbered--;
        if (strncmp(at, "<img", 4) != 0 && strncmp(at, "<br", 3) != 0 && at[1] != '!')
            open[depth++] = at + 1;
    }
    return depth == 0 && numbered == 0;
}

START_TEST(every_tag_comes_out_once_and_well_nested) {
    seed = (uint32_t)_i;
    for (int round = 0, numbered; round < 1500; round++) {
        bool well_nested = round % 2;
        const char *html = random_html(well_nested, &numbered), *out = translate(html, (manner)_i);
        if (!is_well_nested_with_each_tag_once(out, numbered) || !sl_is_utf8(text_of(out)) ||
            (_i == COPY && well_nested && strcmp(html, out) != 0))
            ck_abort_msg("%s\nbecame\n%s", html, out);
        sl_arena_free(&arena);
    }
}

START_TEST(any_bytes_of_markup_give_valid_text) {
    static const char *const parts[] = {
        "<", ">",   "</", "<!",     "--",    "/", "=",  "\"",   "'",     " ",   "&",      "#", "x",   ";",
        "9", "amp", "é",  "script", "title", "p", "td", "code", "table", "svg", "select", "|", "sup", "<b>"};
    seed = 7;
    for (int round = 0; round < 5000; round++) {
        sl_buffer html = {0};
        for (int count = below(24); count > 0; count--)
            sl_buffer_puts(&html, parts[below(SL_COUNT(parts))]);
        const char *raw = take(&html);
        if (!sl_is_utf8(strip(raw).text) || !sl_is_utf8(text_of(translate(raw, (manner)(round % MANNERS)))))
            ck_abort_msg("%s", raw);
        sl_arena_free(&arena);
    }
}

/* Recursion would overflow the stack here, and quadratic time would pass the suite's limit for a hang. */
START_TEST(depth_has_no_limit) {
    enum {
        DEPTH = 200000
    };
    sl_buffer html = {0}, expected = {0};
    sl_buffer_puts(&html, "a ");
    sl_buffer_puts(&expected, "C ");
    for (int i = 0; i <= 2 * DEPTH; i++) {
        sl_buffer_puts(&html, i < DEPTH ? "<b>" : i > DEPTH ? "</b>" : "b");
        sl_buffer_puts(&expected, i < DEPTH ? "<b>" : i > DEPTH ? "</b>" : "B");
    }
    sl_buffer_puts(&html, " c");
    sl_buffer_puts(&expected, " A");
    ck_assert(strcmp(translate(take(&html), REVERSE), take(&expected)) == 0);
    sl_arena_free(&arena);
}

START_TEST(many_kept_elements_in_one_word_are_each_found) {
    sl_buffer html = {0};
    sl_buffer_puts(&html, "a ");
    for (int i = 0; i < 5000; i++)
        sl_buffer_puts(&html, "<kbd>x</kbd>");
    const char *raw = take(&html);
    ck_assert(strcmp(translate(raw, REVERSE), sl_arena_printf(&arena, "%s A", raw + 2)) == 0);
    sl_arena_free(&arena);
}

START_TEST(running_out_of_memory_is_reported) {
    sl_buffer html = {0};
    for (int i = 0; i < 3000; i++)
        sl_buffer_puts(&html, "<p>a <code>b</code><i>&amp;</p></i>");
    sl_status status = SL_NO_MEMORY;
    size_t limit = 0;
    for (; status == SL_NO_MEMORY; limit += 30000) {
        sl_budget budget = {.limit = limit};
        sl_arena tight = {.budget = &budget};
        sl_markup markup;
        status = sl_format_strip((sl_strip_options){.format = SL_FORMAT_HTML},
                                 (sl_text){html.bytes, html.length}, &tight, &markup, &error);
        ck_assert(status != SL_OK || markup.kept_count == 3000);
        sl_arena_free(&tight);
    }
    ck_assert_int_eq(status, SL_OK);
    ck_assert_uint_gt(limit, 300000);
    sl_buffer_free(&html);
}

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, plain_text_is_what_a_reader_sees, 0, SL_COUNT(PLAIN));
    tcase_add_test(tests, spans_lead_back_to_the_raw_text);
    tcase_add_loop_test(tests, tags_follow_their_words, 0, SL_COUNT(PLACED));
    tcase_add_test(tests, lost_code_is_put_back);
    tcase_add_loop_test(tests, every_tag_comes_out_once_and_well_nested, 0, MANNERS);
    tcase_add_test(tests, any_bytes_of_markup_give_valid_text);
    tcase_add_test(tests, depth_has_no_limit);
    tcase_add_test(tests, many_kept_elements_in_one_word_are_each_found);
    tcase_add_test(tests, running_out_of_memory_is_reported);
}
