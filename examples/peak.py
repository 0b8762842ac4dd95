"""A problem as a plug-in. Try: judge run examples/peak.py --reference"""

import re

from judge import BadMessage, Problem, WrongAnswer


class Peak(Problem):
    name = "peak"
    statement = "N different heights stand in a row. 'height i' gives one. Answer a place with no higher neighbour."
    query_word = "height"
    sizes = (1, 2, 3, 10, 1000)

    def budget(self, n):
        return 2 * n.bit_length()

    def families(self):
        return {"random": lambda n, random: random.sample(range(n), n), "rising": lambda n, _: list(range(n))}

    def size(self, heights):
        return len(heights)

    def reply(self, heights, query):
        return str(heights[self.place(heights, query)])

    def check(self, heights, answer):
        i = self.place(heights, answer)
        if max(heights[max(0, i - 1) : i + 2]) > heights[i]:
            raise WrongAnswer(f"place {i + 1} has a higher neighbour")

    def place(self, heights, words):
        if not re.fullmatch("[0-9]{1,9}", " ".join(words)) or not 1 <= int(words[0]) <= len(heights):
            raise BadMessage(f"expected one place from 1 to {len(heights)}")
        return int(words[0]) - 1

    def format(self, heights):
        return f"{len(heights)}\n" + " ".join(map(str, heights))

    def parse(self, text):
        n, *heights = map(int, text.split())
        if not n == len(heights) == len(set(heights)):
            raise ValueError(f"expected {n} different heights")
        return heights

    def simpler(self, heights):
        return (heights[:i] + heights[i + 1 :] for i in range(len(heights)) if len(heights) > 1)

    def solve(self, n, ask):
        low, high = 1, n
        while low < high:
            middle = (low + high) // 2
            if int(ask(middle)) < int(ask(middle + 1)):
                low = middle + 1
            else:
                high = middle
        return [low]
