"""Steps SP1 to SP5, SP7 and SP8: where the train of events began (volume 2, section 4.2.1)."""

from ...certificate import PART2
from .worksheet import Worksheet


def find_starting_point(sheet: Worksheet, order: list[int]) -> tuple[str, int]:
    """SP1 to SP5: the step that applies to these mentions, and the one that it selects."""
    first = order[0]
    if len(order) == 1:
        return "SP1", first
    levels = sheet.levels
    lowest = first  # the first condition on the lowest used line
    for i in order:
        if levels[lowest] < levels[i] < PART2:
            lowest = i
    if lowest == first:
        return "SP2", first
    explains_all = True
    for i in order[: order.index(lowest)]:
        if not sheet.can_cause(lowest, i):
            explains_all = False
            break
    # NCHS takes the lowest line at its word only if it holds a single condition.
    if explains_all and (sheet.book.convention != "us" or levels.count(levels[lowest]) == 1):
        return "SP3", lowest
    origin = _origin_of_first_sequence(sheet, order)
    if explains_all and origin == lowest:
        return "SP3", lowest
    return ("SP5" if origin == first else "SP4"), origin


def _origin_of_first_sequence(sheet: Worksheet, order: list[int]) -> int:
    """Follows the terminal condition down, through the first on each line that can cause the last."""
    levels = sheet.levels
    origin, next_line = order[0], None
    for i in order:
        if levels[i] == levels[origin]:
            continue
        if levels[i] >= PART2 or next_line not in (None, levels[i]):
            break
        origin, next_line = (i, None) if sheet.can_cause(i, origin) else (origin, levels[i])
    return origin


def set_aside_ill_defined(sheet: Worksheet) -> bool:
    """SP7: an ill-defined condition gives way to any that is not."""
    conditions = sheet.conditions
    for i in sheet.order:
        if conditions[i].is_better_than_ill_defined and i != sheet.at:
            sheet.set_aside("SP7", "ill-defined")
            return True
    return False


def set_aside_trivial(sheet: Worksheet) -> bool:
    """SP8: a condition unlikely to kill gives way to a serious one, unless it caused one."""
    conditions, levels, at = sheet.conditions, sheet.levels, sheet.at
    serious = [
        i for i in sheet.order if not (conditions[i].is_ill_defined or conditions[i].is_trivial or i == at)
    ]
    effects = [i for i in serious if levels[i] < levels[at] < PART2 and sheet.can_cause(at, i)]
    if not serious or (effects and not any(conditions[i].is_procedure for i in effects)):
        return False
    sheet.set_aside("SP8", "unlikely to kill")
    return True
