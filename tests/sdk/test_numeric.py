"""`numeric` compares whole numbers, or gives an error."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support.scoring import score_output


def get_value(text, expected):
    return score_output("numeric", text, expected=expected).value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\boxed{70{,}000}", 70000), (r"\boxed{\frac{3}{4}}", "3/4"), ("1.234,50 €", 1234.5), ("–5", -5),
        (r"-\$5", -5), ("结果是-5", -5), ("It is **-5**.", -5), ("-**5**", -5), ("minus 5 degrees", -5),
        ("x = - 5", -5), ("- 5", 5), ("$-5", -5), ("−€5", -5), (r"$-\dfrac12$", -0.5), ("25\u202f000", 25000),
        (r"25\,000", 25000), ("1'234.50", 1234.5), ("12,34,567", 1234567), ("1.234.567", 1234567),
        ("0,125", 0.125), (r"3 \times 10^{8} \text{ m/s}", 3e8), ("3×10⁸", 3e8), ("3*10**8", 3e8),
        ("1.5e-7", 1.5e-7), ("2^10", 1024), ("25 m^2", 25), ("25 m²", 25), ("25 m2", 25),
        (r"25\text{ cm}^{3}", 25), ("9.8 m/s²", 9.8), (r"45^\circ", 45), ("2 1/2", 2.5), ("2½", 2.5),
        (r"2\frac{1}{2}", 2.5), ("2 and 1/2", 2.5), ("-2 1/2", -2.5), ("3 / 4", 0.75), ("2.5 million", 2500000),
        ("3万", 30000), ("４２", 42), ("٤٢", 42), ("USD5", 5), (".5", 0.5), ("50%", 50), ("Step 1: 42", 42),
        ("6 * 7 = 42.", 42), ("**Answer:** 42", 42), ("**42**", 42), ("*42*", 42), ("$5/hour", 5), ("(42)", 42),
        ("10:30", "10:30"), (r"$\boxed{2\pi}$", r"2\pi"), ("5k", "5k"), ("7", ["none", "10:30", 7]),
    ],
)  # fmt: skip
def test_a_number_matches_in_any_notation(text, expected):
    assert get_value(text, expected) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("25 000", "10 000"), ("9.876,50 €", "1.234,50 €"), (r"\frac{1}{2}", r"\frac{3}{2}"),
        (r"3 \times 10^{8}", r"5 \times 10^{8}"), ("25 m^2", "30 m^2"), ("2 1/2", "3 1/2"), ("–5", 5),
        (r"-\$5", 5), ("结果是-5", 5), ("2 million", "2 billion"), ("2 million", 2),
    ],
)  # fmt: skip
def test_different_numbers_are_wrong(text, expected):
    assert get_value(text, expected) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10:30", "11:30"), ("10:30", 30), ("2024-01-05", 5), ("1.2.3", 3), ("40-42", 42), ("10 - 2", 2),
        ("5 ± 2", 2), ("1/2/2024", 2024), (r"\sqrt{2}", 2), ("√2", 2), (r"2\pi", 2), ("2π", 2), ("x^2", 2),
        ("x²", 2), (r"\frac{x}{2}", 2), (r"\frac{2}{x}", 2), ("x + 2", 2),
        (r"\frac{3\pi}{2}", r"\frac{5\pi}{2}"), ("log(2)", 2), ("(1, 2)", 2), ("3 out of 4", 4),
        ("2 hours 30 minutes", 30), ("5'10", 10), ("COVID-19", 19), ("3 + 2i", 2), (r"0.\overline{3}", 3),
        ("1/0", 0), ("1.234 €", 1234), ("5k", 5), ("Total - 5", 5), ("9" * 5000, 9), ("1e999999", 1),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_a_piece_of_a_number_or_an_ambiguous_one_is_an_error(text, expected):
    assert get_value(text, expected) is None


NOTATIONS = [
    *(lambda a, b, mark=mark: f"{a}{mark}{b:03}" for mark in (",", ".", " ", "\u00a0", "'", "{,}", r"\,")),
    lambda a, b: f"{a}.{b:03},50 €",
    lambda a, b: f"{a}:{b:02}",
    lambda a, b: f"{a}/{b}",
    lambda a, b: rf"\boxed{{\frac{{{a}}}{{{b}}}}}",
    lambda a, b: rf"{a} \times 10^{{{b % 40}}}",
    lambda a, b: f"{a} 1/{b}",
    lambda a, b: f"{a} m^{b % 2 + 2}",
    lambda a, b: rf"{a}\sqrt{{{b}}}",
    lambda a, b: f"{a}-{b}",
    lambda a, b: f"{a} feet {b} inches",
    lambda a, b: f"–{a}e{b % 9}",
    lambda a, b: f"{a}万{b}",
]
small_integers = st.integers(1, 999)


@pytest.mark.parametrize("notation", NOTATIONS, ids=lambda notation: notation(12, 34))
@given(first=small_integers, second=small_integers, last_part=small_integers)
def test_two_numbers_with_the_same_last_part_never_match(notation, first, second, last_part):
    assume(first != second)

    assert get_value(f"The answer is {notation(first, last_part)}.", notation(second, last_part)) != 1
    assert get_value(notation(first, last_part), notation(first, last_part)) == 1


@pytest.mark.parametrize(
    ("text", "expected", "piece"),
    [
        ("-₪5", -5, 5), ("-HK$5", -5, 5), ("-RM 5", -5, 5), (r"\boxed{- 5}", -5, 5), (r"-\,5", -5, 5),
        (r"\( - \frac{1}{2} \)", -0.5, 0.5), (r"-\text{\$}5", -5, 5), ("&minus;5", -5, 5), ("минус 5", -5, 5),
        ("零下5度", -5, 5), ("5 degrees below zero", -5, 5), ("१२,३४५", 12345, 12.345), ("1&nbsp;234", 1234, 234),
        (r"1\thinspace 234", 1234, 234), ("10<sup>3</sup>", 1000, 3), ("3 X 10^8", 3e8, 1e8),
        ("**2** million", 2e6, 2), ("$2$ million", 2e6, 2), ("a 2-million budget", 2e6, 2), ("2 millones", 2e6, 2),
        ("2 млн", 2e6, 2), ("2만", 2e4, 2), ("2 लाख", 2e5, 2), ("2 Milliarden", 2e9, 2), ("2 and a half", 2.5, 2),
        ("3分之1", "1/3", 1), ("3 over 4", 0.75, 4), ("2 to the power of 3", 8, 3), ("3 point 5", 3.5, 5),
        ("25 м²", 25, 2), ("25 米²", 25, 2), ("3 kg of CO2", 3, 2), ("__42__", 42, 2), (r"\therefore 5", 5, 0),
        (r"\Rightarrow 5", 5, 0), (r"\boxed{5} \checkmark", 5, 0), (r"5\,\Omega", 5, 0), (r"5 \mu m", 5, 0),
        ("It rose from 3 to 4.", 4, 3), ("Step 1\n[42]", 42, 1), ("5 millimeters", 5, 5000), ("2 m", 2, 2e6),
        ("Das sind 3,14 Meter.", 3.14, 14), ("It is 25.000 exactly.", 25, 25000), ("1.5 million", 1.5e6, 1.5),
        ("2 ** 3", 8, 3),
        ("2 Billionen", 2e12, 2e9), ("5千米", 5, 5000), ("0.5 M NaCl", 0.5, 5e5), ("In Europe, 1.234", 1.234, 1234),
    ],
)  # fmt: skip
def test_a_sign_scale_or_markup_is_read_with_its_number(text, expected, piece):
    assert get_value(text, expected) == 1
    assert get_value(text, piece) == 0


@pytest.mark.parametrize(
    ("text", "piece"),
    [
        ("Rp 25.000", 25), ("25.000 ₫", 25), ("€25.000", 25), ("Es sind 25.000 Menschen.", 25),
        ("Das Ergebnis ist 1,234.", 1234), ("$2m", 2), ("$2T", 2), ("$2 M", 2), ("2 dozen", 2), ("2 mil", 2),
        ("2 thirds", 2), ("3만 5000", 5000), ("10 Uhr 30", 30), ("10시 30분", 30),
        ("3 ч 30 мин", 30), ("2 horas y 30 minutos", 30), ("3 months 2 days", 2), ("$5 and 50 cents", 50),
        ("5元5角", 5), ("3 to 4", 4), ("between 3 and 4", 4), ("3~4", 4), ("1 in 4", 4), ("3 times 4", 4),
        ("3 remainder 2", 2), ("1·5", 5), ("0.(3)", 3), (r"\sqrt[3]{8}", 8), ("∛8", 8), ("1/x", 1), ("5 - x", 5),
        (r"\{3, 4\}", 4), ("(3; 4)", 4), ("It is 42 [1].", 1), ("It is 42.【3】", 3), ("42 ~~41~~", 41),
    ],
)  # fmt: skip
def test_a_piece_in_another_language_or_in_words_is_an_error(text, piece):
    assert get_value(text, piece) is None
