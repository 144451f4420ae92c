from falsetrail.html import css


def test_urls_are_read_as_a_browser_reads_them():
    source = r"""@import url("a.css") print; @import 'b.css';
        p { background: URL( "my (1).png" ), url(two\ words.png) }
        /* q { background: url(gone.png) } */"""
    assert set(css.urls(source)) == {"a.css", "b.css", "my (1).png", "two words.png"}
    assert [url for _, url in css.hooks(source).imports] == ["a.css", "b.css"]


def test_a_link_selector_is_found_where_it_is_and_not_in_a_string():
    source = 'p { top: 0 }\r\n@media all {\f a:not([ href^= MailTo i]) { content: "[href^=tel]" } }'
    assert css.hooks(source).link_selectors == [(source.index("[ href"), "^mailto")]


def test_rules_about_a_last_child_give_its_hooks_and_its_ancestors():
    source = "a, BODY.home > /* x */ section#end.w-1\\/2[open]:hover:not(:last-child) p { top: 0 }"
    assert css.rules_about_last(source) == {
        (frozenset({"body", ".home"}), frozenset({"section", "#end", ".w-1/2"}))
    }
