"""Reads back what tune.test has written, with parsers that the product does not use."""

import html.parser
import json
import tomllib

LABEL = 'the "curve" <script>'
settings = tomllib.load(open("tuned.toml", "rb"))
assert settings["version"] == 1 and settings["never"] == "off" and settings[LABEL].startswith("perfo"), settings

results = json.load(open("out.json"))
assert results["command"] == ["./my curve", "18", '<script>"'] and results["passed"], results
assert results["regions"][0]["label"] == LABEL and results["seconds"]["speedup"]["median"] > 10, results


class Page(html.parser.HTMLParser):
    tags, text = [], ""

    def handle_starttag(self, tag, attributes):
        assert not {"src", "href"} & dict(attributes).keys()
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


page = Page()
page.feed(open("page.html").read())
assert "script" not in page.tags and page.tags.count("circle") > 10
assert LABEL in page.text and """6 '<script>"it'\\''s'""" in page.text
