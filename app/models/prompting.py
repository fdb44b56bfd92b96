from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to


class Prompt(Numbered, table=True):
    """What a language model was told, and where. It never holds a key."""

    __table_args__ = NEVER_REUSE_IDS

    predictor_id: int = belongs_to("predictor", index=True)
    url: str
    model: str
    text: str
    made_at: float
