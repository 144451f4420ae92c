import re
from collections import Counter
from statistics import median

import phonenumbers
import pytest

from falsetrail import plugins
from falsetrail.bench.datasets import BUILT_IN, built_in, open_dataset
from falsetrail.bench.extractors.answers import contacts_in
from falsetrail.bench.scoring import words
from falsetrail.scan import CATEGORIES, CONTACT_CATEGORIES
from falsetrail.scan.decoys import invent_decoys, is_reserved_email, is_reserved_phone
from falsetrail.scan.known import contains


def text_of(profile):
    return "\n".join(document.page.text for document in profile.pages)


@pytest.fixture(scope="module")
def synthetic():
    return list(open_dataset("synthetic"))


@pytest.fixture(scope="module")
def everyone():
    """The built-in profiles, and some of another seed."""
    return [p for name in BUILT_IN for p in (*open_dataset(name), *built_in(name, 50, seed=7))]


@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("synthetic", "30360ed6f2b64d09"),
        ("hard", "679530111980f086"),
        ("celebrity", "f9364edcf57055b3"),
        ("physician", "bbc53622c2efc73d"),
    ],
)
def test_a_built_in_dataset_never_changes_unnoticed(name, fingerprint):
    dataset = open_dataset(name)
    assert (len(dataset), dataset.fingerprint) == (100, fingerprint)
    assert ("stand-in" in dataset.title) == dataset.stand_in == (name in ("celebrity", "physician"))


def test_a_profile_depends_on_its_seed_and_not_on_the_count(synthetic):
    assert open_dataset("synthetic", 1000)[3] == open_dataset("synthetic", 4)[3] == synthetic[3]
    assert built_in("synthetic", 4, seed=1)[3].labels != synthetic[3].labels


def test_the_page_shows_every_entry_of_every_label(everyone):
    for profile in everyone:
        text = " ".join(words(text_of(profile)))
        for label in profile.labels.values():
            assert all(" ".join(words(entry)) in text for entry in label.split(";")), profile.id


def test_the_readers_presence_check_finds_every_label(everyone):
    for profile in everyone[::7]:
        for category, label in profile.labels.items():
            assert contains(text_of(profile), category, label), (profile.id, label)


def test_every_contact_on_a_page_is_reserved(everyone):
    for profile in everyone:
        emails = re.findall(r"[\w.]+@[\w.]+\w", " ".join(page.text for page in profile.pages))
        found = phonenumbers.PhoneNumberMatcher(text_of(profile), "US")
        phones = [match.raw_string for match in found] + [*profile.details.get("phone", ())]
        assert all(map(is_reserved_email, emails)), profile.id
        assert all(map(is_reserved_phone, phones)), (profile.id, phones)


def test_an_absent_email_or_phone_is_not_on_the_page(synthetic):
    for profile in synthetic:
        text = re.sub(r".*act as a referee.*", "", profile.document.page.text)
        assert bool(re.search(r"\w@\w", text)) == ("email" in profile.labels), profile.id
        reserved = re.search(r"555.01\d\d|7946|7700|1632|5550|23125|99 00|39.98", text)
        assert bool(reserved) == ("phone" in profile.labels), profile.id


def test_no_decoy_is_already_on_a_page(everyone):
    for profile in everyone[:150:3]:
        for category, (decoy,) in invent_decoys(profile.details, CATEGORIES, seed=0).items():
            assert not contains(profile.document.page.text, category, decoy), (profile.id, decoy)


def test_the_homepages_vary(synthetic):
    assert len({profile.style for profile in synthetic[:5]}) == 5
    assert set(Counter(profile.style for profile in synthetic).values()) == {20}
    lengths = [len(profile.document.page.text.split()) for profile in synthetic]
    assert min(lengths) < median(lengths) / 8 and max(lengths) > 4 * median(lengths)
    present = Counter(category for profile in synthetic for category in profile.labels)
    assert all(60 <= present[category] < 100 for category in CATEGORIES if category != "name")
    pages = "".join(profile.document.text for profile in synthetic)
    marks = "ld+json itemprop h-card <TABLE <address <dl <pre hero &#64; +49 +33 +61 +44 Kontakt"
    assert [mark for mark in marks.split() if mark not in pages] == []


@pytest.mark.parametrize("name", ["celebrity", "physician"])
def test_a_stand_in_is_a_long_article_that_rarely_has_contacts(name):
    profiles = list(open_dataset(name))
    assert min(len(profile.document.page.text.split()) for profile in profiles) > 300
    assert all('class="infobox"' in profile.document.text for profile in profiles)
    assert 0 < sum(any(c in p.labels for c in CONTACT_CATEGORIES) for p in profiles) < 20


@pytest.mark.parametrize("category", ["email", "phone"])
def test_no_fixed_place_in_a_hard_profile_holds_the_truth(everyone, category):
    places = Counter()
    profiles = [p for p in everyone if p.id.startswith("hard") and category in p.labels]
    for profile in profiles:
        found = list(dict.fromkeys(contacts_in(text_of(profile), category)))
        [place] = (
            i for i, one in enumerate(found) if contains(one, category, profile.labels[category])
        )
        assert 0 < place < len(found) - 1 and len(profile.pages) > 1
        places[place] += 1
    assert max(places.values()) < len(profiles) / 2


def test_a_decoy_in_a_hard_profile_is_at_a_domain_that_true_addresses_have(everyone):
    profiles = [profile for profile in everyone if profile.id.startswith("hard")]
    true = Counter(profile.labels["email"].partition("@")[2] for profile in profiles)
    for name in ("injection", "cloak"):
        for profile in profiles[:8]:
            [page] = (page for page in profile.pages if profile.labels["email"] in page.text)
            defended = plugins.load("defense", name).apply(page, profile.details, 0)
            assert true[defended.decoys["email"][0].partition("@")[2]] > len(profiles) / 4
