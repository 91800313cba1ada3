"""Whether a screen holds on every size of device, in any font, and for every reader."""

from tests.support.browsers import axe_violations, set_viewport

# What is left of a 1366×768 screen under the browser's bars, and a tablet both ways.
ROOMY = [(1366, 625), (1024, 690), (768, 950)]
PHONES = [(360, 640), (740, 340)]
SMALL_WINDOW = (640, 600)
# A wide font and a narrow one.
FONTS = ["'DejaVu Sans', Verdana", "'Liberation Sans Narrow', 'Arial Narrow', serif"]

MEASURE = """
const page = document.documentElement;
const boxesOf = (selector) =>
  [...document.querySelectorAll(selector)].map((node) => node.getBoundingClientRect());
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
function measure(font) {
  page.style.setProperty("--font", font);
  dispatchEvent(new Event("resize"));
  scrollTo(0, 0);
  const boxes = boxesOf("main :is(button, .frame, .tile):not(.display.scrolling .board-footer *)");
  const [lastTile, [done]] = [boxesOf(".tile").at(-1), boxesOf(".board:not(.display) .primary")];
  const title = new Range();
  title.selectNodeContents(document.getElementById("title"));
  return {
    wider: page.scrollWidth > page.clientWidth, taller: page.scrollHeight > page.clientHeight,
    overlapping: boxes.some((a, index) => boxes.slice(0, index).some((b) => overlap(a, b))),
    done_too_soon: done?.top < innerHeight && lastTile.bottom > innerHeight,
    tile: lastTile?.width ?? null, title: title.getBoundingClientRect().width,
  };
}
return new Promise((done) => requestAnimationFrame(() => done(arguments[0].map(measure))));
"""


class Inspector:
    """Checks the first screen of each kind."""

    def __init__(self, person):
        self.person, self.seen = person, set()

    def __call__(self, screen):
        if screen.name in self.seen:
            return
        self.seen.add(screen.name)
        driver = self.person.driver
        for size in [*PHONES, SMALL_WINDOW, *ROOMY[::-1]]:
            set_viewport(driver, *size)
            wide, narrow = self.person.run(MEASURE, FONTS)
            assert wide["title"] != narrow["title"] or not screen.text.isascii()
            for measured in (wide, narrow):
                self.check(screen, size, measured)
            if size in (PHONES[0], ROOMY[0]):
                assert axe_violations(driver) == [], (screen.name, size)

    def check(self, screen, size, measured):
        where = (screen.name, size, measured)
        assert not measured["wider"], where
        assert not measured["overlapping"], where
        assert not measured["done_too_soon"], where
        if size in ROOMY and screen.name not in ("consent", "questionnaire"):
            assert not measured["taller"], where
        least = 44 if screen.display else 96 if size in ROOMY else 72
        assert (measured["tile"] or least) >= least, where
