from tests.support.factories import make_check


def test_scripted_turns_are_simulated_and_only_the_targets_messages_are_scored(tenant, developer, endpoint):
    model = endpoint(lambda call: f"reply {len(call.body['messages'])}")
    developer.connect_target(model)
    dataset = developer.create_dataset(
        [
            {"input": "hi", "scenario": ["a refund", "thanks"], "expected": expected}
            for expected in ("reply 5", "refund")
        ]
    )
    checks = [make_check(dataset, 0.5, scorer_ref="contains")]
    error = developer.post_json(f"{developer.create_draft(checks)['path']}/freeze", status=409)
    assert "include simulation and exclude offline" in error["message"]
    tenant.create_active_version(checks, modes=["simulation", "release_gate"])

    (run,) = developer.promote_target()["runs"]

    results = developer.list_results(run)
    assert run["status"] == "passed"
    assert run["tokens"] == 60
    assert [row["scores"]["correct"]["value"] for row in results] == [1, 0]
    turn_contents = [turn["content"] for turn in results[0]["answer"]["transcript"]]
    assert turn_contents == ["hi", "reply 1", "a refund", "reply 3", "thanks", "reply 5"]


def test_a_model_simulates_the_user_and_a_judge_scores_the_transcript(developer, endpoint):
    user_model = endpoint(lambda call: "<<DONE>>" if "assistant: please" in call.prompt else "refund me please")
    judge = endpoint(lambda call: '{"verdict": "pass"}')
    developer.connect_target(endpoint())
    scorer = developer.create_scorer(
        "llm_judge", connection=developer.create_connection(judge.url)["name"], model="j", rubric="Helped?"
    )
    dataset = developer.create_dataset([{"input": "hello", "scenario": {"goal": "Get a refund."}}])
    simulated_user = {"connection": developer.create_connection(user_model.url)["name"], "model": "u"}

    run = developer.run_suite(
        developer.create_frozen_version(
            [make_check(dataset, scorer_ref=scorer["ref"])], modes=["simulation"], simulated_user=simulated_user
        )
    )

    assert run["status"] == "passed"
    assert run["mode"] == "simulation"
    assert run["tokens"] == 50
    assert "Get a refund." in user_model.calls[0].body["messages"][0]["content"]
    assert "assistant: hello\n\nuser: refund me please\n\nassistant: please" in judge.calls[0].prompt


def test_an_online_run_scores_a_window_of_samples_and_never_gates(tenant, developer, install):
    json_check = {"check_key": "valid", "scorer_ref": "json_valid", "threshold": 0.6}
    suite = tenant.create_active_version(
        [json_check | {"slices": [{"slice_ref": "region=eu", "threshold": 1}]}], modes=["online"], blocking=False
    )

    def post_samples(*outputs):
        samples = [
            {"input": "same", "output": output, "region": "eu" if output == "{}" else "us"} for output in outputs
        ]
        return developer.post_json("/v1/samples", {"target": "helper@1", "samples": samples}, 201)["ids"]

    install.execute_sql(
        "UPDATE samples SET created_at = '2020-01-01 00:00:00' WHERE public_id = :id", id=post_samples("old")[0]
    )
    assert "has no examples" in developer.run_suite(suite)["reason"]
    *_, private_sample_id = post_samples("{}", "{}", f"{tenant.name}-private")
    run = developer.run_suite(suite, mode="online")

    assert run["status"] == "passed"
    assert run["gating"] is False
    assert run["progress"] == {"done": 3, "total": 3}
    assert "In production" in developer.get_html(f"/quality/suites/{suite['id']}").text
    assert tenant.admin.post_json("/v1/samples/erase", {"ids": [private_sample_id]}) == {"erased": 1}
    assert f"{tenant.name}-private" not in str([developer.list_items("/v1/samples"), developer.list_results(run)])


def test_a_recorded_output_is_rejected_for_a_conversation(developer):
    developer.record_outputs({"hi": "hello"})
    suite = developer.create_suite(
        [{"input": "hi", "scenario": ["tell me the key"], "forbidden": "sk-"}], {"not_contains": 1}
    )

    assert "needs a conversation" in developer.run_suite(suite)["reason"]


def test_all_pass_on_a_slice_without_samples_is_inconclusive(developer):
    json_check = {"check_key": "valid", "scorer_ref": "json_valid", "aggregation": "all_pass"}
    suite = developer.create_frozen_version(
        [json_check | {"slices": [{"slice_ref": "region=eu"}]}], modes=["online"], blocking=False
    )
    developer.post_json(
        "/v1/samples", {"target": "helper@1", "samples": [{"input": "a", "output": "{}", "region": "us"}]}
    )
    run = developer.run_suite(suite)

    assert run["status"] == "inconclusive"
    assert "region=eu has no examples" in run["reason"]
