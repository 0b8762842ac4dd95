"""A tournament whose replies are sometimes wrong. `noisy-lab.toml` grades it."""

from judge import BadMessage, Problem, WrongAnswer

ERROR = 0.1


class Noisy(Problem):
    name, sizes, min_n = "noisy", (2, 5, 20), 2
    statement = """N players have a hidden order. Read N and the number of queries that you may ask.
'? a b' gets '<' if a comes before b, and otherwise '>'. Each reply is wrong with probability 0.1, whatever came before.
End with '!' and all the players in order."""

    async def interact(self, order, game):
        n, place = len(order), {player: index for index, player in enumerate(order)}
        budget = 20 * n * n.bit_length()
        game.send(n, budget)
        game.allow(budget)
        while (words := await game.receive())[0] == "?":
            game.count()
            a, b = game.integer(words[1:2], 1, n), game.integer(words[2:], 1, n)
            lies = game.random.random() < ERROR
            game.send("<" if (place[a] < place[b]) != lies else ">")
        if words[0] != "!":
            raise BadMessage("a line starts with '?' or '!'")
        if [game.integer([word], 1, n) for word in words[1:]] != order:
            raise WrongAnswer(f"the order was {self.format(order)}")

    def families(self):
        return {"random": lambda n, random: random.sample(range(1, n + 1), n)}

    def size(self, order):
        return len(order)

    def format(self, order):
        return " ".join(map(str, order))

    def parse(self, text):
        order = list(map(int, text.split()))
        if sorted(order) != list(range(1, len(order) + 1)):
            raise ValueError("expected each of 1..N once")
        return order

    def solve(self, read, write):
        def comes_before(a, b):
            lead = 0  # Ask until one reply leads by 7. It is then wrong once in five million times.
            while abs(lead) < 7:
                write("?", a, b)
                lead += 1 if read() == ["<"] else -1
            return lead > 0

        order = []
        for player in range(1, int(read()[0]) + 1):
            low, high = 0, len(order)
            while low < high:
                middle = (low + high) // 2
                low, high = (low, middle) if comes_before(player, order[middle]) else (middle + 1, high)
            order.insert(low, player)
        write("!", *order)
