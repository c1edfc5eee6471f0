import pytest

from sorilab.exchange.votes.reading import read_votes
from sorilab.listening.analysis.importing import import_votes
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import ListeningTest

CLEAN = {("kim", "s1", "A", 4), ("kim", "s1", "B", 2.5), ("lee", "s1", "A", 5)}
HEADER = "listener,item,system,score\n"
MUSHRA = "session_test_id,{}trial_id,rating_stimulus,rating_score,rating_time,rating_comment\n"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        (tmp_path / "votes.csv").write_bytes(content.encode(encoding))
        return read_votes(tmp_path / "votes.csv", **options)

    return read


def rows(found, *columns):
    columns = columns or ("listener", "item", "system")
    return list(
        zip(*(getattr(found.votes, name).texts() for name in columns), found.votes.score, strict=True)
    )


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "kim,s1,A,4\nkim,s1,B,2.5\nlee,s1,A,5\nlee,s1,B,\n",
        "MOS test;;;\n\nRating (1-5);Condition;Rater ID;Utterance\n4;A;kim;s1\n2,5;B;kim;s1\n5;A;lee;s1\n",
        "평가자\t문장\t시스템\t점수\nkim\ts1\tA\t4\nkim\ts1\tB\t2.5\nlee\ts1\tA\t5\n",
        "No.,system,sentence,kim,lee,MOS,comment\n1,A,s1,4,5,4.5,good\n2,B,s1,2.5,-,2.5,\n",
        "system,sentence,kim,lee,PESQ\nA,s1,4,5,3.1\nB,s1,2.5,,1.9\n",
        "subject,age,sentence,A,B\nkim,23,s1,4,2.5\nlee,31,s1,5,\n",
        HEADER + "kim,s1,A,4\nkim,S1,B,2.5\nlee,s1,A,5\n",
    ],
)
def test_every_layout_gives_the_same_votes(read, content):
    found = read(content)
    assert (set(rows(found)), found.method, found.low, found.high) == (CLEAN, "mos", 1, 5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            HEADER + "a,s,X,3\n\na,s,Y,55\nb,s,Y,0\n",
            "row 4: the score 55 is outside the scale of 1 to 5, as is 1 more",
        ),
        (HEADER + "a,s,X,80\na,s,Y,101\n", "row 3: the score 101 is outside the scale of 0 to 100"),
        ("system,item,a,b\nX,s,3,3\nY,s,3,7\nZ,s,9,3\n", "row 3: the score 7"),
        ("Title\nlistener,item,score\na,s,3\n", 'row 2: the header has no column "system"'),
        ("listener,item,system,points,age\na,s,X,3,4\n", 'row 1: the header has no column "score"'),
        ("who,item,system,score\n1,s,X,3\n", 'no column "listener"'),
        ("listener,system,score\na,X,3\n", 'no column "item"'),
        ("a,s,X,3\n", 'no column "listener"'),
        (HEADER + "a,s,X,good\n", 'row 2: "good" under "score" is not a number'),
        (HEADER + "a,s,X,3\nTotal,,,3\n", "row 3: the vote has no item"),
        (HEADER + "a@b.kr,s,X,3\n,s,X,3\n", "row 3: the vote has no listener"),
        (HEADER, "holds no votes"),
        (HEADER + "".join(f"a,s,{n},3\n" for n in range(501)), "501 systems, and the limit is 500"),
        ("listener,item,system,versus,score\na,s,X,Y,1\nb,s,X,Y,0\n", "ambiguous"),
        ("listener,item,a,b,choice\nk,s,X,Y,Z\n", 'row 2: the choice "Z"'),
        (MUSHRA.format("") + "one,t,C1,5,1,\ntwo,t,C1,5,1,\n", 'row 3: "two" is another test'),
    ],
)
def test_a_fault_is_named_with_its_row_and_changes_nothing(project, tmp_path, content, message):
    (tmp_path / "votes.csv").write_text(content)
    with pytest.raises(SorilabError, match=message):
        import_votes(project, tmp_path / "votes.csv", "test")
    assert not project.versions(ListeningTest)


def test_options_give_the_scale_and_the_columns(read):
    found = read(
        "who,item,system,score\na,X,old,7\n",
        scale=(1, 7),
        columns={"listener": "Who", "system": "item", "item": ""},
    )
    assert (rows(found), found.high) == ([("a", "", "X", 7)], 7)
    with pytest.raises(SorilabError, match='no column "codec"'):
        read(HEADER + "a,s,X,3\n", columns={"system": "codec"})
    with pytest.raises(SorilabError, match='has no column "versus"'):
        read(HEADER + "a,s,X,1\n", method="cmos")


def test_names_that_differ_in_case_stay_apart_if_one_listener_used_both(read):
    assert read(HEADER + "a,s,X,3\na,s,x,4\n").votes.system.names == ["X", "x"]
    found = read(HEADER + "a,s,X,3\nb,s,X,3\nc,s,x,4\n")
    assert (found.votes.system.names, found.notes) == (["X"], ['Read "x" as "X".'])


def test_choices_name_a_side_or_a_system(read):
    found = read(
        "listener,item,system A,system B,choice\nk,1,X,Y,a\nk,2,X,Y,Y\nk,3,Y,X,no preference\nk,4,B,A,A\n"
    )
    assert rows(found, "system", "versus") == [("X", "Y", 1), ("X", "Y", -1), ("Y", "X", 0), ("B", "A", -1)]


def test_p835_comes_in_three_columns_or_in_rows(read):
    across = read("listener,item,system,SIG,BAK,OVRL\nk,s,X,4,2,3\n")
    down = read("listener,item,system,question,score\nk,s,X,SIG,4\nk,s,X,background,2\nk,s,X,overall,3\n")
    for found in (across, down):
        assert (found.method, rows(found, "question")) == (
            "p835",
            [("signal", 4), ("background", 2), ("overall", 3)],
        )


@pytest.mark.parametrize(
    "content",
    [
        MUSHRA.format("email,age,")
        + "t,Zoe@lab.kr,30,s1,C1,80,1,\nt,al@lab.kr,41,s1,C1,60,1,me: al@lab.kr\n"
        + "t,zoe@lab.kr,30,s2,C1,70,1,\n",
        "email,item,system,score\nZoe@lab.kr,s1,C1,80\nal@lab.kr,s1,C1,60\nzoe@lab.kr,s2,C1,70\n",
    ],
)
def test_email_addresses_become_codes_and_are_stored_nowhere(project, tmp_path, read, content):
    assert rows(read(content), "listener") == [("L01", 80), ("L02", 60), ("L01", 70)]
    imported = import_votes(project, tmp_path / "votes.csv")
    stored = [project.arrays(imported.test), project.columns(imported.test, "votes"), imported]
    assert "lab.kr" not in repr(stored)


def test_anonymous_webmushra_sessions_are_told_apart_and_training_does_not_count(read):
    session = "t,training,C1,10,1,\nt,s1,C1,80,1,\nt,s1,reference,100,1,\n"
    found = read(MUSHRA.format("") + session + session)
    assert found.votes.listener.texts() == ["L01"] * 3 + ["L02"] * 3
    assert found.votes.valid.tolist() == [False, True, True] * 2


def test_webmushra_pairs_and_likert_pages(read):
    header = "session_test_id,session_uuid,trial_id,choice_reference,choice_non_reference,choice_answer\n"
    found = read(
        header + "t,u1,s,reference,C1,correct\nt,u2,s,reference,C2,undecided\nt,u2,s,reference,C3,unknown\n"
    )
    assert found.method == "abx"
    assert rows(found, "listener", "system", "versus") == [
        ("L01", "C1", "reference", 1),
        ("L02", "C2", "reference", 0.5),
    ]
    found = read('session_test_id,name,trial_id,stimuli_rating,stimuli,rating_time\nt,Zoe,s," 4 ",C1,9\n')
    assert (found.method, rows(found)) == ("mos", [("L01", "s", "C1", 4)])
