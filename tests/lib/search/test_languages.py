"""Inflected words, and letters that have no accent to take off."""

import pytest

import memlib
from memlib.search.languages import LANGUAGES
from memlib.search.stems import query_stems, stem_terms
from support.home import jsonl, texts

INFLECTED = {
    "Перед миграциями делаем резервную копию серверов": "миграция сервер копия резервная",
    "Die Datenbanken werden vor den Änderungen gesichert": "Datenbank Änderung",
    "Los servidores se reinician antes de las migraciones": "servidor migración migracion",
    "Les journaux sont archivés avant le déploiement": "journal archiver",
    "As configurações ficam na pasta dos usuários": "configuração usuário",
    "Le chiavi sono salvate nella cartella": "chiave cartelle",
    "De wachtwoorden staan niet in het bestand": "bestanden",
    "Przed migracjami robimy kopię serwerów": "migracja serwer",
    "Sunucuları her zaman gece yeniden başlatın": "sunucu sunucular",
    "Lösenorden ligger inte i filerna": "lösenord fil",
    "Tietokannat varmistetaan aina ennen päivityksiä": "tietokannan",
    "A jelszavakat mindig a szervereken tároljuk": "szerver",
    "Jangan menghapus cadangan yang lama": "hapus",
    "Οι διακομιστές επανεκκινούν κάθε βράδυ": "διακομιστής",
    "نعيد تشغيل الخوادم كل ليلة": "خوادم",
    "पुरानी किताबें अलमारी में रखें": "किताबों",
    "கோப்புகள் இங்கே உள்ளன": "கோப்பு",
}


def test_another_form_of_a_word_finds_its_memory_and_no_other(home):
    with memlib.open(home.repo) as mem:
        for text in [*INFLECTED, "The cache is warmed at night."]:
            mem.add(text)
        found = {
            word: texts(mem.ask(word, sources="memories"))
            for words in INFLECTED.values()
            for word in words.split()
        }
    assert found == {word: [text] for text, words in INFLECTED.items() for word in words.split()}


def test_conversations_are_stemmed_too(home):
    turn = {"session": "s", "id": "1", "role": "user", "time": "2026-01-05T10:00:00Z"}
    home.mem("session", "import", "-", stdin=jsonl([turn | {"text": "Сделай копию серверов"}]))
    assert texts(home.json("search", "копия", "--in", "sessions")) == ["Сделай копию серверов"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [("Łódź", "lodz"), ("Işık", "isik"), ("İzmir", "IZMIR"), ("Tromsø", "tromso"), ("Đakovo", "dakovo")],
)
def test_a_letter_is_found_by_its_plain_form_and_the_reverse(home, written, typed):
    with memlib.open(home.repo) as mem:
        saved = {mem.add(f"The office in {name} has the keys").id for name in (written, typed + " now")}
        for query in (written, typed):
            assert {hit.id for hit in mem.ask(query, sources="memories")} == saved


@pytest.mark.parametrize(
    "text",
    [
        "The workers die when the queue is full",
        "du -sh build && ls -la",
        "Ask José about the café's menu → it is on the wiki",
        "for el in items: del cache[el]",
    ],
)
def test_english_and_commands_get_no_stems(text):
    assert stem_terms(text) == []


def test_the_library_has_each_language():
    words = ["servers", "серверы", "λόγοι", "բառեր", "ביכער", "الخوادم", "किताबें", "கோப்புகள்"]
    assert all(any(query_stems(word, [code]) for word in words) for code in LANGUAGES)
