"""A rendered page as a reader without JavaScript meets it."""

from html.parser import HTMLParser

_VOID = {"meta", "link", "br", "input", "img", "hr", "wbr"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def walk(self):
        yield self
        for child in self.children:
            if isinstance(child, Element):
                yield from child.walk()

    def by_id(self, name):
        return next((node for node in self.walk() if node.attributes.get("id") == name), None)

    def by_class(self, name):
        return [node for node in self.walk() if name in node.attributes.get("class", "").split()]

    def by_tag(self, name):
        return [node for node in self.walk() if node.tag == name]

    def _pieces(self):
        for child in self.children:
            if isinstance(child, str):
                yield child
            elif child.tag not in ("script", "style"):
                yield from child._pieces()

    @property
    def text(self):
        return " ".join("".join(self._pieces()).split())


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag, f"</{tag}> at {self.getpos()} closes something else"

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    builder = _Builder()
    builder.feed(html)
    [root] = builder.open
    return root
