"""The rest of the grammar: symbols with their subscripts, functions and sums."""

from collections.abc import Callable

from .cleaning import GREEK
from .grammar import BIG_SIGNS, CLOSERS, Grammar
from .tokens import ANY_CONSTANT, CONSTANTS, Token
from .tree import OVER_AN_INDEX, FormulaError, Node, call, free_names, number, walk

_LONGEST_NAME = 16  # tokens
_LOGARITHMS = ("log", "log2", "log10", "lg")
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "sech")


class Parser(Grammar):
    def named(self) -> Node:
        if self.at(*BIG_SIGNS):
            return self._over_an_index(self.next().text[1:])
        if name := self._declared():
            return self._symbol(name)
        if function := self.function_ahead():
            self.next()
            is_big = function in OVER_AN_INDEX and (self.at("_") or not self.at(*CLOSERS))
            return self._over_an_index(function) if is_big else self._function(function)
        return self._undeclared(self.next().text)

    def _declared(self) -> str:
        """The declared symbol that starts here, however its subscript is written: x_t, x_{t}, x[t] or x(t)."""
        name, depth = self.peek().text, 0
        found = [(name, 1)] if name in self.symbols else []
        if self.at("(", ahead=1) and found and self.peek(2).text in self.symbols:
            self.next()
            return name
        for ahead in range(1, _LONGEST_NAME):
            token, is_opener = self.peek(ahead), self.at(*CLOSERS, ahead=ahead)
            if not depth and token.text != "_" and not name.endswith("_") and (token.spaced or "_" not in name):
                if ahead > 1 or not self.at("(", "[", ahead=1):
                    break
                name += "_"
            is_closer = self.at(*CLOSERS.values(), ahead=ahead)
            depth += is_opener - is_closer
            name += "" if is_opener or is_closer else token.text
            if depth < 0 or token.kind == "end" or (is_opener and depth == 1 and not name.endswith("_")):
                break
            if not depth and name in self.symbols:
                found.append((name, ahead + 1))
        if not found:
            return ""
        is_doubtful = len(found) > 1 and self.at("-", "+", ahead=found[-2][1])  # x_t-1
        name, length = found[-2 if is_doubtful and not self.choose("subscript") else -1]
        self.place += length
        return name

    def _symbol(self, name: str) -> Node:
        node, token = Node("name", text=name), self.peek()
        if self.symbols.rank(name):
            return self._element(node, self.symbols.rank(name))
        if self.at("_"):
            return self._undeclared(name)
        if token.kind == "number" and not token.spaced and self.peek(-1).kind == "word":
            self.next()
            is_square = token.text == "2" and name in GREEK  # sigma2
            return Node("pow", (node, number(2))) if is_square else Node("name", text=name + token.text)
        return node

    def _element(self, array: Node, rank: int) -> Node:
        token = self.peek()
        if self.take("_"):
            return Node("index", (array, *self._subscripts(rank)))
        if self.at("[") and not token.spaced:
            return self._in_square_brackets(array)
        if self.at("(") and self.at(")", ahead=2) and self._is_index(1):
            return Node("index", (array, self.group()))
        if rank == 1 and not token.spaced and self._is_index(0):
            return Node("index", (array, Node("name", text=self.next().text)))
        return array

    def _in_square_brackets(self, array: Node) -> Node:
        subscripts = []
        while self.at("["):
            subscripts += self.listed()
        if any(each.text.isdigit() for each in subscripts) and not self.choose("counts from 1", everywhere=True):
            subscripts = [number(int(each.text) + 1) if each.text.isdigit() else each for each in subscripts]
        return Node("index", (array, *subscripts))

    def _is_index(self, ahead: int) -> bool:
        name = self.peek(ahead).text
        is_letter = self.peek(ahead).kind == "word" and len(name) == 1 and name not in CONSTANTS
        return is_letter and (name not in self.symbols or self.symbols.is_index(name))

    def _subscripts(self, rank: int) -> list[Node]:
        if self.at(*CLOSERS):
            items = self.listed()
            is_pair = rank == 2 and len(items) == 1 and items[0].op == "mul"  # X_{ij}
            return list(items[0].args) if is_pair else items
        if self.peek().kind not in ("word", "number"):
            raise FormulaError(f"A subscript is missing {self.where()}.")
        count = 2 if rank == 2 and not self.peek(1).spaced and self._is_index(1) else 1
        return [Node("name" if each.kind == "word" else "number", text=each.text) for each in self._several(count)]

    def _several(self, count: int) -> list[Token]:
        return [self.next() for _ in range(count)]

    def _undeclared(self, name: str) -> Node:
        if name == "pi" and self.symbols.rank("p") and self.peek(-1).word != r"\pi" and self.choose("pi", 2, True):
            return Node("index", (Node("name", text="p"), Node("name", text="i")))
        if name == "I" and (sizes := self.symbols.sizes):
            size = self.script() if self.take("_") else sizes[self.choose("identity", len(sizes), everywhere=True)]
            return call("eye", size)
        if self.take("_"):
            if self.symbols.rank(name.upper()) == 2 or (name == "delta" and self.symbols.has_arrays):
                inside = self._subscripts(2)
                return (
                    call(name, *inside) if name == "delta" else Node("index", (Node("name", (), name.upper()), *inside))
                )
            return Node("name", text=f"{name}_{self._spelled()}")
        if name in CONSTANTS:
            return Node("constant", text=CONSTANTS[name])
        if name in ANY_CONSTANT and self.symbols.allows_constant:
            return Node("constant", text="const")
        return Node("name", text=name)

    def _spelled(self) -> str:
        """The subscript of a symbol that nobody declared, so that it can be named."""
        start = self.place
        if self.at(*CLOSERS):
            self.listed()
        else:
            self.next()
            while self.peek().kind == "word" and not self.peek().spaced:
                self.next()
        return "".join(token.text for token in self.tokens[start : self.place])

    def _function(self, function: str) -> Node:
        extra, power = [], None
        if function == "sqrt" and self.take("["):
            function, extra = "root", [self.expression()]
            self.expect("]")
        while sign := self.take("_", "^"):
            if sign == "^":
                power = Node("neg", (self.script(),)) if self.take("-") else self.script()
            elif function == "log":
                extra = [self.script()]
            else:
                raise FormulaError(f"`{function}` takes no subscript.")
        if function == "lg":
            function = ("log2", "log10")[self.choose("lg", everywhere=True)]
        if power and power.op == "neg":
            if function not in ("sin", "cos", "tan") or power.args != (number(1),):
                raise FormulaError(f"A negative power of `{function}` is unclear. Write it as a fraction.")
            function, power = f"arc{function}", None
        node = _applied(function, [*self._operands(function), *extra], self._index_in)
        return Node("pow", (node, power)) if power else node

    def _operands(self, function: str) -> list[Node]:
        if not self.at(*CLOSERS):
            return [self._bare_operand(function)]
        is_code, items = self.at("(") and not self.peek(-1).word.startswith("\\"), self.listed()
        if len(items) != 1:
            return items
        # log(1-p)^n and log(1-p)(1+p) are each written for two things, and so is sum(x_i - m)^2.
        is_loose = function in _LOGARITHMS or (function == "sum" and bool(self._index_in(items[0])))
        if is_loose and self.at("^") and self.choose("power inside"):
            items = [self.suffixed(items[0])]
        while function in _LOGARITHMS and self.at("(") and not (is_code and self.peek().spaced) and self.choose("more"):
            items = [Node("mul", (items[0], self.factor()))]
        return items

    def _bare_operand(self, function: str) -> Node:
        """`sin 2x` is clear, and so is `log p log q`. `log p q` and `log p / q` are not."""
        node = self.factor()
        if node == number(1) and self.at("+", "-"):  # as in log 1-p
            raise FormulaError(f"Put the argument of `{function}` in brackets.")
        while True:
            slash = int(self.at("/"))
            ahead = "sum" if self.at(*BIG_SIGNS, ahead=slash) else self.function_ahead(slash)
            is_next_factor = ahead in (*_LOGARITHMS, *_TRIGONOMETRIC) or (ahead == "sum" and not slash)
            if is_next_factor or not (slash or self.at_operand()):
                return node
            is_clear = not slash and node.op == "number" and function in _TRIGONOMETRIC
            if not is_clear and not self.choose("operand"):
                return node
            node = Node("div" if self.take("/") else "mul", (node, self.factor()))

    def _over_an_index(self, kind: str) -> Node:
        index, below, above = "", list[Node](), list[Node]()
        while sign := self.take("_", "^"):
            if sign == "^":
                above = [self.script()]
            else:
                index, below, is_range = self._below()
                if is_range and not above and len(self.symbols.sizes) == 1:
                    above = self.symbols.sizes[:]
                if is_range and not above and not self.at("^"):
                    raise FormulaError(f"The {kind} over `{index}` needs an upper bound.")
        if above and not below:
            below = [number(1)]
        term = self.term()
        if index := index or self._index_in(term):
            return Node(kind, (term, *below, *above), index)
        if above:
            raise FormulaError(f"The {kind} needs an index.")
        return call(kind, term)

    def _below(self) -> tuple[str, list[Node], bool]:
        r"""`i`, `{i=0}`, `{i \ne j}` or `{i \in S}`: the index, the value beside it, and whether that is a bound."""
        opener = self.take(*CLOSERS)
        if self.peek().kind != "word":
            raise FormulaError(f"An index is missing {self.where()}.")
        index, values, sign = self.next().text, [], ""
        if opener and self.take("!"):
            self.expect("=")
            values = [self.expression()]
        elif opener and (sign := self.take("=", r"\ne", r"\neq")):
            values = [self.expression()]
        elif opener and self.take(r"\in") and not self.next().text.isupper():
            raise FormulaError(f"Give the bounds of `{index}`.")
        if opener:
            self.expect(CLOSERS[opener])
        return index, values, sign == "="

    def _index_in(self, term: Node) -> str:
        """The index of a sum that names none: the one subscript that is free."""
        subscripts = {each.text for node in walk(term) if node.op == "index" for each in node.args[1:]}
        free = [name for name in free_names(term) if name in subscripts]
        free = [name for name in free if name not in self.symbols] or free
        return free[0] if len(free) == 1 else ""


def _applied(function: str, args: list[Node], index_in: Callable[[Node], str]) -> Node:
    if function in OVER_AN_INDEX and len(args) == 1:
        if args[0].op == "each" and len(args[0].args) == 3:
            return args[0]._replace(op=function)
        if index := index_in(args[0]):
            return Node(function, (args[0],), index)
    if function in ("log2", "log10"):
        return call("log", *args, number(function[3:]))
    if function == "pow" and len(args) == 2:
        return Node("pow", tuple(args))
    return call(function, *args)
