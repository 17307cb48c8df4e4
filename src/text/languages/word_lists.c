#include "text/languages/word_lists.h"

#include "text/unicode.h"

/* A text's language is often unknown or mixed, so every list applies to every text. */
static const char *const lists[SL_WORD_LIST_COUNT] = {
    [SL_ALWAYS_FOLLOWED] = " mr mrs ms mx dr drs prof messrs mt ft gen col maj lt sgt cpl capt cmdr adm sen "
                           "rep gov pres rev hon fr"
                           " supt insp vs cf viz e.g i.e mme mmes mlle mm mgr ste hr hrn bzw vgl ggf z.b d.h "
                           "sog inkl sra srta dna "
                           "dl ",
    [SL_BEFORE_NUMBER] = " no nos nr num fig figs vol vols p pp art sec sect ch chap para eq ref tab tel ext "
                         "op ver approx ca c "
                         "est"
                         " jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs "
                         "fri sat sun rs abs ",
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
    [SL_TITLE_OR_UNIT] = " ms mm ft hr ",
    [SL_CONJUNCTIONS] = " and but or because while which when although so et mais und aber ",
    [SL_ELIDED] = " c d j l m n s t qu jusqu lorsqu puisqu quoiqu all dall dell nell sull un quest ",
    [SL_CONTRACTED] = " s t d m ll re ve ",
};

bool sl_is_in_list(sl_text word, sl_word_list list) {
    return sl_is_listed(word, lists[list]);
}

bool sl_writes_ordinals_with_stop(const char *language) {
    return language && sl_is_listed((sl_text){language, strlen(language)},
                                    " de cs da et fi hr hu is lv nb nn no pl sk sl sr tr ");
}
