import pandas as pd

from ceil.experiments.paper_tables import table3

SCORES = pd.DataFrame(
    [
        ("a", "base", 0, 1, 0.6, 0.1),
        ("a", "base", 0, 0, 0.9, 0.9),
        ("a", "base", 1, 1, 0.8, 0.3),
        ("a", "other", 1, 1, 0.0, 0.0),
        ("b", "base", 0, 1, 0.5, 0.5),
        ("extra", "base", 0, 1, 0.1, 0.2),
        ("unlabelled", "base", 0, 1, None, None),
    ],
    columns=["dataset", "variant", "seed", "iteration", "acc", "nmi"],
).assign(method="M")


def test_cells_are_means_over_seeds_of_the_last_iteration_not_the_best():
    table = table3(SCORES, ["M"], ["a", "b", "extra", "unlabelled"], ["a", "b", "unlabelled"])
    header, row = table.to_csv(index=False).splitlines()
    assert header.startswith(
        "method,n_seeds,n_datasets,average_acc,average_nmi,a_acc,a_nmi,a_acc_std,"
    )
    assert row == "M,2,2,60.0,35.0,70.0,20.0,14.14,14.14,50.0,50.0,,,10.0,20.0,,"


def test_a_dataset_outside_the_average_is_the_average_when_it_ran_alone():
    assert table3(SCORES, ["M"], ["extra"], [])["average_acc"].tolist() == [10]


def test_with_no_labels_the_average_is_empty():
    assert table3(SCORES, ["M"], ["unlabelled"], [])["average_acc"].isna().all()
