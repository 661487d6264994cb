"""Templates of the code that scores a tile's arms. `hook_loops.py` fills them in."""

EXACTLY = """
    for lane in lanes:
        clear_best(scratch, lane)
    for arm in range(arms):
        for lane in lanes:
            put_score(scratch, arm, lane, {call})
"""

_DRAFT_ALL = """
    drafts, unsure = stack_row(), np.int64(0)
    for arm in range(arms):
        for lane in lanes:
            drafts[lane] = first_{call}
            in_vectors(16)
        for lane in lanes:
            scratch.scores[arm, lane] = drafts[lane]
        unsure = list_unsure(scratch, arm, lanes, unsure)
"""
# What is seldom called was left out above, or every lane would have paid for it.
_DRAFT_THE_REST = """
    for first in range(0, unsure, np.int64(WIDTH)):
        cells = scratch.unsure[first : min(unsure, first + np.int64(WIDTH))]
        for place in range(len(cells)):
            arm, lane = np.int64(cells[place] // WIDTH), cells[place] % WIDTH
            drafts[place] = second_{call}
            in_vectors(8)
        for place in range(len(cells)):
            scratch.scores[cells[place] // WIDTH, cells[place] % WIDTH] = drafts[place]
"""
_SCORE_THE_UNSURE = """
    for place in range(unsure):
        arm, lane = np.int64(scratch.unsure[place] // WIDTH), scratch.unsure[place] % WIDTH
        if np.isnan(scratch.scores[arm, lane]):
            scratch.scores[arm, lane] = {call}
"""
_FIND_BEST = EXACTLY.format(call="scratch.scores[arm, lane]")
_SCORE_CLOSE_RIVALS = """
    for lane in lanes:
        if is_close(scratch, lane):
            least = near_best_from(scratch, lane)
            clear_best(scratch, lane)
            for arm in range(arms):
                draft = scratch.scores[arm, lane]
                put_score(scratch, arm, lane, draft if draft < least else {call})
"""


def by_drafts(twice: bool) -> str:
    """Return the template that drafts all scores, and takes exact ones where a draft will not do.

    With `twice`, helpers that are seldom called are drafted in a second loop.
    """
    drafting = _DRAFT_ALL + (_DRAFT_THE_REST if twice else "")
    return drafting + _SCORE_THE_UNSURE + _FIND_BEST + _SCORE_CLOSE_RIVALS
