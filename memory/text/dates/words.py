"""The words for time in English, German, French, Spanish, Italian, Portuguese and Dutch."""

import re
from collections.abc import Iterable
from typing import TypeVar

_Meaning = TypeVar("_Meaning")


def table(rows: Iterable[tuple[_Meaning, str]]) -> dict[str, _Meaning]:
    """Each word's meaning, from rows of words. An underscore joins the words of a phrase."""
    return {word.replace("_", " "): meaning for meaning, row in rows for word in row.split()}


def phrases(row: str) -> frozenset[str]:
    return frozenset(table([(None, row)]))


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words, factored so that a miss costs few comparisons."""
    by_initial: dict[str, list[str]] = {}
    for word in sorted(set(words)):
        by_initial.setdefault(word[:1], []).append(word[1:])
    optional = by_initial.pop("", None) is not None
    branches = [re.escape(initial) + any_of(rests) for initial, rests in by_initial.items()]
    if len(branches) <= 1 and not (optional and branches):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}{'|' * optional})"


# As \b, except that Chinese and Japanese, written without spaces, do not continue a word.
START = r"(?<![0-9a-zß-ɏ_])"
END = r"(?![0-9a-zß-ɏ_])"

MONTHS = table(
    enumerate(
        (
            "january januar jänner janvier enero gennaio janeiro januari",
            "february februar février fevrier febrero febbraio fevereiro februari",
            "march märz maerz mars marzo março maart",
            "april avril abril aprile",
            "may mai mayo maggio maio mei",
            "june juni juin junio giugno junho",
            "july juli juillet julio luglio julho",
            "august août aout agosto augustus",
            "september septembre septiembre setiembre settembre setembro",
            "october oktober octobre octubre ottobre outubro",
            "november novembre noviembre novembro",
            "december dezember décembre decembre diciembre dicembre dezembro",
        ),
        start=1,
    )
)
SHORT_MONTHS = table(
    [
        *[(1, "jan janv"), (2, "feb févr"), (3, "mar mrt"), (4, "apr avr"), (6, "jun")],
        *[(7, "jul juil"), (8, "aug"), (9, "sep sept"), (10, "oct okt"), (11, "nov")],
        (12, "dec dez déc"),
    ]
)
# Also a name, a verb, a planet or a sauce: alone, these need a word of time before them.
AMBIGUOUS_MONTHS = phrases(
    "march april may june august mars mai mayo mei avril abril juni juli julio junio augustus "
    "janeiro marzo maggio"
)
# By first month, as in the northern hemisphere.
SEASONS = table(
    [
        (3, "spring frühling frühjahr printemps primavera lente voorjaar"),
        (6, "summer sommer été verano estate verão zomer"),
        (9, "autumn fall herbst automne otoño autunno outono herfst najaar"),
        (12, "winter hiver invierno inverno"),
    ]
)
WEEKDAYS = table(
    enumerate(
        (
            "monday montag lundi lunes lunedì segunda-feira maandag",
            "tuesday dienstag mardi martes martedì terça-feira dinsdag",
            "wednesday mittwoch mercredi miércoles mercoledì quarta-feira woensdag",
            "thursday donnerstag jeudi jueves giovedì quinta-feira donderdag",
            "friday freitag vendredi viernes venerdì sexta-feira vrijdag",
            "saturday samstag sonnabend samedi sábado sabato zaterdag",
            "sunday sonntag dimanche domingo domenica zondag",
        )
    )
)
SHORT_WEEKDAYS = table(enumerate(("mon", "tue tues", "wed", "thu thur thurs", "fri", "sat", "sun")))
UNITS = table(
    [
        ("day", "day days tag tage tagen jour jours día días giorno giorni dia dias dag dagen"),
        ("week", "week weeks wk wks woche wochen semaine semaines semana semanas"),
        ("week", "settimana settimane weken"),
        ("weekend", "weekend weekends week-end wochenende fin_de_semana fine_settimana"),
        ("weekend", "fim_de_semana"),
        ("month", "month months monat monats monate monaten mois mes meses mese mesi mês"),
        ("month", "maand maanden"),
        ("quarter", "quarter quarters quartal trimestre kwartaal"),
        ("year", "year years yr yrs jahr jahre jahren jahres an ans année années año años"),
        ("year", "anno anni ano anos jaar jaren"),
        ("decade", "decade decades"),
    ]
)
CLOCK_UNITS = phrases(
    "second seconds minute minutes min mins hour hours hr hrs minuten stunde stunden heure heures "
    "minuto minutos hora horas minuti ora ore uur"
)
NUMBERS = table(
    [
        (1, "a an one ein eine einem einen einer un une una uno um uma een één"),
        (2, "two zwei deux dos due dois duas twee"),
        (3, "three drei trois tres tre três drie"),
        (4, "four vier quatre cuatro quattro quatro"),
        (5, "five fünf cinq cinco cinque vijf"),
        (6, "six sechs seis sei zes"),
        (7, "seven sieben sept siete sette sete zeven"),
        (8, "eight acht huit ocho otto oito"),
        (9, "nine neun neuf nueve nove negen"),
        (10, "ten zehn dix diez dieci dez tien"),
        *enumerate(("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen"), start=11),
        *enumerate(("seventeen", "eighteen", "nineteen", "twenty"), start=17),
        *[(30, "thirty"), (40, "forty"), (50, "fifty"), (60, "sixty")],
    ]
)
# The fewest and the most that each is taken to mean.
VAGUE_NUMBERS = table(
    [
        ((2, 3), "a_couple a_couple_of couple couple_of un_par_de un_paio_di"),
        ((2, 5), "a_few few some ein_paar einigen einige quelques unos unas algunos algunas"),
        ((2, 5), "qualche alcuni alcune pochi alguns algumas een_paar enkele"),
        ((3, 7), "several mehreren plusieurs varios varias"),
    ]
)
DIRECTIONS = table(
    [
        (-1, "last this_past letzte letzten letztes letzter letztem vergangene vergangenen"),
        (-1, "vergangenes vorige vorigen voriges vorig afgelopen"),
        (-1, "pasado pasada scorso scorsa passado passada"),
        (0, "this diese diesen dieses diesem dieser ce cet cette este esta questo questa quest'"),
        (0, "neste nesta deze dit"),
        (1, "next this_coming nächste nächsten nächstes nächster nächstem kommende kommenden"),
        (1, "kommendes próximo próxima prossimo prossima volgende volgend komende komend"),
    ]
)
DIRECTIONS_AFTER = table(
    [
        (-1, "dernier dernière passé passée pasado pasada scorso scorsa passado passada"),
        (1, "prochain prochaine próximo próxima que_viene prossimo prossima que_vem"),
    ]
)
# Days from today.
DAYS = table(
    [
        (-2, "day_before_yesterday night_before_last vorgestern avant-hier anteayer anteontem"),
        (-2, "l'altro_ieri eergisteren 前天 一昨日 おととい"),
        (-1, "yesterday last_night gestern letzte_nacht hier ayer anoche ieri ontem gisteren"),
        (-1, "gisteravond 昨天 昨晚 昨日 昨夜 きのう"),
        (0, "today tonight this_morning this_afternoon this_evening heute heute_morgen"),
        (0, "aujourd'hui ce_matin ce_soir hoy esta_mañana esta_tarde esta_noche oggi stamattina"),
        (0, "stasera hoje esta_manhã esta_noite vandaag vanochtend vanmorgen vanmiddag vanavond"),
        (0, "今天 今晚 今早 今日 今朝 今夜"),
        (1, "tomorrow morgen demain mañana domani amanhã 明天 明晚 明日 あした"),
        (2, "day_after_tomorrow übermorgen après-demain pasado_mañana dopodomani overmorgen"),
        (2, "depois_de_amanhã 后天 後天 明後日"),
    ]
)
THIRDS = table(
    enumerate(
        (
            "early beginning_of start_of anfang début début_de principios_de inizio inizio_di "
            "início_de begin",
            "mid middle_of mitte mi mediados_de metà metà_di meados_de midden",
            "late end_of ende fin fin_de finales_de fine fine_di final_de fim_de eind",
        )
    )
)
ORDINALS = table(
    [
        *enumerate(("first 1st", "second 2nd", "third 3rd", "fourth 4th"), start=1),
        (-1, "last final"),
    ]
)
SINCE = phrases("since after seit nach depuis après desde después_de dopo dal sinds")
# Words that place what follows them in time.
WITHIN = SINCE | phrases(
    "in during throughout until till before as_of im bis en pendant durante nel em tijdens"
)
PREPOSITIONS = WITHIN | phrases(
    "on at of from by around about for over through within towards toward back_in earlier later "
    "between sometime_in am vom um le au du à a el del de al il ad nell' no na op van"
)
ARTICLES = phrases("the l' la le el il lo o dem den der het")

CJK_NUMBERS = table(
    enumerate(("一", "二 两 兩", "三", "四", "五", "六", "七", "八", "九", "十"), 1)
)
CJK_UNITS = table(
    [
        ("day", "天 日"),
        ("week", "周 週 週間 星期 个星期 個星期 礼拜 个礼拜"),
        ("weekend", "周末 週末 个周末"),
        ("month", "月 个月 個月 ヶ月 か月 カ月"),
        ("year", "年"),
    ]
)
CJK_DIRECTIONS = table(
    [(-2, "上上 先々"), (-1, "上 先 去 昨"), (0, "这 這 本 今"), (1, "下 来 明")]
)
CJK_WEEKDAYS = table(enumerate(("一", "二", "三", "四", "五", "六", "日 天")))
