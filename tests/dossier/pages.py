"""HTML as a reader meets it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self._words = set(), [], []
        self.feed(html)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        if self.lasttag != "style":
            self._words.append(data)

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]

    def between(self, start, end):
        return self.text.partition(start)[2].partition(end)[0]
