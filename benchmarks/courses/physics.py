"""Physics: eight figures, of which students draw three. It is held out: never profile it or tune to it."""

from benchmarks.courses.sheet import Drawing, Question, Sheet

SHEET = Sheet(
    "Physics, 8 figures (held out)",
    [
        "import numpy as np\nimport matplotlib.pyplot as plt\nfrom scipy.optimize import curve_fit\n"
        "plt.rcParams['figure.figsize'] = (7, 4)\nrng = np.random.default_rng(3)",
        Question(
            "flight(speed, angle, t)",
            "OUT = np.radians(angle)\nreturn speed * np.cos(OUT) * t, speed * np.sin(OUT) * t - 9.81 * t**2 / 2",
            [("np.radians(angle)", "angle"), ("t**2 / 2", "t**2"), ("t**2", "t*2")],
            "assert np.allclose(flight(10, 0, 2), (20, -19.62))",
            "assert np.allclose(flight(10, 90, 1), (0, 5.095))",
        ),
        Drawing(
            "paths",
            "for angle in (30, 45, 60):\n    plt.plot(*flight(20, angle, np.linspace(0, 3, 60)), STYLE)\n"
            "plt.xlabel('x (m)')\nplt.ylabel('y (m)')\nplt.show()",
        ),
        Question(
            "swing(angle, step, count)",
            "OUT, speed = [], 0.0\nfor _ in range(count):\n    speed -= np.sin(angle) * step\n"
            "    angle += speed * step\n    OUT.append((angle, speed))\nreturn np.array(OUT)",
            [("np.sin(angle)", "angle"), ("speed -=", "speed +="), ("np.array(OUT)", "OUT")],
            "assert swing(0.1, 0.01, 5).shape == (5, 2)",
            "assert np.allclose(swing(np.pi / 2, 0.1, 1), [[np.pi / 2 - 0.01, -0.1]])",
        ),
        """
motion = swing(2.0, 0.01, 2000)
fig, (top, bottom) = plt.subplots(2, sharex=True)
top.plot(motion[:, 0]); top.set_ylabel(r"$\\theta$"); bottom.plot(motion[:, 1]); bottom.set_ylabel(r"$\\omega$");
""",
        Drawing("phase", "plt.plot(*swing(2.5, 0.01, 1500).T, STYLE)\nplt.title('Phase space')\nplt.axis('equal');"),
        Question(
            "potential(x, y, charges)",
            "OUT = 0\nfor q, a, b in charges:\n    OUT = OUT + q / np.hypot(x - a, y - b)\nreturn OUT",
            [("OUT + q", "q"), ("y - b)", "y - b) ** 2"), ("x - a", "x + a")],
            "assert potential(1, 0, [(2, 0, 0)]) == 2",
            "assert np.isclose(potential(4, 4, [(5, 1, 0), (-1, 4, 2)]), 0.5)",
        ),
        """
X, Y = np.meshgrid(np.linspace(-2, 2, 80), np.linspace(-2, 2, 80))
V = potential(X, Y, [(1, -1, 0), (-1, 1, 0)])
plt.imshow(V, extent=(-2, 2, -2, 2), cmap="RdBu", vmin=-2, vmax=2); plt.colorbar(label="V"); plt.show()
down, across = np.gradient(-np.clip(V, -2, 2))
plt.quiver(X[::5, ::5], Y[::5, ::5], across[::5, ::5], down[::5, ::5]); plt.title("Field"); plt.show()
""",
        """
t = np.arange(20.0)
counts = rng.poisson(400 * np.exp(-t / 6))
plt.errorbar(t, counts, np.sqrt(counts), fmt="o"); plt.xlabel("time (s)"); plt.ylabel("counts"); plt.show()
""",
        Question(
            "half_life(t, counts)",
            "OUT, _ = curve_fit(lambda t, n, tau: n * np.exp(-t / tau), t, counts, (counts[0], 5))\n"
            "return OUT[1] * np.log(2)",
            [(" * np.log(2)", ""), ("OUT[1]", "OUT[0]"), ("np.log(2)", "np.log10(2)")],
            "assert 1 < half_life(t, counts) < 10",
            "assert np.isclose(half_life(t, 80 * 0.5 ** (t / 3)), 3)",
        ),
        Drawing("speeds", "plt.hist(np.linalg.norm(rng.normal(size=(5000, 3)), axis=1), 30, STYLE)\nplt.show()"),
        "plt.plot(np.fft.rfftfreq(2000, 0.01)[:40], abs(np.fft.rfft(motion[:, 0]))[:40]); plt.xlabel('Hz');",
    ],
)
