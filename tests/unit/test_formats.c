/* Markdown, XML, interface strings and typed markup, through the stand-in translator. */
#include "base/buffer.h"
#include "base/numbers.h"
#include "support/round_trip.h"
#include "support/suite.h"
#include "text/unicode.h"

#include <md4c.h>

static sl_stand_in_translator translator;

static sl_text text_of(const char *text) {
    return (sl_text){text, strlen(text)};
}

static sl_strip_options options_for(sl_format format, const char *target_lang) {
    return (sl_strip_options){.format = format, .whole = true, .typed = true, .target_lang = target_lang};
}

static void expect_in(const char *target_lang, sl_format format, const char *const *pair) {
    sl_markup markup;
    sl_error error;
    if (sl_format_strip(options_for(format, target_lang), text_of(pair[0]), &translator.arena, &markup,
                        &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
    ck_assert_str_eq(sl_stand_in_translate(&translator, &markup, SL_REVERSE).bytes,
                     pair[1] ? pair[1] : pair[0]);
    sl_arena_free(&translator.arena);
}

/* NULL: it stays as it is. */
static const char *const MARKDOWN[][2] = {
    {"a *b* __c d__ ~~e~~ ***f***", "***F*** ~~E~~ __D C__ *B* A"},
    {"a [b c](<u v> \"d e\") `x  y` <http://z>", "<http://z> `x  y` [C B](<u v> \"E D\") A"},
    {"a [b c][Label] [d e] [F]\n\n[d e]: u\n[f]: v \"g h\"",
     "[F] [E D][d e] [C B][Label] A\n\n[d e]: u\n[f]: v \"g h\""},
    {"[![a b](u)](v) ![](w)", "[![B A](u)](v) ![](w)"},
    {"> - a b\r\n>   c |\r\n>   d e\r\n", "> - C B A |\r\n>   E D\r\n"},
    {"a b  \nc d\\\ne f", "B A  \nD C\\\nF E"},
    {"## a b ##\nc d\n===\n# e f {#id}", "## B A ##\nD C\n===\n# F E {#id}"},
    {"- [x] a b\n\n      code here\n~~~ sh\nmore code\n~~~",
     "- [x] B A\n\n      code here\n~~~ sh\nmore code\n~~~"},
    {"| a b | c \\| d |\n|---|--:|\n| `e f` g | |", "| B A | D \\| C |\n|---|--:|\n| G `e f` | |"},
    {"x y\na b|c d\n:-|-\ne f|g h\ni j|k", "Y X\nB A|D C\n:-|-\nF E|H G\nJ I|K"},
    {"a[^n] b\n\n[^n]: c d\n\n    e f\n[^2]: g", "B A[^n]\n\n[^n]: D C\n\n    F E\n[^2]: G"},
    {"a $x_1 * y$ b $z*w_2$", "$z*w_2$ B $x_1 * y$ A"},
    {"$$\na *b* c\n$$\n\n\\[\nx = y\n\\]", NULL},
    {"import A from 'a';\n\n:::note a b\n:::\n\n{% if a b %}\n\n> [!NOTE]\n\n<A b={c d} />", NULL},
    {"import a b c", "C B A IMPORT"},
    {"a {{ b c }} http://d/e_f", "http://d/e_f {{ b c }} A"},
    {"a <b title=\"c d\">e</b> <kbd>f g</kbd>", "<kbd>f g</kbd> <b title=\"D C\">E</b> A"},
    {"<details>\n<summary>a b</summary>\n\nc d\n\n</details>",
     "<details>\n<summary>B A</summary>\n\nD C\n\n</details>"},
    {"a 1.", "1\\. A"},
    {"a #", "\\# A"},
    {"a \\*b\\* &copy; c_d 2 * 3", "3 \\* 2 C_D &copy; \\*B\\* A"},
    {"\ufeff---\r\nTitle: a b # c\r\nid: d e\r\nsummary: 'f g''s'\r\ndescription: >-\r\n  h\r\n  "
     "i\r\n---\r\n",
     "\ufeff---\r\nTitle: B A # c\r\nid: d e\r\nsummary: 'G''S F'\r\ndescription: >-\r\n  I H\r\n---\r\n"},
    {"---\ntitle: a b:c [d\n---", "---\ntitle: \"[D B:C A\"\n---"},
    {"---\ntitle: [a, b]\nsummary:\n  c: d e\ndescription: true\nx:\n  title: f g\n---", NULL},
    {"+++\ntitle = \"a \\\"b\"\nslug = \"c d\"\n[x]\ntitle = 'e f'\n+++",
     "+++\ntitle = \"\\\"B A\"\nslug = \"c d\"\n[x]\ntitle = 'e f'\n+++"},
    {"---\na b\n---", "---\nB A\n---"},
};

START_TEST(markdown_changes_only_its_prose) {
    expect_in("fr", SL_FORMAT_MARKDOWN, MARKDOWN[_i]);
}

static const char *const XML[][2] = {
    {"a <g id='1'>b c</g> <x id='2'/> d", "D <x id='2'/> <g id='1'>C B</g> A"},
    {"a <bpt id='1'>&lt;b></bpt>b c<ept id='1'>&lt;/b></ept> d",
     "D <bpt id='1'>&lt;b></bpt>C B<ept id='1'>&lt;/b></ept> A"},
    {"a <sc id='1'/>b c<ec startRef='1'/> <ph id='2'>{n m}</ph>",
     "<ph id='2'>{n m}</ph> <sc id='1'/>C B<ec startRef='1'/> A"},
    {"<x id=\"START_B\"/>a b<x id=\"CLOSE_B\"/> c", "C <x id=\"START_B\"/>B A<x id=\"CLOSE_B\"/>"},
    {"a <mrk mtype='protected'>b c</mrk>", "<mrk mtype='protected'>b c</mrk> A"},
    {"\ufeff<?xml version='1.0'?>\r\n<r><t k='a b'>c d</t><t>e <u>f</u></t><!-- g h --></r>\r\n",
     "\ufeff<?xml version='1.0'?>\r\n<r><t k='a b'>D C</t><t><u>F</u> E</t><!-- g h --></r>\r\n"},
    {"<r translate='no'>a b<t translate='yes'>c d</t></r>",
     "<r translate='no'>a b<t translate='yes'>D C</t></r>"},
    {"<!DOCTYPE r [<!ENTITY e 'x y'><!ENTITY f SYSTEM 'none'>]><r>a &e; &f; &#233; &lt;</r>",
     "<!DOCTYPE r [<!ENTITY e 'x y'><!ENTITY f SYSTEM 'none'>]><r>&lt; &#233; &f; &e; A</r>"},
    {"<r><t>a b</t><t>c d</t><![CDATA[e f]]></r>", "<r><t>B A</t><t>D C</t><![CDATA[F E]]></r>"},
    {"<r>one<item>Two</item>Three</r>", "<r>THREE <item>TWO</item> ONE</r>"},
    {"<r><![CDATA[a < &]]></r>", "<r><![CDATA[& < A]]></r>"},
};

START_TEST(xml_knows_inline_tags) {
    expect_in("fr", SL_FORMAT_XML, XML[_i]);
}

static const char *const MESSAGES[][2] = {
    {"&Print all", "ALL &PRINT"},
    {"Save _as %d", "%D _AS SAVE"},
    {"Cut && &paste", "&PASTE && CUT"},
    {"打印 页面(&P)...", "页面... 打印(&P)"},
    {"  -a, --b  c d", "  --B -A,  D C"},
    {"a b    C d", "B A    D C"},
    {"Book_marks menu", "_MENU BOOKMARKS"},
    {"R&D & co", "CO & R&D"},
    {"bad _name here", "HERE _NAME BAD"},
    {"It's {a} b", "B {A} IT'S"},
    {"{n, plural, =0 {a b} one {# c} other {{n} d {m}}}",
     "{n, plural, =0 {B A} one {C #} other {{m} D {n}}}"},
    {"a {g, select, x {b} other {c}} d", "{g, select, x {D B A} other {D C A}}"},
    {"One two. A {n, plural, other {#}}", "TWO. ONE {n, plural, other {# A}}"},
    {"{a, plural, other {# x}} {b, plural, other {# y}}",
     "{a, plural, other {{b, plural, other {Y # X {a, number}}}}}"},
    {"{a, plural, offset:1 other {# x {g, select, other {y z}}}}",
     "{a, plural, offset:1 other {X # {g, select, other {Z Y}}}}"},
    {"# } {n, plural, other {b'' '{'}}", "{n, plural, other {'{' B' '}' '#'}}"},
    {"#} {n, plural, other {a}}", "{n, plural, other {A '#}'}}"},
    {"{n, plural, other {'#a' {g, select, other {b}}}}", "{n, plural, other {{g, select, other {B #A}}}}"},
};

START_TEST(messages_keep_their_syntax) {
    expect_in("fr", SL_FORMAT_MESSAGE, MESSAGES[_i]);
}

START_TEST(a_plural_gains_the_forms_of_the_target) {
    const char *message = "{n, plural, one {# a} other {# b}}";
    expect_in("ru", SL_FORMAT_MESSAGE,
              (const char *[]){message, "{n, plural, one {A #} few {B #} many {B #} other {B #}}"});
    sl_markup markup;
    sl_error error;
    ck_assert(sl_format_strip(options_for(SL_FORMAT_MESSAGE, "ru"), text_of(message), &translator.arena,
                              &markup, &error) == SL_OK);
    ck_assert_str_eq(markup.text.bytes, "1 a\n\n3 b\n\n5 b\n\n3 b\n\n");
    sl_arena_free(&translator.arena);
}

static const char *const TYPED[][2] = {
    {"a **b c** _d_ [e f](/u 'v w')", "[F E](/u 'v w') _D_ **C B** A"},
    {"a [B]b [color=red]c[/color][/b] [code]d e[/code]", "[code]d e[/code] [B][color=red]C[/color] B[/b] A"},
    {"a $x + y$ \\emph{b c} \\ref{d e}", "\\ref{d e} \\emph{C B} $x + y$ A"},
    {"a b\\Nc d", "D C\\NB A"},
    {"{\\an8}a b", "{\\an8}B A"},
    {"2*3*4 *.a *.b $5 $6 x[i][j] [sic] __init__ *c", "*C __INIT__ [SIC] X[I][J] $6 $5 *.B *.A 2*3*4"},
};

START_TEST(typed_markup_survives) {
    expect_in("fr", SL_FORMAT_TEXT, TYPED[_i]);
}

static const struct {
    sl_format format;
    sl_status status;
    const char *unit;
    int count;
    const char *detail;
} REFUSED[] = {
    {SL_FORMAT_XML, SL_INVALID, "<a>\r\n é<b></a>", 1, "mismatched tag at line 2, column 8"},
    {SL_FORMAT_XML, SL_INVALID, "x\n<a>b", 1, "<a> at line 2, column 1 is never closed"},
    {SL_FORMAT_XML, SL_INVALID, "a &nbsp;", 1, "undefined entity at line 1, column 3"},
    {SL_FORMAT_XML, SL_TOO_LARGE, "<a>", 100000, "limit of 256 levels"},
    {SL_FORMAT_MESSAGE, SL_INVALID, "é {n, plural, one {a}}", 1,
     "no branch \"other\" in the plural or select at line 1, column 3"},
    {SL_FORMAT_MESSAGE, SL_INVALID, "\n{n, select, other {a}", 1,
     "nothing closes the brace at line 2, column 1"},
    {SL_FORMAT_MESSAGE, SL_INVALID, "{n, plural, one a}", 1, "line 1, column 13"},
    {SL_FORMAT_MESSAGE, SL_TOO_LARGE, "{a, select, other {", 100000, "limit of 32 levels"},
    {SL_FORMAT_MESSAGE, SL_TOO_LARGE, "{a, select, x {b} other {c}} ", 9, "256 ways to read it"},
    {SL_FORMAT_MARKDOWN, SL_TOO_LARGE, "a [b]\n", 70000, "without an empty line"},
    {SL_FORMAT_MARKDOWN, SL_TOO_LARGE, "> - ", 100000, "limit of 64 levels"},
};

START_TEST(bad_input_is_refused_with_its_place) {
    sl_buffer text = {0};
    for (int i = 0; i < REFUSED[_i].count; i++)
        sl_buffer_puts(&text, REFUSED[_i].unit);
    sl_markup markup;
    sl_error error;
    ck_assert_int_eq(sl_format_strip(options_for(REFUSED[_i].format, "fr"),
                                     (sl_text){text.bytes, text.length}, &translator.arena, &markup, &error),
                     REFUSED[_i].status);
    ck_assert_msg(strstr(error.detail, REFUSED[_i].detail), "%s", error.detail);
    sl_buffer_free(&text);
    sl_arena_free(&translator.arena);
}

/* Each ends with NULL. In those for XML and messages, "@" marks where more may go. */
static const char *const PARTS[][48] = {
    [SL_FORMAT_TEXT] = {"a",       "é",    " ",      " ",    "\n",     "*",       "**", "_",  "[",
                        "]",       "](u)", "[b]",    "[/b]", "[code]", "[/code]", "$",  "$$", "\\N",
                        "\\emph{", "}",    "{\\i1}", "|",    "[^1]",   "\\(",     "\\)"},
    [SL_FORMAT_MARKDOWN] = {"a",       "é",     "word",    " ",        " ",    "\n",       "\n\n",
                            "\r\n",    "*",     "**",      "_",        "~~",   "`",        "[",
                            "]",       "![",    "](u)",    "](u 't')", "[l]",  "[l]: u\n", "> ",
                            "- ",      "1. ",   "# ",      "    ",     "```",  "|",        "|-|\n",
                            "|---|\n", "\\",    "&amp;",   "$",        "[^1]", ": ",       "{{",
                            "}}",      "---\n", "title: ", "<b>",      "</b>", "<div>",    "<http://a>",
                            "http://b"},
    [SL_FORMAT_XML] = {"a @", "é@", " @", "b | @", "<g>@</g>@", "<t>@</t>@", "<x/>@", "<bpt>c</bpt>@",
                       "<ept>c</ept>@", "&lt;@", "&#160;@", "<![CDATA[d]]>@", "<!--e-->@", "<code>@</code>@",
                       "<p translate='no'>@</p>@", "]@"},
    [SL_FORMAT_MESSAGE] = {"a @", "é@", " @", "B. @", "#@", "''@", "'@", "'{'@", "{x}@", "&c@", "*@", "}@",
                           "'#''@", "[d](u#v)@", "{n, plural, one {@} other {@}}@", "{g, select, other {@}}@",
                           "{m, plural, offset:1 other {@}}@"},
};

static void add_parts(sl_buffer *text, const char *const *parts, int *left) {
    int count = 0;
    while (parts[count])
        count++;
    const char *part = parts[sl_stand_in_below(&translator, count)];
    if (--*left < 0 || (strchr(part, '@') && sl_stand_in_below(&translator, 6) == 0))
        return;
    for (const char *at = part; *at; at++)
        if (*at == '@')
            add_parts(text, parts, left);
        else
            sl_buffer_append(text, at, 1);
    if (!strchr(part, '@'))
        add_parts(text, parts, left);
}

START_TEST(a_copy_is_the_source_and_any_translation_is_valid) {
    translator.seed = (uint32_t)_i;
    for (int round = 0; PARTS[_i][0] && round < 2000; round++) {
        sl_buffer text = {0};
        sl_buffer_puts(&text, "");
        add_parts(&text, PARTS[_i], &(int){sl_stand_in_below(&translator, 24)});
        sl_manner manner = round % 2 ? SL_COPY : (sl_manner)(round / 2 % SL_MANNERS);
        sl_text translation;
        const char *fault = sl_check_round_trip(&translator, options_for((sl_format)_i, "fr"),
                                                (sl_text){text.bytes, text.length}, manner, &translation);
        if (fault)
            ck_abort_msg("%s:\n%s\nbecame\n%s", fault, text.bytes, translation.bytes);
        sl_buffer_free(&text);
        sl_arena_free(&translator.arena);
    }
}

/* Well-formed Markdown. "@" marks where more words may go. */
static const char *const BLOCKS[] = {"w @\n\n",
                                     "# w @\n",
                                     "w @\n===\n",
                                     "- w @\n  w @\n\n",
                                     "> 1. w @\n\n",
                                     "```\n*c*\n```\n",
                                     "| w @ | w |\n|---|---|\n| w @ | w |\n\n",
                                     "[l]: u\n\n",
                                     "<div>\nw\n</div>\n\n",
                                     NULL};
static const char *const WORDS[] = {
    "w @",        "é, @",        "w. @",     "*w w* @", "__w `c`__ @", "~~w~~ @",    "[w **w**](u \"w w\") @",
    "[l] @",      "![w w](u) @", "`c  d` @", "\\* @",   "&lt; @",      "<b>w</b> @", "<http://a> @",
    "(**w:**) @", NULL};

enum {
    KINDS = 32
};

/* A hash of the blocks in order, each with how many elements of each kind it holds. */
typedef struct {
    uint64_t hash;
    int counts[KINDS];
} shape;

static int hash_block(MD_BLOCKTYPE type, void *detail, void *user) {
    (void)detail;
    shape *found = user;
    for (int kind = 0; kind < KINDS; kind++)
        found->hash = found->hash * 1000003 + (uint64_t)found->counts[kind];
    *found = (shape){.hash = found->hash + type + 1};
    return 0;
}

static int count_span(MD_SPANTYPE type, void *detail, void *user) {
    (void)detail;
    ((shape *)user)->counts[type]++;
    return 0;
}

static int count_tags(MD_TEXTTYPE type, const MD_CHAR *text, MD_SIZE size, void *user) {
    for (MD_SIZE at = 0; type == MD_TEXT_HTML && at < size; at++)
        ((shape *)user)->counts[KINDS - 1] += text[at] == '<';
    return 0;
}

static uint64_t shape_of(sl_text markdown) {
    MD_PARSER parser = {0,
                        MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH,
                        hash_block,
                        hash_block,
                        count_span,
                        count_span,
                        .text = count_tags};
    shape found = {0};
    ck_assert_int_eq(md_parse(markdown.bytes, (MD_SIZE)markdown.length, &parser, &found), 0);
    return found.hash;
}

START_TEST(markdown_keeps_its_structure_whatever_the_model_writes) {
    translator.seed = (uint32_t)_i;
    for (int round = 0; round < 250; round++) {
        sl_buffer text = {0};
        for (int count = 0; count < 3; count++)
            for (const char *at = BLOCKS[sl_stand_in_below(&translator, SL_COUNT(BLOCKS) - 1)]; *at; at++)
                if (*at == '@')
                    add_parts(&text, WORDS, &(int){5});
                else
                    sl_buffer_append(&text, at, 1);
        sl_text source = {text.bytes, text.length}, translation;
        const char *fault = sl_check_round_trip(&translator, options_for(SL_FORMAT_MARKDOWN, "fr"), source,
                                                (sl_manner)_i, &translation);
        if (fault || shape_of(source) != shape_of(translation) ||
            (_i == SL_COPY && !sl_text_equal(source, translation)))
            ck_abort_msg("%s\nbecame\n%s", text.bytes, translation.bytes);
        sl_buffer_free(&text);
        sl_arena_free(&translator.arena);
    }
}

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, markdown_changes_only_its_prose, 0, SL_COUNT(MARKDOWN));
    tcase_add_loop_test(tests, markdown_keeps_its_structure_whatever_the_model_writes, 0, SL_MANNERS);
    tcase_add_loop_test(tests, xml_knows_inline_tags, 0, SL_COUNT(XML));
    tcase_add_loop_test(tests, messages_keep_their_syntax, 0, SL_COUNT(MESSAGES));
    tcase_add_test(tests, a_plural_gains_the_forms_of_the_target);
    tcase_add_loop_test(tests, typed_markup_survives, 0, SL_COUNT(TYPED));
    tcase_add_loop_test(tests, bad_input_is_refused_with_its_place, 0, SL_COUNT(REFUSED));
    tcase_add_loop_test(tests, a_copy_is_the_source_and_any_translation_is_valid, 0, SL_COUNT(PARTS));
}
