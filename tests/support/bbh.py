"""Five tasks of BIG-Bench Hard as one dataset, with a slice for each."""

import json

from tests.support.factories import make_check
from tests.support.skips import DATA_DIRECTORY

TASKS = ("boolean_expressions", "date_understanding", "navigate", "object_counting", "word_sorting")


def load_examples(task):
    return json.loads((DATA_DIRECTORY / f"bbh/tasks/{task}.json").read_text())["examples"]


def load_outputs(method):
    """Map each input to its recorded prediction. The task and output files are joined by index."""
    return {
        example["input"]: output["prediction"]
        for task in TASKS
        for example, output in zip(
            load_examples(task),
            json.loads((DATA_DIRECTORY / f"bbh/{method}/{task}_few_shot_template_0-255000.json").read_text())[
                "outputs"
            ],
            strict=True,
        )
    }


def create_bbh_check(developer):
    rows = [
        {"input": example["input"], "expected": example["target"], "task": task}
        for task in TASKS
        for example in load_examples(task)
    ]
    scorer = developer.create_scorer("exact_match", extract={"pattern": r"(?s)^(?:.*So the answer is )?(.*?)\.?\s*$"})
    slices = [{"slice_ref": f"task={task}", "threshold": 0, "required": False} for task in TASKS]
    return make_check(developer.create_dataset(rows), 0.5, scorer_ref=scorer["ref"], slices=slices)
