"""The languages that Snowball stems, and the signs by which a text is known to be in one."""

from __future__ import annotations


class Language:
    def __init__(self, name: str, letters: str = "", words: str = "") -> None:
        self.name = name  # Snowball's
        self.letters = letters  # those that English lacks
        self.words = words  # its commonest, less those that English and code have too


# A tie goes to the earlier, so the more widely written come first.
LANGUAGES = {
    "es": Language(
        "spanish",
        "áéíóúñ¿¡",
        "el la los las de del que en un una por para con se es al lo como pero cada antes siempre nunca sin y",
    ),
    "de": Language(
        "german",
        "äöüß",
        "der die das den dem des und ist sind nicht ein eine einen mit für von zu auf wir werden wird vor"
        " nach bei in im immer nie nur auch",
    ),
    "fr": Language(
        "french",
        "àâçéèêëîïôùûœ",
        "le la les de des du un une et est sont pas que qui dans pour avec sur nous au aux ne il en avant"
        " toujours jamais chaque",
    ),
    "pt": Language(
        "portuguese",
        "áàâãçéêíóôõú",
        "de da das dos que não um uma para com em na nas nos por se ao são antes sempre nunca cada sem",
    ),
    "it": Language(
        "italian",
        "àèéìòù",
        "il lo la gli le di del della dei che non un una con sono in nel nella si da prima sempre mai ogni",
    ),
    "nl": Language(
        "dutch",
        "ëï",
        "de het een van in en niet dat die op te voor met zijn wordt worden bij naar ook altijd nooit elke wij",
    ),
    "pl": Language(
        "polish", "ąćęłńóśźż", "nie się na jest są że po przed przez dla od jak oraz czy zawsze nigdy tylko"
    ),
    "tr": Language(
        "turkish", "çğıöşü", "ve bir bu için ile de da değil olarak önce sonra gibi daha çok asla zaman"
    ),
    "sv": Language(
        "swedish",
        "åäö",
        "och att det som en ett är av för på med inte till den har vi ska alltid aldrig före",
    ),
    "da": Language(
        "danish", "åæø", "og det som en et er af på med ikke til den har vi skal altid aldrig før efter"
    ),
    "no": Language(
        "norwegian", "åæø", "og det som en et er av på med ikke til den har vi skal alltid aldri før etter"
    ),
    "fi": Language(
        "finnish", "äö", "ja ei että se ovat oli kun jos tai mutta myös ennen jälkeen aina koskaan kanssa"
    ),
    "cs": Language(
        "czech", "áčďéěíňřšťúůýž", "se na je jsou že před po pro jako ale nebo není vždy nikdy při ze"
    ),
    "id": Language(
        "indonesian",
        words="yang dan di ke dari untuk dengan tidak ini itu pada adalah akan harus sebelum selalu jangan kami",
    ),
    "ro": Language(
        "romanian", "ăâîșțşţ", "și în de la cu pe nu un este sunt pentru din că să sau înainte fiecare"
    ),
    "hu": Language(
        "hungarian", "áéíóöőúüű", "az és nem hogy egy van kell vagy csak előtt után mindig soha minden"
    ),
    "ca": Language(
        "catalan", "àçèéíïòóú", "el la els les de del dels que en un una amb és són abans sempre mai cada"
    ),
    "sr": Language(
        "serbian", "čćđšž", "je su se na da za od sa ne koji ili nije prije posle uvek uvijek nikad"
    ),
    "lt": Language("lithuanian", "ąčęėįšųūž", "ir yra kad su iš į ne bet arba prieš po visada niekada"),
    "et": Language("estonian", "äõöü", "ja ei et see kui või aga ka enne pärast alati kunagi peab oli"),
    "eu": Language("basque", words="eta da dira ez bat du dute edo baina behar dugu aurretik beti inoiz"),
    "ga": Language("irish", "áéíóú", "agus na ar tá níl ní sa le bhí ag roimh gach atá chun"),
    "eo": Language("esperanto", "ĉĝĥĵŝŭ", "la kaj estas de en ne por kun ke ni antaŭ ĉiam neniam"),
    "st": Language("sesotho", words="le ho ka ba ea ya hore tsa sa ke empa kapa pele"),
    "ru": Language("russian"),
    "el": Language("greek"),
    "hy": Language("armenian"),
    "yi": Language("yiddish"),
    "ar": Language("arabic"),
    "fa": Language("persian"),
    "hi": Language("hindi"),
    "ne": Language("nepali"),
    "ta": Language("tamil"),
}
# Outside the Latin alphabet, a word's first letter is sign enough.
BY_SCRIPT = {
    ("\u0370", "\u03ff"): ("el",),
    ("\u0400", "\u04ff"): ("ru", "sr"),
    ("\u0530", "\u058f"): ("hy",),
    ("\u0590", "\u05ff"): ("yi",),
    ("\u0600", "\u06ff"): ("ar", "fa"),
    ("\u0900", "\u097f"): ("hi", "ne"),
    ("\u0b80", "\u0bff"): ("ta",),
}
ENGLISH = frozenset(
    """the and of to in is are that this with it for not be from by you we when if or as at should must have has
    use uses never always before after""".split()
)
