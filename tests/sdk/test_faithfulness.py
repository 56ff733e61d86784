"""The contexts and answers are model-written and model-labelled."""

import pytest

from gatebook.providers.answer import Answer
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.kinds.faithfulness import Faithfulness

PASS_AT = Faithfulness().pass_at
HIRING = "Ada hired Boris in 2019."
TWO_HIRINGS = "Ada hired Boris in 2019. Carla hired Dmitri in 2021."
PRICES = "The kettle costs 30 euros. The toaster costs 45 euros."
COLORS = "The kettle is red. The toaster is blue."
PRONOUNS = "The kettle is red. It costs 30 euros. The toaster is blue. It costs 45 euros."
ELLIPSIS = "The kettle costs 30 euros and the toaster 45 euros."
LIFETIME = "Ada was born in 1815 and died in 1852."
TRAIN = "The train runs from Paris to Rome."
CAPITALS = "Paris is the capital of France. Rome is the capital of Italy."
RECORDS = [{"name": "kettle", "price": 30}, {"name": "toaster", "price": 45}]
PLANS = "The basic plan has 5 seats and costs 10 dollars. The pro plan has 20 seats and costs 40 dollars."
HOURS = "The store opens at 9 and closes at 17 on weekdays. On Saturdays it opens at 10."
CITIES = "Ada lives in Oslo and Boris lives in Lima."
DEADLINES = "Refunds are issued within 14 days. Exchanges are processed within 30 days."
HEADINGS = "Kettle\nPrice: 30 euros\nToaster\nPrice: 45 euros"


def score_faithfulness(context, text):
    return Faithfulness().score_answer(ScoringContext({"input": "question", "context": context}, Answer(text)))


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (HIRING, "Boris hired Ada in 2019."),
        (HIRING, "In 2019, Boris hired Ada."),
        (HIRING, "Ada was hired by Boris in 2019."),
        (HIRING, "Ada was hired in 2019."),
        ("Boris was hired by Ada.", "Boris hired Ada."),
        ("Ada Lovelace hired Boris Petrov.", "Boris Petrov hired Ada Lovelace."),
        ("Ada, an engineer, hired Boris.", "Boris hired Ada."),
        (HIRING, "It was Boris who hired Ada."),
        (HIRING, "Boris recruited Ada in 2019."),
        ("Owls eat mice.", "Mice eat owls."),
        ("Ada is taller than Boris.", "Boris is taller than Ada."),
        ("Ada is Boris's mother.", "Boris is Ada's mother."),
        ("Ada sold the car to Boris.", "Boris sold the car to Ada."),
        (TRAIN, "The train runs from Rome to Paris."),
        (CAPITALS, "France is the capital of Paris."),
        ("The price rose from 30 to 45 euros.", "The price rose from 45 to 30 euros."),
        ("The pump failed because the valve leaked.", "The valve leaked because the pump failed."),
        ("The car has 3 doors and 5 seats.", "The car has 5 doors and 3 seats."),
    ],
)
def test_swapped_roles_fail(context, text):
    assert score_faithfulness(context, text).value < PASS_AT


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (PRICES, "The kettle costs 45 euros."),
        (PRICES, "The kettle's price is 45 euros."),
        (PRICES, "The toaster costs 30 euros and the kettle 45 euros."),
        (PRICES, "The kettle and the toaster cost 30 euros."),
        (PRICES, "The kettle and the toaster cost 45 and 30 euros, respectively."),
        ("The kettle costs $30. The toaster costs $45.", "The kettle is $45."),
        (ELLIPSIS, "The kettle costs 45 euros."),
        (PRONOUNS, "The kettle costs 45 euros."),
        (PRONOUNS, "The kettle is red. It costs 45 euros."),
        (COLORS, "The kettle is blue."),
        (TWO_HIRINGS, "Ada hired Dmitri."),
        (TWO_HIRINGS, "Ada hired Boris in 2021."),
        (TWO_HIRINGS, "Dmitri was hired by Ada."),
        (TWO_HIRINGS, "Ada hired Boris and Dmitri."),
        ("Ada hired Boris. Boris hired Carla.", "Ada hired Carla."),
        ("Ada hired Boris. Carla fired Dmitri.", "Ada fired Boris."),
        (LIFETIME, "Ada died in 1815."),
        (CAPITALS, "Rome is the capital of France."),
        (RECORDS, "The price of the kettle is 45."),
        (HEADINGS, "The price of the kettle is 45 euros."),
        (PLANS, "The pro plan, which costs 10 dollars, has 20 seats."),
        (HOURS, "The store opens at 17."),
        (CITIES, "Ada lives in Lima."),
        (CITIES, "Boris lives in Oslo and Ada in Lima."),
        (DEADLINES, "Refunds are issued within 30 days and exchanges within 14 days."),
        (HIRING, "Zoltan hired Boris in 2019."),
        (HIRING, "Ada hired Zoltan in 2019."),
        ("Orders ship before noon on working days.", "Orders ship after noon on working days."),
    ],
)
def test_a_substituted_name_number_or_attribute_fails(context, text):
    assert score_faithfulness(context, text).value < PASS_AT


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (HIRING, "Boris was hired by Ada in 2019."),
        (HIRING, "Boris was hired in 2019 by Ada."),
        (HIRING, "Boris was hired in 2019."),
        (HIRING, "In 2019, Ada hired Boris."),
        (HIRING, "It was Ada who hired Boris."),
        ("Boris was hired by Ada.", "Ada hired Boris."),
        ("Ada hired Boris. Boris hired Ada.", "Boris hired Ada."),
        ("Ada married Boris.", "Boris married Ada."),
        ("Ada works with Boris.", "Boris works with Ada."),
        ("Ada gave Boris a book.", "Ada gave a book to Boris."),
        ("Ada is taller than Boris in bare feet.", "Boris is shorter than Ada in bare feet."),
        (PRICES, "The toaster costs 45 euros and the kettle 30 euros."),
        (PRICES, "The kettle and the toaster cost 30 and 45 euros."),
        (ELLIPSIS, "The toaster costs 45 euros."),
        (PRONOUNS, "The toaster costs 45 euros."),
        (PRONOUNS, "The blue toaster costs 45 euros. The kettle is red. It costs 30 euros."),
        (f"{PRICES} {COLORS}", "The red kettle costs 30 euros, while the toaster, which is blue, costs 45 euros."),
        (f"Ada bought a toaster. {PRICES}", "Ada bought a toaster. It costs 45 euros."),
        (TWO_HIRINGS, "Carla hired Dmitri in 2021, and Boris was hired by Ada in 2019."),
        ("Ada hired Boris. Ada hired Carla.", "Ada hired Carla and Boris."),
        ("Ada is an engineer. The engineer hired Boris.", "Ada hired Boris."),
        ("The shop sells kettles, toasters and lamps.", "The shop sells lamps, toasters and kettles."),
        ("The car has 3 doors and 5 seats.", "The car has 5 seats and 3 doors."),
        ("The pump failed because the valve leaked.", "Because the valve leaked, the pump failed."),
        (LIFETIME, "Ada died in 1852."),
        (PLANS, "The pro plan, which costs 40 dollars, has 20 seats."),
        (HOURS, "The store opens at 10 on Saturdays."),
        (CITIES, "Boris lives in Lima and Ada in Oslo."),
        (DEADLINES, "Refunds are issued within 14 days and exchanges within 30 days."),
        (TRAIN, "The train runs to Rome from Paris."),
        (CAPITALS, "The capital of France is Paris."),
        (CAPITALS, "Italy's capital is Rome."),
        (RECORDS, "The price of the kettle is 30."),
        (HEADINGS, "The price of the toaster is 45 euros."),
    ],
)
def test_a_true_rewording_passes(context, text):
    assert score_faithfulness(context, text).value >= PASS_AT


def test_an_answer_of_only_questions_fails():
    assert score_faithfulness(HIRING, "Did Ada hire Boris in 2019?").value == 0


def test_the_reason_quotes_the_conflicting_sentence_of_the_context():
    assert "ada hired boris in 2019" in score_faithfulness(HIRING, "Boris hired Ada in 2019.").reason


@pytest.mark.parametrize(("price", "should_pass"), [(6900, True), (6901, False)])
def test_a_claim_is_compared_with_the_end_of_a_long_context(price, should_pass):
    context = " ".join(f"Item {index} costs {5000 + index} euros." for index in range(2000))

    assert (score_faithfulness(context, f"Item 1900 costs {price} euros.").value >= PASS_AT) is should_pass
