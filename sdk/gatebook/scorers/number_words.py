"""The words that scale a number, join its parts or indicate its locale."""

import re

_WORDS_BY_SCALES = {
    (100,): "hundred 百 백",
    (10**3,): "thousand tausend тыс тысяч тысячи тысяча tysięcy ribu nghìn हज़ार हजार ألف آلاف 千 천",
    (10**4,): "万 萬 만",
    (10**5,): "lakh लाख",
    (10**6,): "million mio mn mln millón millones milhão milhões milione milioni miljoen miljoner milion milionów "
    "milyon juta triệu млн миллион миллиона миллионов مليون ملايين ล้าน",
    (10**7,): "crore करोड़",
    (10**8,): "亿 億 억",
    (10**9,): "billion bn mrd mld milliard milliarde miliardo miliardi miljard bilhão bilhões milyar miliar "
    "млрд миллиард миллиарда миллиардов مليار",
    (10**12,): "trillion billionen billón billones трлн 兆",
    (10**15,): "quadrillion",
    # These are also units, so they give two readings.
    (1, 12): "dozen",
    (1, 10**3): "mil mille mila",
}
SCALES = {word: scales for scales, words in _WORDS_BY_SCALES.items() for word in words.split()}
SCALE_LETTERS = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "b": 10**9, "T": 10**12}
# Group 1 is a key of `SCALES`, in any letter case. The longest word is tried first.
# No letter may follow, nor a Chinese unit of which the word is a prefix, as in 千米 (kilometer).
SCALE = rf"((?i:{'|'.join(sorted(SCALES, key=len, reverse=True))}))(?:s|en|n)?(?![a-zà-ÿа-я克米瓦卡焦帕赫分])"
# A unit that a smaller one may follow, as in 2 hours 30 minutes.
UNITS = (
    r"h|hrs?|hours?|m|mins?|minutes?|days?|weeks?|months?|years?|ft|feet|foot|yards?|miles?|met(?:er|re)s?"
    r"|lbs?|pounds?|stone|kg|km|cups?|gallons?|dollars?|[Ee]uros?|Uhr|Std\.?|Stunden?|Minuten?|Jahre?|horas?"
    r"|minutos?|años?|heures?|ans?|or[ae]|uur|ч\.?|час(?:а|ов)?|мин(?:ут[аы]?|\.)?|руб(?:л[ьяей]+|\.)?"
    r"|[年月时時分点元块角]|小时|時間|分钟|시간?|분|년|월"
)
# In the context of these currencies, a point usually groups thousands.
POINT_GROUPING_CURRENCY = re.compile(r"(?i)[€₫₺]|\bR\$|(?<![a-z])(?:eur|euros?|rp|kr|zł|tl|vnd|idr|đ|đồng)(?![a-z])")
# Frequent words of the languages that write a decimal comma, other than those that are also English.
DECIMAL_COMMA_WORD = re.compile(
    r"(?i)\b(?:ist|sind|beträgt|ergibt|gibt|und|etwa|antwort|ergebnis|kostet|insgesamt|es|respuesta|resultado"
    r"|cuesta|são|é|resposta|è|sono|risposta|sont|réponse|résultat|zijn|antwoord|adalah|wynosi|là|ответ|равно)\b"
)
