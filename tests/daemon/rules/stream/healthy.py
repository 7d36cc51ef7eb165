"""Invented text that repeats a lot, and is healthy."""

import base64
import itertools
import json

from tests.daemon.rules.stream.texts import (
    CYRILLIC,
    HAN,
    THAI,
    names,
    pick,
    prose,
    sentence,
    unspaced,
    word,
    words,
)


def fresh_prose(rng):
    return prose(rng, 150)


def fresh_cyrillic(rng):
    return prose(rng, 150, CYRILLIC)


def fresh_han(rng):
    return unspaced(rng, HAN, 300)


def fresh_thai(rng):
    return unspaced(rng, THAI, 300)


def chain_of_names(rng):
    links, joiner = names(rng, 140), rng.choice([" -> ", " → ", ", ", " then ", " "])
    return "".join(f"So far: {joiner.join(links[:count])}.\n" for count in range(2, len(links)))


def chain_grown_at_the_front(rng):
    links = names(rng, 140)
    return "".join(" before ".join(links[-count:]) + ".\n" for count in range(2, len(links)))


def chain_of_sentences(rng):
    steps = [f"{a} must finish before {b} can start. " for a, b in itertools.pairwise(names(rng, 45))]
    return "".join("From the top. " + "".join(steps[:count]) + "\n\n" for count in range(1, len(steps)))


def chain_of_known_names(rng):
    links = names(rng, 70)
    facts = [f"{a} is older than {b}. " for a, b in itertools.pairwise(links)]
    chain = "".join(f"So we have {' then '.join(links[:count])}.\n" for count in range(2, len(links)))
    return "".join(rng.sample(facts, len(facts))) + chain


def restated_problem(rng):
    problem = prose(rng, rng.randint(10, 30))
    return "".join(f"The task again: {problem}\n{prose(rng, 6)}\n" for _ in range(4))


def draft_and_final(rng):
    draft = prose(rng, 120)
    return f"{draft}\nThat reads well. Once more, in full:\n{draft}"


def checklist(rng):
    finding = prose(rng, rng.randint(1, 5))
    return "".join(f"Next I look at {name}. {finding}\n" for name in names(rng, 80))


def varied_checklist(rng):
    pattern = (
        "{Now for|Next comes|Moving on to} NAME. {It imports nothing from the old module|Its tests pass}.\n"
    )
    return "".join(pick(rng, pattern).replace("NAME", name) for name in names(rng, 250))


def every_pair(rng):
    pairs = itertools.product(names(rng, 14), names(rng, 12))
    return "".join(f"The service {a} may call the service {b} without a token.\n" for a, b in pairs)


def truth_table(rng):
    people = names(rng, 6)
    return "".join(
        "Suppose "
        + " and ".join(f"{who} {does}" for who, does in zip(people, case, strict=True))
        + ". That fails.\n"
        for case in itertools.product(["lies", "is honest"], repeat=len(people))
    )


def trial_division(rng):
    number = rng.randrange(10**6, 10**7)
    return "".join(f"Dividing by {n} leaves {number % n}, so I go on to the next.\n" for n in range(2, 300))


def times_table(rng):
    factor = rng.randint(3, 19)
    return "".join(f"We know that {n} times {factor} makes {n * factor}.\n" for n in range(1, 300))


def numbered_steps(rng):
    return "".join(f"Step {count}: {sentence(rng)}\n" for count in range(1, 150))


def handlers(rng):
    template = (
        "export class NAMERepositoryController extends BaseController {\n"
        "  async remove(request: Request, response: Response): Promise<void> {\n"
        "    // Only the owner may do this, and only while the record is still open.\n"
        "    const record = await this.store.find(request.params.id);\n"
        "    if (!record) { response.status(404).end(); return; }\n"
        "    await this.store.remove(record);\n  }\n}\n\n"
    )
    return "".join(template.replace("NAME", name) for name in names(rng, 120))


def numbered_tests(rng):
    call = word(rng)
    return "".join(f"def test_case_{n}():\n    assert {call}(load({n})) is not None\n\n" for n in range(200))


def uniform_json(rng):
    rows = [{"id": n, "state": rng.choice(["open", "shut"]), "owner": None, "tags": []} for n in range(300)]
    return json.dumps(rows, indent=rng.choice([None, 2]))


def json_with_only_ids(rng):
    return json.dumps(
        [{"id": n, "kind": "guest", "active": True} for n in range(200)], indent=rng.choice([None, 2])
    )


def json_of_few_values(rng):
    rows = [{"size": rng.choice(["small", "large"]), "paid": rng.random() < 0.5} for _ in range(400)]
    return json.dumps(rows, indent=2)


def csv_rows(rng):
    return "".join(f"{n},north,active,{rng.randint(0, 3)}\n" for n in range(800))


def sql_rows(rng):
    table = word(rng)
    return "".join(f"INSERT INTO {table} (id, state) VALUES ({n}, 'not yet sent');\n" for n in range(250))


def log_lines(rng):
    line = "INFO the worker finished a batch in"
    return "".join(f"10:{n // 60:02}:{n % 60:02} {line} {rng.randint(3, 40)} ms\n" for n in range(400))


def feature_table(rng):
    def row(name):
        return f"| {name} | " + " | ".join(rng.choices(["yes", "no", "-"], [8, 1, 1], k=20)) + " |\n"

    return "".join(map(row, names(rng, 150)))


def sparse_grid(rng):
    return "".join(f"{rng.choices([0, 1], [60, 1], k=60)},\n" for _ in range(80))


def zero_grid(rng):
    side = rng.randint(20, 48)
    return f"{[0] * side},\n" * side


def maze(rng):
    return "".join("".join(rng.choices("# .", k=79)) + "\n" for _ in range(150))


def boxes(rng):
    def box(name):
        return f"╔{'═' * 118}╗\n║{name:^118}║\n" + f"║{' ' * 118}║\n" * 4 + f"╚{'═' * 118}╝\n{'-' * 120}\n"

    return "".join(map(box, names(rng, 30)))


def bases(rng):
    return "".join("".join(rng.choices("ACGT", k=70)) + "\n" for _ in range(200))


def encoded_file(rng):
    encode = rng.choice([base64.b64encode, base64.urlsafe_b64encode, base64.b16encode])
    return encode(rng.randbytes(15_000)).decode()


def many_paths(rng):
    return rng.choice([" ", "\n", ",", ":"]).join("/" + "/".join(words(rng, 4)) + ".py" for _ in range(400))


def svg_path(rng):
    return "M0" + "".join(
        f"{rng.choice('-lc')}{rng.randint(0, 40)}.{rng.randint(0, 99)}" for _ in range(2000)
    )


def tower_moves(rng):
    def moves(disk, source, target, spare):
        if disk:
            yield from moves(disk - 1, source, spare, target)
            yield f"Move disk {disk} from peg {source} to peg {target}.\n"
            yield from moves(disk - 1, spare, target, source)

    return "".join(moves(9, *rng.sample("ABC", 3)))


def cyrillic_letters(rng):
    body = prose(rng, 5, CYRILLIC)
    return "".join(f"{' '.join(words(rng, 2, CYRILLIC))}! {body}\n\n" for _ in range(40))


def han_checklist(rng):
    finding = unspaced(rng, HAN, 2)
    return "".join(f"{''.join(rng.choices(HAN, k=3))}：{finding}\n" for _ in range(200))


def song(rng):
    chorus = prose(rng, 4)
    return "".join(f"{prose(rng, 4)}\n{chorus}\n{chorus}\n" for _ in range(10))


def answer_key(rng):
    return "".join(f"Question {n}: the answer is {rng.choice('ABCD')}.\n" for n in range(200))


def walk(rng):
    pattern = "The robot moves {north|south|east|west} and is now at "
    return "".join(f"{pick(rng, pattern)}({rng.randint(0, 9)}, {rng.randint(0, 9)}).\n" for _ in range(200))


def sample_reviews(rng):
    pattern = "{Great|Poor} {product|service}, I would {buy it again|avoid it} and the post was {fast|slow}."
    return "\n".join(json.dumps({"id": n, "text": pick(rng, pattern)}) for n in range(150))
