from legal_nlp.data.cail2020 import Question, count


def test_questions_are_counted_by_the_length_of_their_whole_context():
    questions = [Question(n, [("", ["甲" * (n - 1), "。"])], "谁？") for n in (2, 256, 257, 512, 513, 1025, 5000)]
    lengths = {name.removeprefix("length_"): n for name, n in count(questions).items() if name.startswith("length_")}
    assert lengths == {"to_256": 2, "to_512": 2, "to_768": 1, "to_1024": 0, "over_1024": 2}
