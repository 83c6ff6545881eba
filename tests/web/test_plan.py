import heatdash as hd


def test_the_controls_change_the_plan_as_they_do_in_python(dashboard):
    study = hd.open_study().select(pipe="Brass", label="Mouth")
    dashboard.open("plan").set({"plan.tab": "maps"}).choose("Factor", "Age").choose(
        "Power", "90%"
    ).choose("Effect", "Half")
    assert dashboard.lead("plan.power") == study.power("age", target=0.9, effect_share=0.5).sentence
    assert dashboard.lead("plan.steadiness") == study.steadiness("age").sentence
    assert dashboard.problems() == []


def test_a_factor_with_no_effect_is_promised_no_power(dashboard):
    dashboard.open("plan").set({"plan.tab": "maps"}).choose("Factor", "Gender")
    assert "too small to tell" in dashboard.lead("plan.power")


def test_another_order_changes_the_first_mean_and_not_the_last(dashboard):
    def means():
        traces = dashboard.result("plan.growing")["figure"]["data"]
        return [trace["z"]["bdata"] for trace in traces if trace["type"] == "heatmap"]

    dashboard.open("plan").set({"plan.tab": "maps"})
    before = means()
    dashboard.panel("plan.growing").get_by_role("button", name="Another order").press("Enter")
    after = means()
    assert (after[0] != before[0], after[-1] == before[-1]) == (True, True)


def test_the_second_tab_has_the_plan_for_models(dashboard):
    dashboard.open("plan").page.get_by_role("button", name="Trials, for strategies").click()
    dashboard.page.locator('[data-panel="strategies.data_needed"]').wait_for()
    assert dashboard.page.locator('[data-panel="plan.power"]').count() == 0
