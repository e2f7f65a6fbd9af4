from autograder import Exercise

exercise = Exercise("classes", title="A moving average")


@exercise.reference()
class MovingAverage:
    def __init__(self, window):
        self.window, self.seen, self.count = window, [], 0

    def add(self, value):
        self.seen, self.count = [*self.seen, value][-self.window :], self.count + 1
        return sum(self.seen) / len(self.seen)


MovingAverage.examples("m = MovingAverage(2); m.add(4); m.add(8); m.add(2); m.count", "MovingAverage(3).add(5)")


@MovingAverage.cases("two averages kept side by side")
def scripts(rng):
    for window in (1, 3, 4):
        adding = [f"{name}.add({rng.integers(99)})" for name in "aabaaaba"]
        yield "; ".join([f"a, b = MovingAverage({window}), MovingAverage(2)", *adding, "a.count, b.count"])
