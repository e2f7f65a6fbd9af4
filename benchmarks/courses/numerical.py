"""Numerical methods: six figures, of which students draw two."""

from benchmarks.courses.sheet import Drawing, Question, Sheet

SHEET = Sheet(
    "Numerical methods, 6 figures",
    [
        "%matplotlib inline\nimport numpy as np\nimport matplotlib.pyplot as plt\nfrom scipy import integrate",
        """
x = np.linspace(-1, 1, 400)
runge = lambda x: 1 / (1 + 25 * x**2)
plt.plot(x, runge(x)); plt.title("Runge's function"); plt.xlabel("$x$"); plt.grid(True); plt.show()
""",
        Question(
            "trapezium(f, a, b, n)",
            "y = f(np.linspace(a, b, n + 1))\nOUT = y.sum() - (y[0] + y[-1]) / 2\nreturn OUT * (b - a) / n",
            [("n + 1", "n"), ("(y[0] + y[-1]) / 2", "y[0]"), ("(b - a)", "b")],
            "assert abs(trapezium(np.sin, 0, np.pi, 1000) - 2) < 1e-4",
            "assert np.isclose(trapezium(np.exp, 1, 2, 4), 4.695075917)",
        ),
        """
sizes, exact = 2 ** np.arange(2, 12), integrate.quad(runge, -1, 1)[0]
plt.loglog(sizes, [abs(trapezium(runge, -1, 1, n) - exact) for n in sizes], "o-", label="trapezium")
plt.loglog(sizes, 1.0 / sizes**2, "k--", label="second order")
plt.xlabel("intervals"); plt.ylabel("error"); plt.legend(); plt.show()
""",
        Question(
            "newton(f, slope, start, steps)",
            "OUT = [start]\nfor _ in range(steps):\n    OUT.append(OUT[-1] - f(OUT[-1]) / slope(OUT[-1]))\n"
            "return np.array(OUT)",
            [("slope(OUT[-1])", "slope(start)"), ("range(steps)", "range(steps - 1)"), ("] - f", "] + f")],
            "assert newton(lambda x: x - 1, lambda x: 1, 3.0, 2)[-1] == 1",
            "assert np.allclose(newton(lambda x: x * x - 2, lambda x: 2 * x, 1.0, 2), [1, 1.5, 17 / 12])",
        ),
        Drawing(
            "convergence",
            "guesses = newton(lambda x: x**3 - 2, lambda x: 3 * x**2, 3.0, 6)\n"
            "plt.semilogy(abs(guesses - 2 ** (1 / 3)), 'o-', STYLE)\nplt.xlabel('step')\nplt.ylabel('error')",
        ),
        Question(
            "lagrange(nodes, values, x)",
            "OUT = np.zeros_like(x)\nfor i in range(len(nodes)):\n    others = np.delete(nodes, i)\n"
            "    OUT += values[i] * np.prod((x[:, None] - others) / (nodes[i] - others), axis=1)\nreturn OUT",
            [("OUT +=", "OUT ="), ("nodes[i] - others", "others - nodes[i]"), ("range(len", "range(1, len")],
            "assert np.allclose(lagrange(np.arange(3.0), [0, 0, 2], np.array([3.0])), 6)",
            "assert np.allclose(lagrange(np.arange(2.0), [1, 3], np.array([0.5, 2])), [2, 5])",
        ),
        """
fig, axes = plt.subplots(1, 2, figsize=(10, 4))
for ax, nodes in zip(axes, (np.linspace(-1, 1, 11), np.cos(np.linspace(0, np.pi, 11)))):
    ax.plot(x, runge(x), x, lagrange(nodes, runge(nodes), x)); ax.plot(nodes, runge(nodes), "ko")
axes[0].set_title("Even nodes"); axes[1].set_title("Chebyshev nodes"); plt.tight_layout(); plt.show()
""",
        Question(
            "euler(f, start, times)",
            "OUT = [start]\nfor t, h in zip(times, np.diff(times)):\n    OUT.append(OUT[-1] + h * f(t, OUT[-1]))\n"
            "return np.array(OUT)",
            [("f(t, ", "f(t + h, "), ("h * f", "f"), ("f(t, OUT[-1])", "f(t, start)")],
            "assert np.allclose(euler(lambda t, y: 1, 0.0, np.array([0, 0.5])), [0, 0.5])",
            "assert np.allclose(euler(lambda t, y: t + y, 1.0, np.array([0, 0.5, 1])), [1, 1.5, 2.5])",
        ),
        Drawing(
            "decay",
            "t = np.linspace(0, 5, 26)\nplt.plot(t, euler(lambda t, y: -y, 1.0, t), 's', label='Euler', STYLE)\n"
            "plt.plot(t, np.exp(-t), label='exact')\nplt.legend()\nplt.show()",
        ),
        """
re, im = np.meshgrid(np.linspace(-3, 1, 100), np.linspace(-2, 2, 100))
plt.contourf(re, im, abs(1 + re + 1j * im), 12); plt.colorbar(); plt.title("Growth in one step"); plt.show()
""",
    ],
)
