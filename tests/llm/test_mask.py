import time

import pytest

from ceil.llm.mask import masked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to jo.o'neil+shop@mail.example.co.uk.", "Write to [email]."),
        ("<josé@example.com>, 'a1234567@example.org'", "<[email]>, '[email]'"),
        ("请发邮件到li@example.com谢谢", "请发邮件到[email]谢谢"),
        ("电话13800138000谢谢", "电话[number]谢谢"),
        ("Call +1 (555) 010-0199 or (555) 010 0199.", "Call [number] or [number]."),
        ("555-0199, 555.010.0199 or 06.12.34.56.78", "[number], [number] or [number]"),
        ("4111 1111 1111 1111 and 4111-1111-1111-1111", "[number] and [number]"),
        ("4111\u00a01111\u00a01111\u00a01111 €", "[number] €"),
        ("IBAN DE89 3704 0044 0532 0130 00", "IBAN DE[number]"),
        ("account 12345678 $20", "account [number] $20"),
        ("On 2024-01-15 5550100199 rang", "On 2024-01-15 [number] rang"),
        ("٠٥٠١٢٣٤٥٦٧", "[number]"),
    ],
)
def test_addresses_and_long_numbers_are_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "In 2019-2020, and in 2021 2022 2023",
        "On 2024-01-15 10:30, 15.01.2024 or 1/15/2024",
        "$1,299,000.00, 1 299 000 €, EUR 1.299.000, $1000000 or 12999.99",
        "3 of 120000 items, error 404, version 10.2.1",
        "@support: 3@4.50, me@home",
        "",
    ],
)
def test_years_dates_prices_and_counts_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a@", "a'", "@a.", "1", "1 ", "1.", "2020 ", "1.00 ", "(", " ", "$1"]
)
def test_long_runs_take_linear_time(piece):
    started = time.process_time()
    masked(piece * 100_000)
    assert time.process_time() - started < 5
