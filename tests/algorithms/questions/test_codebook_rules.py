from small_codebooks import codebook, question

ABUSE = codebook(
    question(1, "single", ["fine", "abusive"]),
    question(2, "multi", ["sexist", "other"], after=[101]),
    question(3, "text", after=[201]),
    question(4, "number", least=0, most=10, required=False),
    question(5, "single", "ab", opinion=True, required=False),
)


def test_a_follow_up_shows_only_while_its_whole_chain_does():
    def shown(responses):
        return [asked.id for asked in ABUSE.shown(responses)]

    assert shown({}) == shown({1: 100, 2: (201,)}) == [1, 4, 5]
    assert shown({1: 101, 2: (200,)}) == [1, 2, 4, 5]
    assert shown({1: 101, 2: (200, 201)}) == [1, 2, 3, 4, 5]


def test_what_a_form_sends_for_a_hidden_question_is_dropped_without_an_error():
    assert ABUSE.read_form({1: ["100"], 2: ["nonsense"], 3: ["why"]}) == ({1: 100}, {})


def test_a_form_names_each_fault_and_keeps_the_rest():
    responses, problems = ABUSE.read_form({1: ["101"], 2: ["201"], 4: ["12"]})
    assert responses == {1: 101, 2: (201,)}
    assert problems == {3: "This needs an answer.", 4: "The number must be from 0 to 10, not 12."}


def test_a_partial_form_may_leave_blanks_but_not_hold_nonsense():
    assert ABUSE.read_form({4: ["0"]}, complete=False) == ({4: 0}, {})
    assert list(ABUSE.read_form({4: ["x"]}, complete=False)[1]) == [4]


def test_a_retired_question_is_neither_required_nor_read_nor_marked():
    book = codebook(question(1, "single", "ab", retired=True), question(2, "single", "ab"))
    assert book.read_form({1: ["100"], 2: ["200"]}) == ({2: 200}, {})
    assert book.marks({1: 100, 2: 200}, {1: 101, 2: 200}) == {2: True}


def test_marks_leave_out_opinions_texts_and_a_follow_up_that_a_mistake_hid():
    known = {1: 101, 2: (201,), 3: "why", 4: 5.0, 5: 500}
    assert ABUSE.marks({1: 100, 4: 5.5, 5: 501}, known) == {1: False, 4: True}
    assert ABUSE.marks({1: 101, 2: (200, 201), 3: "so"}, known) == {1: True, 2: False}


def test_a_question_is_found_by_its_present_name_before_a_former_one():
    book = codebook(
        question(1, "text", name="Tone of voice", former_names=("mood", "style")),
        question(2, "text", name="mood"),
    )
    assert [book.named(name).id for name in (" tone OF voice", "style", "mood")] == [1, 1, 2]
    assert book.named("tone") is None


def test_a_task_that_was_left_finished_is_not_asked_later_questions():
    later = question(2, "text", added_in=3), question(3, "text", added_in=4, retired=True)
    book = codebook(question(1, "text"), *later, version=5)
    assert [book.newest_asked(version) for version in (None, 3, 2, 0)] == [3, 3, 1, 0]
