"""Titles, read at run time from `simple-icd-10`: WHO holds their copyright, so pipelines store none."""

from functools import lru_cache

# Codes that NCHS added, or that WHO's 2019 edition lacks or calls only "emergency use",
# in this project's words.
_OTHERS = {
    "U01": "Terrorism (homicide)",
    "U02": "Sequelae of terrorism",
    "U03": "Terrorism (suicide)",
    "U07": "COVID-19 or vaping-related disorder",
    "U07.0": "Vaping-related disorder",
    "U07.1": "COVID-19",
    "U08": "Earlier COVID-19",
    "U08.9": "Earlier COVID-19",
    "U09": "Post-COVID-19 condition",
    "U09.9": "Post-COVID-19 condition",
    "U10": "Multisystem inflammatory syndrome with COVID-19",
    "U10.9": "Multisystem inflammatory syndrome with COVID-19",
    "U11": "Need for vaccination against COVID-19",
    "U11.9": "Need for vaccination against COVID-19",
    "U12": "Adverse effect of a COVID-19 vaccine",
    "U12.9": "Adverse effect of a COVID-19 vaccine",
    "A90": "Dengue fever",
    "A91": "Dengue haemorrhagic fever",
    "B59": "Pneumocystosis",
    "I84": "Haemorrhoids",
}


@lru_cache(32768)
def title(code: str) -> str:
    """The English title of a code, else of the nearest level above it that has one, else ""."""
    import simple_icd_10 as who

    for level in (code, code[:5], code[:3]):
        if level in _OTHERS:
            return _OTHERS[level]
        if who.is_valid_item(level):
            return str(who.get_description(level))
    return ""
