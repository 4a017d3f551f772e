"""Header recognition and the `columns` option."""

from datetime import date

import pytest

import scoreline as sl

from readers_support import (
    BASE_CSV,
    BASE_LINES,
    RESULT_COLUMNS,
    assert_rejected,
    has_base_results,
    list_scores,
    read_content,
)


@pytest.mark.parametrize(
    "header",
    [
        "Fecha,Equipo local,Equipo visitante,Goles local,Goles del visitante",
        "Data,Mandante,Visitante,Mandante Placar,gols_visitante",
        "Datum,Heimmannschaft,Gast,Tore Heim,Auswärtstore",
        "Date du match,Équipe à domicile,Équipe extérieure,Buts dom.,Buts à l'extérieur",
        "Data,Squadra di casa,Ospite,Gol casa,Reti trasferta",
        "match_date,homeTeamName,Visitor,Goals (Home),Away Team Score",
        "date,team1,team2,score1,score2",
        "Date,Home,Away,Goals,Goals",
    ],
)
def test_common_headings_are_recognised(header, tmp_path):
    assert has_base_results(
        read_content(tmp_path, (header + "\n" + "".join(BASE_LINES)).encode("cp1252"))
    )


def test_best_ranked_heading_is_used(tmp_path):
    text = "Dia,Data,Local,Mandante,Visitante,Placar,Resultado\nSáb,13/08/2023,Arena,A,B,2 x 1,V"
    table = read_content(tmp_path, text).table()
    assert table[RESULT_COLUMNS].row(0) == (date(2023, 8, 13), "A", "B", 2, 1)
    text = (
        "date,home,away,home_goals,away_goals,home_goals_90,away_goals_90\n2023-08-13,A,B,2,1,1,1"
    )
    assert list_scores(read_content(tmp_path, text)) == [(1, 1)]


def test_columns_option_overrides_headings(tmp_path, caplog):
    text = "Wanneer,Thuis,Uit,T,U\n" + "".join(BASE_LINES)
    columns = dict(zip(RESULT_COLUMNS, ("Wanneer", "thuis", "Uit", "T", "U"), strict=True))
    assert has_base_results(read_content(tmp_path, text, columns=columns))
    text = "date,home,away,score,FT\n2023-08-13,A,B,2-1,1-1"
    matches = read_content(tmp_path, text, columns=["score=FT", "neutral=Absent"])
    assert list_scores(matches) == [(1, 1)]
    assert "no heading is 'absent'" in caplog.text
    for columns, message in (("hom=A", "Did you mean 'home'"), ("home", "Write it as")):
        with pytest.raises(sl.ScorelineError, match=message):
            read_content(tmp_path, text, columns=columns)


def test_concatenated_files_keep_separate_headers(tmp_path):
    text = (
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HS,B365H,B365D,B365A\nE0,01/02/19,A,B,1,0,9,#,3,4\n"
        "\ufeffDiv,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,HS\n"
        "E0,01/02/2020,15:00,B,A,2,2,2,3,4,12\n"
    )
    table = read_content(tmp_path, text).table()
    assert table["row", "home", "home_shots", "bookmakers_home"].rows() == [
        (2, "A", 9, None),
        (4, "B", 12, 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,home,away,score,ft\n2023-01-01,A,B,2-1,1-1\n", "could each be score.*`columns"),
        ("a,b\n1,2\n", "no header that names the teams"),
        ("date,home,away,home_goals,home_score,away_goals\n", "columns 4 and 5"),
    ],
)
def test_missing_or_duplicate_heading_is_rejected(text, message, tmp_path):
    assert_rejected(tmp_path, text, message)


def test_heading_mapped_to_two_columns_is_rejected(tmp_path):
    with pytest.raises(sl.ScorelineError, match="`columns` maps 'A' to both 'home' and 'away'"):
        read_content(tmp_path, BASE_CSV, columns={"home": "A", "away": "A"})
