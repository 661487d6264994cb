"""The code that scores a tile's arms, with and without drafts. `adapters.py` fills it in."""

EXACTLY = """
    for lane in lanes:
        clear_ranks(desk, lane)
    for arm in range(arms):
        for lane in lanes:
            put_score(desk, arm, lane, {call})
"""

_DRAFT_ALL = """
    drafts, unsure = stack_row(), np.int64(0)
    for arm in range(arms):
        for lane in lanes:
            drafts[lane] = first_{call}
            in_vectors(16)
        for lane in lanes:
            desk.scores[arm, lane] = drafts[lane]
        unsure = list_unsure(desk, arm, lanes, unsure)
"""
# What is seldom called was left out above, or every lane would have paid for it.
_DRAFT_THE_REST = """
    for first in range(0, unsure, np.int64(WIDTH)):
        cells = desk.unsure[first : min(unsure, first + np.int64(WIDTH))]
        for place in range(len(cells)):
            arm, lane = np.int64(cells[place] // WIDTH), cells[place] % WIDTH
            drafts[place] = second_{call}
            in_vectors(8)
        for place in range(len(cells)):
            desk.scores[cells[place] // WIDTH, cells[place] % WIDTH] = drafts[place]
"""
_SCORE_THE_UNSURE = """
    for place in range(unsure):
        arm, lane = np.int64(desk.unsure[place] // WIDTH), desk.unsure[place] % WIDTH
        if np.isnan(desk.scores[arm, lane]):
            desk.scores[arm, lane] = {call}
"""
_RANK = EXACTLY.format(call="desk.scores[arm, lane]")
_SCORE_CLOSE_RIVALS = """
    for lane in lanes:
        if is_close(desk, lane):
            least = contending_from(desk, lane)
            clear_ranks(desk, lane)
            for arm in range(arms):
                draft = desk.scores[arm, lane]
                put_score(desk, arm, lane, draft if draft < least else {call})
"""


def by_drafts(twice: bool) -> str:
    drafting = _DRAFT_ALL + (_DRAFT_THE_REST if twice else "")
    return drafting + _SCORE_THE_UNSURE + _RANK + _SCORE_CLOSE_RIVALS
