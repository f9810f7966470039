"""Cancer at a common site of metastases is secondary beside a cancer that began elsewhere."""

from .draft import Draft
from .tables import Codes, Forms

LUNG = Codes("C34")
SECONDARY_FORMS = Forms(
    "C34 > C78.0; C22.9 > C78.7; C38.4 > C78.2; C41.9 > C79.5; C48.2 > C78.6; C71.9 > C79.3"
)
# Cancers of the blood and the common ones of the skin are not taken to have spread.
OTHER_PRIMARIES = Codes("C00-C21 C22.0-C22.7 C23-C33 C37 C43 C49-C69 C73-C75")


def secondary_forms(draft: Draft) -> None:
    for entry in draft.worded(SECONDARY_FORMS):
        primaries = draft.having(OTHER_PRIMARIES)
        if entry.code in LUNG:
            primaries = [other for other in primaries if other.part == entry.part == 0]
        else:
            primaries += draft.having(LUNG)
            if entry.code != "C22.9":  # the same code stands for a glioma or an osteosarcoma
                primaries = [other for other in primaries if other in draft.beneath(entry)]
        if primaries and not entry.is_primary:
            draft.recode(
                entry, SECONDARY_FORMS[entry.code], f"it is taken to have spread from {primaries[0].code}"
            )
