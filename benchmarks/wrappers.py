"""What wrappers, floods and non-answers cost, measured through the public estimator.

    python benchmarks/wrappers.py banking77_test.csv        wraps it in each kind below
    python benchmarks/wrappers.py DIR                       scores DIR/*.csv against DIR/base.csv
    python benchmarks/wrappers.py --clean A.tsv B.tsv       what cleaning costs on clean texts

The wrappers, floods and non-answers are model-written.
"""

import argparse
import random
import string
import uuid
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from ceil import CEIL
from ceil.base.metrics import score_clusters
from ceil.cli.inputs import cache_folder

# Each row takes one of its kind's forms at random. "{text}" alone leaves it bare.
WRAPPERS = {
    "html": [
        "<html><head><style>p {{margin: 0}}</style></head><body><p>{text}</p></body></html>",
        '<table><tr><td class="msg"><font face="Arial">{text}</font></td></tr></table>',
        "{text}<br><br>&nbsp;",
        "&lt;p&gt;{text}&lt;/p&gt;",
    ],
    "html reply": [
        "{text}",
        '<div>{text}</div><div class="gmail_quote"><div>On {date} at {time}, {name} &lt;{email}&gt;'
        " wrote:<br></div><blockquote>{other}</blockquote></div>",
    ],
    "markdown": [
        "{text}",
        "### Description\n\n**{text}**\n\n![screenshot]({link})",
        "[b]{text}[/b]",
    ],
    "letters": [
        "{text}",
        "Hi team,\n\n{text}\n\nBest regards,\n{name}\n{job} | {firm}\n{phone}",
        "Dear {first},\n\n{text}\n\nMany thanks\n{first}",
        "Good morning\n{text}\n\n{name}\n{job}\n{firm}\nT: {phone} E: {email}",
    ],
    "letters on one line": [
        "{text}",
        "Hi team, {text} Best regards, {name} {job} {firm} {phone}",
        "Dear Sir or Madam, {text} Yours faithfully {name}",
        "Hello, this is {name} from {firm}. {text} Thanks in advance!",
    ],
    "devices": [
        "{text}",
        "{text} Sent from my iPhone",
        "{text}\n\nGet Outlook for Android",
        "{text} Sent from my Samsung Galaxy smartphone.",
    ],
    "disclaimers": [
        "{text}",
        "{text} This e-mail and its attachments are confidential. If you are not the intended "
        "recipient, please notify the sender and delete it. {firm} accepts no liability.",
        "CAUTION: This message came from outside the organisation. Do not click links or open "
        "attachments unless you know the sender.\n{text}",
        "{text}\n\nPlease consider the environment before printing this e-mail.",
    ],
    "replies": [
        "{text}",
        "{text}\n\nOn {date} at {time}, {name} <{email}> wrote:\n> {other}",
        "{text}\n\n-----Original Message-----\nFrom: {name}\nSent: {date}\nTo: Support\n\n{other}",
        "{text}\n\nW dniu {date} o {time} {name} pisze:\n> {other}",
        "{text} On {date} at {time}, {name} wrote: {other}",
    ],
    "forwards": [
        "{text}",
        "FYI, see below\n\n---------- Forwarded message ---------\nFrom: {name} <{email}>\n"
        "Date: {date} at {time}\nTo: <{email}>\n\n{text}",
    ],
    "ticket prefixes": [
        "{text}",
        "RE: [Case {id}] {text}",
        "INC{number} - {text}",
        "FW: URGENT: {text}",
    ],
    "form": [
        "Name: {name}\nEmail: {email}\nCity: {city}\nMessage: {text}\nMay we call you? {yes}",
        "New enquiry from the website\nYour question:\n{text}\nBrowser: {browser}\nUser: {user}",
    ],
    "form on one line": [
        "{text}",
        "Customer: {name} | Channel: {browser} | Issue: {text} | Callback requested: {yes}",
        "Name: {name} Location: {city} Description: {text} Escalated: {yes}",
    ],
    "chat": [
        "[{time}] {first}: {text}",
        "({time}) Bot: Welcome! How can I help you today?\n({time}) {name}: {text}",
        "Chat started on {date}\n{time} Visitor {number}: {text}\n*** {first} left the chat ***",
    ],
    "social": ["{text}", "@{user} @HelpDesk {text} {link}", "RT @{user}: {text} #fail #help"],
    "German and French": [
        "{text}",
        "Sehr geehrte Damen und Herren,\n{text}\nMit freundlichen Grüßen\n{name}",
        "Bonjour, {text} Cordialement, {name}. Envoyé de mon iPhone",
        "{text} Diese Nachricht ist vertraulich und nur für den Empfänger bestimmt.",
    ],
    "Chinese and Japanese": [
        "{text}",
        "您好，我是{han}。{text}谢谢！发自我的手机",
        "お世話になっております。{text}よろしくお願いいたします。",
        "【工单{number}】客户{han}提交了以下反馈：{text}",
    ],
    "lower case, no marks": [
        "{text}",
        "{text} this message was sent through the contact form on our website",
        "thank you for calling please describe your problem after the tone {text}",
    ],
    "JSON": ['{{"user": "{user}", "channel": "{browser}", "body": "{text}", "ts": {number}}}'],
    "key=value": ["{text}", "ts={number} src={browser} user={user} msg={text}"],
    "messenger export": ["{small}/03/26, {time} - {name}: {text}", "<{user}> {text}"],
    "call notes": [
        "{text}",
        "Cust called in, ID&V passed. Cust states: {text} Advised accordingly. //{first}",
        "Voicemail transcript ({time}, from {phone}): “{text}” Press 1 to call back",
    ],
    "app reviews": [
        "★★☆☆☆ {text} — {first}, {city}",
        "Verified purchase · Reviewed in {city} on {date}\n{text}\n{small} found this useful",
        "(Translated by Google) {text}",
    ],
    "issue tracker": [
        "{text}",
        "h2. Summary\n{{color:red}}{text}{{color}}\n!screen-{small}.png|thumbnail!\n[~{user}]",
        "- [x] I searched first\n- [ ] I read the FAQ\n<!-- Describe it below -->\n{text}",
    ],
    "helpdesk frame": [
        "{text}",
        "##- Type your reply above this line -##\n{name} ({firm})\n{date}, {time} GMT\n{text}",
        "A new request was submitted by {name} on behalf of {firm} and assigned to {first}: {text}",
    ],
    "openers and closers": [
        "{text}",
        "Sorry to bother you, but {text} Any help would be appreciated.",
        "I hope this finds you well. {text} Looking forward to your reply, {first}",
        "hey guys {text} cheers, {user}",
    ],
    "Russian and Arabic": [
        "{text}",
        "Здравствуйте! {text}\nС уважением, {name}\nОтправлено из мобильной Почты",
        "السلام عليكم\n{text}\nمع أطيب التحيات، {first}",
    ],
    "Korean, Thai and Hindi": [
        "안녕하세요. {text} 감사합니다. {first} 드림",
        "สวัสดีครับ {text} ขอบคุณครับ",
        "नमस्ते, {text} धन्यवाद।",
    ],
    "foreign reply headers": [
        "{text}",
        "{text}\n\nDa: {name} <{email}>\nInviato: {date} {time}\nOggetto: Info\n\n{other}",
        "{text}\n\n在 {date} {time}，{name} <{email}> 写道：\n{other}",
    ],
    "shouted banners": [
        "{text}",
        "*** EXTERNAL SENDER *** {text}",
        "{text} ===== SCANNED BY MAILGUARD, NO VIRUS FOUND =====",
        "[AUTO-TAGGED][P{small}][{city}] {text}",
    ],
    "survey question": [
        "Q4. What could we do better? - {text}",
        "Why did you give us {small} out of 100? {text} (answered on {date})",
    ],
    "XML": ["{text}", "<ticket id='{number}'><by>{name}</by><note>{text}</note></ticket>"],
    "agent's reply": [
        "{text}",
        "Customer: {text}\nAgent {first}: Thank you for waiting, I will look into that for you.",
        "{text}\n\nResponse from the owner ({date}): Dear {first}, we are sorry to hear this.",
    ],
    "marketing footers": [
        "{text}",
        "{text}\n\nFollow us on Facebook, Instagram and X! Unsubscribe: {link}",
        "{text}\n{first} | Pronouns: they/them | I work flexibly and expect no answer at night",
        "{text} -- Registered in England no. {number}, {small} High Street, {city}. VAT exempt.",
    ],
    "Spanish and Turkish": [
        "{text}",
        "Buenas tardes, me llamo {name}. {text} Quedo a la espera. Un saludo",
        "Merhaba {first} Bey, {text} İyi çalışmalar dilerim, {name}",
    ],
    "log lines": [
        "2026-03-01T{time}:00Z INFO [worker-{small}] feedback.received ({id}) -> {text}",
        "📩 New message from {first} 👉 {text} 🙏",
    ],
    "earlier message": ["{text}", "{text}\n\nPrevious message in this thread:\n{other}"],
}
FLOODS = {
    "flood of numbers": ["Alert: disk usage at {small}% on host db-{small} since {time}"],
    "flood of names": [
        "User {user} signed in from {city} at {time} using a new device",
        "{name} has shared a document with you and asks for your review",
    ],
    "flood in Chinese": ["系统通知：用户{han}的备份任务{number}已于{time}完成"],
}
NON_ANSWERS = [
    *"n/a|N.A.|#N/A|x|-|--|???|...|0|asdf|nothing|None.|nope|idk|test|nil|xxx|(blank)".split("|"),
    *"no comment|see above|Nothing to add|don't know|nada|k.A.|RAS|无|特になし|нет".split("|"),
    *"not really|No thanks|all good|nothing much tbh|I have no idea|Not at this time".split("|"),
    *"same as before|see my previous answer|prefer not to say|can't think of one".split("|"),
    *"no complaints|nuffin|n/a n/a|NOT APPLICABLE|not aplicable|no coment|who knows".split("|"),
    *"jkjkjk|sdfgsdfg|ajsdhakjsd|qweqwe|aaaaaaa|fjdkslfj|test test 123|abc|¯\\_(ツ)_/¯".split("|"),
    *"sin comentarios|no sé|keine Ahnung|weiß nicht|rien à signaler|je sais pas".split("|"),
    *"non saprei|nada a declarar|n.v.t.|brak uwag|не знаю|没有意见|없어요|لا يوجد".split("|"),
]
SYLLABLES = "an bel cor dan el fa gor han is jo ka lin mar nor ol pe ri sa tom vi".split()


class Fields(dict):
    """Makes up a value for each field of a form."""

    def __init__(self, rng: random.Random, texts: list[str], text: str) -> None:
        super().__init__(text=text)
        self.rng, self.texts = rng, texts

    def __missing__(self, field: str) -> str:
        pick, between = self.rng.choice, self.rng.randint

        def word() -> str:
            return "".join(self.rng.sample(SYLLABLES, between(2, 3)))

        return {
            "other": pick(self.texts),
            "first": word().title(),
            "name": f"{word()} {word()}".title(),
            "han": "".join(
                self.rng.sample("王李张刘陈杨黄赵伟芳娜敏静强磊军洋勇艳杰", between(2, 3))
            ),
            "user": word(),
            "email": f"{word()}@{word()}.example",
            "firm": f"{word().title()} {pick(['Ltd', 'Group', 'and Sons'])}",
            "job": pick(["Head of Sales", "Office Manager", "Accountant", "Senior Engineer"]),
            "city": pick(["Leeds", "New York", "Lyon", "Porto", "Oslo", "San Diego"]),
            "browser": pick(["Chrome", "Firefox", "Safari", "Edge"]),
            "yes": pick(["Yes", "No"]),
            "phone": f"+44 20 {between(1000, 9999)} {between(1000, 9999)}",
            "date": f"{pick(['Mon', 'Wed', 'Fri'])}, {between(1, 28)} "
            f"{pick(['Jan', 'May', 'Oct'])} 2026",
            "time": f"{between(0, 23):02}:{between(0, 59):02}",
            "small": str(between(1, 99)),
            "number": str(between(10**5, 10**6)),
            "id": str(uuid.UUID(int=self.rng.getrandbits(128))),
            "link": "https://t.example/" + "".join(self.rng.choices(string.ascii_letters, k=10)),
        }[field]


def fill(forms: list[str], texts: list[str]) -> list[str]:
    rng = random.Random(0)
    return [rng.choice(forms).format_map(Fields(rng, texts, text)) for text in texts]


def fit(texts: list[str], k: int, seeds: int, raw: bool) -> list[CEIL]:
    cache = cache_folder()
    return [CEIL(k, raw=raw, cache_dir=cache, random_state=s).fit(texts) for s in range(seeds)]


def accuracy(models: list[CEIL], labels: pd.Series) -> float:
    """Mean ACC on the rows that `labels` has in its index."""
    classes, found = pd.factorize(labels)[0], [model.labels_[labels.index] for model in models]
    return 100 * np.mean([score_clusters(classes, each, ["acc"])["acc"] for each in found])


def print_losses(losses: dict[str, float]) -> None:
    worst = max(losses, key=losses.get)
    mean = np.mean(list(losses.values()))
    print(f"ACC lost: {mean:.1f} on average, {losses[worst]:.1f} at worst ({worst})")


def wrap_and_score(table: pd.DataFrame, seeds: int, raw: bool) -> None:
    texts, k = table.text.str.strip().tolist(), table.label.nunique()
    base, losses = accuracy(fit(texts, k, seeds, raw=True), table.label), {}
    print(f"{len(texts)} texts in {k} classes: ACC {base:.1f}")
    for kind, forms in (WRAPPERS | FLOODS).items():
        # A flood is twice the size of the rest, and each of its templates is due a cluster.
        flood = kind in FLOODS
        given = texts + fill(forms, 2 * texts) if flood else fill(forms, texts)
        models = fit(given, k + flood * len(forms), seeds, raw=raw)
        losses[kind] = base - accuracy(models, table.label)
        print(f"{kind:26}{losses[kind]:6.1f}", flush=True)
    print_losses(losses)
    flags = np.array([model.outliers_ for model in fit(texts + NON_ANSWERS, k, seeds, raw=raw)])
    planted, ordinary = flags[:, len(texts) :].mean(), flags[:, : len(texts)].mean()
    print(f"Flagged: {planted:.1%} of non-answers, {ordinary:.1%} of ordinary texts")


def score_folder(folder: Path, seeds: int, raw: bool) -> None:
    scores, subjects = {}, read(folder / "base.csv").subject
    for path in sorted(folder.glob("*.csv")):
        table = read(path)
        if "subject" in table:
            models = fit(table.text.tolist(), table.subject.nunique(), seeds, raw=raw)
            # A flood's own rows are easy, and would hide what it does to the others.
            scores[path.stem] = accuracy(models, table.subject[table.subject.isin(subjects)])
            print(f"{path.name:26}{scores[path.stem]:6.1f}", flush=True)
    base = scores.pop("base")
    print_losses({name: base - score for name, score in scores.items()})


def score_clean(paths: list[Path], seeds: int) -> None:
    losses = {}
    for path in paths:
        table = read(path)
        texts, k = table.text.tolist(), table.label.nunique()
        raw, cleaned = (accuracy(fit(texts, k, seeds, raw=r), table.label) for r in (True, False))
        losses[path.stem] = raw - cleaned
        print(f"{path.stem:26}{raw:6.1f} raw{cleaned:6.1f} cleaned", flush=True)
    print_losses(losses)


def read(path: Path) -> pd.DataFrame:
    separator = "\t" if path.suffix == ".tsv" else ","
    table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    return table.rename(columns={"category": "label"})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--clean", action="store_true", help="compare with and without cleaning")
    parser.add_argument("--raw", action="store_true", help="show what wrappers cost uncleaned")
    parser.add_argument("--classes", type=int, help="wrap only this many classes, drawn at random")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    if given.clean:
        score_clean(given.paths, given.seeds)
    elif given.paths[0].is_dir():
        score_folder(given.paths[0], given.seeds, given.raw)
    else:
        table = read(given.paths[0])
        classes = sorted(set(table.label))
        chosen = random.Random(0).sample(classes, given.classes or len(classes))
        wrap_and_score(table[table.label.isin(chosen)].reset_index(), given.seeds, given.raw)


if __name__ == "__main__":
    main()
