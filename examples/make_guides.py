"""Write the invented data of the guides in docs/guides. Each file has something planted in it."""

import random
from itertools import combinations
from pathlib import Path

HERE = Path(__file__).parent
WET, DRY = ["alder", "sedge", "iris", "rush"], ["thyme", "juniper", "sage", "rockrose"]
ANYWHERE = ["nettle", "clover", "bramble", "ivy", "yarrow", "dock", "hazel", "daisy"]
HOBBIES = {
    "camping": ["tent", "sleeping bag", "stove", "lantern", "compass"],
    "baking": ["whisk", "cake tin", "rolling pin", "sieve", "oven glove"],
    "cycling": ["helmet", "pump", "inner tube", "bike lock", "bell"],
    "painting": ["easel", "brushes", "canvas", "palette", "varnish"],
}
BESTSELLERS = ["batteries", "gift card", "notebook", "mug"]


def write(name: str, rows: list[list[object]], sep: str = ",") -> None:
    (HERE / name).write_text("".join(sep.join(map(str, row)) + "\n" for row in rows))


def survey(rng: random.Random) -> None:
    """Four plants like wet sites and four dry ones. Sites differ in how rich they are."""
    sites = [(rng.random() < 0.5, rng.uniform(0.4, 1.3)) for _ in range(80)]

    def abundance(plant: str, is_wet: bool, richness: float) -> int:
        chance = 0.4 if plant in ANYWHERE else 0.8 if (plant in WET) == is_wet else 0.05
        return rng.randint(1, 9) * (rng.random() < chance * richness)

    rows = [[plant, *(abundance(plant, *site) for site in sites)] for plant in WET + DRY + ANYWHERE]
    write("sites.csv", [["species", *(f"site {n + 1}" for n in range(len(sites)))], *rows])


def shop(rng: random.Random) -> None:
    """Each customer has one hobby, and everyone buys the bestsellers."""
    products = BESTSELLERS + [product for kit in HOBBIES.values() for product in kit]
    ids = {product: 101 + number for number, product in enumerate(products)}
    log = []
    for customer in range(1, 301):
        wishes = rng.choice(list(HOBBIES.values())) * 8 + BESTSELLERS * 8 + products
        for product in rng.choices(wishes, k=rng.randint(2, 9)):
            log.append([f"2026-03-{rng.randint(1, 31):02}", f"c{customer}", ids[product]])
    write("purchases.csv", [["date", "customer", "product"], *sorted(log)])
    write("products.csv", [["product", "name"], *([ids[name], name] for name in products)])


def screen(rng: random.Random) -> None:
    """A screen finds most pairs within each complex, and sticky proteins turn up everywhere."""
    proteins = [f"P{number:03}" for number in rng.sample(range(1000), 210)]
    sticky, groups = proteins[:10], [proteins[at : at + 8] for at in range(10, 210, 8)]
    pairs = [pair for group in groups for pair in combinations(group, 2) if rng.random() < 0.65]
    pairs += [(hub, other) for hub in sticky for other in rng.sample(proteins[10:], 60)]
    write("proteins.tsv", [["source", "target"], *sorted(pairs)], "\t")
    members = ([name, f"complex {at + 1}"] for at, group in enumerate(groups) for name in group)
    write("complexes.csv", [["node", "group"], *members])


def society(rng: random.Random) -> None:
    """Each newcomer befriends someone popular, and then mostly friends of theirs."""
    friends: list[list[int]] = [[1], [0]]
    ends = [0, 1]
    for newcomer in range(2, 1500):
        chosen = [rng.choice(ends)]
        for _ in range(rng.randint(0, 5)):
            chosen.append(rng.choice(friends[chosen[0]] if rng.random() < 0.7 else ends))
        friends.append(sorted(set(chosen)))
        for friend in friends[newcomer]:
            friends[friend].append(newcomer)
            ends += [friend, newcomer]
    write("friends.txt", [ends[at : at + 2] for at in range(0, len(ends), 2)], " ")


if __name__ == "__main__":
    for invent in (survey, shop, screen, society):
        invent(random.Random(1))
