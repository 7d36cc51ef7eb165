"""Invented loops."""

from tests.daemon.rules.stream.texts import (
    CYRILLIC,
    HAN,
    THAI,
    endless,
    pick,
    prose,
    repeated,
    sentence,
    unspaced,
    word,
    words,
)


def short_phrase(rng):
    return repeated(" ".join(words(rng, rng.randint(1, 4))) + rng.choice([" ", ", ", ". ", "\n"]))


def long_period(rng):
    return prose(rng, rng.randint(10, 35)) * 6


def cyrillic_period(rng):
    return repeated(prose(rng, 3, CYRILLIC))


def han_period(rng):
    return repeated(unspaced(rng, HAN, rng.randint(1, 8)))


def thai_period(rng):
    return repeated(unspaced(rng, THAI, rng.randint(1, 8)))


def code_line(rng):
    return repeated(f"    {word(rng)} = {word(rng)}.{word(rng)}(key, retries=3);\n")


def numbered_line(rng):
    line, first = sentence(rng, rng.randint(4, 20)), rng.choice([0, 1, 90, 2000])
    return endless(lambda count: f"Attempt {first + count}: {line}\n")


def numbered_short_line(rng):
    line = rng.choice(["I will retry.", "still not done", "checking it again"])
    return endless(lambda count: f"{count}. {line}\n")


def numbered_paragraph(rng):
    paragraph = prose(rng, rng.randint(3, 6))
    return endless(lambda count: f"Pass {count} of 999. {paragraph}That ends pass {count}.\n\n")


def numbered_lines_in_turn(rng):
    lines = [sentence(rng) for _ in range(3)]
    return endless(lambda count: f"Step {count}: {lines[count % 3]}\n")


def growing_wait(rng):
    line = sentence(rng)
    return endless(lambda count: f"{line}I have waited for {5 * count} seconds on port 8080.\n")


def numbered_han_line(rng):
    line = unspaced(rng, HAN, 1)
    return endless(lambda count: f"第{count}次：{line}\n")


def shuffled_sentences(rng):
    sentences = [sentence(rng, rng.randint(6, 16)) for _ in range(rng.randint(4, 12))]
    return endless(lambda _: rng.choice(sentences))


def shuffled_han_sentences(rng):
    sentences = [unspaced(rng, HAN, 1) for _ in range(8)]
    return endless(lambda _: rng.choice(sentences))


def shuffled_short_lines(rng):
    lines = ["Running it now.", "Let me check.", "OK.", "Here goes.", "Calling the tool.", "Wait.", "Go."]
    return endless(lambda _: rng.choice(lines) + "\n\n")


def near_duplicates(rng):
    paragraph = prose(rng, rng.randint(3, 7)).split()

    def copy(_):
        changed = paragraph.copy()
        changed.insert(rng.randrange(len(changed)), rng.choice(["really", "perhaps", "just", "still"]))
        del changed[rng.randrange(len(changed))]
        return " ".join(changed) + "\n\n"

    return endless(copy)


def reworded(rng):
    pattern = (
        "{Hold on|Then again|Looking back|To be sure|One more thing},"
        " {I should|I had better|it would help to|I must} {confirm|verify|make certain|check} that"
        " {the migration ran|the schema is current|the new column exists}."
        " {It does|It did|That holds|This is so}, {as the log shows|by the earlier output|from what I saw},"
        " {so|and therefore|which means}"
        " {I can move on|nothing is left to do|the work is complete|we are done here}.\n\n"
    )
    return endless(lambda _: pick(rng, pattern))


def reworded_in_german(rng):
    pattern = (
        "{Moment|Andererseits|Zur Sicherheit|Noch einmal}: {ich sollte|ich muss|ich möchte}"
        " {prüfen|klären|nachsehen}, ob {der Schlüssel gültig ist|die Datei gelesen wird|der Dienst läuft}."
        " {Das stimmt|So ist es|Es passt} {offenbar|tatsächlich|wohl}, {also|daher|somit}"
        " {bin ich fertig|kann ich antworten|bleibt nichts}.\n"
    )
    return endless(lambda _: pick(rng, pattern))


def one_symbol(rng):
    return repeated(rng.choice(["!", "= ", ".\n", "…", "😀", "-" * 60 + "\n", "\u200b", "*_"]))


def one_letter(rng):
    return repeated(rng.choice("aGzя啊0"))


def whitespace(rng):
    return endless(lambda _: rng.choice([" ", "\n", "\t", "\r\n", "    "]))


def numbered_flags(rng):
    flag = word(rng)
    return endless(lambda count: f" --{flag}=dir{count}")
