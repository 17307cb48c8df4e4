/* HTML, and the placing of tags that all formats share, through the stand-in translator. */
#include "base/buffer.h"
#include "base/numbers.h"
#include "support/stand_in.h"
#include "support/suite.h"
#include "text/unicode.h"

#include <stdlib.h>

static sl_stand_in_translator translator;
static sl_arena arena;
static sl_error error;

static int below(int limit) {
    return sl_stand_in_below(&translator, limit);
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
    if (sl_format_strip((sl_strip_options){.format = SL_FORMAT_HTML, .whole = true}, text_of(html), &arena,
                        &markup, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    return markup;
}

static const char *translate(const char *html, sl_manner manner) {
    sl_markup markup = strip(html);
    sl_text result = sl_stand_in_translate(&translator, &markup, manner);
    const char *copy = sl_arena_copy(&arena, result.bytes, result.length);
    sl_arena_free(&translator.arena);
    return copy;
}

static const char *const PLAIN[][2] = {
    {"<p>The <b>red</b>\r\n  car</p><P>Two", "The red car\n\nTwo\n\n"},
    {"a &lt; b &amp;&#x20;&#99; caf&eacute; &copyright &nosuch; R&D &#99999999999;",
     "a < b & c café ©right &nosuch; R&D &#99999999999;"},
    {"&#0;&#x110000;&#xD800;&#150;&semi;&fjlig;", "\uFFFD\uFFFD\uFFFD–;fj"},
    {"a<script>if (x<y) '</p>'</SCRIPT >b<style>p{}</style><!-- <p> -->c<!-->d", "abcd"},
    {"a<script><!--<script></script>--></script>b", "ab"},
    {"<a name='x > y' href=/a/b/>link</a> 1 < 2 <3", "link 1 < 2 <3"},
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
    {"a b<% if c < d %> e<?php f->g ?> h", "H E<?php f->g ?> B<% if c < d %> A"},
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
    {"a <i class=icon></i> b c", "C <i class=icon></i> B A"},
    {"<pre>a < b\n<b>c</b> d</pre>e f", "<pre>a < b\n<b>c</b> d</pre>F E"},
    {"<label>a b</label><input><label>c</label>", "<label>B A</label><input><label>C</label>"},
    {"<span>a b</span> <span>C d</span> / <a>e f</a>", "<span>B A</span> <span>D C</span> / <a>F E</a>"},
    {"<span>a b</span><input><span>c d</span> <input> E f <input> g",
     "<span>B A</span><input><span>D C</span> <input> G <input> F E"},
    {"<span>A</span> <span>B</span> c", "C <span>B</span> <span>A</span>"},
    {"a <a TITLE='b c | d e' href=f>g</a>", "<a TITLE='C B | E D' href=f>G</a> A"},
    {"<input placeholder=\"a &quot;b\" aria-label=c value=d>",
     "<input placeholder=\"&quot;B A\" aria-label=C value=d>"},
    {"<textarea title='a b'>c d</textarea><img alt=e translate=no>",
     "<textarea title='B A'>c d</textarea><img alt=e translate=no>"},
};

START_TEST(tags_follow_their_words) {
    ck_assert_str_eq(translate(PLACED[_i][0], SL_REVERSE), PLACED[_i][1]);
    sl_arena_free(&arena);
}

START_TEST(no_element_that_had_words_is_empty) {
    ck_assert_str_eq(translate("<a>one</a>, <b>two</b> and <i>three</i>", SL_MUTTER),
                     "<a>HM</a> <b>two</b> <i>three</i>");
    for (int round = 0; round < 200; round++) {
        const char *out = translate("x <a>one</a> <b>two</b> <i>three</i>, <s>four</s>.", SL_SCRAMBLE);
        for (const char *tag = "abis"; *tag; tag++) {
            const char *inside = strstr(out, sl_arena_printf(&arena, "<%c>", *tag)) + 3;
            ck_assert_msg(strcspn(inside, "OTWFX") < strcspn(inside, "<"), "%s", out);
        }
        sl_arena_free(&arena);
    }
}

START_TEST(lost_code_is_put_back) {
    ck_assert_str_eq(translate("run <code>x</code> now", SL_LOSE), "NOW <code>x</code> Z RUN");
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
    translator.seed = (uint32_t)_i;
    for (int round = 0, numbered; round < 1500; round++) {
        bool well_nested = round % 2;
        const char *html = random_html(well_nested, &numbered), *out = translate(html, (sl_manner)_i);
        if (!is_well_nested_with_each_tag_once(out, numbered) || !sl_is_utf8(text_of(out)) ||
            (_i == SL_COPY && well_nested && strcmp(html, out) != 0))
            ck_abort_msg("%s\nbecame\n%s", html, out);
        sl_arena_free(&arena);
    }
}

START_TEST(any_bytes_of_markup_give_valid_text) {
    static const char *const parts[] = {
        "<", ">",   "</", "<!",     "--",    "/", "=",  "\"",   "'",     " ",   "&",      "#", "x",   ";",
        "9", "amp", "é",  "script", "title", "p", "td", "code", "table", "svg", "select", "|", "sup", "<b>"};
    translator.seed = 7;
    for (int round = 0; round < 5000; round++) {
        sl_buffer html = {0};
        for (int count = below(24); count > 0; count--)
            sl_buffer_puts(&html, parts[below(SL_COUNT(parts))]);
        const char *raw = take(&html);
        if (!sl_is_utf8(strip(raw).text) ||
            !sl_is_utf8(text_of(translate(raw, (sl_manner)(round % SL_MANNERS)))))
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
    ck_assert(strcmp(translate(take(&html), SL_REVERSE), take(&expected)) == 0);
    sl_arena_free(&arena);
}

START_TEST(many_kept_elements_in_one_word_are_each_found) {
    sl_buffer html = {0};
    sl_buffer_puts(&html, "a ");
    for (int i = 0; i < 5000; i++)
        sl_buffer_puts(&html, "<kbd>x</kbd>");
    const char *raw = take(&html);
    ck_assert(strcmp(translate(raw, SL_REVERSE), sl_arena_printf(&arena, "%s A", raw + 2)) == 0);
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
    tcase_add_test(tests, no_element_that_had_words_is_empty);
    tcase_add_test(tests, lost_code_is_put_back);
    tcase_add_loop_test(tests, every_tag_comes_out_once_and_well_nested, 0, SL_MANNERS);
    tcase_add_test(tests, any_bytes_of_markup_give_valid_text);
    tcase_add_test(tests, depth_has_no_limit);
    tcase_add_test(tests, many_kept_elements_in_one_word_are_each_found);
    tcase_add_test(tests, running_out_of_memory_is_reported);
}
