"""The names that people usually give their columns, most telling first."""

import re
import unicodedata
from collections.abc import Sequence


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation.

    `Worker ID`, `worker_id` and `WorkerId` are one name.
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).casefold()


def _names(spaced: str) -> tuple[str, ...]:
    return tuple(map(plain, spaced.split()))


def named(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns that bear one of the names, in the order of the names."""
    return [column for name in names for column in columns if plain(column) == name]


ID = _names("id task_id item_id question_id example_id sample_id doc_id qid uid uuid")
TEXT = _names(
    "text question prompt sentence content context passage paragraph title headline body "
    "premise hypothesis claim evidence query document abstract tweet review comment message "
    "post utterance statement response"
)
MEDIA = _names("media image audio img picture photo sound recording clip image_path audio_path")
CHOICES = _names("choices options answer_choices answer_options alternatives")
GOLD = _names(
    "gold gold_answer gold_label golden truth ground_truth true_label correct_answer "
    "correct_label answer_key"
)
EXPLANATION = _names("explanation rationale feedback")
DOMAIN = _names("domain topic subject category")

TASK = _names(
    "task task_id item item_id question_id example_id instance_id unit_id sample_id doc_id "
    "image_id object_id"
)
TASK_BY_KIND = _names(
    "hit_id sentence_id sent_id tweet_id text_id comment_id post_id review_id document_id pair_id "
    "clip_id audio_id video_id stimulus stimulus_id"
)
# These name the task only where nothing above does: `id` is often the answer's own number.
TASK_OTHERWISE = _names("id question example instance unit object image file filename text")
WORKER = _names(
    "worker worker_id annotator annotator_id rater rater_id coder coder_id labeler labeller "
    "judge participant participant_id performer user user_id "
    "worker_name annotator_name rater_name labeler_id judge_id contributor_id turker turker_id "
    "respondent respondent_id prolific_id prolific_pid"
)
LABEL = _names("label answer response annotation choice rating judgment judgement vote class")
SECONDS = _names("seconds duration_seconds time_seconds work_time_in_seconds lead_time")
MOMENT = _names("time timestamp submit_time submitted_at answered_at created_at")

MODEL = _names("model model_name model_id llm classifier predictor")
PREDICTED = _names(
    "prediction predicted_label predicted pred pred_label predicted_class model_label llm_label "
    "y_pred"
)
CONFIDENCE = _names("confidence conf probability prob confidence_score confidence_pct")
RATIONALE = _names("rationale reasoning reason justification explanation")

USUAL = frozenset(ID + TEXT + MEDIA + CHOICES + GOLD + DOMAIN + TASK + WORKER + LABEL)
