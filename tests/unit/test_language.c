#include "base/numbers.h"
#include "support/suite.h"
#include "text/language.h"

#include <stdio.h>
#include <string.h>

#define NLLB                                                                                                 \
    "eng_Latn fra_Latn deu_Latn arb_Arab arb_Latn arz_Arab zho_Hans zho_Hant pes_Arab prs_Arab swh_Latn "    \
    "nob_Latn nno_Latn tgl_Latn aka_Latn twi_Latn heb_Hebr zsm_Latn srp_Cyrl ace_Arab ace_Latn"
#define M2M100 "__en__ __fr__ __no__ __tl__ __zh__ __ast__ __he__ __ns__"
#define MBART "en_XX fr_XX zh_CN pt_XX he_IL"
#define MARIAN                                                                                               \
    ">>pt<< >>pt_br<< >>pt_BR<< >>es_MX<< >>es_AR<< >>cmn_Hans<< >>cmn_Hant<< >>yue_Hant<< >>arb<< >>ara<<"

static const struct {
    const char *offered, *asked, *chosen;
} cases[] = {
    {NLLB, "fr", "fra_Latn"},
    {NLLB, "FR", "fra_Latn"},
    {NLLB, "fra", "fra_Latn"},
    {NLLB, " fre\n", "fra_Latn"},
    {NLLB, "fr-CA", "fra_Latn"},
    {NLLB, "FRA_LATN", "fra_Latn"},
    {NLLB, "ger", "deu_Latn"},
    {NLLB, "ar", "arb_Arab"},
    {NLLB, "ara", "arb_Arab"},
    {NLLB, "ar-Latn", "arb_Latn"},
    {NLLB, "arz", "arz_Arab"},
    {NLLB, "zh", "zho_Hans"},
    {NLLB, "zh-TW", "zho_Hant"},
    {NLLB, "zh-hant", "zho_Hant"},
    {NLLB, "fa", "pes_Arab"},
    {NLLB, "prs", "prs_Arab"},
    {NLLB, "sw", "swh_Latn"},
    {NLLB, "no", "nob_Latn"},
    {NLLB, "nn", "nno_Latn"},
    {NLLB, "tl", "tgl_Latn"},
    {NLLB, "fil", "tgl_Latn"},
    {NLLB, "ak", "aka_Latn"},
    {NLLB, "tw", "twi_Latn"},
    {NLLB, "iw", "heb_Hebr"},
    {NLLB, "ms", "zsm_Latn"},
    {NLLB, "sr", "srp_Cyrl"},
    {NLLB, "sr-Latn", NULL},
    {NLLB, "ace", "ace_Latn"},
    {NLLB, "French", NULL},
    {NLLB, "", NULL},
    {NLLB, "xx", NULL},
    {NLLB, "fr/../x", NULL},
    {M2M100, "fra_Latn", "fr"},
    {M2M100, "__fr__", "fr"},
    {M2M100, "nb", "no"},
    {M2M100, "AST", "ast"},
    {M2M100, "ns", "ns"},
    {">>jap<< >>kor<<", "ja", "jap"},
    {MBART, "en", "en_XX"},
    {MBART, "en_xx", "en_XX"},
    {MBART, "zho", "zh_CN"},
    {MBART, "pt-BR", "pt_XX"},
    {MARIAN, "pt", "pt"},
    {MARIAN, "pt_BR", "pt_BR"},
    {MARIAN, "pt-BR", "pt_BR"},
    {MARIAN, "pt-PT", "pt"},
    {MARIAN, ">>pt_br<<", "pt_br"},
    {MARIAN, "es-mx", "es_MX"},
    {MARIAN, "es", NULL},
    {MARIAN, "zh", "cmn_Hans"},
    {MARIAN, "zh-HK", "cmn_Hant"},
    {MARIAN, "yue", "yue_Hant"},
    {MARIAN, "ar", "ara"},
    {M2M100, "nso", "ns"},
    {"pbt_Arab", "ps", "pbt_Arab"},
    {">>pob<< >>por<<", "pt", "por"},
    {">>pob<< >>por<<", "pt-BR", "pob"},
    {MARIAN, "arb", "arb"},
};

START_TEST(a_code_chooses_the_language_that_its_writer_means) {
    sl_language offered[32];
    char list[512];
    int count = 0;
    snprintf(list, sizeof list, "%s", cases[_i].offered);
    for (char *rest = list, *code; (code = strsep(&rest, " "));)
        ck_assert(sl_language_parse(code, &offered[count++]));
    const sl_language *chosen = sl_language_choose(cases[_i].asked, offered, count);
    ck_assert_pstr_eq(chosen ? chosen->own : NULL, cases[_i].chosen);
}
END_TEST

START_TEST(groups_are_told_from_languages) {
    const char *groups[] = {"roa", "cau", "mul", "ROMANCE", "fr+es", "de_nl_fy", "fr_BE+fr"};
    const char *single[] = {"en", "sa", "eng", "pt_BR", "cmn_Hans"};
    for (int i = 0; i < SL_COUNT(groups); i++)
        ck_assert_msg(sl_language_is_group(groups[i]), "%s", groups[i]);
    for (int i = 0; i < SL_COUNT(single); i++)
        ck_assert_msg(!sl_language_is_group(single[i]), "%s", single[i]);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_loop_test(tests, a_code_chooses_the_language_that_its_writer_means, 0, SL_COUNT(cases));
    tcase_add_test(tests, groups_are_told_from_languages);
}
